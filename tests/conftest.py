import os
from types import SimpleNamespace

import pytest
from hypothesis import settings

# Test processes share the cores, where spinning OpenMP threads slow a fit a hundredfold.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# Whether progress is shown depends on time, and no test may.
os.environ["WEKA_BRIDGE_NO_PROGRESS"] = "1"

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def weka_home(tmp_path_factory):
    """No test reads or changes the user's own Weka packages."""
    os.environ["WEKA_HOME"] = str(tmp_path_factory.mktemp("weka-home"))


@pytest.fixture
def cli(capsys):
    """Run a command in this process; gives its `status`, `out` and `err`."""
    from weka_bridge.cli import run

    def call(*args):
        capsys.readouterr()
        status = run([str(arg) for arg in args])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return call

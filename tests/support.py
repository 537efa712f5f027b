"""What many tests need: the shared data if it is there, the command line, and Weka's own."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from weka_bridge.jvm.runtime import class_path, java_command

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="../shared is absent")
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX")

OLD_JAR = ROOT / ".cache" / "weka-3.9.4.jar"
needs_old_jar = pytest.mark.skipif(not OLD_JAR.exists(), reason="run scripts/get_weka_394.py")
WEKA_JARS = [
    pytest.param(class_path()[0], id="3.9.7"),
    pytest.param(OLD_JAR, id="3.9.4", marks=needs_old_jar),
]


def shared_files(pattern):
    """Parameters for each matching file; one visibly skipped parameter without ../shared."""
    found = [pytest.param(path, id=path.name) for path in sorted(SHARED.glob(pattern))]
    return found or [pytest.param(None, marks=pytest.mark.skip(reason="../shared is absent"))]


def run_process(*args, cwd=None, env=None):
    """The real command, in a process of its own. Costs a second or two: prefer `cli`."""
    return subprocess.run(
        [sys.executable, "-m", "weka_bridge", *map(str, args)],
        capture_output=True,
        text=True,
        cwd=cwd,
        env={**os.environ, **(env or {})},
        timeout=300,
    )


def run_weka(*args, jar=None):
    """What Weka's own command line prints."""
    done = subprocess.run(
        [*java_command(jar), "-XX:TieredStopAtLevel=1", *map(str, args)],
        capture_output=True,
        encoding="utf-8",
        timeout=300,
    )
    assert done.stdout.strip(), done.stderr
    return done.stdout

"""The main job works when the project is installed away from its checkout."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from tests.support import ROOT

pytestmark = pytest.mark.skipif(not (ROOT / ".git").exists(), reason="not a git checkout")


def uv(*args):
    subprocess.run([sys.executable, "-m", "uv", "--quiet", *map(str, args)], check=True)


def installed_files(folder):
    packages = ("arff_data", "pycore", "weka_bridge")
    found = (path for name in packages for path in (folder / name).rglob("*") if path.is_file())
    return {
        path.relative_to(folder).as_posix() for path in found if "__pycache__" not in path.parts
    }


def test_from_a_wheel_and_from_git(tmp_path):
    uv("build", "--wheel", "--out-dir", tmp_path, ROOT)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "wheel")
    assert installed_files(tmp_path / "wheel") == installed_files(ROOT)

    site = tmp_path / "site"
    source = f"git+{ROOT.as_uri()}"
    uv("pip", "install", "--no-deps", "--python", sys.executable, "--target", site, source)
    env = {**os.environ, "PYTHONPATH": str(site)}

    def run(*command):
        return subprocess.run(
            command, cwd=tmp_path, env=env, capture_output=True, text=True, check=True
        )

    imported = run(sys.executable, "-c", "import pycore; print(pycore.__file__)")
    assert imported.stdout.startswith(str(site))
    program = shutil.which("weka-bridge", path=site / "bin")  # on Windows it ends in .exe
    done = run(program, "compare", "vote", "--format", "json")
    assert [row["error"] for row in json.loads(done.stdout)] == [None] * 9
    assert done.stderr.count("Compiling") == 1

"""Installing the package, and Weka's own command line with it."""

import io
import os
import select
import shutil
import subprocess
import sys
import zipfile

import numpy as np
import pytest

import weka_bridge
from tests.support import ROOT, WEKA_JARS, posix_only, run_weka
from weka_bridge.jvm.runtime import java_command
from weka_bridge.plugin import child, package, service

ILA4 = "weka.classifiers.incomplete.ILA4"
RELEASED = ROOT / "tests" / "weka_bridge" / "plugin" / "released" / "0.1.0"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    home = tmp_path / "weka home"
    monkeypatch.setenv("WEKA_HOME", str(home))
    monkeypatch.delenv(package.PYTHON_VARIABLE, raising=False)
    monkeypatch.chdir(tmp_path)
    weka_bridge.write(weka_bridge.read("vote"), "vote.arff")
    return home


def test_install_status_and_uninstall(cli, home):
    folder, other = home / "packages" / "weka-bridge", home / "packages" / "other"
    absent = cli("plugin", "status")
    assert absent.status == 1 and "is not installed in" in absent.out
    assert cli("plugin", "install").status == 0
    other.mkdir()
    done = cli("plugin", "status")
    assert done.status == 0
    assert sys.executable in done.out

    (folder / "python.txt").write_text("/gone/python\n")
    assert "Cannot start Python at /gone/python. Run" in cli("plugin", "status").out
    (folder / package.JAR).write_bytes(b"old")
    assert "another weka-bridge version" in cli("plugin", "status").out
    cli("plugin", "install")
    assert (folder / "python.txt").read_text().strip() == sys.executable

    assert "Removed" in cli("plugin", "uninstall").out
    assert list((home / "packages").iterdir()) == [other]
    assert "not installed" in cli("plugin", "uninstall").out


def test_wekas_package_manager_sees_the_plugin_come_and_go(cli):
    def is_listed():
        listing = ["weka.core.WekaPackageManager", "-offline", "-list-packages", "installed"]
        return "Classifiers that learn" in run_weka(*listing)

    assert not is_listed()
    cli("plugin", "install")
    assert is_listed()
    cli("plugin", "uninstall")
    assert not is_listed()


def test_the_plugin_of_the_first_release_still_starts(cli, home):
    folder = shutil.copytree(RELEASED, home / "packages" / "weka-bridge")
    (folder / "python.txt").write_text(sys.executable, encoding="utf-8")
    theirs = run_weka("weka.Run", ILA4, "-t", "vote.arff", "-T", "vote.arff", "-p", "0")
    ours = cli("evaluate", "ila4", "-t", "vote.arff", "-T", "vote.arff", "-p", "0").out
    assert theirs.split("inst#")[1].strip() == ours.split("inst#")[1].strip()


def test_a_python_without_weka_bridge_is_not_recorded(cli, home):
    done = cli("plugin", "install", "--python", java_command()[0])
    assert done.status == 2 and "Name a Python that has weka-bridge installed" in done.err
    assert not home.exists()


@pytest.mark.parametrize("jar", WEKA_JARS)
def test_wekas_package_manager_and_command_line(cli, tmp_path, jar):
    cli("plugin", "build")
    manager = ["weka.core.WekaPackageManager", "-offline", "-install-package", "weka-bridge.zip"]
    run_weka(*manager, jar=jar)
    (tmp_path / "numpy.py").write_text("raise SystemExit('the working folder is on the path')")
    heading = "=== Stratified cross-validation ==="
    theirs = run_weka("weka.Run", ILA4, "-t", "vote.arff", "-x", "5", "-d", "m.model", jar=jar)
    ours = cli("evaluate", "ila4", "-t", "vote.arff").out
    assert theirs.split(heading)[1].strip() == ours.split(heading)[1].strip()

    reopened = run_weka("weka.Run", ILA4, "-l", "m.model", "-T", "vote.arff", "-p", "0", jar=jar)
    ours = cli("evaluate", "ila4", "-t", "vote.arff", "-T", "vote.arff", "-p", "0").out
    assert reopened.split("inst#")[1].strip() == ours.split("inst#")[1].strip()


@posix_only
def test_a_busy_child_does_not_outlive_a_killed_weka(tmp_path, monkeypatch):
    """The real child, with a fit that never ends. It holds a named pipe open while it lives."""
    (tmp_path / "busy.py").write_text(
        "import sys, types\n"
        "from weka_bridge.plugin import child\n"
        "class Service:\n"
        "    def answer(self, request):\n"
        "        alive = open('alive', 'w')\n"
        "        while True: pass\n"
        "sys.modules['weka_bridge.plugin.service'] = types.SimpleNamespace(Service=Service)\n"
        "child.main()\n"
    )
    python = tmp_path / "python"
    python.write_text(f"#!/bin/sh\nexec '{sys.executable}' busy.py\n")
    python.chmod(0o755)
    monkeypatch.setenv(package.PYTHON_VARIABLE, str(python))
    package.install()
    os.mkfifo("alive")
    command = [*java_command(), "weka.Run", ILA4, "-t", "vote.arff"]
    with subprocess.Popen(command) as weka, (tmp_path / "alive").open() as alive:
        weka.kill()
        assert select.select([alive], [], [], 60)[0]


def test_messages_survive_the_pipe():
    stream, parts = io.BytesIO(), [b"fit", b"", bytes(range(256))]
    child.write_message(stream, parts)
    assert child.read_message(io.BytesIO(stream.getvalue())) == parts


TWO_ROWS = (
    b'["r",1,["a","nominal",["u","v"],"",1],["c","nominal",["p","q"],"",1]]',
    np.array([[0, 0, 1], [1, 1, 1]], "<f8").tobytes(),
)


@pytest.mark.parametrize("learner", [b"ila4", b"vdt", b"lgrem", b"blend"])
def test_a_quick_fit_is_saved_on_request_even_by_a_new_python(learner, monkeypatch):
    monkeypatch.setattr(service, "QUICK_FIT_SECONDS", 0)
    at_once = service.Service().answer([b"fit", learner, *TWO_ROWS])[2]
    monkeypatch.setattr(service, "QUICK_FIT_SECONDS", np.inf)
    first = service.Service()
    _, key, content = first.answer([b"fit", learner, *TWO_ROWS])
    assert at_once and not content
    for python in (first, service.Service()):
        assert python.answer([b"save", key, learner, *TWO_ROWS]) == [b"ok", at_once]


def test_the_least_recently_used_model_is_forgotten_and_asked_for_again(monkeypatch):
    monkeypatch.setattr(service, "QUICK_FIT_SECONDS", 0)
    monkeypatch.setattr(service, "CACHED_MODELS", 2)
    answer = service.Service().answer
    header, rows = TWO_ROWS

    def fit(budget):
        return answer([b"fit", b"ila4\nbudget=%d" % budget, header, rows])[1:]

    (first, _), (second, content) = fit(1), fit(2)
    expected = answer([b"predict", first, b"", rows])
    fit(3)
    assert answer([b"predict", first, b"", rows]) == expected
    assert answer([b"predict", second, b"", rows]) == [b"unknown"]
    assert b"truncated or altered" in answer([b"predict", second, content[:-1], rows])[1]
    assert answer([b"predict", second, content, rows]) == expected


def test_the_jar_holds_our_classes_for_java_8():
    sources = {
        path.relative_to(ROOT / "java").with_suffix("") for path in ROOT.glob("java/**/*.java")
    }
    with zipfile.ZipFile(ROOT / "weka_bridge" / "plugin" / package.JAR) as jar:
        for source in sources:
            assert jar.read(f"{source.as_posix()}.class")[6:8] == bytes([0, 52])
    assert len(sources) >= 6

"""The command as a process: its streams, its signals, and a home that cannot be written."""

import os
import signal
import stat
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import posix_only
from weka_bridge.cli import console
from weka_bridge.cli.activity import Activity


def python(code, *args, **more):
    return subprocess.run([sys.executable, "-c", code, *args], text=True, timeout=300, **more)


@posix_only
@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_output_that_is_cut_short_is_an_error(tmp_path, unbuffered):
    code = """
import resource, weka_bridge.cli
resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
weka_bridge.cli.main()"""
    with (tmp_path / "out").open("w") as out:
        env = os.environ | {"PYTHONUNBUFFERED": unbuffered, "PYTHONDONTWRITEBYTECODE": "1"}
        done = python(code, "describe", "vote", stdout=out, stderr=subprocess.PIPE, env=env)
    assert done.returncode == 1 and done.stderr == "Error: File too large\n"


@posix_only
def test_a_pipe_is_written_to_and_not_replaced(tmp_path, cli):
    os.mkfifo(pipe := tmp_path / "pipe.csv")
    with ThreadPoolExecutor(1) as reader:
        text = reader.submit(pipe.read_text)
        assert cli("convert", "weather", pipe).status == 0
    assert text.result().count("\n") == 15 and stat.S_ISFIFO(pipe.stat().st_mode)


@posix_only
def test_being_terminated_leaves_no_draft(tmp_path):
    code = """
import pathlib, signal, weka_bridge.cli
pathlib.Path.replace = lambda *_: signal.raise_signal(signal.SIGTERM)
weka_bridge.cli.main()"""
    assert (
        python(code, "convert", "weather", tmp_path / "x.arff").returncode == 128 + signal.SIGTERM
    )
    assert not list(tmp_path.iterdir())


def test_kernels_run_where_no_cache_can_be_kept():
    code = """
import logging, numba.core.caching as caching, pycore
def refuse(self):
    raise PermissionError
for locator in caching.CacheImpl._locator_classes:
    locator.ensure_cache_path = refuse
logging.basicConfig(level=logging.INFO)
print(pycore.NearestNeighbours(1).fit([[0], [9]], ["p", "q"]).predict([[8]])[0])"""
    done = python(code, capture_output=True)
    assert done.stdout == "q\n" and "NUMBA_CACHE_DIR" in done.stderr


def test_long_work_is_not_silent_in_a_log(monkeypatch):
    said, lines = threading.Event(), []
    monkeypatch.delenv(console.QUIET_VARIABLE)
    monkeypatch.setattr(console, "FIRST_LOGGED_SECONDS", 0)
    monkeypatch.setattr(console, "note", lambda line: (lines.append(line), said.set()))
    with console.showing_progress():
        assert said.wait(60)
    assert lines[0].startswith("Working: ") and lines[0].endswith(" s so far")


def test_a_slow_start_does_not_count_in_the_time_left():
    activity = Activity("Running", 100, began=0, counts=[(0, 0), (10, 1)])
    assert activity.text(10) == "Running: 1 of 100 done, 10 s so far"
    activity.counts += [(10 + done / 10, done) for done in range(2, 21)]
    assert activity.text(12) == "Running: 20 of 100 done, 12 s so far, about 8 s left"
    activity.update(0, 50)
    assert [done for _, done in activity.counts] == [0]

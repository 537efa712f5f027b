"""Jobs run side by side, and leave the user's process as they found it."""

import os
import pickle
import subprocess
import sys
import threading

import numpy as np
import psutil
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import weka_bridge
from pycore.base import TableClassifier
from weka_bridge.catalogue.learner import Learner
from weka_bridge.run.design import Masking, make_folds
from weka_bridge.run.worker import Worker


class Uniform(TableClassifier):
    def _fit(self, table, target):
        assert {library["num_threads"] for library in threadpool_info()} == {1}

    def _distribution(self, table):
        return np.full((len(table), 2), 0.5)


def job_of(source):
    fold = next(make_folds(weka_bridge.read("weather"), Masking(), folds=2, seed=1, mask_seed=1))
    return fold.job(Learner("it", source))


def test_a_job_is_sent_without_the_caches_that_other_threads_fill():
    job = job_of("ila4")
    before = pickle.dumps(job)
    assert job.train.nominal.any() and job.train.levels.any() and not job.learner.uses_weka
    assert pickle.dumps(job) == before


def test_the_process_is_left_as_it_was_found():
    def state():
        limits = {library["filepath"]: library["num_threads"] for library in threadpool_info()}
        return limits, dict(os.environ), sys.getswitchinterval(), threading.active_count()

    weka_bridge.compare("weather", ["j48"], folds=2)
    with threadpool_limits(2):
        before = state()
        assert not weka_bridge.compare("weather", [Uniform(), "j48"], n_jobs=2).error.any()
        assert state() == before


def test_a_worker_outlives_a_learner_that_cannot_be_sent_or_that_dies():
    class Dies(Uniform):
        def _fit(self, table, target):
            os._exit(3)

    unsendable, worker = Uniform(), Worker()
    unsendable.lock = threading.Lock()
    try:
        assert "cannot be sent" in worker.run(job_of(unsendable)).error
        assert "died" in worker.run(job_of(Dies())).error
    finally:
        worker.close()


def test_a_script_needs_no_main_guard_and_its_worker_ends_with_it(tmp_path):
    (tmp_path / "script.py").write_text(
        """
import os, time, weka_bridge
from pycore.base import TableClassifier
class Endless(TableClassifier):
    def _fit(self, table, target):
        print(os.getpid(), flush=True)
        time.sleep(1000)
weka_bridge.compare("weather", [Endless()], time_limit=1000, n_jobs=1)
"""
    )
    with subprocess.Popen([sys.executable, tmp_path / "script.py"], stderr=subprocess.PIPE) as user:
        worker = psutil.Process(int(user.stderr.readline()))
        user.kill()
        user.stderr.read()  # it ends when no process holds it
    assert not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE


@pytest.mark.parametrize("error", [ValueError, KeyError])
def test_our_fault_is_owned_and_anothers_is_passed_on(cli, monkeypatch, error):
    def broken(*_, **__):
        raise error("oops")

    monkeypatch.setattr(Uniform, "_fit", broken)
    assert weka_bridge.compare("weather", [Uniform()]).error[0].startswith(error.__name__)
    monkeypatch.setattr("pycore.ILA4._fit", broken)
    assert "fault in weka-bridge" in cli("compare", "weather", "-l", "ila4").out
    done = cli("rules", "ila4", "-t", "weather")
    assert done.status == 1 and done.err.count("\n") == 1
    assert "fault in weka-bridge" in done.err and "WEKA_BRIDGE_TRACEBACK" in done.err
    monkeypatch.setenv("WEKA_BRIDGE_TRACEBACK", "1")
    assert "in broken" in cli("rules", "ila4", "-t", "weather").err

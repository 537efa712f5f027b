"""A child process that runs jobs, and that a time limit can stop whatever the learner does."""

import logging
import os
import signal
import threading
import time
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor, wait
from functools import cache
from typing import Any

import psutil
from loky import ProcessPoolExecutor

from pycore import compiling
from weka_bridge.errors import reason
from weka_bridge.jvm import runtime
from weka_bridge.run.job import Job, run_job
from weka_bridge.run.outcome import Outcome, stopped_at
from weka_bridge.run.threads import ONE_THREAD

# For a child too stuck to read its own clock. It covers starting and compiling too.
GRACE_SECONDS = 120
# Java grows its heap, and handles its own memory faults. loky would take both for trouble.
_ENVIRONMENT = {**ONE_THREAD, "LOKY_MAX_MEMORY_LEAK_SIZE": "1e15", "PYTHONFAULTHANDLER": ""}


def process_pool(size: int) -> ProcessPoolExecutor:
    """loky's processes need no `__main__` guard, and take classes defined in a notebook."""
    ignore_ctrl_c = {"initializer": signal.signal, "initargs": (signal.SIGINT, signal.SIG_IGN)}
    return ProcessPoolExecutor(size, env=_ENVIRONMENT, **ignore_ctrl_c)


class Worker:
    """Starts on first use, and again after it has been stopped or has died."""

    def __init__(self, one_of: int = 1, announces: bool = False) -> None:
        announces = announces and compiling.logger.isEnabledFor(logging.INFO)
        self._setting = one_of, announces
        self._lock = threading.Lock()
        self._process: ProcessPoolExecutor | None = None
        self._warming: Future[None] | None = None
        self._is_closed = False

    def warm_up(self, job: Job) -> bool:
        """Start the process without waiting for it, and say whether it is ready."""
        self._warming = self._warming or self._submit(job.learner.load)
        return self._warming.done()

    def run(self, job: Job, time_limit: float | None = None) -> Outcome:
        future = self._submit(_run, job, time_limit)
        try:
            if outcome := future.result(time_limit and time_limit + GRACE_SECONDS):
                return outcome
            raise TimeoutError
        except TimeoutError:
            error = stopped_at(time_limit)
        except BrokenExecutor as broken:
            error = "The worker process died, perhaps for lack of memory. Try fewer jobs, with -j."
            if "serialize" in str(broken):
                error = f"A worker cannot load the learner. {_last_line(broken)}"
        except Exception as failure:
            return Outcome(error=f"The learner cannot be sent to a worker. {_last_line(failure)}")
        self._kill()
        return Outcome(error=error)

    def close(self) -> None:
        self._is_closed = True
        self._kill()

    def _submit(self, *call: Any) -> Future[Any]:
        with self._lock:
            if self._is_closed:
                raise RuntimeError("The run has been stopped.")
            if self._process is None:
                self._process = process_pool(1)
                self._process.submit(_settle_in, os.getpid(), runtime.settings(), *self._setting)
            return self._process.submit(*call)

    def _kill(self) -> None:
        with self._lock:
            process, self._process, self._warming = self._process, None, None
        if process:
            process.shutdown(kill_workers=True)


def _last_line(error: BaseException) -> str:
    """loky gives the cause as the text of its traceback."""
    return str(error.__cause__ or error).strip("\"'\n ").splitlines()[-1]


def _run(job: Job, time_limit: float | None) -> Outcome | None:
    """In the child. None says that the job has passed its limit, and is still running."""
    if not time_limit:
        return run_job(job)
    try:
        job.learner.load()
        if job.learner.uses_weka:
            runtime.start()
    except Exception as error:
        return Outcome(error=reason(error))

    thread = _job_thread().submit(threading.get_ident).result()

    def clock() -> float:
        return time.perf_counter() - compiling.seconds_compiling(thread)[0]

    deadline, running = clock() + time_limit, _job_thread().submit(run_job, job)
    while not wait([running], max(deadline - clock(), 0.01)).done:
        if clock() >= deadline:
            return None
    return running.result()


@cache
def _job_thread() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(1)


def _settle_in(parent: int, java: dict[str, str], one_of: int, announces: bool) -> None:
    runtime.adopt(java, one_of)
    os.dup2(2, 1)  # what a learner prints must not land among the results
    if announces:
        compiling.logger.addHandler(logging.StreamHandler())
        compiling.logger.setLevel(logging.INFO)
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()


def _end_with(parent: int) -> None:
    """Even if it is killed, and so cannot stop us."""
    try:
        watched = psutil.Process(parent)
        while watched.is_running() and watched.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    finally:
        os._exit(1)

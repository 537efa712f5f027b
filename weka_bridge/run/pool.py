"""Running jobs on this machine's cores.

Each core has a thread. Java needs no GIL, so Weka's jobs share one warm JVM in this process.
Python's jobs run here too until there is enough of them to repay starting worker processes.
Under a time limit every job runs in a worker, since only a process can be stopped.
"""

import queue
import sys
import threading
from collections.abc import Generator, Iterator
from contextlib import ExitStack
from itertools import islice
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from pycore import compiling
from weka_bridge.catalogue.learner import Learner
from weka_bridge.errors import UsageError
from weka_bridge.jvm import runtime
from weka_bridge.run.job import Job, run_job
from weka_bridge.run.outcome import Outcome
from weka_bridge.run.worker import Worker

Tag = TypeVar("Tag")

# A worker takes a second or two to start; less Python work than this is not worth one.
WORTH_A_WORKER_SECONDS = 4.0
LOOK_AHEAD_JOBS, LOOK_AHEAD_CELLS = 50, 2_000_000

importing = threading.Lock()  # two threads that import large libraries at once can deadlock


def check_limits(n_jobs: int | None, time_limit: float | None) -> None:
    if n_jobs is not None and n_jobs < 1 and n_jobs != -1:
        raise UsageError(f"The number of jobs at once must be 1 or more, not {n_jobs}.")
    if time_limit is not None and not 0 < time_limit < 1e9:
        raise UsageError(f"A time limit is a number of seconds above 0, not {time_limit}.")


def cores_for(n_jobs: int | None) -> int:
    from joblib import cpu_count

    return cpu_count() if n_jobs is None or n_jobs == -1 else n_jobs


def run_locally(
    jobs: Iterator[tuple[Tag, Job]],
    total: int,
    n_jobs: int | None = None,
    time_limit: float | None = None,
) -> Generator[tuple[Tag, Outcome], None, None]:
    """Yield each job's tag and outcome as it ends. Jobs are drawn only as cores fall free."""
    check_limits(n_jobs, time_limit)
    lanes = max(min(cores_for(n_jobs), total), 1)
    pool, workers = _Pool(jobs, total, time_limit), [Worker(one_of=lanes) for _ in range(lanes)]
    threads = [
        threading.Thread(target=pool.work, args=(worker, worker is workers[0]), daemon=True)
        for worker in workers
    ]
    usual_interval = sys.getswitchinterval()
    # A thread back from Java or a kernel waits this long for the GIL, at every call.
    sys.setswitchinterval(2e-4)
    try:
        for thread in threads:
            thread.start()
        for _ in threads:
            while (result := pool.results.get()) is not None:
                if isinstance(result, BaseException):
                    raise result
                yield result
        for thread in threads:
            thread.join()
    finally:
        pool.stopped = True
        pool.thread_limits.close()
        sys.setswitchinterval(usual_interval)
        for worker in workers:
            worker.stop()


class _Pool:
    def __init__(self, jobs: Iterator[tuple[Any, Job]], total: int, time_limit: float | None):
        self.jobs, self.total, self.time_limit = jobs, total, time_limit
        self.waiting: list[tuple[Any, Job]] = []
        self.results: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self.lock = threading.Lock()
        self.thread_limits = ExitStack()
        self.stopped = False
        self.finished = 0
        self.python_seconds = 0.0
        self.use_workers = False
        self.kernels_compiled = compiling.kernels_compiled

    def work(self, worker: Worker, is_first: bool) -> None:
        """The first thread takes Python's jobs before Weka's; the others, the reverse."""
        loaded: set[Learner] = set()
        try:
            while (taken := self._take(weka_first=not is_first)) and not self.stopped:
                tag, job = taken
                if not job.learner.is_weka and job.learner not in loaded:
                    self._load(job.learner, set_limits=not loaded)
                    loaded.add(job.learner)
                moves = not is_first and self._wants_workers() and _is_ours(job)
                in_worker = self.time_limit or moves
                outcome = worker.run(job, self.time_limit) if in_worker else run_job(job)
                self._account(job, outcome)
                self.results.put((tag, outcome))
        except BaseException as error:
            self.results.put(error)
        finally:
            self.results.put(None)
            runtime.release_thread()

    def _wants_workers(self) -> bool:
        """Also while kernels compile: a process compiles one at a time, but all share the cache."""
        return self.use_workers or compiling.kernels_compiled > self.kernels_compiled

    def _take(self, weka_first: bool) -> tuple[Any, Job] | None:
        with self.lock:
            for place in range(LOOK_AHEAD_JOBS):
                if place == len(self.waiting):
                    held = {id(job.train): job.train.values.size for _, job in self.waiting}
                    if sum(held.values()) > LOOK_AHEAD_CELLS:
                        break
                    self.waiting += islice(self.jobs, 1)
                if place == len(self.waiting):
                    break
                if self.waiting[place][1].learner.is_weka == weka_first:
                    return self.waiting.pop(place)
            return self.waiting.pop(0) if self.waiting else None

    def _load(self, learner: Learner, set_limits: bool) -> None:
        """Import its libraries, and hold them to one thread so that figures do not vary."""
        with importing:
            learner.new_model()
            if set_limits and not self.stopped:  # in every thread: OpenMP's limit is per thread
                self.thread_limits.enter_context(threadpool_limits(1))

    def _account(self, job: Job, outcome: Outcome) -> None:
        with self.lock:
            self.finished += 1
            if _is_ours(job):
                self.python_seconds += outcome.fit_cpu_seconds + outcome.predict_cpu_seconds
            ahead = self.python_seconds / self.finished * (self.total - self.finished)
            self.use_workers |= min(ahead, 8 * self.python_seconds) > WORTH_A_WORKER_SECONDS


def _is_ours(job: Job) -> bool:
    """Only pycore's learners move to workers unasked: a user's own may not pickle."""
    return not job.learner.uses_weka and type(job.learner.estimator).__module__.startswith("pycore")

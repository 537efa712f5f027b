"""Running jobs on this machine's cores.

Each core has a thread. Java needs no GIL, so Weka's jobs share one warm JVM in this process.
In a long run, every thread but the first hands Python's jobs to a worker process of its own.
Under a time limit every job runs in a worker, since only a process can be stopped.
"""

import queue
import threading
import time
from collections.abc import Generator, Iterator
from contextlib import ExitStack, suppress
from typing import Any, TypeVar

from loky import cpu_count

from weka_bridge.errors import UsageError
from weka_bridge.jvm import runtime
from weka_bridge.run.job import Job, run_job
from weka_bridge.run.outcome import Outcome
from weka_bridge.run.threads import one_thread
from weka_bridge.run.worker import Worker

Tag = TypeVar("Tag")

WORTH_A_WORKER_SECONDS = 4.0  # of running, before one is started: that takes a second or two
SMALL_JOB_CELLS = 200_000


def check_limits(n_jobs: int | None, time_limit: float | None) -> None:
    if n_jobs is not None and n_jobs < 1 and n_jobs != -1:
        raise UsageError(f"The number of jobs at once must be 1 or more, not {n_jobs}.")
    if time_limit is not None and not 0 < time_limit < 1e9:
        raise UsageError(f"A time limit is a number of seconds above 0, not {time_limit}.")


def cores_for(n_jobs: int | None) -> int:
    return cpu_count() if n_jobs is None or n_jobs == -1 else n_jobs


def run_locally(
    jobs: Iterator[tuple[Tag, Job] | None],
    total: int,
    n_jobs: int | None = None,
    time_limit: float | None = None,
) -> Generator[tuple[Tag, Outcome], None, None]:
    """Yield each job's tag and outcome as it ends. Jobs are drawn only a little ahead of need.

    None among the jobs says that there is no other until an outcome has come. If no job is running
    then, the run is over.
    """
    check_limits(n_jobs, time_limit)
    pool = _Threads(max(min(cores_for(n_jobs), total), 1), time_limit)
    pending, room, loaded = 0, 1, set()
    with ExitStack() as at_the_end:
        at_the_end.callback(pool.stop)
        while True:
            while pending < room and (drawn := next(jobs, None)):
                job = drawn[1]
                if job.learner not in loaded:
                    loaded.add(job.learner)
                    job.learner.load()  # here: threads that import one library at once can deadlock
                    at_the_end.enter_context(one_thread())
                pool.waiting.put(drawn)
                pending += 1
                is_small = job.train.values.size < SMALL_JOB_CELLS and not time_limit
                room = len(pool.threads) * (4 if is_small else 1)
            if not pending:
                break
            yield pool.next_result()
            pending -= 1
    for thread in pool.threads:
        thread.join()


class _Threads:
    """Daemons, unlike a ThreadPoolExecutor's: a fit that is left running delays no exit."""

    def __init__(self, count: int, time_limit: float | None) -> None:
        self.time_limit, self.began, self.stopped = time_limit, time.monotonic(), False
        self.waiting: queue.SimpleQueue[tuple[Any, Job] | None] = queue.SimpleQueue()
        self.results: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self.workers = [Worker(one_of=count, announces=number == 0) for number in range(count)]
        self.threads = [
            threading.Thread(target=self._work, args=(worker,), daemon=True)
            for worker in self.workers
        ]
        for thread in self.threads:
            thread.start()

    def next_result(self) -> tuple[Any, Outcome]:
        while True:
            with suppress(queue.Empty):  # on Windows, a wait without an end ignores Ctrl-C
                result = self.results.get(timeout=0.2)
                break
        if isinstance(result, BaseException):
            raise result
        return result

    def stop(self) -> None:
        self.stopped = True
        for worker in self.workers:
            self.waiting.put(None)
            worker.close()

    def _work(self, worker: Worker) -> None:
        try:
            while (taken := self.waiting.get()) and not self.stopped:
                tag, job = taken
                moves = self.time_limit or (self._is_worth(worker, job) and worker.warm_up(job))
                self.results.put((tag, worker.run(job, self.time_limit) if moves else run_job(job)))
        except BaseException as error:
            self.results.put(error)
        finally:
            runtime.release_thread()

    def _is_worth(self, worker: Worker, job: Job) -> bool:
        """Only our own learners move unasked: a user's may not pickle."""
        is_long = time.monotonic() - self.began >= WORTH_A_WORKER_SECONDS
        can_move = job.learner.is_ours and not job.learner.uses_weka
        return is_long and can_move and worker is not self.workers[0]

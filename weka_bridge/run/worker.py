"""A child process that runs jobs, and that a time limit can stop whatever the learner does."""

import logging
import os
import pickle
import queue
import subprocess
import sys
import threading
import time
from contextlib import suppress
from typing import IO, Any

import cloudpickle

from pycore import compiling
from weka_bridge.jvm import runtime
from weka_bridge.run.job import Job, reason, run_job
from weka_bridge.run.outcome import Outcome

# For a child too stuck to stop itself. It covers starting and compiling, which are not timed.
GRACE_SECONDS = 120


class Worker:
    """Starts on first use, and again after it has been stopped or has died."""

    def __init__(self, one_of: int = 1) -> None:
        self._one_of = one_of
        self._process: subprocess.Popen[bytes] | None = None

    def run(self, job: Job, time_limit: float | None = None) -> Outcome:
        try:
            request = cloudpickle.dumps(job)  # also classes defined in a notebook
        except Exception as error:
            return Outcome(error=f"The learner cannot be sent to a worker. {reason(error)}")
        process = self._process = self._process or _spawn(self._one_of)
        assert process.stdin and process.stdout
        backstop = threading.Timer((time_limit or 0) + GRACE_SECONDS, process.kill)
        backstop.daemon = True
        try:
            if time_limit:
                backstop.start()
            _send(process.stdin, (request, time_limit))
            while isinstance(reply := pickle.load(process.stdout), str):
                compiling.logger.info(reply)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            reply = None
        finally:
            backstop.cancel()
        if isinstance(reply, Outcome):
            return reply
        self.stop()
        if reply is TimeoutError:
            return Outcome(error=f"Stopped at the time limit of {time_limit:g} s.")
        return Outcome(
            error=f"The worker process died (status {process.returncode}), perhaps for lack of "
            "memory. Try fewer jobs at once, with -j."
        )

    def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            process.kill()
            process.wait()
            for pipe in (process.stdin, process.stdout):
                with suppress(OSError):
                    pipe.close()  # type: ignore[union-attr]


def _spawn(one_of: int) -> "subprocess.Popen[bytes]":
    one_thread = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
    ours = {"PYTHONPATH": os.pathsep.join(sys.path), runtime.SHARERS: str(one_of)}
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env={**os.environ, **one_thread, **ours},
        start_new_session=True,  # Ctrl-C is the parent's to handle
    )


def _send(pipe: IO[bytes], message: Any) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


class _Child(logging.Handler):
    """The worker's own side: the main thread takes requests, another runs them."""

    def __init__(self) -> None:
        super().__init__()
        self.replies = os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)  # what a learner prints must not land among the replies
        self.requests: queue.SimpleQueue[tuple[bytes, float | None]] = queue.SimpleQueue()

    def emit(self, record: logging.LogRecord) -> None:
        _send(self.replies, record.getMessage())

    def serve(self) -> None:
        compiling.logger.addHandler(self)
        compiling.logger.setLevel(logging.INFO)
        threading.Thread(target=self._work, daemon=True).start()
        with suppress(EOFError, pickle.UnpicklingError):  # the parent has gone, even by kill -9
            while True:
                self.requests.put(pickle.load(sys.stdin.buffer))

    def _work(self) -> None:
        try:
            while True:
                _send(self.replies, self._run(*self.requests.get()))
        finally:
            os._exit(1)

    def _run(self, request: bytes, time_limit: float | None) -> Outcome:
        try:
            job = pickle.loads(request)
            if job.learner.uses_weka:
                runtime.start()
        except Exception as error:
            return Outcome(error=reason(error))
        if not time_limit:
            return run_job(job)
        done = threading.Event()
        watch = threading.Thread(target=self._watch, args=(threading.get_ident(), time_limit, done))
        watch.start()
        outcome = run_job(job)
        done.set()
        watch.join()
        return outcome

    def _watch(self, thread: int, time_limit: float, done: threading.Event) -> None:
        def clock() -> float:
            return time.perf_counter() - compiling.seconds_compiling(thread)[0]

        deadline = clock() + time_limit
        while not done.wait(max(deadline - clock(), 0.01)):
            if clock() >= deadline:
                _send(self.replies, TimeoutError)
                os._exit(1)


if __name__ == "__main__":
    _Child().serve()
    os._exit(0)

"""Running jobs on a Dask cluster. Each job carries its data, so workers need no shared disk."""

import threading
import time
from collections.abc import Generator, Iterator
from itertools import islice
from typing import Any

from pycore.errors import Refusal
from weka_bridge.errors import UsageError, reason
from weka_bridge.progress import note
from weka_bridge.run.job import Job, run_job
from weka_bridge.run.outcome import Outcome
from weka_bridge.run.pool import Tag
from weka_bridge.run.threads import one_thread
from weka_bridge.run.worker import Worker
from weka_bridge.study.fingerprint import versions

CONNECT_SECONDS = 10

_thread = threading.local()


def run_on_dask(
    jobs: Iterator[tuple[Tag, Job] | None], address: str, time_limit: float | None
) -> Generator[tuple[Tag, Outcome], None, None]:
    """As `run_locally`. Dask reruns the jobs of a worker that dies."""
    try:
        from distributed import Client, as_completed
    except ImportError:
        raise UsageError(
            '--scheduler needs Dask. Install the extra from the project: pip install ".[dask]"'
        ) from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise Refusal(
            f"No Dask scheduler answers at {address}. Start one with `dask scheduler`, and give "
            "the address that it prints."
        ) from None
    with client:
        keys: dict[Any, Tag] = {}
        pending = as_completed(loop=client.loop)

        def top_up() -> None:
            window = 4 * max(sum(client.nthreads().values()), 2)
            for key, job in islice(
                iter(lambda: next(jobs, None), None), max(window - len(keys), 0)
            ):
                expected = versions([job.learner])
                future = client.submit(_run, job, time_limit, expected, pure=False)
                keys[future] = key
                pending.add(future)

        top_up()
        while keys:
            _wait_for_one(pending, client)
            for future in pending.next_batch():
                if future.status == "cancelled":
                    raise Refusal(
                        f"The scheduler at {address} was lost. Run the same command again; "
                        "finished jobs are kept."
                    )
                try:
                    outcome = future.result()
                except Exception as error:  # such as a job that killed every worker it was given
                    outcome = Outcome(error=reason(error, is_ours=False))
                yield keys.pop(future), outcome
            top_up()


def _wait_for_one(pending: Any, client: Any) -> None:
    checked, has_told = time.monotonic(), False
    while not pending.has_ready():
        time.sleep(0.005)
        if not has_told and time.monotonic() - checked > 1 and client.status == "running":
            checked = time.monotonic()
            if has_told := not client.nthreads():
                note("The scheduler has no workers. Waiting for one: start it with `dask worker`.")


def _run(job: Job, time_limit: float | None, expected: dict[str, str]) -> Outcome:
    found = versions([job.learner])
    different = [
        f"{name} {found[name]}, not {v}" for name, v in expected.items() if found[name] != v
    ]
    if different:
        return Outcome(error=f"The worker has {'; '.join(different)}. Install the same versions.")
    if not time_limit:
        job.learner.load()
        one_thread("blas")  # for good, since other jobs may be running in this process
        return run_job(job)
    if not hasattr(_thread, "worker"):
        _thread.worker = Worker()
    return _thread.worker.run(job, time_limit)

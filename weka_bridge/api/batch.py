"""Running a study, or what is left of it."""

from collections.abc import Generator, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from weka_bridge.api.exports import OUTPUTS, write_exports
from weka_bridge.errors import UsageError
from weka_bridge.files.output import PathLike
from weka_bridge.progress import Progress, note, silent
from weka_bridge.run.job import Job
from weka_bridge.run.outcome import Outcome
from weka_bridge.run.pool import Tag, check_limits, run_locally
from weka_bridge.study import plan, store
from weka_bridge.study.definition import Study, load_study
from weka_bridge.study.focus import focus_of
from weka_bridge.study.results import Results, load_results, load_shuffles
from weka_bridge.study.treatments import Sharing
from weka_bridge.study.turns import Turns


def batch(
    study: PathLike | Mapping[str, Any],
    output: PathLike,
    *,
    n_jobs: int | None = None,
    scheduler: str | None = None,
    time_limit: float | None = None,
    as_is: bool = False,
    exports: bool = True,
    progress: Progress = silent,
) -> Results:
    """Run the jobs that `output` lacks, then write the report there unless `exports` is off.

    `study` is a TOML file, or a mapping with the same keys. `as_is` turns the guards off.
    """
    check_limits(n_jobs, time_limit)
    loaded = load_study(study, as_is)
    for data in loaded.datasets:
        done = [finding.text for finding in data.findings if finding.acted]
        note(*(f"{data.name}: {text}" for text in (*data.learning_notes(), *done)))
    loaded = replace(loaded, time_limit=time_limit or loaded.time_limit)
    loaded.check_designs()
    with finished(loaded, Path(output), n_jobs, scheduler, exports, progress) as (results, _):
        return results


@contextmanager
def finished(
    study: Study,
    folder: Path,
    n_jobs: int | None,
    scheduler: str | None,
    exports: bool,
    progress: Progress,
    turns: Turns | None = None,
) -> Iterator[tuple[Results, store.Store]]:
    """The study's results once its jobs have run, and its store, which is still open."""
    _check_folder(folder, study)

    def run(
        jobs: Iterator[tuple[Tag, Job] | None], count: int
    ) -> Generator[tuple[Tag, Outcome], None, None]:
        if not scheduler:
            return run_locally(jobs, count, n_jobs, study.time_limit)
        from weka_bridge.study.dask_pool import run_on_dask

        return run_on_dask(jobs, scheduler, study.time_limit)

    def keep(
        outcomes: Generator[tuple[str, Outcome], None, None], count: int, before: int = 0
    ) -> None:
        progress(before, before + count)
        with closing(outcomes):
            for done, (key, outcome) in enumerate(outcomes, start=before + 1):
                stored.put(key, outcome)
                if turns:
                    turns.record(key, outcome)
                progress(done, before + count)

    with store.writing(folder) as stored:
        plan.write_plan(study, stored)
        unfinished = stored.unfinished()
        if len(unfinished) < study.n_jobs:
            note(f"{study.n_jobs - len(unfinished)} of {study.n_jobs} jobs are already done.")
        sharing, count = Sharing(study.learners, study.time_limit), len(unfinished)
        work = turns.work(unfinished) if turns else plan.work_for(study, unfinished)
        keep(sharing.run(work, lambda jobs: run(jobs, count)), count)
        results = load_results(stored)
        if exports and (best := _best_on_one_set(results)) is not None:
            count, jobs = plan.shuffle_jobs(study, stored, best)
            if count:
                keep(run(jobs, count), count, before=len(unfinished))
            results = replace(results, study=stored.description, shuffles=load_shuffles(stored))
        if exports:
            write_exports(results, folder)
        yield results, stored


def _best_on_one_set(results: Results) -> int | None:
    if len(results.datasets) > 1:
        return None
    best = results.standings(focus_of(results).measure)[0]
    return None if best.is_worse is None else results.learners.index(best.learner)


def _check_folder(folder: Path, study: Study) -> None:
    """The report must replace nothing but an earlier report."""
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file. Name a folder for the results.")
    inputs = {data.path.resolve() for data in study.datasets if data.path}
    is_new = not (folder / store.FILE_NAME).exists()
    for path in (folder / name for name in OUTPUTS):
        if path.exists() and (is_new or path.resolve() in inputs):
            raise UsageError(f"The report would replace {path}. Choose another folder with -o.")

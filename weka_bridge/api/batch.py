"""Running a study, or what is left of it."""

from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from weka_bridge.api.exports import OUTPUTS, write_exports
from weka_bridge.errors import UsageError
from weka_bridge.files.output import PathLike
from weka_bridge.progress import Progress, counting, note, silent
from weka_bridge.run.outcome import Outcome, Truth
from weka_bridge.run.pool import check_limits, cores_for, run_locally
from weka_bridge.study import plan, store
from weka_bridge.study.definition import Place, Study, load_study
from weka_bridge.study.focus import focus_of
from weka_bridge.study.results import Results, load_results, load_shuffles, places
from weka_bridge.study.schedule import Schedule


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
    loaded = load_study(study, as_is=as_is, time_limit=time_limit)
    for data in loaded.datasets:
        done = [finding.text for finding in data.findings if finding.acted]
        note(*(f"{data.name}: {text}" for text in (*data.learning_notes(), *done)))
    loaded.check_designs()
    return run_study(loaded, Path(output), n_jobs, progress, scheduler=scheduler, exports=exports)


def run_study(
    study: Study,
    folder: Path,
    n_jobs: int | None,
    progress: Progress,
    *,
    scheduler: str | None = None,
    exports: bool = True,
    listener: Callable[[Place, Truth, Outcome], None] | None = None,
) -> Results:
    """A `listener` is given every outcome, stored or new, and the learners then take turns."""
    _check_folder(folder, study)

    def run(jobs: Iterator[Any], count: int) -> Generator[tuple[Any, Outcome], None, None]:
        if not scheduler:
            return run_locally(jobs, count, n_jobs, study.time_limit)
        from weka_bridge.study.dask_pool import run_on_dask

        return run_on_dask(jobs, scheduler, study.time_limit)

    with store.writing(folder) as stored:
        plan.write_plan(study, stored)
        keys = stored.unfinished()
        if len(keys) < study.n_jobs:
            note(f"{study.n_jobs - len(keys)} of {study.n_jobs} jobs are already done.")
            if listener:
                _replay(stored, listener)
        schedule = Schedule(study, keys, cores_for(n_jobs) if listener else None)
        with closing(schedule.run(lambda jobs: run(jobs, len(keys)))) as finished:
            for place, truth, outcome in counting(finished, len(keys), progress):
                stored.put(keys[place], outcome)
                if listener:
                    listener(place, truth, outcome)
        results = load_results(stored)
        if exports and (best := _best_on_one_set(results)) is not None:
            count, jobs = plan.shuffle_jobs(study, stored, best)
            if count:
                with closing(run(jobs, count)) as shuffled:
                    for key, outcome in counting(shuffled, count, progress, before=len(keys)):
                        stored.put(key, outcome)
            results = replace(results, study=stored.description, shuffles=load_shuffles(stored))
        if exports:
            write_exports(results, folder)
    return results


def _replay(stored: store.Store, listener: Callable[[Place, Truth, Outcome], None]) -> None:
    for d, c, n in places(stored.description):
        for run, fold, truth, outcome in stored.folds((d, c, n)):
            if not outcome.error:
                listener(Place(d, c, run, fold, n), truth, outcome)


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

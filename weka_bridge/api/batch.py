"""Running a study, or what is left of it."""

from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from weka_bridge.api.report import OUTPUTS, write_exports
from weka_bridge.errors import UsageError
from weka_bridge.files.output import PathLike
from weka_bridge.progress import Progress, note, silent
from weka_bridge.run.pool import check_limits, run_locally
from weka_bridge.study import plan, store
from weka_bridge.study.definition import Study, load_study
from weka_bridge.study.results import Results, load_results


def batch(
    study: PathLike | Mapping[str, Any],
    output: PathLike,
    *,
    n_jobs: int | None = None,
    scheduler: str | None = None,
    time_limit: float | None = None,
    exports: bool = True,
    progress: Progress = silent,
) -> Results:
    """Run the jobs that `output` lacks, then write the report there unless `exports` is off.

    `study` is a TOML file, or a mapping with the same keys.
    """
    check_limits(n_jobs, time_limit)
    loaded, folder = load_study(study), Path(output)
    plan.check_designs(loaded)
    _check_folder(folder, loaded)
    for data in loaded.datasets:
        note(*(f"{data.name}: {text}" for text in data.learning_notes()))
    time_limit = time_limit or loaded.time_limit
    with store.writing(folder) as stored:
        plan.write_plan(loaded, stored)
        unfinished = stored.unfinished()
        if len(unfinished) < loaded.n_jobs:
            note(f"{loaded.n_jobs - len(unfinished)} of {loaded.n_jobs} jobs are already done.")
        jobs = plan.jobs_for(loaded, unfinished)
        if scheduler:
            from weka_bridge.study.dask_pool import run_on_dask

            outcomes = run_on_dask(jobs, scheduler, time_limit)
        else:
            outcomes = run_locally(jobs, len(unfinished), n_jobs, time_limit)
        progress(0, len(unfinished))
        with closing(outcomes):
            for done, (key, outcome) in enumerate(outcomes, start=1):
                stored.put(key, outcome)
                progress(done, len(unfinished))
        results = load_results(stored)
        if exports:
            write_exports(results, folder)
    return results


def _check_folder(folder: Path, study: Study) -> None:
    """The report must replace nothing but an earlier report."""
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file. Name a folder for the results.")
    inputs = {data.path.resolve() for data in study.datasets if data.path}
    is_new = not (folder / store.FILE_NAME).exists()
    for path in (folder / name for name in OUTPUTS):
        if path.exists() and (is_new or path.resolve() in inputs):
            raise UsageError(f"The report would replace {path}. Choose another folder with -o.")

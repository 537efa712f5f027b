"""The main job: many learners on the same folds."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from pycore.notes import distinct_notes
from weka_bridge.catalogue.learner import resolve_learners
from weka_bridge.catalogue.registry import DEFAULT_LEARNERS
from weka_bridge.errors import check_whole
from weka_bridge.files.output import PathLike
from weka_bridge.files.sources import read_all
from weka_bridge.jvm.runtime import weka_version
from weka_bridge.measures.guards import guarded
from weka_bridge.measures.measures import MEASURES, find_measure
from weka_bridge.measures.scores import Run, pct_of_commonest, score_runs
from weka_bridge.measures.significance import ALPHA
from weka_bridge.measures.standings import Standing, standings
from weka_bridge.progress import Progress, counting, note, silent
from weka_bridge.render.comparison import finding_lines
from weka_bridge.render.tables import Record
from weka_bridge.run.design import Masking
from weka_bridge.run.outcome import Outcome, Truth
from weka_bridge.run.pool import check_limits, cores_for, run_locally
from weka_bridge.study.definition import Place, Study
from weka_bridge.study.schedule import Schedule

if TYPE_CHECKING:
    import pandas as pd


def compare(data: Any, learners: Iterable[Any] | None = None, **options: Any) -> "pd.DataFrame":
    """Cross-validate learners on the same folds; one row for each data set and learner.

    `data` is a Dataset, DataFrame, file, folder or bundled name, or a list of those. A learner
    is a name, a scikit-learn classifier or a (name, classifier) pair. One that fails has its
    reason in the column `error`. With `metric`, each data set's rows come best first.
    `metric_low` and `metric_high` are its 95% interval, or accuracy's; `findings` says what
    the guards did. The options are those of `compare_records`.

    >>> compare("vote", ["ila4", "j48"])[["learner", "pct_correct"]].shape
    (2, 2)
    """
    from weka_bridge.api.comparison_frame import Comparison

    records = compare_records(data, learners, **options)
    note(*finding_lines(records))
    return Comparison.of(records)


def compare_records(
    data: Any,
    learners: Iterable[Any] | None = None,
    *,
    folds: int = 5,
    runs: int = 1,
    seed: int = 1,
    missing: float = 0.0,
    mechanism: str = "mcar",
    mask_seed: int = 1,
    metric: str | None = None,
    time_limit: float | None = None,
    n_jobs: int | None = None,
    output: PathLike | None = None,
    progress: Progress = silent,
    early: Callable[[Record], None] | None = None,
    **reading: Any,
) -> list[Record]:
    """`compare` as a list of dicts. The options mean what the command's do.

    With `output`, that folder keeps the run as a study, with its report. `early` is given each
    learner's measures as soon as its folds are done.
    """
    check_limits(n_jobs, time_limit)
    check_whole("The number of runs", runs, 1)
    check_whole("The number of folds", folds)
    check_whole("The seed", seed)
    check_whole("The seed of the blanks", mask_seed, 0)
    measure = find_measure(metric or "pct_correct").name
    masking = Masking(mechanism.lower(), missing)
    chosen = resolve_learners(DEFAULT_LEARNERS if learners is None else learners)
    given = read_all(data, **reading)
    datasets = [guarded(dataset, measure) for dataset in given]
    study = Study(
        title=datasets[0].name if len(datasets) == 1 else "A comparison of learners",
        datasets=datasets,
        learners=chosen,
        maskings=[masking],
        folds=folds,
        split=None,
        runs=runs,
        time_limit=time_limit,
        metric=measure,
        baseline=chosen[0].name,
        text="",
        seed=seed,
        mask_seed=mask_seed,
    )
    study.check_size()
    study.check_designs()
    for dataset in datasets:
        note(*(f"{dataset.name}: {text}" for text in dataset.learning_notes()))

    done: dict[tuple[int, int], dict[Place, tuple[Truth, Outcome]]] = defaultdict(dict)

    def runs_of(d: int, n: int) -> list[Run]:
        by_run = groupby(sorted(done[d, n]), key=lambda place: place.run)
        return [[done[d, n][place] for place in places] for _, places in by_run]

    def keep(place: Place, truth: Truth, outcome: Outcome) -> None:
        d, n = place.dataset, place.learner
        (cell := done[d, n])[place] = truth, outcome
        if early and len(cell) == runs * folds and not any(x.error for _, x in cell.values()):
            scores = score_runs(runs_of(d, n))[1]
            early({"dataset": datasets[d].name, "learner": chosen[n].name, **scores})

    if output is None:
        _run(study, n_jobs, progress, keep)
    else:
        from weka_bridge.api.batch import run_study

        doubted = [guarded(dataset, measure, doubts=True) for dataset in given]
        run_study(replace(study, datasets=doubted), Path(output), n_jobs, progress, listener=keep)
    records = []
    for d in range(len(datasets)):
        cells = {learner.name: runs_of(d, n) for n, learner in enumerate(chosen)}
        records += _records(study, d, cells, best_first=metric is not None)
    return records


def _run(study: Study, n_jobs: int | None, progress: Progress, keep: Callable[..., None]) -> None:
    """With no folder to resume from, a learner that has failed runs no further fold."""
    shape = len(study.datasets), study.runs, study.folds, len(study.learners)
    places = [Place(d, 0, run + 1, fold + 1, n) for d, run, fold, n in np.ndindex(shape)]
    schedule = Schedule(study, places, cores_for(n_jobs), skips_failed=True)
    runner = partial(run_locally, total=len(places), n_jobs=n_jobs, time_limit=study.time_limit)
    with closing(schedule.run(runner)) as finished:
        for job in counting(finished, len(places), progress):
            keep(*job)


def _records(study: Study, d: int, cells: dict[str, list[Run]], best_first: bool) -> list[Record]:
    """One data set's records, from each learner's runs."""
    data, masking, names = study.datasets[d], study.maskings[0], list(cells)
    positive = data.positive
    common = {
        "metric": study.metric,
        "majority_pct_correct": pct_of_commonest(data.target().class_weights()),
        "positive": positive and data.class_attribute.labels[positive.code],
        "threshold": positive and positive.threshold,
        "findings": [finding.text for finding in data.findings],
        "folds": study.folds,
        "runs": study.runs,
        "seed": study.seed,
        "weka_version": weka_version(),
        "mechanism": masking.mechanism if masking.rate else None,
        "missing_rate": next(study.folds_of(d, 0, run=1)).achieved_rate if masking.rate else 0.0,
    }
    found = standings(cells, MEASURES[study.metric], ALPHA)
    if not best_first:
        found.sort(key=lambda standing: names.index(standing.learner))
    return [{"dataset": data.name, **_record(standing), **common} for standing in found]


def _record(standing: Standing) -> Record:
    folds = [fold for run in standing.runs for fold in run]
    outcomes = [outcome for _, outcome in folds]
    confusion, scores = (None, {}) if standing.error else (standing.confusion, standing.scores)
    low, high = standing.estimate.interval()
    return {
        "learner": standing.learner,
        **{name: scores.get(name, float("nan")) for name in MEASURES},
        "metric_low": low,
        "metric_high": high,
        "worse_than_best": standing.is_worse,
        "model_unit": outcomes[0].model_unit,
        "classes": list(folds[0][0].labels),
        "confusion_matrix": None if confusion is None else confusion.tolist(),
        "notes": distinct_notes(outcome.notes for outcome in outcomes),
        "error": standing.error,
    }

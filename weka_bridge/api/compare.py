"""The main job: many learners on the same folds."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any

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
from weka_bridge.progress import Progress, note, silent
from weka_bridge.render.comparison import Record, finding_lines
from weka_bridge.run.design import Masking
from weka_bridge.run.pool import check_limits, cores_for, run_locally
from weka_bridge.study.definition import Study
from weka_bridge.study.treatments import Sharing
from weka_bridge.study.turns import Turns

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

    def ready(d: int, n: int, runs: list[Run]) -> None:
        if early and not any(outcome.error for run in runs for _, outcome in run):
            early({"dataset": datasets[d].name, "learner": chosen[n].name, **score_runs(runs)[1]})

    turns = Turns(study, ready, cores_for(n_jobs), skips_failed=output is None)
    if output is None:
        cells, rates = _run(study, turns, n_jobs, progress)
    else:
        doubted = [guarded(dataset, measure, doubts=True) for dataset in given]
        cells, rates = _run_and_keep(
            replace(study, datasets=doubted), turns, output, n_jobs, progress
        )
    return [
        record
        for d in range(len(datasets))
        for record in _records(study, d, cells[d], rates[d], best_first=metric is not None)
    ]


def _run(
    study: Study, turns: Turns, n_jobs: int | None, progress: Progress
) -> tuple[list[list[list[Run]]], list[float]]:
    """By data set: each learner's runs, and the share of the values that was blanked."""
    datasets, learners = range(len(study.datasets)), range(len(study.learners))
    grid = product(datasets, [0], range(1, study.runs + 1), range(1, study.folds + 1), learners)
    outcomes = Sharing(study.learners, study.time_limit).run(
        turns.work([(*place, str(place)) for place in grid]),
        lambda jobs: run_locally(jobs, study.n_jobs, n_jobs, study.time_limit),
    )
    progress(0, study.n_jobs)
    with closing(outcomes):
        for done, (key, outcome) in enumerate(outcomes, start=1):
            turns.record(key, outcome)
            progress(done, study.n_jobs)
    return [[turns.runs(d, n) for n in learners] for d in datasets], turns.achieved_rates


def _run_and_keep(
    study: Study, turns: Turns, folder: PathLike, n_jobs: int | None, progress: Progress
) -> tuple[list[list[list[Run]]], list[float]]:
    """The same, by way of a study's store."""
    from weka_bridge.api.batch import finished
    from weka_bridge.study.results import runs_of

    with finished(study, Path(folder), n_jobs, None, True, progress, turns) as (results, stored):
        cells = [
            [runs_of(stored.folds((d, 0, n))) for n in range(len(study.learners))]
            for d in range(len(study.datasets))
        ]
    return cells, [rate for (rate,) in results.study["achieved_rates"]]


def _records(
    study: Study, d: int, cells: Sequence[Sequence[Run]], rate: float, best_first: bool
) -> list[Record]:
    """One data set's records, from each learner's runs."""
    data, masking, names = study.datasets[d], study.maskings[0], [x.name for x in study.learners]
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
        "missing_rate": rate,
    }
    found = standings(dict(zip(names, cells, strict=True)), MEASURES[study.metric], ALPHA)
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

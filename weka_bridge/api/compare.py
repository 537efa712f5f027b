"""The main job: many learners on the same folds."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from weka_bridge.catalogue.learner import Learner, resolve_learners
from weka_bridge.catalogue.registry import DEFAULT_LEARNERS
from weka_bridge.dataset import Dataset
from weka_bridge.files.sources import read_all
from weka_bridge.jvm.runtime import weka_version
from weka_bridge.measures.measures import MEASURES, find_measure
from weka_bridge.measures.scores import distinct_notes, score
from weka_bridge.progress import Progress, note, silent
from weka_bridge.run.design import Masking, make_folds
from weka_bridge.run.job import Job
from weka_bridge.run.outcome import Outcome, Truth
from weka_bridge.run.pool import check_limits, run_locally

if TYPE_CHECKING:
    import pandas as pd


def compare(data: Any, learners: Iterable[Any] | None = None, **options: Any) -> "pd.DataFrame":
    """Cross-validate learners on Weka's folds; one row for each data set and learner.

    `data` is a Dataset, DataFrame, file, folder or bundled name, or a list of those. A learner
    is a name, a scikit-learn classifier or a (name, classifier) pair. One that fails has its
    reason in the column `error`. With `metric`, each data set's rows come best first.
    The options are those of `compare_records`.

    >>> compare("vote", ["ila4", "j48"])[["learner", "pct_correct"]].shape
    (2, 2)
    """
    import pandas as pd

    records = compare_records(data, learners, **options)
    frame = pd.DataFrame(records)
    for column in ("error", "model_unit", "mechanism"):  # None, not NaN
        frame[column] = pd.Series([record[column] for record in records], dtype=object)
    return frame


def compare_records(
    data: Any,
    learners: Iterable[Any] | None = None,
    *,
    folds: int = 5,
    seed: int = 1,
    missing: float = 0.0,
    mechanism: str = "mcar",
    mask_seed: int = 1,
    metric: str | None = None,
    time_limit: float | None = None,
    n_jobs: int | None = None,
    progress: Progress = silent,
    **reading: Any,
) -> list[dict[str, Any]]:
    """`compare` as a list of dicts. The options mean what the command's do."""
    check_limits(n_jobs, time_limit)
    measure = find_measure(metric) if metric else None
    masking = Masking(mechanism.lower(), missing)
    chosen = resolve_learners(DEFAULT_LEARNERS if learners is None else learners)
    datasets = read_all(data, **reading)
    designs = [
        make_folds(dataset, masking, folds=folds, seed=seed, mask_seed=mask_seed)
        for dataset in datasets
    ]
    for dataset in datasets:
        note(*(f"{dataset.name}: {text}" for text in dataset.learning_notes()))

    failed: set[tuple[Dataset, Learner]] = set()
    achieved: dict[Dataset, float] = {}

    def jobs() -> Iterator[tuple[tuple[Dataset, Learner, int, Truth], Job]]:
        for dataset, design in zip(datasets, designs, strict=True):
            for number, fold in enumerate(design):
                achieved[dataset] = fold.achieved_rate
                for learner in chosen:
                    if (dataset, learner) not in failed:
                        yield (dataset, learner, number, fold.truth), fold.job(learner)

    total = len(datasets) * len(chosen) * folds
    cells: dict[tuple[Dataset, Learner], dict[int, tuple[Truth, Outcome]]] = defaultdict(dict)
    progress(0, total)
    results = run_locally(jobs(), total, n_jobs, time_limit)
    for done, ((dataset, learner, number, truth), outcome) in enumerate(results, start=1):
        cells[dataset, learner][number] = truth, outcome
        if outcome.error:
            failed.add((dataset, learner))
        progress(done, total)

    settings: dict[str, Any] = {"folds": folds, "seed": seed, "weka_version": weka_version()}
    records: list[dict[str, Any]] = []
    for dataset in datasets:
        gaps: dict[str, Any] = {
            "mechanism": masking.mechanism if missing else None,
            "missing_rate": achieved[dataset],
        }
        rows = [_record(dataset, x, cells[dataset, x]) | settings | gaps for x in chosen]
        if measure:
            sign = -1 if measure.higher_is_better else 1
            rows.sort(key=lambda row: np.nan_to_num(sign * row[measure.name], nan=np.inf))
        records += rows
    return records


def _record(
    dataset: Dataset, learner: Learner, by_fold: dict[int, tuple[Truth, Outcome]]
) -> dict[str, Any]:
    folds = [by_fold[number] for number in sorted(by_fold)]
    outcomes = [outcome for _, outcome in folds]
    error = next((outcome.error for outcome in outcomes if outcome.error), None)
    evaluation, scores = (None, {}) if error else score(folds)
    return {
        "dataset": dataset.name,
        "learner": learner.name,
        **{name: scores.get(name, float("nan")) for name in MEASURES},
        "model_unit": outcomes[0].model_unit,
        "classes": list(folds[0][0].labels),
        "confusion_matrix": evaluation.confusion.tolist() if evaluation else None,
        "notes": distinct_notes(outcomes),
        "error": error,
    }

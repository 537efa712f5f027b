"""One learner in depth: its model, and Weka's summary or prediction listing."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from pycore.notes import TUNING_CHOSE, distinct_notes
from pycore.schema import Floats
from weka_bridge import __version__
from weka_bridge.api.evaluation_report import Report
from weka_bridge.catalogue.learner import resolve_learners
from weka_bridge.dataset import Dataset
from weka_bridge.errors import InputError, UsageError, check_whole
from weka_bridge.files import read, read_like
from weka_bridge.files.costs import read_costs
from weka_bridge.jvm.runtime import weka_version
from weka_bridge.measures.areas import ordered_sum
from weka_bridge.measures.evaluation import Evaluation
from weka_bridge.measures.guards import guarded
from weka_bridge.measures.guards.overlap import grouped_like, with_overlap
from weka_bridge.measures.predictions import Predictions
from weka_bridge.measures.scores import score
from weka_bridge.progress import Progress, counting, note, silent
from weka_bridge.run.design import Fold, Masking, learnable, make_folds
from weka_bridge.run.job import Job
from weka_bridge.run.outcome import Outcome, Truth
from weka_bridge.run.pool import run_locally
from weka_bridge.run.splits import Split, group_split, percentage_split


def evaluate(
    learner: Any,
    data: Any,
    test: Any = None,
    *,
    folds: int = 5,
    seed: int = 1,
    split_percentage: float | None = None,
    cost_matrix: Any = None,
    time_limit: float | None = None,
    n_jobs: int | None = None,
    progress: Progress = silent,
    **reading: Any,
) -> Report:
    """Evaluate by cross-validation, on a `test` set, or on a percentage split.

    `print` the result for Weka's text; its `scores` hold the figures, unrounded. `cost_matrix`
    is one of Weka's cost files, or a row of costs for each actual class: a list, or a dict
    whose keys give the order of rows and columns.

    >>> round(evaluate("jrip", "soybean").scores["correct"])
    632
    """
    if test is not None and split_percentage is not None:
        raise UsageError("Give a test file or a percentage split, not both.")
    check_whole("The number of folds", folds)
    check_whole("The seed", seed)
    (chosen,) = resolve_learners([learner])
    tested = dataset = guarded(read(data, **reading))
    table, target = learnable(dataset)
    note(*dataset.learning_notes())
    design: Iterator[Fold]
    if test is not None:
        tested = grouped_like(dataset, read_like(test, dataset))
        dataset = with_overlap(dataset, tested)
        note(*(text for text in tested.notes if text not in dataset.notes))
        method, count, design = "test data", 1, iter([_on_test_set(dataset, tested)])
    elif split_percentage is not None:
        if target.groups is None:
            split = percentage_split(len(dataset), split_percentage, seed)
        else:
            split = group_split(target.codes, target.groups, split_percentage, seed)
        fold = Fold.of(table, table, target, split, data=dataset)
        method, count, design = "test split", 1, iter([fold])
    else:
        method, count = "cross-validation", folds
        design = make_folds(dataset, Masking(), folds=folds, seed=seed, mask_seed=1)
    labels = tested.class_attribute.labels
    costs = None if cost_matrix is None else read_costs(cost_matrix, labels, dataset)

    def described(job: Job) -> Job:
        return replace(job, describe_model=True, positive=dataset.positive)

    def jobs() -> Iterator[tuple[tuple[int, Truth | None], Job]]:
        if test is None:  # as in Weka, the model shown is learnt from all rows
            yield (-1, None), described(Job(chosen, table, target, table.take(slice(0))))
        for number, fold in enumerate(design):
            job = fold.job(chosen)
            yield (number, fold.truth), job if test is None else described(job)

    total = count + (test is None)
    results: dict[int, tuple[Any, Outcome]] = {}
    outcomes = run_locally(jobs(), total, n_jobs, time_limit)
    for (number, truth), outcome in counting(outcomes, total, progress):
        if outcome.error:
            raise InputError(dataset.source, f"{chosen.name} failed. {outcome.error}")
        results[number] = truth, outcome

    in_order = (results[number] for number in range(count))
    scored = [(truth, _for_all_classes(outcome, truth)) for truth, outcome in in_order]
    shown = results[min(results)][1]
    notes = distinct_notes(outcome.notes for _, outcome in scored)
    notes += [x for x in shown.notes if x not in notes and not x.startswith(TUNING_CHOSE)]
    note(*(f"{chosen.name}: {text}" for text in notes))
    evaluation, scores = score(scored)
    if costs is not None:
        evaluation = _with_costs(evaluation, costs, Predictions.pool(scored))
    return Report(
        learner=chosen.name,
        data=tested,
        method=method,
        versions=f"weka-bridge {__version__}, Weka {weka_version()}",
        model=shown.model_text or "",
        build_seconds=shown.fit_seconds,
        folds=scored,
        evaluation=evaluation,
        scores=scores | evaluation.measures,
        findings=[finding.text for finding in dataset.findings],
        costs=costs,
    )


def _on_test_set(train: Dataset, test: Dataset) -> Fold:
    """The test set may have classes of its own, after the training set's. No learner sees them."""
    if not len(test):
        raise InputError(test.source, "it has no rows to test on.")
    known, target = train.target(), test.target()
    found = np.unique(target.codes[target.codes >= 0])
    if len(found) and found[0] >= known.n_classes:
        theirs, ours = (
            ", ".join(map(repr, labels[:8])) for labels in (target.labels[found[0] :], known.labels)
        )
        raise InputError(
            test.source,
            f"its classes ({theirs}) are all new to {train.source}, which has {ours}. "
            "Write the classes alike in both files.",
        )
    split = Split(np.arange(0), np.arange(len(test)))
    fold = Fold.of(test.table(), test.table(), target, split, data=train)
    learnt = replace(known, labels=target.labels).class_weights()
    truth = replace(fold.truth, train_class_weights=learnt, n_train=len(train))
    return Fold(train.table(), known, fold.test, truth)


def _for_all_classes(outcome: Outcome, truth: Truth) -> Outcome:
    """A class that only the test set has gets no probability."""
    chances = np.asarray(outcome.probabilities)
    widths = (0, 0), (0, len(truth.labels) - chances.shape[1])
    return replace(outcome, probabilities=np.pad(chances, widths))


def _with_costs(evaluation: Evaluation, costs: Floats, predictions: Predictions) -> Evaluation:
    """As in Weka, an unclassified row costs the most that its class can."""
    known = predictions.actual >= 0
    prices = np.column_stack([costs, costs.max(axis=1)])  # the last column is that of -1
    by_row = prices[predictions.actual[known], predictions.predicted[known]]
    total = float(ordered_sum(predictions.weights[known] * by_row))
    average = total / evaluation.measures["instances"] if known.any() else np.nan
    added = {"total_cost": total, "average_cost": average}
    return replace(evaluation, measures=evaluation.measures | added)

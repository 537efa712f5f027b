"""One learner in depth: its model, and Weka's summary or prediction listing."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from weka_bridge import __version__
from weka_bridge.api.evaluation_report import Report
from weka_bridge.catalogue.learner import resolve_learners
from weka_bridge.dataset import Dataset
from weka_bridge.errors import InputError, UsageError
from weka_bridge.files import read, read_like
from weka_bridge.jvm.runtime import weka_version
from weka_bridge.measures.scores import distinct_notes, score
from weka_bridge.progress import Progress, note, silent
from weka_bridge.run.design import Fold, Masking, learnable, make_folds
from weka_bridge.run.job import Job
from weka_bridge.run.outcome import Outcome, Truth
from weka_bridge.run.pool import run_locally
from weka_bridge.run.splits import Split, percentage_split


def evaluate(
    learner: Any,
    data: Any,
    test: Any = None,
    *,
    folds: int = 5,
    seed: int = 1,
    split_percentage: float | None = None,
    time_limit: float | None = None,
    n_jobs: int | None = None,
    progress: Progress = silent,
    **reading: Any,
) -> Report:
    """Evaluate by cross-validation, on a `test` set, or on a percentage split.

    `print` the result for Weka's text; its `scores` hold the figures, unrounded.

    >>> round(evaluate("jrip", "soybean").scores["correct"])
    632
    """
    if test is not None and split_percentage is not None:
        raise UsageError("Give a test file or a percentage split, not both.")
    (chosen,) = resolve_learners([learner])
    tested = dataset = read(data, **reading)
    table, target = learnable(dataset)
    note(*dataset.learning_notes())
    design: Iterator[Fold]
    if test is not None:
        tested = read_like(test, dataset)
        note(*(text for text in tested.notes if text not in dataset.notes))
        method, count, design = "test data", 1, iter([_on_test_set(dataset, tested)])
    elif split_percentage is not None:
        split = percentage_split(len(dataset), split_percentage, seed)
        method, count, design = "test split", 1, iter([Fold.of(table, table, target, split)])
    else:
        method, count = "cross-validation", folds
        design = make_folds(dataset, Masking(), folds=folds, seed=seed, mask_seed=1)

    def jobs() -> Iterator[tuple[tuple[int, Truth | None], Job]]:
        if test is None:  # as in Weka, the model shown is learnt from all rows
            yield (-1, None), Job(chosen, table, target, table.take(slice(0)), describe_model=True)
        for number, fold in enumerate(design):
            yield (number, fold.truth), replace(fold.job(chosen), describe_model=test is not None)

    total = count + (test is None)
    results: dict[int, tuple[Any, Outcome]] = {}
    progress(0, total)
    for (number, truth), outcome in run_locally(jobs(), total, n_jobs, time_limit):
        if outcome.error:
            raise InputError(dataset.source, f"{chosen.name} failed. {outcome.error}")
        results[number] = truth, outcome
        progress(len(results), total)

    scored = [results[number] for number in range(count)]
    shown = results[min(results)][1]
    note(*(f"{chosen.name}: {text}" for text in distinct_notes([o for _, o in results.values()])))
    evaluation, scores = score(scored)
    return Report(
        learner=chosen.name,
        data=tested,
        method=method,
        versions=f"weka-bridge {__version__}, Weka {weka_version()}",
        model=shown.model_text or "",
        build_seconds=shown.fit_seconds,
        folds=scored,
        evaluation=evaluation,
        scores=scores,
    )


def _on_test_set(train: Dataset, test: Dataset) -> Fold:
    """The test set may have classes of its own, after the training set's."""
    if not len(test):
        raise InputError(test.source, "it has no rows to test on.")
    known = replace(train.target(), labels=test.target().labels)
    nothing = np.arange(0)
    on_train = Fold.of(train.table(), train.table(), known, Split(np.arange(len(train)), nothing))
    on_test = Fold.of(
        test.table(), test.table(), test.target(), Split(nothing, np.arange(len(test)))
    )
    truth = replace(
        on_test.truth, train_class_weights=on_train.truth.train_class_weights, n_train=len(train)
    )
    return replace(on_train, test=on_test.test, truth=truth)

"""A study as a grid of jobs, each under a key that hashes all that its result depends on."""

import platform
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import groupby, product
from typing import Any

import numpy as np

from weka_bridge.dataset import Dataset
from weka_bridge.run.design import Fold, make_folds
from weka_bridge.run.job import Job
from weka_bridge.study.definition import Study
from weka_bridge.study.fingerprint import digest, learner_key, versions
from weka_bridge.study.store import Store


def check_designs(study: Study) -> None:
    """Raise if some data set cannot be split or masked as asked."""
    for dataset, condition in product(range(len(study.datasets)), range(len(study.maskings))):
        _folds(study, dataset, condition, run=1)


def write_plan(study: Study, store: Store) -> None:
    learner_keys = [learner_key(learner) for learner in study.learners]
    achieved = np.zeros((len(study.datasets), len(study.maskings)))
    with store.new_plan():
        for (d, c), run in product(np.ndindex(achieved.shape), range(1, study.runs + 1)):
            for number, fold in enumerate(_folds(study, d, c, run), start=1):
                key = _fold_key(fold)
                job_keys = [digest(key, of_learner) for of_learner in learner_keys]
                store.plan_fold((d, c, run, number), key, fold.truth, job_keys)
            achieved[d, c] += fold.achieved_rate / study.runs
        store.set_description(_describe(study, achieved.tolist()))


def jobs_for(
    study: Study, unfinished: Sequence[tuple[int, int, int, int, int, str]]
) -> Iterator[tuple[str, Job]]:
    """The jobs of these rows of the plan, with their keys, made only as they are asked for."""
    # The largest data first, so that no core idles at the end while a long job finishes.
    unfinished = sorted(unfinished, key=lambda row: -study.datasets[row[0]].values.size)
    for (dataset, condition, run), rows in groupby(unfinished, key=lambda row: row[:3]):
        wanted = {number: list(group) for number, group in groupby(rows, key=lambda row: row[3])}
        for number, fold in enumerate(_folds(study, dataset, condition, run), start=1):
            for *_, learner, key in wanted.get(number, ()):
                yield key, fold.job(study.learners[learner])


def _folds(study: Study, dataset: int, condition: int, run: int) -> Iterator[Fold]:
    return make_folds(
        study.datasets[dataset],
        study.maskings[condition],
        folds=study.folds,
        seed=run,
        mask_seed=run,
        percent=study.split,
    )


def _fold_key(fold: Fold) -> str:
    """The cells themselves, which covers the data, the split and the mask."""
    target, truth = fold.target, fold.truth
    return digest(
        (fold.train.columns, target.name, target.labels, target.layout),
        *(fold.train.values, target.codes, target.weights),
        *(fold.test.values, truth.rows, truth.actual, truth.weights),
    )


def _describe(study: Study, achieved: list[list[float]]) -> dict[str, Any]:
    return {
        "title": study.title,
        "text": study.text,
        "folds": study.folds,
        "split": study.split,
        "runs": study.runs,
        "metric": study.metric,
        "baseline": study.baseline,
        "datasets": [_describe_data(data) for data in study.datasets],
        "conditions": [asdict(masking) for masking in study.maskings],
        "achieved_rates": achieved,
        "learners": [{"name": x.name, "uses_weka": x.uses_weka} for x in study.learners],
        "versions": {**versions(uses_weka=True), "Python": platform.python_version()},
    }


def _describe_data(data: Dataset) -> dict[str, Any]:
    table, target = data.table(), data.target()
    return {
        "name": data.name,
        "class": target.name,
        "labels": target.labels,
        "rows": len(data),
        "features": len(table.columns),
        "missing_share": float(np.isnan(table.values).sum() / max(table.values.size, 1)),
        "digest": digest(table.columns, table.values, target.codes, target.weights)[:12],
        "notes": data.learning_notes(),
    }

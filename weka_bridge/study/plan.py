"""A study as a grid of jobs, each under a key that hashes all that its result depends on."""

import platform
from collections.abc import Iterator
from dataclasses import asdict
from itertools import compress, product
from typing import Any

import numpy as np

from weka_bridge.dataset import Dataset
from weka_bridge.jvm.runtime import weka_version
from weka_bridge.measures.gap_map import GapMap
from weka_bridge.run.design import Fold
from weka_bridge.run.job import Job
from weka_bridge.study.definition import Study
from weka_bridge.study.fingerprint import digest, learner_key, versions
from weka_bridge.study.importance import Shuffling
from weka_bridge.study.store import Store


def write_plan(study: Study, store: Store) -> None:
    learner_keys = [learner_key(learner) for learner in study.learners]
    cells = [digest(data.table().values) for data in study.datasets]
    achieved = np.zeros((len(study.datasets), len(study.maskings)))
    with store.new_plan():
        for (d, c), run in product(np.ndindex(achieved.shape), range(1, study.runs + 1)):
            for number, fold in enumerate(study.folds_of(d, c, run), start=1):
                key = _fold_key(fold)
                # An imputer's score depends on the true cells too.
                truth = [cells[d]] * study.maskings[c].blanks_test_rows
                job_keys = [
                    digest(key, of_learner, *truth * (n in study.stages))
                    for n, of_learner in enumerate(learner_keys)
                ]
                store.plan_fold((d, c, run, number), key, fold.truth, job_keys)
            achieved[d, c] += fold.achieved_rate / study.runs
        for d, data in enumerate(study.datasets):
            if data.groups is not None:
                store.plan_groups(d, data.groups)
        store.set_description(_describe(study, achieved.tolist()))


def shuffle_jobs(study: Study, store: Store, learner: int) -> tuple[int, Iterator[tuple[str, Job]]]:
    """Plan the shuffles of the first run of a study of one data set; give the jobs still to do."""
    table, chosen = study.datasets[0].table(), study.learners[learner]
    shuffling = Shuffling.within_bounds(table, study.datasets[0].target(), study.folds)
    of_learner = learner_key(chosen)

    def stacked() -> Iterator[tuple[str, Fold]]:
        for fold in study.folds_of(0, 0, run=1):
            if (fold.truth.actual >= 0).any():
                yield _fold_key(tall := shuffling.stacked(fold)), tall

    names = [table.columns[j].name for j in shuffling.columns]
    store.plan_shuffles(
        {"learner": learner, "columns": names, "repeats": shuffling.repeats},
        ((key, fold.truth, digest(key, of_learner)) for key, fold in stacked()),
    )
    lacking = [bool(outcome.error) for *_, outcome in store.shuffled_folds()]
    jobs = (
        (digest(key, of_learner), fold.job(chosen)) for key, fold in compress(stacked(), lacking)
    )
    return sum(lacking), jobs


def _fold_key(fold: Fold) -> str:
    """The cells themselves, which covers the data, the split and the mask."""
    target, truth = fold.target, fold.truth
    return digest(
        (fold.train.columns, target.name, target.labels, target.layout),
        *(fold.train.values, target.codes, target.weights),
        *(fold.test.values, truth.rows, truth.actual, truth.weights),
        *([] if target.groups is None else [target.groups]),
    )


def _describe(study: Study, achieved: list[list[float]]) -> dict[str, Any]:
    return {
        "title": study.title,
        "text": study.text,
        "folds": study.folds,
        "split": study.split,
        "runs": study.runs,
        "seed": study.seed,
        "mask_seed": study.mask_seed,
        "shuffles": None,
        "metric": study.metric,
        "baseline": study.baseline,
        "datasets": [_describe_data(data, len(study.datasets) == 1) for data in study.datasets],
        "conditions": [asdict(masking) for masking in study.maskings],
        "achieved_rates": achieved,
        "learners": [
            {
                "name": x.name,
                "uses_weka": x.uses_weka,
                "imputer": study.stages[n].name if n in study.stages else None,
            }
            for n, x in enumerate(study.learners)
        ],
        "versions": {
            **versions(study.learners),
            "Weka": weka_version(),
            "Python": platform.python_version(),
        },
    }


def _describe_data(data: Dataset, with_map: bool) -> dict[str, Any]:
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
        "options": data.options.given(),
        "findings": [asdict(finding) for finding in data.findings],
        "positive": data.positive and asdict(data.positive),
        "gap_map": vars(GapMap.of(table, target)) if with_map else None,
    }

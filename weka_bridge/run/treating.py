"""A treatment as a job of its own, so that the learners behind it can share its work."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from pycore.base import TableClassifier
from pycore.impute import Delete, Treated
from pycore.schema import Floats, Table, Target
from pycore.tuned import Tuned
from weka_bridge.catalogue.learner import Learner
from weka_bridge.run.job import Job


class TreatedRows(NamedTuple):
    train: Table
    target: Target
    test: Table


class _Keeper(TableClassifier):
    """Stands where the learner would, and so is given exactly what the learner would be."""

    accepts_infinity = True

    def _fit(self, table: Table, target: Target) -> None:
        self.training_ = table, target

    def _distribution(self, table: Table) -> Floats:
        self.test_ = table
        return np.ones((len(table), len(self.class_labels_)))


def imputers_of(estimator: Any) -> list[Any]:
    """The imputer that comes first, or each candidate's if it is tuned; none if any lacks one."""
    if isinstance(estimator, Tuned):
        found = [imputers_of(candidate) for candidate in estimator.candidates.values()]
        return [imputer for some in found for imputer in some] if all(found) else []
    fills = isinstance(estimator, Treated) and not isinstance(estimator.treatment, Delete)
    return [estimator.treatment] if fills else []


def imputer_alone(name: str, imputer: Any) -> Learner:
    return Learner(name, Treated(imputer, _Keeper()))


def treating(job: Job) -> Job:
    """For a job of `imputer_alone`: it hands back `TreatedRows`."""
    return replace(job, hands_back=_kept_rows)


def with_fills(job: Job) -> Job:
    """For a job of a tuned learner: it hands back the test rows, as its choice filled them."""
    return replace(job, hands_back=_filled_rows)


def _kept_rows(model: Any, job: Job) -> TreatedRows:
    train, target = model.estimator_.training_
    return TreatedRows(train, target, model.estimator_.test_)


def _filled_rows(model: Any, job: Job) -> Table:
    while isinstance(model, Tuned):
        model = model.estimator_
    return model.treatment_.treat_new(job.test)

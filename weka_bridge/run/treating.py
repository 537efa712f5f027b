"""A treatment as a job of its own, so that the learners behind it can share its work."""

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


def kept_rows(model: Any, job: Job) -> TreatedRows:
    """What a job of `imputer_alone` hands back."""
    train, target = model.estimator_.training_
    return TreatedRows(train, target, model.estimator_.test_)


def filled_rows(model: Any, job: Job) -> TreatedRows:
    """What a job of a tuned learner hands back: only the test rows are filled, by its choice."""
    while isinstance(model, Tuned):
        model = model.estimator_
    return TreatedRows(job.train, job.target, model.treatment_.treat_new(job.test))

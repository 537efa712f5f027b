"""Any scikit-learn classifier, behind the interface of ours."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from pycore.base import TableClassifier, TableEstimator
from pycore.boosters import booster_frame, booster_of, prepare
from pycore.errors import Refusal, refusing
from pycore.schema import Floats, Ints, Table, Target
from pycore.validation import to_frame

MAX_INDICATOR_CELLS = 200_000_000


def as_table_classifier(estimator: Any) -> TableClassifier:
    """An unfitted copy of any classifier, with `fit_table` and `distribution`."""
    copy = clone(estimator)
    return copy if isinstance(copy, TableClassifier) else Foreign(copy)


def one_hot(table: Table) -> Floats:
    """Numeric columns as they are and a 0/1 column per label; a gap is NaN in all of its."""
    widths = np.where(table.nominal, table.levels, 1)
    if int(widths.sum()) * len(table) > MAX_INDICATOR_CELLS:
        widest = table.columns[widths.argmax()]
        raise Refusal(
            f"Column {widest.name!r} has {widths.max():,} labels, too many to give each its own "
            "column. If it is an identifier, leave it out (--ignore)."
        )
    source = np.repeat(np.arange(len(widths)), widths)
    label = np.arange(len(source)) - np.repeat(np.cumsum(widths) - widths, widths)
    values = table.values[:, source]
    return np.where(table.nominal[source] & ~np.isnan(values), values == label, values)


class Foreign(TableClassifier):
    """Runs a classifier that knows nothing of `Table`.

    One that encodes categories itself, such as a pipeline that starts with a
    `ColumnTransformer`, gets a DataFrame, and so do the three `boosters`.
    Any other gets `one_hot` numbers.
    """

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def uses_weights(self) -> bool:
        return bool(has_fit_parameter(self.estimator, "sample_weight"))

    def describe(self) -> str:
        return repr(self.estimator)

    def _fit(self, table: Table, target: Target) -> None:
        self.present_ = np.unique(target.codes)
        if len(self.present_) == 1:  # many classifiers refuse a single class
            return
        weighted = target.is_weighted and self.uses_weights()
        weights = {"sample_weight": target.weights} if weighted else {}
        # Labels, since options such as class_weight name them. XGBoost takes only 0, 1, 2, ...
        self.names_ = pd.Index(target.labels)[self.present_]
        parts = [self.estimator, *self.estimator.get_params(deep=True).values()]
        if "xgboost" in map(booster_of, parts):
            self.names_ = pd.RangeIndex(len(self.present_))
        y = self.names_.to_numpy()[self.present_.searchsorted(target.codes)]
        self.estimator_ = clone(self.estimator)
        if booster_of(self.estimator):
            prepare(self.estimator_, table)
        with refusing():
            self.estimator_.fit(self._features(table), y, **weights)

    def _distribution(self, table: Table) -> Floats:
        result = np.zeros((len(table), len(self.class_labels_)))
        if len(self.present_) == 1:
            result[:, self.present_] = 1
            return result
        with refusing():
            if hasattr(self.estimator_, "predict_proba"):
                classes = getattr(self.estimator_, "classes_", None)
                order = self._codes(self.names_.sort_values() if classes is None else classes)
                result[:, order] = self.estimator_.predict_proba(self._features(table))
            else:
                predicted = self.estimator_.predict(self._features(table))
                result[np.arange(len(table)), self._codes(predicted)] = 1
        return result

    def _codes(self, names: Any) -> Ints:
        found = self.names_.get_indexer(names := np.ravel(names))
        if (found < 0).any():
            raise Refusal(
                f"It predicted {names.tolist()[found.argmin()]!r}, which is no class of its y."
            )
        return self.present_[found]

    def _features(self, table: Table) -> Any:
        if booster_of(self.estimator):
            return booster_frame(self.estimator, table)
        return to_frame(table) if _reads_categories(self.estimator) else one_hot(table)


def _reads_categories(estimator: Any) -> bool:
    if hasattr(estimator, "steps"):
        return _reads_categories(estimator.steps[0][1])
    if hasattr(estimator, "param_grid") or hasattr(estimator, "param_distributions"):
        return _reads_categories(estimator.estimator)
    if isinstance(estimator, TableEstimator):
        return True
    if hasattr(estimator, "transformers") or hasattr(estimator, "categorical_features"):
        return True
    return hasattr(estimator, "categories") and get_tags(estimator).input_tags.categorical

"""What all estimators share: reading input, matching new rows, and scikit-learn's interface."""

from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from pycore.deciding import best_class
from pycore.errors import Refusal
from pycore.options import OptionRules, check_options
from pycore.schema import Floats, Ints, ModelSize, Table, Target
from pycore.stored import Stored
from pycore.validation import match_columns, to_table, to_target


class TableEstimator(BaseEstimator):
    """An estimator that works on a `Table`, whatever form the user's data has."""

    accepts_infinity: ClassVar[bool] = False
    option_rules = OptionRules()

    stored = Stored("columns_ n_features_in_ unseen_labels_ feature_names_in_?")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _read_training(self, X: Any) -> Table:
        """The user's training rows as a table. Follow it with `_learn_columns`."""
        table = to_table(X)
        if _has_names(X):
            self.feature_names_in_ = np.array([c.name for c in table.columns], dtype=object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_
        return table

    def _read_labelled(self, X: Any, y: Any, sample_weight: Any = None) -> tuple[Table, Target]:
        if y is None:
            name = type(self).__name__
            raise Refusal(f"{name} requires y to be passed, but the target y is None.")
        table = self._read_training(X)
        return table, to_target(y, sample_weight, len(table))

    def _learn_columns(self, table: Table) -> None:
        """Check the options; record the training columns, and which of their labels occur."""
        check_options(self)
        if not len(table):
            raise Refusal("There are no rows to learn from.")
        self._check_finite(table)
        self.columns_ = table.columns
        self.n_features_in_ = len(table.columns)
        self.unseen_labels_: dict[int, Floats] = {}
        for j, column in enumerate(table.columns):
            if column.labels is not None:
                codes = np.fmin(table.values[:, j], float(len(column.labels))).astype(np.intp)
                counts = np.bincount(codes, minlength=len(column.labels) + 1)[:-1]
                if np.count_nonzero(counts) < len(counts):
                    self.unseen_labels_[j] = np.flatnonzero(counts == 0).astype(np.float64)

    def _read_new(self, X: Any) -> Table:
        """The user's new rows in the training columns. Follow it with `_hide_unseen`."""
        check_is_fitted(self, "columns_")
        table = to_table(X)
        by_name = _has_names(X) and hasattr(self, "feature_names_in_")
        if not by_name and len(table.columns) != self.n_features_in_:
            raise Refusal(
                f"X has {len(table.columns)} features, but {type(self).__name__} "
                f"is expecting {self.n_features_in_} features as input."
            )
        return match_columns(table, self.columns_, by_name=by_name)

    def _hide_unseen(self, table: Table) -> Table:
        """A label that no training row had counts as missing."""
        self._check_finite(table)
        values = table.values
        for j, unseen in self.unseen_labels_.items():
            is_unseen = np.isin(values[:, j], unseen)
            if is_unseen.any():
                values = values.copy(order="K") if values is table.values else values
                values[is_unseen, j] = np.nan
        return table if values is table.values else table.with_values(values)

    def _check_finite(self, table: Table) -> None:
        if self.accepts_infinity or table.nominal.all():
            return
        infinite = np.isinf(table.values).any(axis=0)
        if infinite.any():
            raise Refusal(
                f"Column {table.columns[infinite.argmax()].name!r} holds infinity, which "
                f"{type(self).__name__} cannot use. Make it a number or a missing value."
            )


class TableClassifier(ClassifierMixin, TableEstimator):
    """A classifier is `_fit` and `_distribution`; the rest of its interface is here.

    Inside, classes are numbered in their declared order, which breaks ties as in Weka.
    `classes_` and `predict_proba` are in sorted order, which scikit-learn's metrics assume.
    A fitted one may be given `threshold_`: a class's number, and the probability from which
    it is predicted.
    """

    stored = Stored("class_name_ class_labels_ class_order_ classes_ threshold_? gap_shares_?")

    def _fit(self, table: Table, target: Target) -> None:
        """Learn from one row or more, each with a class and a positive weight."""
        raise NotImplementedError

    def _distribution(self, table: Table) -> Floats:
        """Class probabilities, of shape (rows, declared classes)."""
        raise NotImplementedError

    def describe(self) -> str:
        """The fitted model, as text for people."""
        return repr(self)

    def size(self) -> ModelSize | None:
        return None

    def uses_weights(self) -> bool:
        """Whether instance weights count in training."""
        return True

    def notes(self) -> list[str]:
        """What a reader of the fitted model's results should be told."""
        return []

    def statistics(self, table: Table) -> dict[str, float]:
        """The learner's own figures for an evaluation on these rows."""
        return {}

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from X of shape (rows, features). Rows with a missing class are left out."""
        return self.fit_table(*self._read_labelled(X, y, sample_weight))

    def fit_table(self, table: Table, target: Target) -> Self:
        """`fit` for data that is already encoded."""
        usable = (target.codes >= 0) & (target.weights > 0)
        if not usable.any():
            raise Refusal("No training row has both a class and a weight above zero.")
        if not usable.all() and not self._takes_unusable_rows():
            table, target = table.take(usable), target.take(usable)
        self._learn_columns(table)
        self.gap_shares_ = np.isnan(table.values).mean(axis=0)
        self.__dict__.pop("threshold_", None)
        self.class_name_, self.class_labels_ = target.name, target.labels
        labels = pd.Index(target.labels).to_numpy()
        self.class_order_ = np.argsort(labels)
        self.classes_ = labels[self.class_order_]
        self._fit(table, target)
        return self

    def _takes_unusable_rows(self) -> bool:
        """Whether `_fit` also gets the rows without a class or a weight."""
        return False

    def distribution(self, table: Table) -> Floats:
        """`predict_proba` for rows in the training columns, with classes in declared order."""
        if not len(table):
            return np.empty((0, len(self.class_labels_)))
        return self._distribution(self._hide_unseen(table))

    def predict_proba(self, X: Any) -> Floats:
        """Probabilities of shape (rows, classes), in the order of `classes_`."""
        return self.distribution(self._read_new(X))[:, self.class_order_]

    def predict(self, X: Any) -> np.ndarray:
        """Each row's most probable class; a tie goes to the first declared."""
        best = self.decide(self.distribution(self._read_new(X)))
        return self.classes_[np.argsort(self.class_order_)[best]]

    def decide(self, distribution: Floats) -> Ints:
        """The number of each row's class, by `threshold_` if there is one."""
        return best_class(distribution, *getattr(self, "threshold_", ()))


def _has_names(X: Any) -> bool:
    if isinstance(X, Table):
        return True
    return isinstance(X, pd.DataFrame) and all(isinstance(x, str) for x in X.columns.tolist())

"""What all treatments of missing values share, and scikit-learn's interface to the imputers."""

from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags

from pycore.base import TableEstimator
from pycore.schema import Floats, Table, Target
from pycore.stored import Stored
from pycore.validation import to_frame

MAX_LABELS = 100  # to a regression, a column with more is no predictor, and gets its mode


class Treatment(TableEstimator):
    """Something done about the gaps before a learner sees the rows."""

    uses_class: ClassVar[bool] = False

    def treat_training(self, table: Table, target: Target) -> tuple[Table, Target]:
        """Learn from the training rows, and return them as the learner should see them."""
        raise NotImplementedError

    def treat_new(self, table: Table) -> Table:
        """Treat rows in the training columns. Their classes are never asked for."""
        raise NotImplementedError

    def treat_once(self, table: Table, target: Target) -> Table:
        """`treat_training` where no new rows will follow, which may save work."""
        return self.treat_training(table, target)[0]

    def notes(self) -> list[str]:
        """What a reader of the results should be told."""
        return []


class TableImputer(OneToOneFeatureMixin, TransformerMixin, Treatment):
    """An imputer is `_fit` and `_fill`; the rest of its interface is here.

    Only the gaps are taken from what `_fill` returns, so observed cells never change. A gap that
    it leaves gets the column's mean or mode, kept in `typical_`, which `_fit` may use too.
    """

    stored = Stored("typical_ _sklearn_output_config?")

    def _fit(self, table: Table, target: Target) -> None:
        """Learn from one row or more. Any row's class may be missing (-1)."""
        raise NotImplementedError

    def _fill(self, table: Table) -> Floats:
        """Values for the gaps of new rows, in an array that broadcasts to (rows, columns)."""
        raise NotImplementedError

    def _fill_training(self, table: Table, target: Target) -> Floats:
        """`_fill` for the rows that `_fit` has just seen."""
        return self._fill(table)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = self.uses_class
        return tags

    def fit_table(self, table: Table, target: Target | None = None) -> Self:
        """`fit` for data that is already encoded."""
        target = no_classes(np.ones(len(table))) if target is None else target
        self._learn_typical(table, target)
        self._fit(table, target)
        return self

    def _learn_typical(self, table: Table, target: Target) -> None:
        self._learn_columns(table)
        # As in Weka, a column with nothing observed gets 0 or its first label.
        anything = np.array([np.nan if column.labels == () else 0 for column in table.columns])
        self.typical_ = fill_gaps(means_and_modes(table, target.weights), anything)

    def treat_training(self, table: Table, target: Target) -> tuple[Table, Target]:
        self._learn_typical(table, target)
        return self._completed(table, self._fit_and_fill(table, target)), target

    def _fit_and_fill(self, table: Table, target: Target) -> Floats:
        self._fit(table, target)
        return self._fill_training(table, target) if np.isnan(table.values).any() else self.typical_

    def treat_new(self, table: Table) -> Table:
        table = self._hide_unseen(table)
        has_gaps = np.isnan(table.values).any()
        return self._completed(table, self._fill(table) if has_gaps else self.typical_)

    def _completed(self, table: Table, fills: Floats) -> Table:
        return table.with_values(fill_gaps(table.values, fill_gaps(fills, self.typical_)))

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn from X of shape (rows, features)."""
        return self.fit_table(*self._read_rows(X, y))

    def transform(self, X: Any) -> Any:
        """X without gaps: a DataFrame for a DataFrame, else an array."""
        return _in_the_form_of(X, self.treat_new(self._read_new(X)))

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """Learn from X and fill it. Unlike `transform`, this may use each row's own class."""
        return _in_the_form_of(X, self.treat_training(*self._read_rows(X, y))[0])

    def _read_rows(self, X: Any, y: Any) -> tuple[Table, Target]:
        if self.uses_class:
            return self._read_labelled(X, y)
        table = self._read_training(X)
        return table, no_classes(np.ones(len(table)))


def no_classes(weights: Floats) -> Target:
    """A target for rows that have weights but no class."""
    return Target("class", (), np.full(len(weights), -1, dtype=np.intp), weights)


def fill_gaps(values: Floats, fills: Floats) -> Floats:
    return np.where(np.isnan(values), fills, values)


def means_and_modes(table: Table, weights: Floats) -> Floats:
    """Each numeric column's weighted mean and each nominal one's mode; NaN if it is empty."""
    result, is_even = np.full(len(table.columns), np.nan), weights.min() == weights.max() > 0
    # Powers of two lose nothing, and keep the sum of huge values from overflowing.
    shares = np.ldexp(weights, -np.frexp(weights.sum())[1])
    for j, cells in enumerate(np.asfortranarray(table.values).T):
        if table.nominal[j]:
            slots = np.fmin(cells, table.levels[j]).astype(np.intp)  # gaps come last
            tally = np.bincount(slots, None if is_even else weights)[: table.levels[j]]
            result[j] = tally.argmax() if tally.any() else np.nan
            continue
        known = ~np.isnan(cells)
        if total := np.count_nonzero(known) * shares[0] if is_even else shares @ known:
            # Measured from the lowest, a gap adds nothing and a constant column stays exact.
            low = np.fmin.reduce(cells) / 2
            above = np.fmax(cells / 2 - low, 0)
            result[j] = (low + shares @ above / total) * 2
    return result


def _in_the_form_of(X: Any, table: Table) -> Any:
    if not isinstance(X, pd.DataFrame):
        return to_frame(table).to_numpy(dtype=object) if table.nominal.any() else table.values
    frame = to_frame(table, X.index)
    own_name = {str(name): name for name in X.columns.tolist() if not isinstance(name, str)}
    frame = frame.rename(columns=own_name) if own_name else frame
    for name, dtype in X.dtypes.items():
        if dtype.kind in "mMiu" and name in frame:
            frame[name] = _in_own_type(X[name], frame[name])
    return frame


def _in_own_type(given: pd.Series, filled: pd.Series) -> pd.Series:
    """A table's floats hold no time zone, no duration, and no integer of over 53 bits."""
    kinds = given.dtype.kind + filled.dtype.kind
    if kinds == "MM" and given.dt.tz is not None:
        filled = filled.dt.tz_localize("UTC")
    elif kinds == "mf":
        filled = pd.to_timedelta(filled, unit="ms")
    elif kinds in ("if", "uf") and filled.abs().max() >= 2**53:
        filled = filled.mask(given.notna().to_numpy(), 0).round()
    elif kinds != "MM":
        return filled
    return given.mask(given.isna().to_numpy(), filled.astype(given.dtype).array)

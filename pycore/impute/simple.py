"""Treatments that look at one column at a time."""

from typing import Any

import numpy as np

from pycore.errors import Refusal
from pycore.impute.base import TableImputer, Treatment, fill_gaps, means_and_modes
from pycore.schema import Column, Floats, Table, Target
from pycore.stored import Stored


class Delete(Treatment):
    """Drop the training rows that have a gap. New rows cannot be dropped, and keep theirs."""

    accepts_infinity = True

    stored = Stored("dropped_rows_")

    def treat_training(self, table: Table, target: Target) -> tuple[Table, Target]:
        self._learn_columns(table)
        complete = np.flatnonzero(~np.isnan(table.values).any(axis=1))
        if not len(complete):
            raise Refusal(
                f"Every one of the {len(table):,} training rows has a gap, so Delete leaves "
                "nothing to learn from. Fill the gaps instead, as MCV does."
            )
        self.dropped_rows_ = len(table) - len(complete)
        return table.take(complete), target.take(complete)

    def treat_new(self, table: Table) -> Table:
        return table

    def notes(self) -> list[str]:
        note = "Training rows with a gap were dropped; all test rows count."
        return [note] if self.dropped_rows_ else []


class MI(TableImputer):
    """Mean imputation: a numeric column's training mean, a nominal one's most common label.

    Examples
    --------
    >>> MI().fit_transform([[1.0], [np.nan], [4.0]]).ravel().tolist()
    [1.0, 2.5, 4.0]
    """

    def _fit(self, table: Table, target: Target) -> None:
        """The base class has learnt the means and modes."""

    def _fill(self, table: Table) -> Floats:
        return self.typical_


class MCV(TableImputer):
    """Most common value: each column's mode, whether it is nominal or numeric.

    A numeric column in which no value repeats has no mode, and gets its mean.

    Examples
    --------
    >>> MCV().fit_transform([[1.0], [np.nan], [4.0], [4.0]]).ravel().tolist()
    [1.0, 4.0, 4.0, 4.0]
    """

    stored = Stored("modes_")

    def _fit(self, table: Table, target: Target) -> None:
        self.modes_ = _modes(table, target.weights, self.typical_)

    def _fill(self, table: Table) -> Floats:
        return self.modes_


class MCVRC(MCV):
    """Most common value among the rows of the same class. New rows have no class: they get MCV.

    Examples
    --------
    >>> X, y = [["u"], [None], ["v"], ["v"]], ["p", "p", "q", "q"]
    >>> imputer = MCVRC()
    >>> imputer.fit_transform(X, y)[1, 0], imputer.transform(X)[1, 0]
    ('u', 'v')
    """

    uses_class = True

    def _fill_training(self, table: Table, target: Target) -> Floats:
        fills = np.full(table.values.shape, np.nan)
        for code in np.unique(target.codes[target.codes >= 0]):
            rows = target.codes == code
            members, weights = table.take(rows), target.weights[rows]
            fills[rows] = _modes(members, weights, means_and_modes(members, weights))
        return fill_gaps(fills, self.modes_)


class Indicator(MI):
    """Mean imputation, plus a 0/1 column for each column that had a gap in training.

    The learner can then use the fact that a value was missing.

    Examples
    --------
    >>> Indicator().fit_transform([[1.0], [np.nan], [4.0]]).tolist()
    [[1.0, 0.0], [2.5, 1.0], [4.0, 0.0]]
    """

    stored = Stored("flagged_")

    def _fit(self, table: Table, target: Target) -> None:
        self.flagged_ = np.flatnonzero(np.isnan(table.values).any(axis=0))

    def _completed(self, table: Table, fills: Floats) -> Table:
        names = self._flag_names([column.name for column in table.columns])
        flags = np.isnan(table.values[:, self.flagged_])
        values = np.hstack([super()._completed(table, fills).values, flags])
        return Table((*table.columns, *map(Column, names)), values)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        names = super().get_feature_names_out(input_features).tolist()
        return np.array(names + self._flag_names(names), dtype=object)

    def _flag_names(self, names: list[str]) -> list[str]:
        suffix = "_missing"
        while not set(names).isdisjoint(names[j] + suffix for j in self.flagged_):
            suffix += "_"
        return [names[j] + suffix for j in self.flagged_]


def _modes(table: Table, weights: Floats, otherwise: Floats) -> Floats:
    """The mode of each numeric column in which a value repeats."""
    modes, is_even = otherwise.copy(), weights.min() == weights.max() > 0
    for j in np.flatnonzero(~table.nominal):
        cells = table.values[:, j]
        if is_even:
            ordered = np.sort(cells)
        else:
            order = np.flatnonzero(weights > 0)[cells[weights > 0].argsort()]
            ordered = cells[order]
        ordered = ordered[: ordered.searchsorted(np.nan)]
        starts = np.append(0, np.flatnonzero(ordered[1:] != ordered[:-1]) + 1)
        if len(starts) < len(ordered):
            if is_even:
                tally = np.append(starts[1:], len(ordered)) - starts
            else:
                tally = np.add.reduceat(weights[order[: len(ordered)]], starts)
            modes[j] = ordered[starts[tally.argmax()]]
    return modes

"""Choosing a node's view with the Fast Correlation-Based Filter."""

import numpy as np

from pycore.discretize import Discretizer
from pycore.schema import Bools, Floats, Ints, Table, Target
from pycore.vdt import _kernels

MAX_LABELS = 1000
MIN_IDENTIFIER_ROWS = 20


def identifiers(table: Table) -> Bools:
    """The nominal columns that name rows rather than describe them.

    The filter would rank such a column first, though it says nothing about a new row.
    """
    found = table.levels > MAX_LABELS
    for j in np.flatnonzero(table.levels >= MIN_IDENTIFIER_ROWS):
        observed = table.values[~np.isnan(table.values[:, j]), j]
        found[j] |= len(np.unique(observed)) == len(observed) >= MIN_IDENTIFIER_ROWS
    return found


class ViewSelector:
    """The training rows, discretised once, from which every node picks its view."""

    def __init__(self, table: Table, target: Target, usable: Bools) -> None:
        discrete = Discretizer.fit(table, target).transform(table)
        self.codes = np.empty((len(usable) + 1, len(table)), dtype=np.intp)
        self.codes[:-1], self.codes[-1] = np.fmax(discrete.values.T, -1), target.codes
        self.levels = np.append(discrete.levels * usable, target.n_classes)
        self.weights = target.weights.copy()
        height, width = self.levels[:-1].max(initial=0), self.levels.max()
        self.scratch = np.zeros(height + width + height * width)

    def relevances(self, allowed: Bools) -> Floats:
        """Each feature's symmetric uncertainty with the class, over all rows."""
        rows = np.arange(len(self.weights))
        return _kernels.relevances(
            self.codes, self.levels, self.weights, rows, allowed, self.scratch
        )

    def select(self, rows: Ints, allowed: Bools, min_rows: int, share: float) -> tuple[Ints, Bools]:
        """The view's features, and which of `rows` observe them all."""
        floor = float(max(min_rows, share * len(rows)))
        return _kernels.select_view(
            self.codes, self.levels, self.weights, rows, allowed, min_rows, floor, self.scratch
        )

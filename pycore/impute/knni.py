"""Filling gaps from the nearest rows."""

import numpy as np

from pycore.impute.base import TableImputer
from pycore.options import COUNT, OptionRules
from pycore.scaling import UnitScale
from pycore.schema import Floats, Table, Target
from pycore.stored import Stored


class KNNI(TableImputer):
    """Fill a gap with the mean or most common label of the nearest rows that have its column.

    Rows are compared on the features that both observe: numbers scaled by their training range,
    and two different labels 1 apart. All rows tied with the last neighbour count.

    Parameters
    ----------
    n_neighbors : int
        How many rows a fill is drawn from.

    Examples
    --------
    >>> KNNI(2).fit_transform([[0, 10], [1, 20], [1, None], [9, 90]])[2].tolist()
    [1.0, 15.0]
    """

    option_rules = OptionRules(n_neighbors=COUNT)
    stored = Stored("scale_ donors_")

    def __init__(self, n_neighbors: int = 5) -> None:
        self.n_neighbors = n_neighbors

    def _fit(self, table: Table, target: Target) -> None:
        from pycore.neighbours.search import Neighbourhood  # the other treatments need no Numba

        self.scale_ = UnitScale.fit_without_strays(table)
        donors = target.weights > 0
        self.donors_ = Neighbourhood.of(self.scale_.scaled(table.take(donors)), target.take(donors))

    def _fill(self, table: Table) -> Floats:
        fills = self.scale_.apply(table.values)
        rows = np.flatnonzero(np.isnan(fills).any(axis=1))
        fills[rows] = self.donors_.fills(fills[rows], self.n_neighbors)
        return self.scale_.undo(fills)

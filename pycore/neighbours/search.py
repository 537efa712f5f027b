"""Votes and fills from the nearest training rows. All rows tied with the k-th count."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from pycore.neighbours import _kernels
from pycore.schema import Floats, Ints, Table, Target

STEPS_PER_CALL = 200_000_000  # a fraction of a second, so that Ctrl-C is heard
ROWS_IN_BLOCK = 128
WORTH_SORTING = 500  # queries


@dataclass(frozen=True, eq=False)
class Neighbourhood:
    """Training rows to search among. `points` is (features, rows), on the unit scale."""

    points: Floats
    levels: Ints
    codes: Ints
    weights: Floats
    n_classes: int

    @classmethod
    def of(cls, scaled: Table, target: Target) -> "Neighbourhood":
        points = scaled.values.T.copy()
        return cls(
            points, scaled.levels, target.codes.copy(), target.weights.copy(), target.n_classes
        )

    def within(self, rows: Ints, features: Ints) -> "Neighbourhood":
        return Neighbourhood(
            self.points[features[:, None], rows],
            self.levels[features],
            self.codes[rows],
            self.weights[rows],
            self.n_classes,
        )

    def distribution(self, queries: Floats, k: int) -> Floats:
        """Each class's share of each query's neighbours, of shape (rows, classes)."""
        return self._shares(queries, k, np.empty(0), np.empty((0, 0)))

    def partial_distribution(self, queries: Floats, factors: Floats, k: int) -> Floats:
        """`distribution` on only the features that a query has, each square times its factor.

        A training row's gap is as far away as the column's values are on average.
        """
        for_gaps = np.zeros(queries.shape)
        for j in np.flatnonzero(factors):
            cells = self.points[j, ~np.isnan(self.points[j])]
            if self.levels[j]:
                shares = np.bincount(cells.astype(np.intp), minlength=self.levels[j]) / len(cells)
                for_gaps[:, j] = 1 - shares[np.nan_to_num(queries[:, j]).astype(np.intp)]
            else:
                cells = cells.clip(0, 1)  # strays
                for_gaps[:, j] = (queries[:, j] - cells.mean()) ** 2 + cells.var()
        return self._shares(queries, k, factors, for_gaps)

    def _shares(self, queries: Floats, k: int, factors: Floats, for_gaps: Floats) -> Floats:
        queries, votes = np.ascontiguousarray(queries), np.zeros((len(queries), self.n_classes))
        rows = np.ascontiguousarray(self.points), self.levels > 0, self.codes, self.weights
        for part in self._batches(len(queries)):
            _kernels.add_votes(votes[part], queries[part], *rows, k, factors, for_gaps[part])
        return votes / votes.sum(axis=1, keepdims=True)

    def fills(self, queries: Floats, k: int) -> Floats:
        """A value for each gap, from the nearest rows that observe its column.

        Rows are compared on the features that both observe. NaN where no row shares any.
        """
        queries, fills = np.ascontiguousarray(queries), np.full(queries.shape, np.nan)
        size = ROWS_IN_BLOCK if len(queries) >= WORTH_SORTING else len(self.weights)
        blocks = list(_alike(self.points, size))
        order, edges = np.concatenate(blocks), np.cumsum([0, *map(len, blocks)])
        points, weights = self.points.take(order, axis=1), self.weights[order]
        # A row with a gap adds nothing to the distance; with no cell at all, low is above high.
        is_empty = np.logical_and.reduceat(np.isnan(points), edges[:-1], axis=1)
        low, high = (
            np.where(is_empty, -far, np.nan_to_num(ends.reduceat(points, edges[:-1], 1), nan=far))
            for ends, far in ((np.minimum, -1e150), (np.maximum, 1e150))
        )
        for part in self._batches(len(queries)):
            _kernels.fill_from_neighbours(
                fills[part], queries[part], points, self.levels, weights, k, edges, low, high
            )
        return fills

    def _batches(self, n_queries: int) -> Iterator[slice]:
        step = STEPS_PER_CALL // (self.points.size + 1) + 1
        return (slice(start, start + step) for start in range(0, n_queries, step))


def _alike(points: Floats, size: int) -> Iterator[Ints]:
    """Part the rows into blocks of like ones, along the features that vary most."""
    waiting = [np.arange(points.shape[1])]
    while waiting:
        rows, side = waiting.pop(), None
        if len(rows) > size and len(points):
            sample = points[:, rows[:: len(rows) // size]]
            counts = (~np.isnan(sample)).sum(axis=1).clip(min=1)
            means = np.nansum(sample, axis=1) / counts
            j = np.nansum((sample - means[:, None]).clip(-1, 1) ** 2, axis=1).argmax()
            gaps = np.isnan(cells := points[j, rows])
            side = gaps if gaps.any() else cells <= means[j]
        if side is None or side.all() or not side.any():
            yield rows
        else:
            waiting += [rows[side], rows[~side]]

"""Forests of random trees that spread gaps over both branches, unless they are telling.

The focused trees grow in rounds. Later rounds try more often the columns that served earlier
ones, so that a few useful columns are not lost among many useless ones. The narrow trees then see
only the columns that served best, which finds an exact rule over a few of them.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from pycore.ensemble.features import Features
from pycore.ensemble.members import Fitted, Sample
from pycore.schema import Floats, Ints
from pycore.stored import Stored, added
from pycore.trees._kernels import grow
from pycore.trees.arrays import NO_LABEL_SETS, Tree, Trees

ROUNDS, TREES_PER_ROUND, NARROW_TREES = 4, 6, 6  # for each fold
FOCUS, HINTED = 0.5, 0.25  # the shares of the tries that go by merit and by hints; the rest is even
TRIES, NARROW_TRIES = 2, 6  # splits at a node, times the root of the number of columns
NARROW_LEAF = 3.5  # a narrow tree's leaves weigh more than this many rows
MAX_ROWS = 30_000  # of one tree
MAX_LEAVES = 10_000  # in a tree, roughly; fewer with over ten classes


@dataclass(frozen=True, eq=False)
class GapForest:
    trees: Trees
    spread: float = 0.02  # a share of the votes, given evenly to the classes

    stored = Stored(upgrades={2: added(spread=0.02)})

    def scores(self, features: Features) -> Floats:
        votes = self.trees.total(features.table.values) / len(self.trees)
        return np.log(votes + self.spread / votes.shape[1])


def fit_forest(sample: Sample, parts: Iterable[list[Tree]]) -> Fitted:
    """From the trees of each fold's `FoldForest`, which score the fold that they did not see."""
    trees, held_out = [], np.empty((sample.n_judged, sample.weighed.shape[1]))
    for fold, part in enumerate(parts):
        rows = np.flatnonzero(sample.folds[: len(held_out)] == fold)
        held_out[rows] = GapForest(Trees.join(part)).scores(sample.features.take(rows))
        trees += part
    return Fitted(GapForest(Trees.join(trees)), held_out)


class FoldForest:
    """Grows trees without one fold, and keeps count of how well each column has served them."""

    def __init__(self, sample: Sample, fold: int, hints: Floats, rng: np.random.Generator) -> None:
        """`hints` has each column's bearing on the class, as found without that fold."""
        self.sample, self.rows, self.rng = sample, np.flatnonzero(sample.folds != fold), rng
        self.hints, self.merits = hints / hints.mean(), np.full(len(hints), 1e-9)

    def even(self) -> list[Tree]:
        width = len(self.merits)
        return self._grow(ROUNDS * TREES_PER_ROUND, np.arange(width), TRIES * width**0.5, 0)

    def focused(self) -> list[Tree]:
        trees, width = [], len(self.merits)
        for _ in range(ROUNDS):
            favoured = HINTED * self.hints + FOCUS * self.merits / self.merits.mean()
            shares = 1 - FOCUS - HINTED + favoured
            candidates = np.arange(width).repeat((10 * shares).astype(np.intp))
            trees += self._grow(TREES_PER_ROUND, candidates, TRIES * width**0.5, 0)
        return trees

    def narrow(self) -> list[Tree]:
        """It follows `focused`."""
        bar = min(self.merits.mean(), self.merits.max())  # the mean of equal merits may round up
        best = np.flatnonzero(self.merits >= bar)
        return self._grow(NARROW_TREES, best, NARROW_TRIES * len(best) ** 0.5, NARROW_LEAF)

    def _grow(self, n_trees: int, candidates: Ints, tries: float, least: float) -> list[Tree]:
        sample, rng, table = self.sample, self.rng, self.sample.features.table
        n_rows, n_classes = min(len(self.rows), MAX_ROWS), sample.weighed.shape[1]
        data = sample.columns, table.nominal, sample.telling, sample.codes, sample.weights
        least = float(max(least, n_rows * max(n_classes, 10) // (10 * MAX_LEAVES)))
        search = candidates, round(tries), least, rng
        nodes, splits = np.empty((2 * n_rows, 4), np.int32), np.empty((2 * n_rows, 2))
        leaves, trees = np.empty((n_rows, n_classes)), []
        for _ in range(n_trees):
            drawn = np.sort(rng.permutation(self.rows)[:n_rows])
            n_nodes, n_leaves = grow(*data, drawn, *search, nodes, splits, leaves, self.merits)
            parts = nodes[:n_nodes].copy(), splits[:n_nodes].copy()
            trees.append(Tree(*parts, NO_LABEL_SETS, leaves[:n_leaves].copy()))
        return trees

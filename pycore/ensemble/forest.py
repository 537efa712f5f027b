"""A forest of random trees that spreads gaps over both branches, unless they are telling.

It grows in rounds. In a focused forest, later rounds try more often the columns that served
earlier ones, so that a few useful columns are not lost among many useless ones.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from pycore.ensemble.features import Features, common_gaps
from pycore.ensemble.pooling import Fitted, Sample
from pycore.schema import Floats, Ints
from pycore.stored import Stored, added
from pycore.trees._kernels import grow
from pycore.trees.arrays import NO_LABEL_SETS, Tree, Trees

ROUNDS, TREES_PER_ROUND = 4, 6  # for each fold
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
    """From `grow_parts`. Each part scores the fold that it did not see."""
    trees, held_out = [], np.empty((sample.n_judged, sample.weighed.shape[1]))
    for fold, part in enumerate(parts):
        rows = np.flatnonzero(sample.folds[: len(held_out)] == fold)
        held_out[rows] = GapForest(Trees.join(part)).scores(sample.features.take(rows))
        trees += part
    return Fitted(GapForest(Trees.join(trees)), held_out)


def grow_parts(sample: Sample, focus: float, rng: np.random.Generator) -> Iterator[list[Tree]]:
    """For each fold, trees that grow without it.

    `focus` is the share of the tries that goes to columns by merit; the rest is spread evenly.
    """
    for rows in sample.training():
        yield list(_grow(sample, np.flatnonzero(rows), focus, rng))


def _grow(sample: Sample, rows: Ints, focus: float, rng: np.random.Generator) -> Iterator[Tree]:
    table, n_classes = sample.features.table, sample.weighed.shape[1]
    columns, n_rows = np.ascontiguousarray(table.values.T), min(len(rows), MAX_ROWS)
    data = columns, table.nominal, common_gaps(np.isnan(table.values)), sample.codes, sample.weights
    n_tries = round(2 * np.sqrt(len(columns)))
    least = float(n_rows * max(n_classes, 10) // (10 * MAX_LEAVES))
    nodes, splits = np.empty((2 * n_rows, 4), np.int32), np.empty((2 * n_rows, 2))
    counts, merits = np.empty((n_rows, n_classes)), np.full(len(columns), 1e-9)
    for _ in range(ROUNDS):
        shares = 1 - focus + focus * merits / merits.mean()
        candidates = np.arange(len(columns)).repeat((10 * shares).astype(np.intp))
        for _ in range(TREES_PER_ROUND):
            drawn = rows[np.sort(rng.permutation(len(rows))[:n_rows])]
            n_nodes, n_leaves = grow(
                *data, drawn, candidates, n_tries, least, rng, nodes, splits, counts, merits
            )
            leaves = counts[:n_leaves] / counts[:n_leaves].sum(axis=1, keepdims=True)
            yield Tree(nodes[:n_nodes].copy(), splits[:n_nodes].copy(), NO_LABEL_SETS, leaves)

"""The one form in which trees are stored, whoever grew them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pycore.schema import Bools, Floats, Ints
from pycore.trees._kernels import AT_MOST, LEAF, Nodes, add_leaves

MAX_LABELS = 255  # in a label set: scikit-learn's limit
NO_LABEL_SETS = np.zeros((0, MAX_LABELS), bool)


class Tree(NamedTuple):
    """Node 0 is the root. `_kernels` says what the columns of `nodes` and `splits` mean."""

    nodes: Nodes  # (nodes, 4)
    splits: Floats  # (nodes, 2)
    label_sets: Bools  # (sets, MAX_LABELS)
    values: Floats  # (leaves, outputs)

    @classmethod
    def from_columns(
        cls,
        *,
        is_leaf: Bools,
        column: Ints,
        left: Ints,
        right: Ints,
        cut: Floats,
        gap_goes_left: Bools,
        values: Floats,
        test: Ints | int = AT_MOST,
        label_sets: Bools = NO_LABEL_SETS,
    ) -> "Tree":
        """From arrays with an entry for every node, as scikit-learn has them."""
        column, left = (
            np.where(is_leaf, LEAF, column),
            np.where(is_leaf, is_leaf.cumsum() - 1, left),
        )
        nodes = np.column_stack(np.broadcast_arrays(column, left, right, test)).astype(np.int32)
        return cls(nodes, np.column_stack([cut, gap_goes_left]), label_sets, values[is_leaf])


@dataclass(frozen=True, eq=False)
class Trees:
    """Many trees end to end, so that a saved model has five arrays and not thousands."""

    joined: Tree
    ends: Ints  # (trees, 4): where each tree stops in each of the four arrays

    @classmethod
    def join(cls, trees: Iterable[Tree]) -> "Trees":
        parts = list(zip(*trees, strict=True))
        ends = np.array([[len(array) for array in part] for part in parts]).T.cumsum(axis=0)
        return cls(Tree(*map(np.concatenate, parts)), ends)

    def __len__(self) -> int:
        return len(self.ends)

    def __iter__(self) -> Iterator[Tree]:
        nodes, splits, label_sets, values = self.joined
        starts = [0] * 4
        for ends in self.ends.tolist():
            a, b, c, d = map(slice, starts, ends)
            yield Tree(nodes[a], splits[b], label_sets[c], values[d])
            starts = ends

    def total(self, cells: Floats) -> Floats:
        """The sum over the trees of each row's leaf values, of shape (rows, outputs)."""
        cells = np.array(cells, dtype=np.float64, order="C")
        totals = np.zeros((len(cells), self.joined.values.shape[1]))
        for tree in self:
            add_leaves(cells, *tree, totals)
        return totals

"""A grown view-based tree, as plain arrays. Node 0 is the root; a child follows its parent."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from pycore.schema import Floats, Ints
from pycore.vdt.views import View

UNKNOWN = -1  # the branch of the rows that miss a feature of the view; the others are classes


@dataclass(frozen=True, eq=False)
class ViewTree:
    parents: Ints  # (nodes,), -1 for the root
    branches: Ints  # (nodes,), the way down from the parent
    rows: Ints  # (nodes,), how many training rows came here
    counts: Floats  # (nodes, classes), their weight
    distributions: Floats  # (nodes, classes), what a row that ends here is given
    views: dict[int, View]  # by node; a leaf has none

    def __len__(self) -> int:
        return len(self.parents)

    @cached_property
    def children(self) -> dict[int, dict[int, int]]:
        """For each node with a view, its children by branch."""
        children: dict[int, dict[int, int]] = {node: {} for node in self.views}
        ways = zip(self.parents.tolist(), self.branches.tolist(), strict=True)
        for node, (parent, branch) in enumerate(ways):
            if 0 <= parent < node:
                children[parent][branch] = node
        return children

    def depth_first(self) -> Iterator[tuple[int, int]]:
        """Each node and its depth, in reading order."""
        pending = [(0, 0)]
        while pending:
            node, depth = pending.pop()
            yield node, depth
            below = self.children.get(node, {}).values()
            pending += [(child, depth + 1) for child in reversed(below)]

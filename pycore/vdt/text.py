"""A view-based tree in words, and in Graphviz's DOT language."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pycore.schema import Column, Floats
from pycore.vdt.tree import UNKNOWN, ViewTree

_DOT_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;", "\n": "\\n"})


@dataclass(frozen=True)
class TreeWriter:
    tree: ViewTree
    columns: tuple[Column, ...]
    classes: tuple[Any, ...]

    def outline(self) -> str:
        """One line a node, indented as J48's are."""
        lines, deepest = [], 0
        for node, depth in self.tree.depth_first():
            way = f"{'|   ' * (depth - 1)}{self._branch(node)}: " if depth else ""
            lines.append(way + " ".join(self._node(node)))
            deepest = max(deepest, depth)
        leaves = len(self.tree) - len(self.tree.views)
        totals = f"Views: {len(self.tree.views)}, leaves: {leaves}, depth: {deepest}"
        return "\n".join(["View-based decision tree", "-" * 24, "", *lines, "", totals])

    def dot(self) -> str:
        lines = ["digraph VDT {"]
        for node, depth in self.tree.depth_first():
            look = "shape=box" if node in self.tree.views else "shape=ellipse, style=filled"
            label = _quoted("\n".join(self._node(node)))
            lines.append(f"  n{node} [label={label}, {look}];")
            if depth:
                style = "dashed" if self.tree.branches[node] == UNKNOWN else "solid"
                edge = f"n{self.tree.parents[node]} -> n{node}"
                lines.append(f"  {edge} [label={_quoted(self._branch(node))}, style={style}];")
        return "\n".join([*lines, "}", ""])

    def step(self, node: int, branch: int, cells: Floats) -> str:
        """Where the view of `node` sent the row with these cells."""
        if branch != UNKNOWN:
            return f"{self._view(node)} predicts {self.classes[branch]}"
        gaps = [self.columns[j].name for j in self.tree.views[node].features if np.isnan(cells[j])]
        cause = f"{', '.join(gaps)} missing" if gaps else "a label that it never saw"
        return f"{self._view(node)} is unknown ({cause})"

    def ending(self, node: int, distribution: Floats) -> str:
        """What a row that went no further than `node` was given."""
        answer = self.answer(distribution)
        if node in self.tree.views:
            return f"no training row went this way: {answer}"
        return f"leaf of {_rows(self.tree.rows[node])}: {answer}"

    def answer(self, distribution: Floats) -> str:
        return f"{self.classes[distribution.argmax()]} ({distribution.max():.0%})"

    def _view(self, node: int) -> str:
        return f"view [{', '.join(self.columns[j].name for j in self.tree.views[node].features)}]"

    def _branch(self, node: int) -> str:
        branch = self.tree.branches[node]
        return "unknown" if branch == UNKNOWN else f"predicts {self.classes[branch]}"

    def _node(self, node: int) -> tuple[str, str]:
        """What the node is, and its figures; a leaf's are its weight and errors, as in J48."""
        if node in self.tree.views:
            child = self.tree.children[node].get(UNKNOWN)
            unknown = 0 if child is None else self.tree.rows[child]
            return self._view(node), f"({_rows(self.tree.rows[node])}, {unknown} unknown)"
        counts, best = self.tree.counts[node], self.tree.distributions[node].argmax()
        errors = np.delete(counts, best).sum()
        figures = f"({counts.sum():g}/{errors:g})" if errors else f"({counts.sum():g})"
        return str(self.classes[best]), figures


def _rows(count: int) -> str:
    return "1 row" if count == 1 else f"{count} rows"


def _quoted(text: str) -> str:
    visible = "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)
    return f'"{visible.translate(_DOT_ESCAPES)}"'

"""The view-based decision tree of Huang, Wang and Sun (Applied Soft Computing 94, 2020)."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from sklearn.utils.validation import check_is_fitted

from pycore.base import ModelSize
from pycore.neighbours.search import Neighbourhood
from pycore.options import COUNT, OptionRules, number
from pycore.scaling import UnitScale
from pycore.schema import Bools, Floats, Ints, Table, Target
from pycore.stored import Stored, added
from pycore.vdt.gap_vote import GapVote
from pycore.vdt.selection import ViewSelector, identifiers
from pycore.vdt.text import TreeWriter
from pycore.vdt.tree import UNKNOWN, ViewTree
from pycore.vdt.views import View, ViewClassifier


class _Node(NamedTuple):
    parent: int
    branch: int
    rows: Ints
    allowed: Bools
    counts: Floats


class _Step(NamedTuple):
    """Rows that went the same way from `node`, to `child` or, if it has none, nowhere."""

    node: int
    branch: int
    child: int | None
    rows: Ints
    distribution: Floats  # what they are given if they go no further


class VDT(ViewClassifier):
    """A tree of classifiers, each trained on a view: features and the rows that have them all.

    A row follows the class that a node's classifier predicts, or the "unknown" branch if it
    misses a feature of the view. Nothing is imputed.

    Parameters
    ----------
    estimator : classifier, optional
        The base classifier of every node; by default the nearest neighbours.
    n_neighbors : int
        How many rows vote in the default base classifier, and the fewest that its view may have.
    min_rows : int
        A node with fewer rows is a leaf (the paper's n). A view for `estimator` needs as many.
    min_entropy : float
        A node whose class entropy is under this many bits is a leaf (the paper's delta).
    min_view_share : float
        The share of a node's rows that its view must keep to take a further feature. 0 is the
        paper's filter, which leaves few complete rows when many values are missing.
    smoothing : float
        The weight, in rows, of the parent's class distribution in a node's own.
    gap_vote : float
        For a row that took an unknown branch, the share of its answer that comes from the
        training rows nearest on the features that it has. 0 is the paper's tree alone.

    Examples
    --------
    >>> X = [[0, 0], [None, 0], [1, 1], [None, 1]] * 10
    >>> tree = VDT().fit(X, ["p", "p", "q", "q"] * 10)
    >>> tree.predict([[1, 1], [None, 0]]).tolist()
    ['q', 'p']
    >>> print(tree.explain([[None, 0]])[0])
    view [x0] is unknown (x0 missing)
    view [x1] predicts p
    leaf of 10 rows: p (88%)
    with the rows nearest on the features that it has: p (97%)
    """

    option_rules = OptionRules(
        min_rows=COUNT,
        min_entropy=number(0, 64),
        min_view_share=number(0, 1),
        smoothing=number(0, 10**9),
        gap_vote=number(0, 1),
    )
    stored = Stored("identifiers_ tree_ gap_vote_", {2: added(gap_vote=0.0, gap_vote_=None)})

    def __init__(
        self,
        estimator: Any = None,
        n_neighbors: int = 3,
        min_rows: int = 10,
        min_entropy: float = 0.32,
        min_view_share: float = 0.75,
        smoothing: float = 3.0,
        gap_vote: float = 0.7,
    ) -> None:
        self.estimator = estimator
        self.n_neighbors = n_neighbors
        self.min_rows = min_rows
        self.min_entropy = min_entropy
        self.min_view_share = min_view_share
        self.smoothing = smoothing
        self.gap_vote = gap_vote

    def _fit(self, table: Table, target: Target) -> None:
        usable = ~identifiers(table)
        self.identifiers_ = np.flatnonzero(~usable)
        selector = ViewSelector(table, target, usable)
        self.tree_ = self._grow(self._start_views(table, target), target, selector, usable)
        relevance = selector.relevances(usable)
        self.gap_vote_ = self._learn_gap_vote(table, target, relevance) if self.gap_vote else None

    def _learn_gap_vote(self, table: Table, target: Target, relevance: Floats) -> GapVote:
        if self.scale_ is not None and self.training_ is not None:
            return GapVote(self.scale_, self.training_, relevance)
        scale = UnitScale.fit_without_strays(table)
        return GapVote(scale, Neighbourhood.of(scale.scaled(table), target), relevance)

    def _grow(
        self, table: Table, target: Target, selector: ViewSelector, usable: Bools
    ) -> ViewTree:
        floor = int(self.n_neighbors if self.estimator is None else self.min_rows)
        nodes = [_Node(-1, UNKNOWN, np.arange(len(table)), usable, target.class_weights())]
        views: dict[int, View] = {}
        for node, (_, _, rows, allowed, counts) in enumerate(nodes):  # which grows as we go
            if len(rows) < self.min_rows or _entropy(counts) < self.min_entropy:
                continue
            features, complete = selector.select(rows, allowed, floor, self.min_view_share)
            if not len(features):
                continue
            views[node] = self._train_view(table, target, rows[complete], features)
            left = allowed.copy()
            left[features] = False
            for branch, part, _ in self._split(views[node], table, rows):
                weights = np.bincount(target.codes[part], target.weights[part], target.n_classes)
                nodes.append(_Node(node, branch, part, left, np.asarray(weights, dtype=np.float64)))
        return ViewTree(
            parents=np.array([node.parent for node in nodes]),
            branches=np.array([node.branch for node in nodes]),
            rows=np.array([len(node.rows) for node in nodes]),
            counts=np.array([node.counts for node in nodes]),
            distributions=_smoothed(nodes, self.smoothing * float(target.weights.mean())),
            views=views,
        )

    def _split(
        self, view: View, table: Table, rows: Ints
    ) -> Iterator[tuple[int, Ints, Floats | None]]:
        """Each branch that some rows take, those rows, and the base classifier's word on them."""
        known, probabilities = self._consult(view, table, rows)
        predicted, known_rows = probabilities.argmax(axis=1), rows[known]
        for branch in sorted(set(predicted.tolist())):
            chosen = predicted == branch
            yield branch, known_rows[chosen], probabilities[chosen]
        if len(known_rows) < len(rows):
            yield UNKNOWN, rows[~known], None

    def _walk(self, table: Table) -> Iterator[_Step]:
        """Send rows down the tree. Each row's steps come in the order it takes them."""
        tree, table = self.tree_, self._for_views(table)
        pending = [(0, np.arange(len(table)))] if tree.views else []
        while pending:
            node, rows = pending.pop()
            for branch, part, probabilities in self._split(tree.views[node], table, rows):
                child = tree.children[node].get(branch)
                if child is not None or probabilities is None:
                    probabilities = tree.distributions[node if child is None else child]
                yield _Step(node, branch, child, part, probabilities)
                if child in tree.views:
                    pending.append((child, part))

    def _tree_distribution(self, table: Table) -> tuple[Floats, Bools]:
        """The tree's own answers, and which rows took an unknown branch."""
        result = np.tile(self.tree_.distributions[0], (len(table), 1))
        lost_a_view = np.zeros(len(table), dtype=bool)
        for step in self._walk(table):
            lost_a_view[step.rows] |= step.branch == UNKNOWN
            if step.child not in self.tree_.views:
                result[step.rows] = step.distribution
        return result, lost_a_view

    def _distribution(self, table: Table) -> Floats:
        result, lost_a_view = self._tree_distribution(table)
        if self.gap_vote_ is not None and lost_a_view.any():
            votes = self.gap_vote_.distribution(table.values[lost_a_view])
            result[lost_a_view] = (1 - self.gap_vote) * result[lost_a_view] + self.gap_vote * votes
        return result

    def explain(self, X: Any) -> list[str]:
        """The path that each row took, one line a node."""
        table, writer = self._hide_unseen(self._read_new(X)), self._writer()
        paths: list[list[str]] = [[] for _ in range(len(table))]
        ends = np.zeros(len(table), dtype=np.intp)
        for step in self._walk(table):
            ends[step.rows] = step.node if step.child is None else step.child
            for row in step.rows:
                paths[row].append(writer.step(step.node, step.branch, table.values[row]))
        (given, lost_a_view), final = self._tree_distribution(table), self.distribution(table)
        for row, path in enumerate(paths):
            path.append(writer.ending(int(ends[row]), given[row]))
            if lost_a_view[row] and self.gap_vote_ is not None:
                answer = writer.answer(final[row])
                path.append(f"with the rows nearest on the features that it has: {answer}")
        return ["\n".join(path) for path in paths]

    def describe(self) -> str:
        """The tree: each view with its rows and unknown rows, each leaf with its rows/errors."""
        return self._writer().outline()

    def to_dot(self) -> str:
        """The tree in Graphviz's DOT language."""
        return self._writer().dot()

    def size(self) -> ModelSize:
        return ModelSize(len(self.tree_), "nodes")

    def notes(self) -> list[str]:
        names = ", ".join(repr(self.columns_[j].name) for j in self.identifiers_)
        return [f"Left out of every view as identifiers: {names}."] if names else []

    def _writer(self) -> TreeWriter:
        check_is_fitted(self, "tree_")
        return TreeWriter(self.tree_, self.columns_, self.class_labels_)


def _entropy(counts: Floats) -> float:
    weights = counts.tolist()
    total = sum(weights)
    return -sum(weight / total * math.log2(weight / total) for weight in weights if weight)


def _smoothed(nodes: list[_Node], weight: float) -> Floats:
    """Each node's class counts, with `weight` more drawn from its parent's distribution."""
    result = np.array([node.counts for node in nodes])
    totals = result.sum(axis=1).tolist()
    result[0] /= totals[0]
    for row, node, total in zip(result[1:], nodes[1:], totals[1:], strict=True):
        row += weight * result[node.parent]
        row /= total + weight
    return result

"""missForest (Stekhoven and Bühlmann, 2012): the chain, with a random forest for each column."""

import math
from dataclasses import dataclass

import numpy as np

from pycore.impute import _kernels
from pycore.impute._kernels import N_BINS, Bins, Nodes
from pycore.impute.base import fill_gaps
from pycore.impute.chain import RandomChain, one_round
from pycore.options import COUNT, SEED, OptionRules, whole
from pycore.schema import Floats, Ints, Table
from pycore.stored import Stored

POOL = 16  # with weights, a row of mean weight stands this often among those drawn from


@dataclass(frozen=True, eq=False)
class ForestDraft:
    """Scaled cells without gaps, and their bins, which are (columns, rows)."""

    values: Floats
    bins: Bins
    edges: Floats  # (columns, N_BINS - 1)
    levels: Ints

    def put(self, j: int, rows: Ints | slice, cells: Floats) -> None:
        self.values[rows, j] = cells
        self.bins[j, rows] = cells if self.levels[j] else self.edges[j].searchsorted(cells)


@dataclass(frozen=True, eq=False)
class ColumnForest:
    """`_kernels` says what the arrays of the trees mean."""

    column: int
    ranked: Ints  # the predictors with over two labels
    ranks: Bins  # for each of those, the bin of each label
    roots: Ints
    nodes: Nodes
    leaves: Floats

    def refill(self, draft: ForestDraft, rows: Ints) -> None:
        n_labels = int(draft.levels[self.column])
        votes = np.zeros((len(rows), max(n_labels, 1)))
        bins = _ranked_bins(draft.bins, rows, self.ranked, self.ranks)
        _kernels.add_votes(bins, self.roots, self.nodes, self.leaves, n_labels > 0, votes)
        answers = votes.argmax(axis=1) if n_labels else votes[:, 0] / len(self.roots)
        draft.put(self.column, rows, answers)


class MissForest(RandomChain):
    """Start from the means and modes, then predict each column by a random forest, in rounds.

    It stops when the fills of numbers and of labels both change no less than in the round before,
    and keeps that earlier round. The defaults are those of R's missForest 1.6. New rows go through
    the kept round's forests as often as there were rounds, or three times if that is more.

    Parameters
    ----------
    rounds : int
        The most passes over the columns.
    n_estimators : int
        The trees in each forest.
    min_samples_leaf : int
        The fewest rows in a leaf that predicts a number. Trees for labels are grown in full.
    random_state : int or None
        The seed of the samples of rows and columns.

    Examples
    --------
    >>> X = [["low", 1], ["high", 9]] * 20
    >>> MissForest().fit(X).transform([[None, 8], ["low", None]]).tolist()
    [['high', 8.0], ['low', 1.0]]
    """

    option_rules = OptionRules(
        n_estimators=whole(1, 10_000), min_samples_leaf=COUNT, random_state=SEED
    )
    stored = Stored("edges_ rounds_ forests_")

    def __init__(
        self,
        rounds: int = 10,
        n_estimators: int = 100,
        min_samples_leaf: int = 5,
        random_state: int | None = 0,
    ) -> None:
        self.rounds = rounds
        self.n_estimators = n_estimators
        self.min_samples_leaf = min_samples_leaf
        self.random_state = random_state

    def _run(self, table: Table, weights: Floats, *, for_new_rows: bool) -> Floats:
        complete, gappy = self._begin(table, weights)
        self.edges_ = np.full((len(table.columns), N_BINS - 1), np.inf)
        for j, cells in enumerate(self.scale_.apply(table.values[weights > 0]).T):
            edges = np.empty(0) if table.nominal[j] else _edges(cells)
            self.edges_[j, : len(edges)] = edges
        draft, rng = self._draft(table), np.random.default_rng(self.random_state)

        def learn(j: int, known: Ints) -> ColumnForest:
            return self._forest(draft, j, known, weights[known], rng)

        forests: list[ColumnForest] = []
        kept, change, self.rounds_ = draft.values.copy(), np.full(2, np.inf), 0
        while self.rounds_ < self.rounds:
            latest = one_round(gappy, table, weights, draft, learn)
            before, change = change, self._change(draft.values - kept, table)
            if (change >= before).all():
                break
            forests, kept, self.rounds_ = latest, draft.values.copy(), self.rounds_ + 1
        for j in gappy:
            draft.put(j, slice(None), kept[:, j])
        for_complete = one_round(complete if for_new_rows else [], table, weights, draft, learn)
        self.forests_ = for_complete + forests
        return self.scale_.undo(kept)

    def _fill(self, table: Table) -> Floats:
        draft = self._draft(table)
        self._replay(self.forests_, table, draft, min(max(self.rounds_, 3), self.rounds))
        return self.scale_.undo(draft.values)

    def _draft(self, table: Table) -> ForestDraft:
        values = np.asfortranarray(self.scale_.apply(fill_gaps(table.values, self.typical_)))
        draft = ForestDraft(values, np.zeros(values.T.shape, np.uint8), self.edges_, table.levels)
        for j in self.modelled_.tolist():
            draft.put(j, slice(None), values[:, j])
        return draft

    def _change(self, moves: Floats, table: Table) -> Floats:
        """R's two measures: squared moves in the columns' own units, and changed labels."""
        numeric = np.setdiff1d(self.modelled_, np.flatnonzero(table.nominal))
        units = self.scale_.half_range[numeric]
        squares = (moves[:, numeric] * (units / units.max(initial=1e-300))) ** 2
        return np.array([squares.sum(), (np.abs(moves[:, table.nominal]) > 0).sum()])

    def _forest(
        self, draft: ForestDraft, j: int, known: Ints, weights: Floats, rng: np.random.Generator
    ) -> ColumnForest:
        outcome, n_labels = draft.values[known, j], int(draft.levels[j])
        candidates = self.modelled_[self.modelled_ != j]
        ranked = candidates[draft.levels[candidates] > 2]
        ranks = np.zeros((len(ranked), draft.levels[ranked].max(initial=0)), np.uint8)
        for of_labels, k in zip(ranks, ranked, strict=True):
            size = draft.levels[k]
            of_labels[:size] = _label_bins(draft.bins[k, known], size, outcome, n_labels)
        pool = np.arange(len(known), dtype=np.uint32)
        if np.ptp(weights):
            pool = pool.repeat(np.ceil(POOL * weights / weights.mean()).astype(np.intp))
        least = 1 if n_labels else self.min_samples_leaf
        n_tries = min(math.isqrt(len(self.modelled_)), len(candidates))
        roots = np.empty(int(self.n_estimators), np.intp)
        leaves = np.empty(len(roots) * (len(known) // least + 1))
        nodes = np.empty((2 * len(leaves), 2), np.int32)
        n_nodes, n_leaves = _kernels.grow(
            _ranked_bins(draft.bins, known, ranked, ranks), candidates, outcome, n_labels, pool,
            len(known), n_tries, float(least), rng, roots, nodes, leaves,
        )  # fmt: skip
        nodes, leaves = nodes[:n_nodes].copy(), leaves[:n_leaves].copy()
        return ColumnForest(j, ranked, ranks, roots, nodes, leaves)


def _edges(cells: Floats) -> Floats:
    """Where bins part. They are even in rank and value together, so a long tail has its own."""
    distinct, counts = np.unique(cells[~np.isnan(cells)], return_counts=True)
    between = (distinct[:-1] + distinct[1:]) / 2
    if len(between) < N_BINS:
        return between
    by_rank = counts.cumsum()[:-1] / counts.sum() + np.linspace(0, 1, len(between))
    along = (by_rank + (between - distinct[0]) / np.ptp(distinct)) / 3
    chosen = along.searchsorted(np.arange(1, N_BINS) / N_BINS).clip(max=len(between) - 1)
    return between[np.unique(chosen)]


def _label_bins(codes: Bins, size: int, outcome: Floats, n_labels: int) -> Ints:
    """Line a predictor's labels up by the outcome, so that a cut parts them into two sets.

    They go by their mean number, or along the main axis of their shares of the outcome's labels.
    """
    counts = np.bincount(codes, minlength=size)
    if n_labels:
        pairs = codes.astype(np.intp) * n_labels + outcome.astype(np.intp)
        crossed = np.bincount(pairs, minlength=size * n_labels).reshape(size, n_labels)
        excess = crossed - np.outer(counts, crossed.sum(axis=0) / len(codes))
        axis = np.linalg.eigh(excess.T @ (excess / counts.clip(min=1)[:, None]))[1][:, -1]
        totals = excess @ axis
    else:
        totals = np.bincount(codes, outcome - outcome.mean(), size)
    ranks = np.argsort(totals / counts.clip(min=1), kind="stable").argsort()
    return ranks * min(size, N_BINS) // size


def _ranked_bins(bins: Bins, rows: Ints, ranked: Ints, ranks: Bins) -> Bins:
    chosen = bins.take(rows, axis=1)
    chosen[ranked] = np.take_along_axis(ranks, chosen[ranked], axis=1)
    return chosen

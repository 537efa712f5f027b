"""Which columns a learner needs: what its ROC area loses when one is shuffled among the test rows.

A fold's test rows are stacked with copies of them in which one column is shuffled. That makes an
ordinary job, whose predictions are stored like any other's.
"""

from dataclasses import dataclass, replace

import numpy as np

from pycore.schema import Floats, Ints, Table, Target
from weka_bridge.measures.certainty import estimate
from weka_bridge.measures.measures import MEASURES
from weka_bridge.measures.scores import Run
from weka_bridge.run.design import Fold
from weka_bridge.run.outcome import Truth

MEASURE = MEASURES["weighted_roc_area"]

# For all folds together, whatever the table's size.
MAX_PREDICTED_ROWS, MAX_CELLS = 50_000, 40_000_000
MAX_COLUMNS, MAX_REPEATS = 60, 5
ROWS_WANTED = 400  # fewer columns are tried rather than fewer rows than this
MIN_DONORS = 20  # a smaller test fold also takes values from its training rows
SCREENED_ROWS = 2000


@dataclass(frozen=True)
class Shuffling:
    """Which columns are shuffled, how often, and in how many of each fold's rows."""

    columns: list[int]
    repeats: int
    rows: int

    @classmethod
    def within_bounds(cls, table: Table, target: Target, n_folds: int) -> "Shuffling":
        width = len(table.columns)
        allowed = min(MAX_PREDICTED_ROWS, MAX_CELLS // max(width, target.n_classes))
        count = min(width, MAX_COLUMNS, max(allowed // min(len(table), ROWS_WANTED) - 1, 5))
        columns = list(range(width)) if count == width else _most_related(table, target, count)
        repeats = int(np.clip((allowed // (len(table) + n_folds) - 1) // count, 1, MAX_REPEATS))
        rows = allowed // (1 + count * repeats) // n_folds
        return cls(columns, repeats, max(rows, 2))

    def stacked(self, fold: Fold) -> Fold:
        """The rows as they are; then for each column, `repeats` copies with that one shuffled."""
        random, truth = np.random.default_rng(0), fold.truth
        chosen, weights = _sample(truth, self.rows, random)
        donors = fold.test.values[:, self.columns]
        if len(donors) < MIN_DONORS:
            donors = np.vstack([donors, fold.train.values[:, self.columns]])
        copies = np.tile(fold.test.values[chosen], (1 + len(self.columns) * self.repeats, 1, 1))
        for copy, k in zip(
            copies[1:], np.arange(len(self.columns)).repeat(self.repeats), strict=True
        ):
            copy[:, self.columns[k]] = random.choice(donors[:, k], len(chosen), replace=False)
        tiled = replace(
            _rows_of(truth, np.tile(chosen, len(copies))), weights=np.tile(weights, len(copies))
        )
        return replace(fold, test=fold.test.with_values(np.concatenate(copies)), truth=tiled)


@dataclass(frozen=True)
class Need:
    column: str
    loss: float
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Shuffles:
    """What the stacked folds gave."""

    learner: int  # its place in the study
    columns: list[str]
    repeats: int
    folds: Run

    @property
    def error(self) -> str | None:
        return next((outcome.error for _, outcome in self.folds if outcome.error), None)

    @property
    def n_rows(self) -> int:
        return sum(len(truth.rows) for truth, _ in self._copy(0))

    def needs(self, alpha: float) -> list[Need]:
        """The most needed first."""
        intact = estimate([self._copy(0)] * self.repeats, MEASURE)
        needs = []
        for k, column in enumerate(self.columns):
            runs = [self._copy(1 + k * self.repeats + r) for r in range(self.repeats)]
            needs.append(Need(column, *intact.minus(estimate(runs, MEASURE), alpha)))
        return sorted((x for x in needs if np.isfinite(x.loss)), key=lambda need: -need.loss)

    def _copy(self, number: int) -> Run:
        copy = []
        for truth, outcome in self.folds:
            size = len(truth.rows) // (1 + len(self.columns) * self.repeats)
            rows = np.arange(number * size, (number + 1) * size)
            chances = np.asarray(outcome.probabilities)[rows]
            copy.append((_rows_of(truth, rows), replace(outcome, probabilities=chances)))
        return copy


def _rows_of(truth: Truth, rows: Ints) -> Truth:
    return replace(
        truth,
        rows=truth.rows[rows],
        actual=truth.actual[rows],
        weights=truth.weights[rows],
        gaps=truth.gaps[rows],
        groups=None if truth.groups is None else truth.groups[rows],
    )


def _sample(truth: Truth, size: int, random: np.random.Generator) -> tuple[Ints, Floats]:
    """Rows from each class in turn, so that a rare one keeps all it has; weights make up for it."""
    order = random.permutation(np.flatnonzero(truth.actual >= 0))
    order = order[np.argsort(truth.actual[order], kind="stable")]
    classes = truth.actual[order]
    turns = np.arange(len(order)) - np.searchsorted(classes, classes)
    chosen = np.sort(order[np.argsort(turns, kind="stable")[:size]])
    taken = truth.actual[chosen]
    return chosen, truth.weights[chosen] * np.bincount(classes)[taken] / np.bincount(taken)[taken]


def _most_related(table: Table, target: Target, count: int) -> list[int]:
    """By a chi-squared test of each column's labels or quarters, gaps too, against the class."""
    rows = np.random.default_rng(0).permutation(np.flatnonzero(target.codes >= 0))[:SCREENED_ROWS]
    classes = np.unique(target.codes[rows], return_inverse=True)[1]
    k, strengths = classes.max() + 1, []
    for cells, is_nominal in zip(table.values[rows].T, table.nominal, strict=True):
        if not is_nominal:
            cuts = np.sort(cells)[np.count_nonzero(~np.isnan(cells)) * np.arange(1, 4) // 4]
            cells = np.where(np.isnan(cells), np.nan, np.searchsorted(cuts, cells))
        values, codes = np.unique(cells, return_inverse=True)
        seen = np.bincount(codes * k + classes, minlength=len(values) * k).reshape(-1, k)
        expected = np.outer(seen.sum(axis=1), seen.sum(axis=0)) / len(rows)
        freedom = max((len(values) - 1) * (k - 1), 1)
        strengths.append((((seen - expected) ** 2 / expected).sum() - freedom) / np.sqrt(freedom))
    return sorted(np.argsort(strengths)[-count:].tolist())

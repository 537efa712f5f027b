"""Imputation by chained regressions, for numeric and nominal columns alike."""

from dataclasses import dataclass

import numpy as np

from pycore.foreign import one_hot
from pycore.impute.base import MAX_LABELS, TableImputer, fill_gaps
from pycore.options import COUNT, POSITIVE, OptionRules, check_options, whole
from pycore.scaling import UnitScale
from pycore.schema import Floats, Ints, Table, Target
from pycore.stored import Stored

PENALTY_STEPS = 3


@dataclass(frozen=True, eq=False)
class Regression:
    """Predicts one column's slots in the design: a number, or an indicator for each label."""

    column: int
    slots: Ints
    predictors: Ints
    coefficients: Floats  # (predictors, slots)
    intercepts: Floats

    def refill(self, design: Floats, rows: Ints) -> None:
        predicted = design[rows[:, None], self.predictors] @ self.coefficients + self.intercepts
        design[rows[:, None], self.slots] = predicted.clip(0, 1)


class Iterative(TableImputer):
    """Start from the means, then predict each column from the others, round after round.

    This is the scheme of scikit-learn's `IterativeImputer`, with ridge regressions. A nominal
    column is predicted as a whole and gets its likeliest label. Fills stay in the training range.

    Parameters
    ----------
    rounds : int
        Passes over the columns.
    alpha : float
        The ridge penalty for each standardised predictor. It falls with the share of the column
        that the predictors leave unexplained.
    max_predictors : int
        How many numbers and labels, the most correlated first, predict one column.

    Examples
    --------
    >>> X = [[x, 2 * x] for x in range(100)]
    >>> Iterative().fit(X).transform([[40, None]]).round().tolist()
    [[40.0, 80.0]]
    """

    option_rules = OptionRules(rounds=whole(1, 1000), alpha=POSITIVE, max_predictors=COUNT)
    stored = Stored("scale_ modelled_ start_ regressions_")

    def __init__(self, rounds: int = 3, alpha: float = 8.0, max_predictors: int = 50) -> None:
        self.rounds = rounds
        self.alpha = alpha
        self.max_predictors = max_predictors

    def _fit(self, table: Table, target: Target) -> None:
        table = table.take(target.weights > 0)
        weights = target.weights[target.weights > 0]
        weights = weights / weights.mean()
        gaps = np.isnan(table.values)
        self.scale_ = UnitScale.fit(table)
        self.modelled_ = np.flatnonzero((table.levels <= MAX_LABELS) & ~gaps.all(axis=0))
        design = self._design(table)
        self.start_ = weights @ np.nan_to_num(design) / (weights @ ~np.isnan(design))
        design = np.asfortranarray(fill_gaps(design, self.start_))

        owner = np.repeat(self.modelled_, table.levels[self.modelled_].clip(min=1))
        fullest_first = self.modelled_[gaps.sum(axis=0)[self.modelled_].argsort(kind="stable")]
        centred = (design - self.start_) * np.sqrt(weights)[:, None]
        unit = centred / np.linalg.norm(centred, axis=0).clip(min=1e-9)
        chain = {j: _predictors(unit, owner == j, self.max_predictors) for j in fullest_first}
        for remaining in reversed(range(self.rounds)):
            self.regressions_ = []
            for j, predictors in chain.items():
                if remaining and not gaps[:, j].any():
                    continue  # nothing to refill: only new rows need its regression
                slots, known = np.flatnonzero(owner == j), ~gaps[:, j]
                inputs, outputs = design[:, predictors][known], design[:, slots][known]
                fitted = _ridge(inputs, outputs, weights[known], self.alpha)
                self.regressions_.append(Regression(int(j), slots, predictors, *fitted))
                self.regressions_[-1].refill(design, np.flatnonzero(~known))

    def _design(self, table: Table) -> Floats:
        return one_hot(table.with_values(self.scale_.apply(table.values)).select(self.modelled_))

    def _fill(self, table: Table) -> Floats:
        check_options(self)  # `rounds` may come from a file
        design = fill_gaps(self._design(table), self.start_)
        gaps = [np.flatnonzero(np.isnan(table.values[:, r.column])) for r in self.regressions_]
        for _ in range(self.rounds):
            for regression, rows in zip(self.regressions_, gaps, strict=True):
                regression.refill(design, rows)
        fills = np.full(table.values.shape, np.nan)
        for regression in self.regressions_:
            cells, j = design[:, regression.slots], regression.column
            fills[:, j] = cells.argmax(axis=1) if table.nominal[j] else cells[:, 0]
        return self.scale_.undo(fills)


def _predictors(unit: Floats, own: np.ndarray, limit: int) -> Ints:
    """The slots most correlated with a column's own. `unit` has centred columns of length 1."""
    strength = np.abs(unit[:, own].T @ unit).max(axis=0) * ~own
    best = np.argsort(-strength, kind="stable")[:limit]
    return np.sort(best[strength[best] > 1e-6])


def _ridge(inputs: Floats, outputs: Floats, weights: Floats, alpha: float) -> tuple[Floats, Floats]:
    """Coefficients and intercepts. The less is left unexplained, the lighter the penalty."""
    centre, level = weights @ inputs / weights.sum(), weights @ outputs / weights.sum()
    inputs, outputs = inputs - centre, outputs - level
    weighted = inputs.T * weights
    gram, moments = weighted @ inputs, weighted @ outputs
    penalty = alpha * len(gram) * gram.diagonal() / weights.sum()
    total, unexplained = (weights @ outputs**2).sum() + 1e-300, 1.0
    for _ in range(PENALTY_STEPS):
        coefficients = np.linalg.solve(gram + np.diag(unexplained * penalty + 1e-9), moments)
        unexplained = max(1 - (coefficients * moments).sum() / total, 1e-6)
    return coefficients, level - centre @ coefficients

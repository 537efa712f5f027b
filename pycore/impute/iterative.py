"""Imputation by chained regressions, for numeric and nominal columns alike."""

from dataclasses import dataclass

import numpy as np

from pycore.impute.base import fill_gaps
from pycore.impute.chain import Chain, best_predictors, one_round, unit_columns
from pycore.options import COUNT, POSITIVE, OptionRules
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


class Iterative(Chain):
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

    option_rules = OptionRules(alpha=POSITIVE, max_predictors=COUNT)
    stored = Stored("start_ regressions_")

    def __init__(self, rounds: int = 3, alpha: float = 8.0, max_predictors: int = 50) -> None:
        self.rounds = rounds
        self.alpha = alpha
        self.max_predictors = max_predictors

    def _fit(self, table: Table, target: Target) -> None:
        table = table.take(target.weights > 0)
        weights = target.weights[target.weights > 0]
        weights = weights / weights.mean()
        complete, gappy = self._begin(table, weights)
        design = self._design(table)
        self.start_ = weights @ np.nan_to_num(design) / (weights @ ~np.isnan(design))
        design = np.asfortranarray(fill_gaps(design, self.start_))

        owners, unit = self._owners(table), unit_columns(design - self.start_, weights)
        chosen = {
            j: best_predictors(unit, owners == j, self.max_predictors) for j in complete + gappy
        }

        def learn(j: int, known: Ints) -> Regression:
            slots = np.flatnonzero(owners == j)
            inputs, outputs = design[:, chosen[j]][known], design[:, slots][known]
            return Regression(
                j, slots, chosen[j], *_ridge(inputs, outputs, weights[known], self.alpha)
            )

        for remaining in reversed(range(self.rounds)):
            columns = gappy if remaining else complete + gappy  # new rows may lack any
            self.regressions_ = one_round(columns, table, weights, design, learn)

    def _fill(self, table: Table) -> Floats:
        design = fill_gaps(self._design(table), self.start_)
        self._replay(self.regressions_, table, design, self.rounds)
        fills = np.full(table.values.shape, np.nan)
        for regression in self.regressions_:
            cells, j = design[:, regression.slots], regression.column
            fills[:, j] = cells.argmax(axis=1) if table.nominal[j] else cells[:, 0]
        return self.scale_.undo(fills)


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

"""Logistic regression on a few features, by Newton's method from a nearby solution.

Arrays have the rows last. Two classes have one output, for the second; more have one each.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pycore.schema import Floats

MAX_STEPS = 30
TOLERANCE = 0.02  # of the log loss, summed over the rows
LAST_STEP = 0.5  # one that gains less ends within the tolerance


@dataclass(frozen=True, eq=False)
class Lesson:
    """What the card should say of each row."""

    chances: Floats  # (outputs, rows)
    weights: Floats  # (rows,)

    def judge(self, scores: Floats) -> tuple[float, Floats]:
        """The log loss of scores of shape (outputs, rows), and the chances that they give."""
        lone = len(scores) == 1
        top = np.maximum(scores[0], 0) if lone else scores.max(axis=0)
        odds = np.exp(scores - top)
        total = odds[0] + np.exp(-top) if lone else odds.sum(axis=0)
        losses = top + np.log(total) - np.einsum("kn,kn->n", self.chances, scores)
        return float(self.weights @ losses), odds / total


@dataclass(eq=False)
class Logit:
    """Coefficients, with their penalised loss and its derivatives."""

    lesson: Lesson
    features: Floats  # (features, rows), the first all ones
    ridge: Floats  # (features,)
    coefficients: Floats  # (outputs, features)
    offsets: Floats | float = 0.0  # (outputs, rows) the part of the scores that is settled

    def __post_init__(self) -> None:
        self.scores = self.coefficients @ self.features + self.offsets
        loss, self.chances = self.lesson.judge(self.scores)
        self.loss = loss + float((self.coefficients**2).sum(axis=0) @ self.ridge) / 2

    @cached_property
    def residuals(self) -> Floats:
        return (self.lesson.chances - self.chances) * self.lesson.weights

    @cached_property
    def curvatures(self) -> Floats:
        return (self.chances * (1 - self.chances) + 1e-6) * self.lesson.weights

    @cached_property
    def inverses(self) -> Floats:
        """Of each output's own block of the Hessian: (outputs, features, features)."""
        blocks = [(self.features * h) @ self.features.T for h in self.curvatures]
        return np.linalg.inv(blocks + np.diag(self.ridge))

    def solved(self) -> "Logit":
        fit = self
        for _ in range(MAX_STEPS):
            slope = fit.residuals @ fit.features.T - fit.ridge * fit.coefficients
            step = fit._newton_step(slope, (fit if len(slope) == 1 else self).inverses)
            promised = np.vdot(slope, step) / 2
            if promised < TOLERANCE:
                break
            while (moved := replace(fit, coefficients=fit.coefficients + step)).loss > fit.loss:
                step = step / 2
            fit = moved
            if promised < LAST_STEP:
                break
        return fit

    def _newton_step(self, slope: Floats, inverses: Floats) -> Floats:
        """By conjugate gradients, preconditioned by blocks, which are exact for one output."""
        direction = guess = (inverses @ slope[..., None])[..., 0]
        if len(slope) == 1:
            return guess
        step, left = np.zeros_like(slope), np.vdot(slope, guess)
        enough = max(left / 30, TOLERANCE / 10)
        for _ in range(MAX_STEPS):
            if left <= enough:
                break
            moves = self.chances * (direction @ self.features)
            moves -= self.chances * moves.sum(axis=0)
            bent = (moves * self.lesson.weights) @ self.features.T + self.ridge * direction
            length = left / np.vdot(direction, bent)
            step, slope = step + length * direction, slope - length * bent
            guess = (inverses @ slope[..., None])[..., 0]
            before, left = left, np.vdot(slope, guess)
            direction = guess + left / before * direction
        return step

"""Logistic regressions: one with a curve for each number, and a plain one."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.optimize import minimize

from pycore.ensemble.features import Features, Reals
from pycore.ensemble.filled import Basis, Filled, PlainBasis
from pycore.ensemble.members import Fitted, Sample, chances
from pycore.schema import Floats

PENALTY = 40.0
PLAIN_PENALTY = 1e-3
MAX_ROWS, MAX_CELLS = 30_000, 3_000_000  # rows x classes
ROUNDS = 3  # of fitting, each with the penalties that the one before suggests


@dataclass(frozen=True, eq=False)
class Additive:
    basis: Basis | PlainBasis
    coefficients: Floats  # (terms, classes)

    def scores(self, features: Features) -> Floats:
        return self.basis.expand(features) @ self.coefficients


def fit_additive(sample: Sample, basis: Basis, terms: Reals) -> tuple[Fitted, Reals]:
    """Columns that do little are shrunk harder, and so are contrasts of classes that do little.

    Also each term's bearing on the class, around 1, as found without each fold: (folds, terms).
    """
    sources = np.unique(basis.sources(sample.features), return_inverse=True)[1]
    regressions = _Regressions(sample, terms, PENALTY)
    for _ in range(ROUNDS):
        coefficients = regressions.solve()
        for fold, slopes in enumerate(coefficients[..., :-1]):
            sizes = np.sqrt(np.bincount(sources, (slopes**2).sum(axis=0)))
            regressions.penalties[fold, 0, :-1] = PENALTY * _lighter_if_large(sizes)[sources]
            regressions.coupling[fold] = _coupling(slopes)
    bearing = PENALTY / regressions.penalties[:, 0]
    bearing[:, -1] = 1
    return _averaged(sample, basis, terms, coefficients), bearing


def fit_plain(sample: Sample, filled: Filled) -> Fitted:
    """Hardly shrunk: for a class that follows a sum or a small difference of columns."""
    basis = PlainBasis.fit(sample, filled)
    terms = basis.expand(sample.features, filled.vectors)
    return _averaged(sample, basis, terms, _Regressions(sample, terms, PLAIN_PENALTY).solve())


def _averaged(
    sample: Sample, basis: Basis | PlainBasis, terms: Reals, coefficients: Reals
) -> Fitted:
    member = Additive(basis, coefficients.mean(axis=0, dtype=np.float64).T)
    return Fitted(member, sample.held_out(coefficients @ terms[: sample.n_judged].T))


class _Regressions:
    """One for each fold, all solved at once. Coefficients are (folds, classes, terms)."""

    def __init__(self, sample: Sample, terms: Reals, penalty: float) -> None:
        rows = slice(min(MAX_ROWS, MAX_CELLS // sample.weighed.shape[1]))
        self.terms = terms = terms[rows]
        self.wanted = sample.weighed[rows].T.astype(np.float32) * sample.training()[:, None, rows]
        self.weights = self.wanted.sum(axis=1, keepdims=True)
        n_folds, n_classes, _ = self.wanted.shape
        self.penalties = np.full((n_folds, 1, terms.shape[1]), penalty, np.float32)
        self.penalties[..., -1] /= 100
        self.coupling = np.tile(np.eye(n_classes, dtype=np.float32), (n_folds, 1, 1))
        # In these coordinates the loss is nearly round, so that a dozen steps are enough.
        exact = terms.astype(np.float64)
        factor = cholesky(exact.T @ exact * 0.45 / n_classes + np.diag(self.penalties[0, 0]))
        self.whitener = solve_triangular(factor, np.eye(len(factor))).astype(np.float32)
        self.point = np.zeros(n_classes * self.penalties.size)

    def solve(self) -> Reals:
        """It starts from the last solution."""
        options = {"maxiter": 40, "ftol": 1e-4}
        found = minimize(self._loss, self.point, jac=True, method="L-BFGS-B", options=options)
        self.point = found.x
        return self._coefficients(self.point)

    def _coefficients(self, point: Floats) -> Reals:
        return point.reshape(*self.wanted.shape[:2], -1).astype(np.float32) @ self.whitener.T

    def _loss(self, point: Floats) -> tuple[float, Floats]:
        coefficients = self._coefficients(point)
        scores, pulls = coefficients @ self.terms.T, self.penalties * coefficients
        pulls[..., :-1] = self.coupling @ pulls[..., :-1]
        found = chances(np.maximum(scores - scores.max(axis=1, keepdims=True), -40))  # no denormals
        slopes = (found * self.weights - self.wanted) @ self.terms + pulls
        cost = (pulls * coefficients).sum() / 2 - (self.wanted * np.log(found)).sum(dtype=float)
        return cost, (slopes @ self.whitener).ravel().astype(np.float64)


def _lighter_if_large(sizes: Reals) -> Reals:
    """A factor on the penalty of each group of coefficients, which is 1 at the mean size."""
    mean = sizes.mean() if len(sizes) else 0.0
    return (1.2 / ((sizes + 1e-9) / (mean + 1e-9) + 0.2)) ** 1.5


def _coupling(slopes: Reals) -> Reals:
    """The penalty between classes. Grades or stages, which lie on a line, share their slopes."""
    variances, contrasts = np.linalg.eigh(slopes @ slopes.T)
    # The first is what all classes have in common, which is nothing.
    factors = np.append(1, _lighter_if_large(np.sqrt(variances[1:].clip(0))))
    return (contrasts * factors) @ contrasts.T

"""Logistic regression with a curve for each number. Columns that do little are shrunk harder."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.optimize import minimize

from pycore.ensemble.features import Features, Reals
from pycore.ensemble.filled import Basis
from pycore.ensemble.pooling import Fitted, Sample, chances
from pycore.schema import Floats, Ints

PENALTY = 20.0
ROUNDS = 3  # of fitting, each with the penalties that the one before suggests


@dataclass(frozen=True, eq=False)
class Additive:
    basis: Basis
    coefficients: Floats  # (terms, classes)

    def scores(self, features: Features) -> Floats:
        return self.basis.expand(features) @ self.coefficients


def fit_additive(sample: Sample, basis: Basis, terms: Reals) -> Fitted:
    """The mean of one regression for each fold, all fitted at once."""
    training, n_classes = sample.training(), sample.weighed.shape[1]
    sources = np.unique(basis.sources(sample.features), return_inverse=True)[1]
    penalties = np.full((len(training), 1, terms.shape[1]), PENALTY, np.float32)
    penalties[..., -1] = 0.2
    curvature = (terms.T @ terms).astype(np.float64) * 0.45 / n_classes + np.diag(penalties[0, 0])
    # In these coordinates the loss is nearly round, so that a dozen steps are enough.
    whitener = solve_triangular(cholesky(curvature), np.eye(len(curvature))).astype(np.float32)
    wanted = sample.weighed.T.astype(np.float32) * training[:, None]
    row_weights = wanted.sum(axis=1, keepdims=True)

    def unpack(point: Floats) -> Reals:
        return point.reshape(len(training), n_classes, -1).astype(np.float32) @ whitener.T

    def loss(point: Floats) -> tuple[float, Floats]:
        coefficients = unpack(point)
        found, pulls = chances(coefficients @ terms.T), penalties * coefficients
        slopes = (found * row_weights - wanted) @ terms + pulls
        cost = (pulls * coefficients).sum() / 2 - (wanted * np.log(found + 1e-9)).sum(dtype=float)
        return cost, (slopes @ whitener).ravel().astype(np.float64)

    point, options = np.zeros(n_classes * penalties.size), {"maxiter": 40, "ftol": 1e-4}
    for _ in range(ROUNDS):
        point = minimize(loss, point, jac=True, method="L-BFGS-B", options=options).x
        coefficients = unpack(point)
        penalties[:, 0, :-1] = [_penalties(of_fold, sources) for of_fold in coefficients]
    member = Additive(basis, coefficients.mean(axis=0, dtype=np.float64).T)
    return Fitted(member, sample.held_out(coefficients @ terms.T))


def _penalties(coefficients: Reals, sources: Ints) -> Floats:
    """Lighter for the terms of a column whose coefficients are large."""
    sizes = np.sqrt(np.bincount(sources, (coefficients[:, :-1] ** 2).sum(axis=0))) + 1e-9
    return PENALTY * (1.2 / (sizes / sizes.mean() + 0.2))[sources] ** 1.5

"""One full-covariance Gaussian per class, fitted by EM on rows with gaps."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pycore.ensemble.features import Features, relevance
from pycore.ensemble.members import SOFTENING, Fitted, Sample, cross_fit, soften
from pycore.mixture.gaussian import NumericRows
from pycore.schema import Floats, Ints
from pycore.stored import Stored, added

MAX_ROWS = 10_000
MAX_WIDTH = 40


def complete(deviations: NumericRows, covariance: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Deviations from a Gaussian's mean with the gaps filled, and the fills' summed covariance."""
    origin = np.zeros((1, len(covariance)))
    filled, spread = deviations.conditional_moments(origin, covariance[None], weights[None])
    return filled[0], spread[0]


def _fit_covariance(
    deviations: Floats, weights: Floats, prior: Floats, prior_rows: float, steps: int
) -> Floats:
    """EM from `prior`, which also counts as `prior_rows` rows."""
    rows, covariance = NumericRows(deviations), prior
    for _ in range(steps if rows.gaps.any() else 1):
        filled, spread = complete(rows, covariance, weights)
        scatter = (filled.T * weights) @ filled + spread
        covariance = (scatter + prior_rows * prior) / (weights.sum() + prior_rows)
    return covariance


def fit_gaussians(
    vectors: Floats, weighed: Floats, prior_rows: float, steps: int
) -> tuple[Floats, Floats]:
    """Each class's mean, and one covariance for all that `prior_rows` pull to its diagonal."""
    codes, weights, observed = weighed.argmax(axis=1), weighed.sum(axis=1), ~np.isnan(vectors)
    means = weighed.T @ np.where(observed, vectors, 0) / (weighed.T @ observed + 0.5)
    filled = np.where(observed, vectors - means[codes], 0)
    variances = (weights @ filled**2 + 1.5) / (weights @ observed + 2) + 0.01
    prior, total = np.diag(prior_rows * variances), weights.sum() + prior_rows
    spread = np.diag(weights @ ~observed * variances)
    covariance = ((filled.T * weights) @ filled + spread + prior) / total
    for _ in range(0 if observed.all() else steps):
        filled, spread = complete(NumericRows(vectors - means[codes]), covariance, weights)
        means = weighed.T @ (filled + means[codes]) / (weighed.sum(axis=0)[:, None] + 0.3)
        covariance = ((filled.T * weights) @ filled + spread + prior) / total
    return means, covariance


@dataclass(frozen=True, eq=False)
class Discriminant:
    """Linear or quadratic discriminant analysis. Gaps are marginalised."""

    columns: Ints  # of `Features.vectors`
    log_sizes: Floats  # (classes,)
    means: Floats  # (classes, width)
    covariances: Floats  # (classes, width, width)
    softening: tuple[float, float] = SOFTENING

    stored = Stored(upgrades={2: added(softening=(2.0, 1e-3))})

    @classmethod
    def linear(cls, sample: Sample) -> "Discriminant":
        """The classes share a covariance, which is shrunk hard: for few and noisy rows."""
        columns, vectors = _most_relevant(sample)
        means, shared = fit_gaussians(vectors, sample.weighed, 2 + 2 * len(columns), steps=2)
        return cls(columns, _log_sizes(sample), means, np.array([shared] * len(means)))

    @classmethod
    def quadratic(cls, sample: Sample) -> "Discriminant":
        """Each class has its own, shrunk lightly: for strongly correlated columns."""
        columns, vectors = _most_relevant(sample)
        means, shared = fit_gaussians(vectors, sample.weighed, 1 + 0.15 * len(columns), steps=3)
        covariances = [
            _fit_covariance(vectors[w > 0] - mean, w[w > 0], shared, len(columns) + 1, steps=2)
            for mean, w in zip(means, sample.weighed.T, strict=True)
        ]
        return cls(columns, _log_sizes(sample), means, np.array(covariances))

    def scores(self, features: Features) -> Floats:
        rows = NumericRows(features.vectors[:, self.columns])
        log_joint = self.log_sizes + rows.log_density(self.means, self.covariances).T
        return soften(log_joint, self.softening)


def fit_discriminant(kind: Callable[[Sample], Discriminant], sample: Sample) -> Fitted:
    return cross_fit(
        lambda rows: kind(sample.take(rows)),
        lambda model, rows: model.scores(sample.features.take(rows)),
        sample,
        MAX_ROWS,
    )


def _most_relevant(sample: Sample) -> tuple[Ints, Floats]:
    vectors = sample.features.vectors
    if vectors.shape[1] <= MAX_WIDTH:
        return np.arange(vectors.shape[1]), vectors
    merit = relevance(vectors, np.arange(vectors.shape[1]), sample.weighed)
    columns = np.sort(np.argsort(-merit, kind="stable")[:MAX_WIDTH])
    return columns, vectors[:, columns]


def _log_sizes(sample: Sample) -> Floats:
    return np.log(sample.weighed.sum(axis=0) + 1e-3)

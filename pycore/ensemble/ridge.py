"""Kernel ridge regression on the classes, with distances that allow for what is not known.

A Gaussian fills each gap. The squared distance between two rows is then the expected one:
that between their fills, plus the variances of both rows' fills. A few hundred rows serve as
landmarks, as in Nyström's method, so the time grows only with the number of rows.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from pycore.ensemble.features import Features, Reals
from pycore.ensemble.filled import Filled, GaussianFill
from pycore.ensemble.members import Fitted, Sample
from pycore.schema import Floats, Ints
from pycore.stored import Stored, added

LANDMARKS, MAX_ROWS = 200, 10_000
DECAY = 1.0  # of the kernel, per squared distance in units of the total variance
BIAS = 0.3  # added to the kernel
RIDGE = 2.5
JITTER = 1e-5  # keeps equal landmarks from making the equations singular
GAIN = 5.0  # brings the regression's values to about the scale of log-probabilities


@dataclass(frozen=True, eq=False)
class Ridge:
    filler: GaussianFill
    stretch: Floats  # (width + columns with gaps,) the factor on each coordinate
    points: Floats  # (landmarks, coordinates) the landmarks
    doubts: Floats  # (landmarks,) the summed variance of each one's fills
    coefficients: Floats  # (landmarks, classes)
    class_shares: Floats
    bias: float = BIAS
    gain: float = GAIN

    stored = Stored(upgrades={2: added(bias=0.3, gain=5.0)})

    def scores(self, features: Features) -> Floats:
        return self.regress(_Rows.of(features, self.filler, self.filler.fill(features.vectors)))

    def regress(self, rows: "_Rows") -> Floats:
        kernel = _kernel(*rows.place(self.stretch), self.points, self.doubts, self.bias)
        return self.gain * (kernel @ self.coefficients + self.class_shares)


class _Rows(NamedTuple):
    coordinates: Floats  # the filled vectors, then a 0 or 1 for each column's gap
    variances: Floats  # of the filled vectors

    @classmethod
    def of(cls, features: Features, filler: GaussianFill, filled: Floats) -> "_Rows":
        coordinates = np.hstack([filled, features.gaps])
        return cls(coordinates, np.isnan(features.vectors) * filler.variances)

    def take(self, rows: Ints) -> "_Rows":
        return _Rows(self.coordinates[rows], self.variances[rows])

    def place(self, stretch: Floats) -> tuple[Floats, Floats]:
        """The rows as points, and the summed variance of each."""
        return self.coordinates * stretch, self.variances @ stretch[: self.variances.shape[1]] ** 2


def fit_ridge(sample: Sample, filled: Filled, bearing: Reals) -> Fitted:
    """`bearing`, from `fit_additive`, stretches the coordinates. Only telling gaps count."""
    rows, width = _Rows.of(sample.features, *filled), filled.vectors.shape[1]
    used = np.append(np.ones(width, bool), sample.evidence)
    merits = np.zeros((len(bearing), len(used)))
    merits[:, used] = bearing[:, : used.sum()]

    def fit(chosen: Ints, merit: Floats) -> Ridge:
        chosen = chosen[:MAX_ROWS]
        return _fit(rows.take(chosen), sample.weighed[chosen], filled.filler, merit)

    held_out = np.empty((sample.n_judged, sample.weighed.shape[1]))
    for training, merit in zip(sample.training(), merits, strict=True):
        left_out = np.flatnonzero(~training[: sample.n_judged])
        held_out[left_out] = fit(np.flatnonzero(training), merit).regress(rows.take(left_out))
    return Fitted(fit(np.arange(len(sample)), merits.mean(axis=0)), held_out)


def _fit(rows: _Rows, weighed: Floats, filler: GaussianFill, merit: Floats) -> Ridge:
    points, doubts = rows.place(np.sqrt(merit))
    stretch = np.sqrt(merit * DECAY / max(points.var(axis=0).sum() + doubts.mean(), 1e-6))
    points, doubts = rows.place(stretch)
    landmarks = points[:LANDMARKS].copy(), doubts[:LANDMARKS].copy()
    kernel = _kernel(points, doubts, *landmarks, BIAS)
    np.fill_diagonal(kernel, 1 + BIAS)  # a row is sure to equal itself
    penalty = RIDGE * (kernel[:LANDMARKS] + JITTER * np.eye(kernel.shape[1]))
    shares, roots = weighed.sum(axis=0) / weighed.sum(), np.sqrt(weighed.sum(axis=1, keepdims=True))
    kernel *= roots
    factor = cho_factor(kernel.T @ kernel + penalty, check_finite=False)
    coefficients = cho_solve(factor, kernel.T @ (roots * ((weighed > 0) - shares)))
    return Ridge(filler, stretch, *landmarks, coefficients, shares)


def _kernel(points: Reals, doubts: Reals, others: Reals, their_doubts: Reals, bias: float) -> Reals:
    exponents = 2 * points @ others.T
    exponents -= ((points**2).sum(axis=1) + doubts)[:, None]
    exponents -= (others**2).sum(axis=1) + their_doubts
    kernel = np.exp(exponents, out=exponents)
    kernel += bias
    return kernel

"""Kernel ridge regression on the classes, with distances that allow for what is not known.

A Gaussian fills each gap. The squared distance between two rows is then the expected one:
that between their fills, plus the variances of both rows' fills.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from pycore.ensemble.features import Features, Reals, common_gaps, relevance
from pycore.ensemble.filled import Filled, GaussianFill
from pycore.ensemble.pooling import Fitted, Sample, cross_fit
from pycore.schema import Floats, Ints
from pycore.stored import Stored, added

MAX_ROWS = 2000
DECAY = 0.25  # of the kernel, per squared distance in units of the total variance
BIAS = 0.3  # added to the kernel
RIDGE = 0.3  # divided by the row's weight
MAX_WEIGHT = 20.0  # in rows of average weight
GAIN = 5.0  # brings the regression's values to about the scale of log-probabilities


@dataclass(frozen=True, eq=False)
class Ridge:
    filler: GaussianFill
    stretch: Floats  # (width + columns with gaps,) the factor on each coordinate
    points: Floats  # (rows, coordinates) the training rows
    doubts: Floats  # (rows,) the summed variance of each one's fills
    coefficients: Floats  # (rows, classes)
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


def fit_ridge(sample: Sample, filled: Filled) -> Fitted:
    """The gaps themselves are coordinates too, as far as the columns' gaps are not random."""
    common = common_gaps(sample.features.gaps)
    gap_merit = common * sample.informative.sum() / max(common.sum(), 1)
    placed = _Rows.of(sample.features, *filled)
    return cross_fit(
        lambda rows: _fit(sample.take(rows), placed.take(rows), filled.filler, gap_merit),
        lambda ridge, rows: ridge.regress(placed.take(rows)),
        sample,
        MAX_ROWS,
    )


def _fit(sample: Sample, rows: _Rows, filler: GaussianFill, gap_merit: Floats) -> Ridge:
    merit = relevance(sample.features.vectors, sample.features.encoder.sources(), sample.weighed)
    merit = np.append(merit * len(merit) / (merit.sum() or 1), gap_merit)
    points, doubts = rows.place(np.sqrt(merit))
    stretch = np.sqrt(merit * DECAY / max(points.var(axis=0).sum() + doubts.mean(), 1e-6))
    points, doubts = rows.place(stretch)

    # Single precision halves the time, and is enough as long as every row keeps some ridge.
    short = points.astype(np.float32), doubts.astype(np.float32)
    kernel = _kernel(*short, *short, BIAS)
    ridge = RIDGE / sample.weights.clip(max=MAX_WEIGHT)
    np.fill_diagonal(kernel, 1 + BIAS + ridge)  # a row is sure to equal itself
    shares = sample.weighed.sum(axis=0) / sample.weights.sum()
    factor = cho_factor(kernel.T, overwrite_a=True, check_finite=False)
    wanted = ((sample.weighed > 0) - shares).astype(np.float32)
    coefficients = cho_solve(factor, wanted, check_finite=False).astype(np.float64)
    return Ridge(filler, stretch, points, doubts, coefficients, shares)


def _kernel(points: Reals, doubts: Reals, others: Reals, their_doubts: Reals, bias: float) -> Reals:
    exponents = 2 * points @ others.T
    exponents -= ((points**2).sum(axis=1) + doubts)[:, None]
    exponents -= (others**2).sum(axis=1) + their_doubts
    kernel = np.exp(exponents, out=exponents)
    kernel += bias
    return kernel

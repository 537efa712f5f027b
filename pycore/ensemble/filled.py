"""Rows without gaps, for the members that cannot marginalise.

A Gaussian fills each gap from the row's other cells. Where a column's gaps are not random, the
members are also told where they were.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from pycore.ensemble.discriminant import complete, fit_gaussians
from pycore.ensemble.features import Features, Reals, relevance
from pycore.ensemble.members import Sample
from pycore.mixture.gaussian import NumericRows
from pycore.schema import Bools, Floats, Ints

MAX_ROWS = 2000
MAX_BLOCK = 100  # columns that are filled together
KNOTS = (-3, -1.2, -0.4, 0.4, 1.2, 3)  # in standard scores; a ramp rises between each two
RAMP_HEIGHT = 1.25
MAX_BENT = 50  # columns with ramps


@dataclass(frozen=True, eq=False)
class GaussianFill:
    """Gaussians over consecutive blocks of the columns, fitted without the classes."""

    means: Floats  # (width,)
    covariances: list[Floats]
    variances: Floats  # (width,) of each column's fills, on average

    @classmethod
    def fit(cls, sample: Sample) -> "GaussianFill":
        means, covariances, variances = [], [], []
        vectors, weights = sample.features.vectors[:MAX_ROWS], sample.weights[:MAX_ROWS]
        for block in np.array_split(vectors, vectors.shape[1] // MAX_BLOCK + 1, axis=1):
            (mean,), covariance = fit_gaussians(
                block, weights[:, None], 5 + 0.7 * block.shape[1], 4
            )
            _, spread = complete(NumericRows(block - mean), covariance, weights)
            means.append(mean)
            covariances.append(covariance)
            # One row's worth of the unconditional variance covers columns without gaps.
            variances.append((spread + covariance).diagonal() / (weights @ np.isnan(block) + 1))
        return cls(np.concatenate(means), covariances, np.concatenate(variances))

    def fill(self, vectors: Floats) -> Floats:
        """Deviations from the means."""
        deviations = vectors - self.means
        if not np.isnan(deviations).any():
            return deviations
        ends = np.cumsum([len(covariance) for covariance in self.covariances])
        parts = zip(np.hsplit(deviations, ends[:-1]), self.covariances, strict=True)
        return np.hstack([complete(NumericRows(x), c, np.ones(len(x)))[0] for x, c in parts])


class Filled(NamedTuple):
    """The training rows, filled once for all members."""

    filler: GaussianFill
    vectors: Floats

    @classmethod
    def of(cls, sample: Sample) -> "Filled":
        filler = GaussianFill.fit(sample)
        return cls(filler, filler.fill(sample.features.vectors))


@dataclass(frozen=True, eq=False)
class Basis:
    """The filled vectors, the gaps that are evidence, ramps that let a number bend, and a 1."""

    filler: GaussianFill
    evidence: Bools  # of `Features.gaps`
    bent: Ints  # the numbers that have ramps
    knots: Floats
    height: float
    centre: Floats | float  # of each term; the last stays 1

    @classmethod
    def fit(cls, sample: Sample, filled: Filled) -> "Basis":
        numbers, scales = sample.features.numbers, sample.features.encoder.scales
        bent = np.flatnonzero([len(scale.knots) > 2 for scale in scales])
        if len(bent) > MAX_BENT:  # by bearing on the class only if rows are too many to be misled
            merit = relevance(numbers, np.arange(len(scales)), sample.weighed)[bent]
            bent = np.sort(bent[np.argsort(-merit)[: MAX_BENT * (len(sample) > 20 * len(bent))]])
        basis = cls(filled.filler, sample.evidence, bent, np.array(KNOTS), RAMP_HEIGHT, 0.0)
        terms = basis.expand(sample.features.take(slice(MAX_ROWS)), filled.vectors[:MAX_ROWS])
        return replace(basis, centre=np.append(terms.mean(axis=0)[:-1], 0))

    def expand(self, features: Features, filled: Floats | None = None) -> Reals:
        filled = self.filler.fill(features.vectors) if filled is None else filled
        bent, knots = filled[:, self.bent].astype(np.float32), self.knots.astype(np.float32)
        ramps = self.height * ((bent[:, :, None] - knots[:-1]) / np.diff(knots)).clip(0, 1)
        parts = [filled, features.gaps[:, self.evidence], ramps.reshape(len(filled), -1)]
        terms = np.hstack([*parts, np.ones((len(filled), 1))], dtype=np.float32)
        terms -= self.centre
        return terms

    def sources(self, features: Features) -> Ints:
        """The table's column behind each term but the last."""
        encoder = features.encoder
        ramps = encoder.numeric[self.bent].repeat(len(self.knots) - 1)
        return np.concatenate([encoder.sources(), encoder.gappy[self.evidence], ramps])


@dataclass(frozen=True, eq=False)
class PlainBasis:
    """The filled vectors and a 1, with each number on its own scale, where sums are exact."""

    filler: GaussianFill
    centres: Floats  # (numbers,) in each one's `Scale.unit`
    spreads: Floats

    @classmethod
    def fit(cls, sample: Sample, filled: Filled) -> "PlainBasis":
        cells = _in_units(sample.features)
        centres = np.nanmedian(cells, axis=0)
        return cls(filled.filler, centres, np.nanmean(abs(cells - centres), axis=0))

    def expand(self, features: Features, filled: Floats | None = None) -> Reals:
        filled = self.filler.fill(features.vectors) if filled is None else filled
        terms = np.hstack([filled, np.ones((len(filled), 1))], dtype=np.float32)
        plain = (_in_units(features) - self.centres) / self.spreads
        np.copyto(terms[:, : plain.shape[1]], plain, where=~np.isnan(plain))
        return terms


def _in_units(features: Features) -> Floats:
    units = np.array([scale.unit for scale in features.encoder.scales])
    return features.table.values[:, features.encoder.numeric].clip(-units, units) / units

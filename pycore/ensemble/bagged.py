"""Many small mixtures per class, in which columns are independent within a component.

Such a component's log-density is linear in a row's statistics (is it observed, x, x squared,
its labels), and a gap contributes none. So one matrix product serves all the mixtures at once.
"""

from dataclasses import dataclass
from itertools import groupby

import numpy as np

from pycore.ensemble.features import Features, Reals
from pycore.ensemble.members import FOLDS, SOFTENING, Fitted, Sample, soften
from pycore.folds import deal
from pycore.schema import Bools, Floats, Ints
from pycore.stored import Stored, added

SIZES = (3, 5, 8, 12, 20, 32)  # components; each size is fitted once per fold
STEPS = 10
MAX_CLASS_ROWS = 10_000
PRIOR_ROWS = 1.2  # of a component's variances and label shares
MEAN_PRIOR_ROWS = 0.3
VARIANCE_FLOOR = 0.02


@dataclass(frozen=True, eq=False)
class BaggedMixtures:
    """The mean log-likelihood of the mixtures, for each class."""

    informative: Bools  # which columns' gaps are modelled, as two labels each
    sizes: Ints  # (mixtures,)
    coefficients: Reals  # (classes, statistics, components)
    softening: tuple[float, float] = SOFTENING

    stored = Stored(upgrades={2: added(softening=(2.0, 1e-3))})

    def scores(self, features: Features) -> Floats:
        # In single precision, a row's score would depend on the rows that it is predicted with.
        statistics = _statistics(features, self.informative).astype(np.float64)
        by_class = [
            _share_out(c.T @ statistics.T, self.sizes).mean(axis=0) for c in self.coefficients
        ]
        return soften(np.column_stack(by_class), self.softening)


def fit_bagged(sample: Sample, rng: np.random.Generator) -> Fitted:
    """Each mixture runs EM without one fold, scores that fold, and then takes one step on all."""
    judged, informative = sample.take(slice(sample.n_judged)), sample.evidence
    statistics = _statistics(sample.features, informative)
    sizes = np.repeat(SIZES, FOLDS)
    codes, weights = sample.codes, sample.weights.astype(np.float32)
    deals = [deal(codes, sample.groups, FOLDS, rng) for _ in SIZES]
    left_out = np.hstack([folds[:, None] == np.arange(FOLDS) for folds in deals])
    n_numbers = sample.features.numbers.shape[1]
    groups = np.append(sample.features.encoder.label_groups()[1], np.full(informative.sum(), 2))
    overall = _shares((weights @ statistics)[None, 3 * n_numbers : -1] + 1, groups)

    coefficients, held_out = [], np.empty(judged.weighed.shape)
    for c in range(sample.weighed.shape[1]):
        rows = np.flatnonzero(codes == c)[:MAX_CLASS_ROWS]
        of_class, row_weights = statistics[rows], weights[rows, None]
        log_share = np.log(weights[codes == c].sum() / row_weights.sum())  # for the rows past it
        em = _EM(of_class, row_weights * ~left_out[rows], sizes, groups, overall)
        log_densities: Reals = 6 * rng.standard_exponential((sizes.sum(), len(rows)), np.float32)
        for _ in range(STEPS):
            found = em.step(log_densities)
            log_densities = found @ of_class.T
        fits = _share_out(found @ statistics[: len(judged)].T, sizes).T
        held_out[:, c] = (fits * left_out[: len(judged)]).sum(axis=1) / len(SIZES) + log_share
        em = _EM(of_class, row_weights.repeat(len(sizes), axis=1), sizes, groups, overall)
        coefficients.append(em.step(log_densities).T)
        coefficients[-1][-1] += log_share
    return Fitted(BaggedMixtures(informative, sizes, np.array(coefficients)), soften(held_out))


class _EM:
    """The step of all of one class's mixtures, with priors that lean towards the whole class."""

    def __init__(
        self, statistics: Reals, weights: Reals, sizes: Ints, groups: Ints, overall: Reals
    ) -> None:
        """`weights` is (rows, mixtures); `groups` has each nominal column's number of labels."""
        self.statistics, self.sizes, self.groups = statistics, sizes, groups
        self.weights = weights.T.repeat(sizes, axis=0)
        self.n_numbers = (statistics.shape[1] - groups.sum() - 1) // 3
        count, total, squares, labels, _ = self._split(self.weights @ statistics)
        self.mean = total / (count + 0.5)
        self.variance = (squares - self.mean * total + 1) / (count + 1) / 2
        self.shares = (_shares(labels + 2 * overall, groups) + overall) / 2
        self.extra_rows = (0.5 / sizes).repeat(sizes)[:, None].astype(np.float32)

    def _split(self, sums: Reals) -> list[Reals]:
        d = self.n_numbers
        return [
            sums[:, :d],
            sums[:, d : 2 * d],
            sums[:, 2 * d : 3 * d],
            sums[:, 3 * d : -1],
            sums[:, -1:],
        ]

    def step(self, log_densities: Reals) -> Reals:
        """Coefficients (components, statistics). It uses up `log_densities` (components, rows)."""
        _share_out(log_densities, self.sizes)
        log_densities *= self.weights
        count, total, squares, labels, rows = self._split(log_densities @ self.statistics)
        mean = (total + MEAN_PRIOR_ROWS * self.mean) / (count + MEAN_PRIOR_ROWS)
        scatter = np.maximum(squares - 2 * mean * total + count * mean**2, 0)
        variance = (scatter + PRIOR_ROWS * self.variance) / (count + PRIOR_ROWS) + VARIANCE_FLOOR
        parts = [
            -(mean**2 / variance + np.log(variance)) / 2,
            mean / variance,
            -0.5 / variance,
            np.log(_shares(labels + PRIOR_ROWS * self.shares, self.groups)),
            np.log(rows + self.extra_rows),  # not a share: the class's size is its prior
        ]
        return np.hstack(parts)


def _statistics(features: Features, informative: Bools) -> Reals:
    numbers, gaps = np.nan_to_num(features.numbers), features.gaps[:, informative]
    pairs = np.stack([gaps, ~gaps], axis=2).reshape(len(gaps), -1)
    parts = [~np.isnan(features.numbers), numbers, numbers**2, features.labels, pairs]
    return np.hstack([*parts, np.ones((len(gaps), 1))], dtype=np.float32)


def _shares(counts: Reals, groups: Ints) -> Reals:
    return counts / np.add.reduceat(counts, groups.cumsum() - groups, axis=1).repeat(groups, axis=1)


def _share_out(cells: Reals, sizes: Ints) -> Reals:
    """Turn log-densities (components, rows) into shares of their mixture, in place.

    Returns the mixtures' log-densities, (mixtures, rows). Those of one size are done together.
    """
    totals, start = [], 0
    for size, alike in groupby(sizes.tolist()):
        stop = start + size * len(list(alike))
        block, start = cells[start:stop].reshape(-1, size, cells.shape[1]), stop
        largest = block.max(axis=1, keepdims=True)
        block -= largest
        np.exp(np.maximum(block, -40, out=block), out=block)  # no denormals
        sums = block.sum(axis=1, keepdims=True)
        block /= sums
        totals.append(largest + np.log(sums))
    return np.concatenate(totals)[:, 0]

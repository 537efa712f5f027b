"""Gaussians with full covariances, on rows with gaps.

Components come first in every array: memberships are (components, rows), already multiplied
by any row weights.
"""

from functools import cached_property

import numpy as np

from pycore.errors import Refusal
from pycore.schema import Bools, Floats, Ints

LOG_2PI = float(np.log(2 * np.pi))
BLOCK_CELLS = 65_536  # worked on at a time, so that they stay in the processor's cache


class NumericRows:
    """Numbers of shape (rows, features) with NaN for gaps, grouped once by missing pattern."""

    def __init__(self, values: Floats) -> None:
        self.values = np.array(values, dtype=np.float64, order="F")
        self.gaps = np.isnan(self.values)
        self.has_gaps = bool(self.gaps.any())
        self.zero_filled, self.observed = np.where(self.gaps, 0, self.values), 1.0 - self.gaps
        self.n_observed = self.observed.sum(axis=1)

    @cached_property
    def groups(self) -> tuple[Bools, Ints, Ints]:
        """The distinct rows of `gaps`, the rows in their order, and where each group starts."""
        packed = np.packbits(self.gaps, axis=1)
        order = np.lexsort((*packed.T, self.n_observed))  # like sizes in a row are quicker
        packed = packed[order]
        starts = np.flatnonzero(np.append(True, (packed[1:] != packed[:-1]).any(axis=1)))
        return np.ascontiguousarray(self.gaps[order[starts]]), order, np.append(starts, len(order))

    def log_density(self, means: Floats, covariances: Floats) -> Floats:
        """Each component's log-density of each row's observed cells: (components, rows)."""
        step = max(1, BLOCK_CELLS // max(self.values.size, 1))
        parts = (slice(c, c + step) for c in range(0, len(means), step))
        return np.vstack([Conditioned(self, means[c], covariances[c]).log_density() for c in parts])

    def conditional_moments(
        self, means: Floats, covariances: Floats, memberships: Floats
    ) -> tuple[Floats, Floats]:
        """`Conditioned.completed` and `Conditioned.gap_scatter`."""
        conditioned = Conditioned(self, means, covariances)
        return conditioned.completed(), conditioned.gap_scatter(memberships)


class Conditioned:
    """What each of several Gaussians expects of the rows' gaps, given the observed cells."""

    def __init__(self, rows: NumericRows, means: Floats, covariances: Floats) -> None:
        width = rows.values.shape[1]
        # The kernels trust these shapes, and they may come from a saved model.
        if means.shape != (len(means), width) or covariances.shape != (*means.shape, width):
            raise Refusal("The mixture's means and covariances do not match the columns.")
        self.rows, self.means = rows, means[:, :, None]
        factors = np.linalg.cholesky(np.asarray(covariances, dtype=np.float64))
        self.whiteners = np.linalg.inv(factors)
        self.log_determinants = 2 * np.log(factors.diagonal(0, 1, 2)).sum(axis=1, keepdims=True)
        self.offsets = np.subtract(rows.zero_filled.T, self.means, order="C")
        if rows.has_gaps:
            from pycore.mixture._kernels import fill_offsets  # complete rows never load Numba

            self.precisions = np.ascontiguousarray(self.whiteners.mT @ self.whiteners)
            self.offsets *= rows.observed.T
            pulls = self.precisions @ self.offsets
            of_gaps = fill_offsets(*rows.groups, self.precisions, pulls, self.offsets)
            self.log_determinants = self.log_determinants + of_gaps

    def log_density(self) -> Floats:
        """A row that is completed so has the Mahalanobis distance of its observed part."""
        whitened = self.whiteners @ self.offsets
        distances = np.einsum("cji,cji->ci", whitened, whitened)
        return -0.5 * (distances + self.log_determinants + LOG_2PI * self.rows.n_observed)

    def completed(self) -> Floats:
        """The rows with conditional means in their gaps: (components, rows, features)."""
        return (self.offsets + self.means).mT

    def gap_scatter(self, memberships: Floats) -> Floats:
        """The gaps' conditional covariances, summed by membership."""
        if memberships.shape != self.offsets.shape[::2]:
            raise Refusal("Memberships must have shape (components, rows).")
        if not self.rows.has_gaps:
            return np.zeros(self.whiteners.shape)
        from pycore.mixture._kernels import gap_scatter

        patterns, order, starts = self.rows.groups
        masses = np.add.reduceat(memberships.take(order, axis=1), starts[:-1], axis=1, dtype=float)
        lower = gap_scatter(patterns, masses, self.precisions)
        return lower + np.tril(lower, -1).mT


def weighted_moments(copies: Floats, memberships: Floats) -> tuple[Floats, Floats]:
    """Each component's mean, and its scatter: the covariance times the total membership.

    `copies` has no gaps, and shape (components, rows, features) or, if shared, (rows, features).
    """
    totals = np.maximum(memberships.sum(axis=1, keepdims=True), np.finfo(float).tiny)
    means = (memberships[:, None, :] @ copies)[:, 0] / totals
    scatter = np.zeros((*means.shape, means.shape[1]))
    step = max(256, BLOCK_CELLS // means.size)
    for start in range(0, memberships.shape[1], step):
        rows = slice(start, start + step)
        centred = np.subtract(copies[..., rows, :].mT, means[:, :, None], order="C")
        scatter += (centred * memberships[:, None, rows]) @ centred.mT
    return means, scatter


def observed_means(values: Floats, memberships: Floats, default: Floats | float) -> Floats:
    """Each component's mean of each feature's observed cells; `default` where it has none."""
    observed = ~np.isnan(values)
    totals = memberships @ observed
    means = np.full(totals.shape, default, dtype=np.float64)
    return np.divide(memberships @ np.where(observed, values, 0), totals, means, where=totals > 0)


def normalise(log_joint: Floats) -> tuple[Floats, Floats]:
    """Posterior memberships (components, rows), and each row's log-likelihood."""
    peak = log_joint.max(axis=0)
    memberships = np.exp(log_joint - peak)
    totals = memberships.sum(axis=0)
    memberships /= totals
    return memberships, peak + np.log(totals)

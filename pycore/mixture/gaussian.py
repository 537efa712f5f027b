"""Gaussians with full covariances, on rows with gaps.

Components come first in every array: memberships are (components, rows), already multiplied
by any row weights.
"""

import numpy as np

from pycore.errors import Refusal
from pycore.schema import Floats

LOG_2PI = float(np.log(2 * np.pi))
BLOCK_CELLS = 32_768  # summed at a time, so that they stay in the processor's cache


class NumericRows:
    """Numbers of shape (rows, features) with NaN for gaps, grouped once by missing pattern."""

    def __init__(self, values: Floats) -> None:
        self.values = np.array(values, dtype=np.float64, order="C")
        self.gaps = np.isnan(self.values)
        self.n_observed = self.values.shape[1] - self.gaps.sum(axis=1)
        patterns = np.packbits(self.gaps, axis=1)
        self._order = np.lexsort(patterns.T) if patterns.size else np.arange(len(values))
        patterns = patterns[self._order]
        is_first = np.ones(len(values), dtype=bool)
        is_first[1:] = (patterns[1:] != patterns[:-1]).any(axis=1)
        self._starts = np.append(np.flatnonzero(is_first), len(values))

    def log_density(self, means: Floats, covariances: Floats) -> Floats:
        """Each component's log-density of each row's observed cells: (components, rows)."""
        if not self.values.size:
            return np.zeros((len(means), len(self.values)))
        return self._condition(means, covariances, np.empty((0, len(self.values))))[0]

    def conditional_moments(
        self, means: Floats, covariances: Floats, memberships: Floats
    ) -> tuple[Floats, Floats]:
        """What each component expects of the gaps, given the observed cells.

        Returns the rows completed with conditional means, (components, rows, features), and
        the gaps' conditional covariances summed by membership, (components, features, features).
        """
        if memberships.shape != (len(means), len(self.values)):
            raise Refusal("Memberships must have shape (components, rows).")
        return self._condition(means, covariances, np.array(memberships, np.float64, order="C"))[1:]

    def _condition(
        self, means: Floats, covariances: Floats, memberships: Floats
    ) -> tuple[Floats, Floats, Floats]:
        from pycore.mixture._kernels import condition  # nominal data never loads Numba

        n_components, (n_rows, width) = len(means), self.values.shape
        # The kernel trusts these shapes, and they may come from a saved model.
        if means.shape != (n_components, width) or covariances.shape != (*means.shape, width):
            raise Refusal("The mixture's means and covariances do not match the columns.")
        factors = np.linalg.cholesky(np.asarray(covariances, dtype=np.float64))
        whiteners = np.linalg.inv(factors)
        energies = np.empty((n_components, n_rows * (not len(memberships))))
        copies = np.repeat(self.values[None], len(memberships), axis=0)
        spread = np.zeros((len(memberships), width, width))
        condition(
            self.values,
            self._order,
            self._starts,
            np.array(means, dtype=np.float64, order="C"),
            np.ascontiguousarray(whiteners),
            np.ascontiguousarray(whiteners.mT @ whiteners),
            memberships,
            energies,
            copies,
            spread,
        )
        if energies.size:
            energies += LOG_2PI * self.n_observed
            energies *= -0.5
            energies -= np.log(factors.diagonal(axis1=1, axis2=2)).sum(axis=1, keepdims=True)
        return energies, copies, spread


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

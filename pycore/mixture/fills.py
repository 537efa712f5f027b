"""What each method does about gaps: the only thing in which LGREM and its rivals differ."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np

from pycore.mixture.em import Completion, Mixture, kept
from pycore.mixture.regression import Donors, KernelChain, choose_widths
from pycore.mixture.rows import Rows
from pycore.schema import Floats, Ints

CACHE_BYTES = 100_000_000
BLOCK_CELLS = 1_000_000


class Filler:
    """Ordinary EM. A method fills either `before` it or `during` it."""

    def before(self, numbers: Floats) -> Floats:
        """The numbers that the mixture sees, in training and after."""
        return numbers

    def during(self, rows: Rows) -> Completion:
        """How each M step completes the training rows."""
        return lambda mixture, memberships: (rows.numbers, 0.0)

    def scouting(self, rows: Rows) -> Completion:
        """`during`, or a quicker stand-in for it, for the fits that only compare starts."""
        return self.during(rows)

    def finishing(self, rows: Rows) -> Completion:
        """`during`, or a quicker stand-in for it, for a start that is already close to its end."""
        return self.during(rows)

    def settled(self, clusters: Ints) -> "Filler":
        """What to keep once the training rows' clusters are known."""
        return self

    def after(self, rows: Rows, mixture: Mixture, clusters: Ints) -> Floats:
        """The rows' final numbers: any gap that is left gets its cluster's conditional mean."""
        if not rows.numeric.gaps.any():
            return rows.numbers.copy()
        unweighted = np.zeros((len(mixture.weights), len(rows)))
        copies, _ = rows.numeric.conditional_moments(mixture.means, mixture.covariances, unweighted)
        return copies[clusters, np.arange(len(rows))]


@dataclass(frozen=True, eq=False)
class ConditionalFill(Filler):
    """MEM: each component's conditional means, and the covariance that they leave out."""

    def during(self, rows: Rows) -> Completion:
        return lambda mixture, memberships: rows.numeric.conditional_moments(
            mixture.means, mixture.covariances, memberships
        )


@dataclass(frozen=True, eq=False)
class MeanFill(Filler):
    """MENEM: the observed means."""

    means: Floats

    def before(self, numbers: Floats) -> Floats:
        return np.where(np.isnan(numbers), self.means, numbers)


@dataclass(frozen=True, eq=False)
class NearestFill(MeanFill):
    """NNEM: the nearest donor's value, by the features that were complete in training."""

    donors: Donors

    def before(self, numbers: Floats) -> Floats:
        from scipy.spatial.distance import cdist

        donors, filled = self.donors, super().before(numbers)
        if not donors.n_complete:
            return filled
        places = filled[:, donors.order[: donors.n_complete]]
        for q in donors.incomplete:
            feature, known = donors.order[q], donors.values[:, donors.gives[q]].T
            gaps = np.flatnonzero(np.isnan(numbers[:, feature]))
            for block in np.array_split(gaps, 1 + len(gaps) * len(known) // BLOCK_CELLS):
                distances = cdist(places[block], known[:, : donors.n_complete], "sqeuclidean")
                filled[block, feature] = known[distances.argmin(axis=1), q]
        return filled


@dataclass(frozen=True, eq=False)
class GlobalFill(MeanFill):
    """GREM: general regression on all donors. Features complete in training get their mean."""

    donors: Donors
    widths: Floats

    def before(self, numbers: Floats) -> Floats:
        chain = _chain_for_new(self.donors, self.widths, numbers, super().before(numbers))
        return self.donors.restore(chain.overall[:, : len(numbers)])


@dataclass(frozen=True, eq=False)
class LocalFill(Filler):
    """LGREM: general regression, for each component, on the donors that belong to it."""

    donors: Donors
    widths: Floats
    clusters: Ints | None = None  # of the donors, once fitted

    @classmethod
    def learn(
        cls, rows: Rows, max_donors: int | None, rng: np.random.Generator, is_quick: bool
    ) -> Self:
        donors = Donors.choose(rows.numbers, rows.weights, max_donors, rng)
        return cls(donors, choose_widths(donors, is_quick))

    def during(self, rows: Rows) -> Completion:
        if not rows.numeric.gaps.any():
            return super().during(rows)
        donors = self.donors
        chain = KernelChain(donors, self.widths, donors.arrange(rows.numbers), donors.rows)
        by_feature = rows.numbers.T.copy()
        gaps = np.flatnonzero(np.isnan(by_feature))

        # Fills depend only on which donors are members, and that soon settles or cycles.
        @lru_cache(maxsize=max(16, CACHE_BYTES // (8 * len(gaps) + len(donors.rows))))
        def fills(members: bytes) -> Floats:
            return donors.restore(chain.fill(np.frombuffer(members, dtype=bool))).T.take(gaps)

        def complete(mixture: Mixture, memberships: Floats) -> tuple[Floats, float]:
            clusters = memberships.take(donors.rows, axis=1).argmax(axis=0)
            copies = by_feature[None].repeat(len(memberships), axis=0)
            for c, copy in enumerate(copies):
                copy.reshape(-1)[gaps] = fills((clusters == c).tobytes())
            return copies.mT, 0.0

        return complete

    def scouting(self, rows: Rows) -> Completion:
        return (ConditionalFill() if rows.numeric.gaps.any() else self).during(rows)

    def finishing(self, rows: Rows) -> Completion:
        return kept(self.during(rows))

    def settled(self, clusters: Ints) -> "LocalFill":
        return LocalFill(self.donors, self.widths, clusters[self.donors.rows])

    def after(self, rows: Rows, mixture: Mixture, clusters: Ints) -> Floats:
        filled = super().after(rows, mixture, clusters)  # for features complete in training
        for c in np.unique(clusters):
            own = clusters == c
            chain = _chain_for_new(self.donors, self.widths, rows.numbers[own], filled[own])
            completed = chain.fill(self.clusters == c)
            filled[own] = self.donors.restore(completed[:, : own.sum()])
        return filled


def _chain_for_new(donors: Donors, widths: Floats, numbers: Floats, filled: Floats) -> KernelChain:
    """A chain over `numbers` and then the donors. `filled` serves the features with no width."""
    cells = donors.arrange(numbers)
    cells[: donors.n_complete] = donors.arrange(filled)[: donors.n_complete]
    at = len(numbers) + np.arange(len(donors.rows))
    return KernelChain(donors, widths, np.hstack([cells, donors.values]), at)

"""What each method does about gaps: the only thing in which LGREM and its rivals differ."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np

from pycore.mixture.em import Completed, Completion, Mixture
from pycore.mixture.gaussian import Conditioned, NumericRows
from pycore.mixture.regression import Donors, KernelChain, choose_widths
from pycore.mixture.rows import Rows
from pycore.schema import Floats, Ints

CACHE_BYTES = 100_000_000
BLOCK_CELLS = 1_000_000
NEGLIGIBLE = 1e-6  # a row's membership of a component


class Filler:
    """Ordinary EM. A method fills either `before` it or `during` it."""

    def before(self, numbers: Floats) -> Floats:
        """The numbers that the mixture sees, in training and after."""
        return numbers

    def during(self, rows: Rows) -> Completion:
        """How each M step completes the training rows."""
        return lambda conditioned, memberships: (rows.numbers, 0.0)

    def stand_in(self, rows: Rows) -> Completion:
        """`during`, or a quicker stand-in for it, for the fits that only compare starts."""
        return self.during(rows)

    def finishing(self, rows: Rows) -> Completion:
        """`during`, or a quicker stand-in for it, for a start that is already close to its end."""
        return self.during(rows)

    def settled(self, clusters: Ints) -> "Filler":
        """What to keep once the training rows' clusters are known."""
        return self

    def after(self, rows: Rows, mixture: Mixture, shares: Floats) -> Floats:
        """The rows' final numbers: the mean of each cluster's, by `shares` (components, rows)."""
        if not rows.numeric.has_gaps:
            return rows.numbers
        filled = np.zeros(rows.numbers.shape)
        for c, of_cluster in enumerate(shares):
            if len(own := np.flatnonzero(of_cluster)):
                numeric = NumericRows(rows.numbers[own])
                expected = Conditioned(numeric, mixture.means[[c]], mixture.covariances[[c]])
                fills = self._in_cluster(c, numeric.values, expected.completed()[0])
                filled[own] += of_cluster[own, None] * fills
        return filled

    def _in_cluster(self, cluster: int, numbers: Floats, expected: Floats) -> Floats:
        """The numbers as one cluster fills them. `expected` has its conditional means."""
        return expected


@dataclass(frozen=True, eq=False)
class ConditionalFill(Filler):
    """MEM: each component's conditional means, and the covariance that they leave out."""

    def during(self, rows: Rows) -> Completion:
        return lambda conditioned, memberships: (
            conditioned.completed(),
            conditioned.gap_scatter(memberships),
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
        if not rows.numeric.has_gaps:
            return super().during(rows)
        donors = self.donors
        chain = KernelChain(donors, self.widths, donors.arrange(rows.numbers), donors.rows)
        by_feature = rows.numbers.T.copy()
        gaps = np.flatnonzero(np.isnan(by_feature))

        # Fills depend only on which donors are members, and that soon settles or cycles.
        @lru_cache(maxsize=max(16, CACHE_BYTES // (8 * len(gaps) + len(donors.rows))))
        def fills(members: bytes) -> Floats:
            return donors.restore(chain.fill(np.frombuffer(members, dtype=bool))).T.take(gaps)

        def complete(conditioned: Conditioned, memberships: Floats) -> Completed:
            clusters = memberships.take(donors.rows, axis=1).argmax(axis=0)
            copies = by_feature[None].repeat(len(memberships), axis=0)
            for c, copy in enumerate(copies):
                copy.reshape(-1)[gaps] = fills((clusters == c).tobytes())
            return copies.mT, 0.0

        return complete

    def stand_in(self, rows: Rows) -> Completion:
        return ConditionalFill().during(rows)

    def finishing(self, rows: Rows) -> Completion:
        """Fills that are made once. A row far from a component gets its conditional means."""
        if not rows.numeric.has_gaps:
            return self.during(rows)
        donors, made = self.donors, list[Floats]()
        chain = KernelChain(donors, self.widths, donors.arrange(rows.numbers), donors.rows)

        def complete(conditioned: Conditioned, memberships: Floats) -> Completed:
            if not made:
                made.append(conditioned.completed())
                clusters = memberships.take(donors.rows, axis=1).argmax(axis=0)
                for c, near in enumerate(memberships > NEGLIGIBLE * rows.weights):
                    made[0][c, near] = donors.restore(chain.fill(clusters == c, near))[near]
            return made[0], 0.0

        return complete

    def settled(self, clusters: Ints) -> "LocalFill":
        return LocalFill(self.donors, self.widths, clusters[self.donors.rows])

    def _in_cluster(self, cluster: int, numbers: Floats, expected: Floats) -> Floats:
        chain = _chain_for_new(self.donors, self.widths, numbers, expected)
        members = np.asarray(self.clusters) == cluster
        filled = chain.fill(members, np.arange(chain.n_rows) < len(numbers))
        return self.donors.restore(filled[:, : len(numbers)])


def _chain_for_new(donors: Donors, widths: Floats, numbers: Floats, filled: Floats) -> KernelChain:
    """A chain over `numbers` and then the donors. `filled` serves the features with no width."""
    cells = donors.arrange(numbers)
    cells[: donors.n_complete] = donors.arrange(filled)[: donors.n_complete]
    at = len(numbers) + np.arange(len(donors.rows))
    return KernelChain(donors, widths, np.hstack([cells, donors.values]), at)

"""Every line that could join a card, judged at once by its Newton gain given the lines so far.

A column has a ladder of functions of its bins. For numbers, rung a is the value capped at bin
a's; for labels, it marks the first a of them, in the order of their residuals. Each threshold,
slope and set of labels is the difference of two rungs, so their Gram matrix gives every gain.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csc_array

from pycore.schema import Bools, Floats, Ints
from pycore.scorecard.bins import Bins
from pycore.scorecard.logit import Logit

RIDGE = 0.15  # on what a line gives from one end to the other, in log odds
GAP_RIDGE = 2.0  # on how far a gap is from the column's average
# What a line must gain, in log loss summed over the rows:
LINE_COST = 0.3
COLUMN_COST = 0.1  # more, if its column is new to the card
SLOPE_COST = 0.1  # more, if it is a slope
PAIR_COST = 0.3  # more, if it asks about a second column; and as much again for each PAIR_ROWS
PAIR_ROWS = 600
LABEL_COST = 0.2  # more, for each label after the first that it must name


@dataclass(frozen=True, eq=False)
class Term:
    """A line before it has points."""

    place: int  # of its column, among the bins that are searched
    parts: Ints  # the bins of its labels, or the cuts that it rises over; none if only gaps count
    feature: Floats  # (rows,) with a range of 1; 0 is the mean, and is what a gap has
    cost: float

    def less(self, other: "Term") -> "Term":
        """This set of labels without those that the other term takes from it, if any."""
        if other.place != self.place or not np.isin(other.parts, self.parts).any():
            return self
        parts, feature = np.setdiff1d(self.parts, other.parts), self.feature - other.feature
        return Term(self.place, parts, feature, max(self.cost - LABEL_COST, other.cost))


class Candidates:
    """Arrays are padded to the widest column; the last bin and the last rung are the gap's."""

    def __init__(self, bins: Sequence[Bins], weights: Floats) -> None:
        self.sizes = np.array([len(b.values) for b in bins])
        self.nominal = np.array([b.cuts is None for b in bins])
        n, width = len(bins), max((self.sizes + self.nominal).max(), 1) + 1
        self.codes = np.array([b.codes for b in bins]) % width
        cells = (self.codes.T + width * np.arange(n)).ravel()
        starts = n * np.arange(len(weights) + 1)
        self.members = csc_array((np.ones(len(cells)), cells, starts), (n * width, len(weights)))
        counts = (self.members @ weights).reshape(n, width)
        self.gaps = self.codes == width - 1
        self.has_gaps = (counts[:, -1] > 0) & counts[:, :-1].any(axis=1)
        self.shares = counts[:, :-1] / counts[:, :-1].sum(axis=1, keepdims=True).clip(1e-12)

        rung = np.arange(width - 1)
        apart, sizes = rung - rung[:, None], self.sizes[:, None, None]
        labels = (np.minimum(apart, sizes - apart) - 1).clip(0)
        costs = np.where(self.nominal[:, None, None], LABEL_COST * labels, SLOPE_COST * (apart > 1))
        exists = (apart > 0) & (rung < (self.sizes + self.nominal)[:, None, None])
        self.paired = np.array([b.given is not None for b in bins])
        self.directions = self.paired * np.array([-1 if b.counts_down else 1 for b in bins])
        pair_costs = self.paired * PAIR_COST * (1 + len(weights) / PAIR_ROWS)
        self.costs = np.where(exists, costs + pair_costs[:, None, None], np.inf)
        self.spans = np.ones(self.costs.shape)
        self.ladders = np.zeros((n, width, width))
        self.ladders[:, -1, -1] = 1
        for j in np.flatnonzero(~self.nominal & (self.sizes > 1)).tolist():
            m, values = self.sizes[j], bins[j].values / abs(bins[j].values).max()
            values = values - values[m // 2]  # so that an outlier's size drowns no other rung
            self.ladders[j, :m, :m] = np.minimum(values, values[:, None]) - np.minimum(values, 0)
            self.spans[j, :m, :m] = abs(values - values[:, None]).clip(1e-100)

    def ranked(self, fit: Logit, terms: Sequence[Term]) -> Iterator[tuple[float, Term]]:
        """Each column's best new term, with its gain less its cost, from the best down."""
        (n, width, _), outputs = self.ladders.shape, len(fit.chances)
        used, is_new = np.zeros((n, width), bool), np.ones(n, bool)
        in_set = np.zeros((n, width), bool)
        for term in terms:
            used[term.place, term.parts], is_new[term.place] = True, False
            in_set[term.place, term.parts] = self.nominal[term.place] and len(term.parts) > 1
        features = np.ascontiguousarray(fit.features.T)
        slopes = (self.members @ fit.residuals.T).T.reshape(outputs, n, width)
        overlaps = np.array([self.members @ (features * h[:, None]) for h in fit.curvatures])
        overlaps = overlaps.reshape(outputs, n, width, -1)
        order, ladders = self._ladders(slopes, overlaps[..., 0])
        gap_gains, gains = self._gains(fit, ladders, slopes, overlaps, is_new & self.has_gaps)

        passed = (used[np.arange(n)[:, None], order]).cumsum(axis=1)
        passed = np.hstack([np.zeros((n, 1)), passed[:, :-2]])
        is_free = passed[:, :, None] == passed[:, None, :]  # two lines never share a part
        rung = np.arange(width - 2)  # but one label may leave a set, for a line of its own
        is_free[:, rung, rung + 1] |= in_set[np.arange(n)[:, None], order[:, :-2]]
        gains = np.where(is_free, gains - self.costs, -np.inf).reshape(n, -1)
        best = gains.max(axis=1)
        gap_only = (best < LINE_COST / 10) & ~self.paired
        worth = gap_gains + np.where(gap_only, 0, best) - LINE_COST - COLUMN_COST * is_new
        for j in np.argsort(-worth, kind="stable").tolist():
            if not gap_only[j]:
                a, b = divmod(gains[j].argmax(), width - 1)
                shape = (ladders[j, b] - ladders[j, a]) / self.spans[j, a, b]
                term = Term(j, np.sort(order[j, a:b]), shape[self.codes[j]], self.costs[j, a, b])
            else:
                term = Term(j, order[j, :0], self.gaps[j] - self.gaps[j].mean(), 0)
            yield worth[j], term

    def _ladders(self, slopes: Floats, curvatures: Floats) -> tuple[Ints, Floats]:
        """Each column's order of bins, and its centred rungs: (columns, rungs, bins)."""
        n, width, _ = self.ladders.shape
        order, ladders = np.tile(np.arange(width), (n, 1)), self.ladders.copy()
        if self.nominal.any():
            slopes, curvatures = slopes[:, self.nominal], curvatures[:, self.nominal]
            steps = slopes / (curvatures + RIDGE)
            output = (steps * slopes)[..., :-1].sum(axis=2).argmax(axis=0)  # with most to gain
            steps = steps[output, np.arange(len(output))]
            steps[np.arange(width) >= self.sizes[self.nominal, None]] = np.inf
            order[self.nominal] = steps.argsort(axis=1, kind="stable")
            places = order[self.nominal].argsort(axis=1)
            ladders[self.nominal, :-1] = places[:, None] < np.arange(width - 1)[:, None]
        ladders[:, :-1, :-1] -= ladders[:, :-1, :-1] @ self.shares[:, :, None]
        return order, ladders

    def _gains(
        self, fit: Logit, ladders: Floats, slopes: Floats, overlaps: Floats, adds_gap: Bools
    ) -> tuple[Floats, Floats]:
        """What each column's gap gains, and then each pair of its rungs."""
        shared = ladders @ overlaps
        gram = (ladders * overlaps[:, :, None, :, 0]) @ ladders.mT
        gram -= shared @ fit.inverses[:, None] @ shared.mT  # what the card's lines explain
        slopes = (ladders @ slopes[..., None])[..., 0]

        pivots = adds_gap / (gram[..., -1, -1] + GAP_RIDGE)
        gap_slopes, with_gap = slopes[..., -1], gram[..., :-1, -1]
        slopes = slopes[..., :-1] - with_gap * (pivots * gap_slopes)[..., None]
        gram = (
            gram[..., :-1, :-1] - (with_gap * pivots[..., None])[..., None] * with_gap[:, :, None]
        )

        own = gram.diagonal(axis1=2, axis2=3)
        curvatures = (own[..., None] + own[:, :, None] - 2 * gram).clip(0) + RIDGE * self.spans**2
        rises = slopes[:, :, None] - slopes[..., None]
        if len(rises) == 1:  # a line on two columns cannot be turned round, so it must add points
            rises[rises * self.directions[:, None, None] < 0] = 0
        gains = rises**2 / curvatures
        share = max(1 - 1 / len(slopes), len(slopes) == 1) / 2  # K outputs have K - 1 freedoms
        return share * (gap_slopes**2 * pivots).sum(axis=0), share * gains.sum(axis=0)

"""General regression: a gap is the kernel-weighted mean of the donors that have its feature.

Features are filled in order of missing rate, and each fill counts in the later distances.
Arrays here are (features, rows) in that order, so the features before the q-th are `[:q]`.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from pycore.errors import Refusal
from pycore.schema import Bools, Floats, Ints

WIDTHS = 2.0 ** (np.arange(2, -17, -1) / 2)
FEWEST_COMPLETE_ROWS = 20
MOST_HELD_OUT, QUICK_HELD_OUT = 500, 100
NO_ROWS = np.empty(0, np.intp)


@dataclass(frozen=True, eq=False)
class Donors:
    """The training rows that fills are drawn from."""

    order: Ints  # the features, by rising missing rate
    n_complete: int  # how many of them had no gap
    rows: Ints  # the donors' positions among the training rows
    values: Floats  # (features, donors), with NaN for gaps
    gives: Bools  # (features, donors): who is a donor of what
    weights: Floats

    @classmethod
    def choose(
        cls, numbers: Floats, weights: Floats, limit: int | None, rng: np.random.Generator
    ) -> Self:
        """Every row gives the features that it has, up to a random `limit` of rows for each."""
        missing = np.isnan(numbers).sum(axis=0)
        order = np.argsort(missing, kind="stable")
        gives = ~np.isnan(numbers.T[order])
        if limit is not None and len(numbers) > limit:
            shuffled = rng.permutation(len(numbers))
            gives[:, shuffled] &= gives[:, shuffled].cumsum(axis=1) <= limit
        n_complete = int((missing == 0).sum())
        rows = np.flatnonzero(gives[n_complete:].any(axis=0))
        return cls(order, n_complete, rows, numbers[rows].T[order], gives[:, rows], weights[rows])

    @property
    def incomplete(self) -> range:
        return range(self.n_complete, len(self.order))

    def arrange(self, numbers: Floats) -> Floats:
        """A copy of (rows, features) numbers, laid out like `values`."""
        return np.ascontiguousarray(numbers.T[self.order])

    def restore(self, arranged: Floats) -> Floats:
        return arranged[np.argsort(self.order)].T


class KernelChain:
    """Fills the gaps of `cells`, an arranged array whose columns `at` are the donors."""

    def __init__(self, donors: Donors, widths: Floats, cells: Floats, at: Ints) -> None:
        self.donors, self.widths, self.cells, self.at = donors, widths, cells, at
        self.gaps = [np.flatnonzero(np.isnan(feature)) for feature in cells]

    @cached_property
    def overall(self) -> Floats:
        """The cells, filled from all donors."""
        return self.fill(np.ones(len(self.at), dtype=bool))

    def fill(self, members: Bools) -> Floats:
        """Use only the donors among `members`; a feature with none gets its `overall` fills."""
        filled = self.cells.copy()
        for q in self.donors.incomplete:
            givers = self.donors.gives[q] & members
            if givers.any() or members.all():
                self.fill_feature(filled, q, givers)
            else:
                filled[q] = self.overall[q]
        return filled

    def fill_feature(self, filled: Floats, q: int, givers: Bools) -> None:
        known = filled[: q + 1].take(self.at[givers], axis=1)
        queries = filled[:q].take(self.gaps[q], axis=1)
        means = _regress(queries, known, self.donors.weights[givers], self.widths[q : q + 1])
        filled[q, self.gaps[q]] = means[0]


def choose_widths(donors: Donors, is_quick: bool) -> Floats:
    """Each feature's kernel width, by leave-one-out; 1 where there is nothing to choose."""
    widths = np.ones(len(donors.order))
    most_held_out = QUICK_HELD_OUT if is_quick else MOST_HELD_OUT
    chain = KernelChain(donors, widths, donors.values, np.arange(len(donors.rows)))
    filled = donors.values.copy()
    whole = np.ones(len(donors.rows), dtype=bool)  # observed on all features so far
    for q in donors.incomplete:
        whole &= ~np.isnan(donors.values[q])
        usable = np.flatnonzero(whole & donors.gives[q])
        if len(usable) < FEWEST_COMPLETE_ROWS:
            usable = np.flatnonzero(donors.gives[q])
        if q and len(usable) > 1:
            known = filled[: q + 1].take(usable, axis=1)
            widths[q] = _best_width(known, donors.weights[usable], most_held_out)
        chain.fill_feature(filled, q, donors.gives[q])
    return widths


def _best_width(known: Floats, weights: Floats, most_held_out: int) -> float:
    n_held = min(len(weights), most_held_out)
    held = np.arange(n_held) * len(weights) // n_held
    predicted = _regress(known[:-1].take(held, axis=1), known, weights, WIDTHS, held)
    errors = (predicted - known[-1, held]) ** 2 @ (weights[held] / weights[held].sum())
    return float(WIDTHS[np.argmax(errors <= errors.min() * (1 + 1e-9) + 1e-20)])


def _regress(
    queries: Floats, known: Floats, weights: Floats, widths: Floats, skip: Ints = NO_ROWS
) -> Floats:
    """Predict the last feature of `known` from its others: (widths, queries)."""
    from pycore.mixture._kernels import regress

    # The kernel trusts these shapes, and they may come from a saved model.
    if known.shape != (len(queries) + 1, *weights.shape) or not len(weights):
        raise Refusal("The donors do not match the columns.")
    return regress(queries, known[:-1], known[-1], weights, 0.5 / widths**2, skip)

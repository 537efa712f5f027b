"""General regression: a gap is the kernel-weighted mean of the donors that have its feature.

Features are filled in order of missing rate, and each fill counts in the later distances.
Arrays here are (features, rows) in that order, so the features before the q-th are `[:q]`.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from pycore.errors import Refusal
from pycore.mixture.rows import MOST_COLUMNS
from pycore.schema import Bools, Floats, Ints

WIDTHS = 2.0 ** (np.arange(2, -17, -1) / 2)  # each has twice the rate of the one before
FEWEST_COMPLETE_ROWS = 20
MOST_HELD_OUT, QUICK_HELD_OUT = 500, 100
PAIRS_PER_CALL = 100_000_000  # a fraction of a second, so that Ctrl-C is heard
WIDE_DONORS = 200  # of a feature, when the widths of wide data are chosen quickly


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
        values, gives = numbers[rows].T[order], gives.take(rows, axis=1)
        return cls(order, n_complete, rows, values, gives, weights[rows])

    @property
    def incomplete(self) -> Ints:
        return np.arange(self.n_complete, len(self.order))

    def arrange(self, numbers: Floats) -> Floats:
        """A copy of (rows, features) numbers, laid out like `values`."""
        return np.ascontiguousarray(numbers.T[self.order])

    def restore(self, arranged: Floats) -> Floats:
        return arranged[np.argsort(self.order)].T


class KernelChain:
    """Fills the gaps of `cells`, an arranged array whose columns `at` are the donors."""

    def __init__(self, donors: Donors, widths: Floats, cells: Floats, at: Ints) -> None:
        width, self.n_rows = cells.shape
        # The kernel trusts these shapes, and they may come from a saved model.
        is_sound = (
            donors.gives.shape == (width, len(at)) == widths.shape + donors.weights.shape
            and donors.values.shape == donors.gives.shape
            and 0 <= donors.n_complete <= len(donors.order) == width
            and donors.gives[donors.n_complete :].any(axis=1).all()
        )
        if not is_sound:
            raise Refusal("The donors do not match the columns.")
        self.donors, self.widths, self.at = donors, widths, at
        self.cells = np.ascontiguousarray(cells)

    @cached_property
    def overall(self) -> Floats:
        """The cells, filled from all donors."""
        filled = self.cells.copy()
        self.fill_features(filled, self.donors.incomplete, self.donors.gives)
        return filled

    def fill(self, members: Bools, wanted: Bools | None = None) -> Floats:
        """Use only the donors among `members`; a feature with none gets its `overall` fills.

        With `wanted`, only those rows and the members are sure to be filled.
        """
        filled, givers, features = (
            self.cells.copy(),
            self.donors.gives & members,
            self.donors.incomplete,
        )
        if not (has_givers := givers.sum(axis=1)[features] > 0).all():
            filled[features[~has_givers]] = self.overall[features[~has_givers]]
        if wanted is not None:
            wanted = wanted.copy()
            wanted[self.at[members]] = True
        self.fill_features(filled, features[has_givers], givers, wanted)
        return filled

    def fill_features(
        self, filled: Floats, features: Ints, givers: Bools, wanted: Bools | None = None
    ) -> None:
        wanted = np.ones(self.n_rows, dtype=bool) if wanted is None else wanted
        givers, rates = np.ascontiguousarray(givers, dtype=bool), 0.5 / self.widths**2
        step = 1 + PAIRS_PER_CALL // (1 + self.n_rows * len(self.at))
        for start in range(0, len(features), step):
            from pycore.mixture._kernels import fill_features  # complete rows never load Numba

            part = features[start : start + step]
            fill_features(filled, part, wanted, self.at, givers, self.donors.weights, rates)


def choose_widths(donors: Donors, is_quick: bool) -> Floats:
    """Each feature's kernel width, by leave-one-out; 1 where there is nothing to choose."""
    widths = np.ones(len(donors.order))
    most_held_out = QUICK_HELD_OUT if is_quick else MOST_HELD_OUT
    if is_quick and len(widths) > MOST_COLUMNS:
        steps = 1 + donors.gives.sum(axis=1, keepdims=True) // (WIDE_DONORS + 1)
        donors = replace(donors, gives=donors.gives & (donors.gives.cumsum(axis=1) % steps == 0))
    chain = KernelChain(donors, widths, donors.values, np.arange(len(donors.rows)))
    filled, n_filled = chain.cells.copy(), donors.n_complete
    whole = np.ones(len(donors.rows), dtype=bool)  # observed on all features so far
    for q in donors.incomplete:
        whole &= ~np.isnan(donors.values[q])
        usable = np.flatnonzero(whole & donors.gives[q])
        if len(usable) < FEWEST_COMPLETE_ROWS:
            usable = np.flatnonzero(donors.gives[q])
            chain.fill_features(filled, np.arange(n_filled, q), donors.gives)
            n_filled = q
        if q and len(usable) > 1:
            widths[q] = _best_width(filled, q, usable, donors.weights[usable], most_held_out)
    return widths


def _best_width(cells: Floats, q: int, rows: Ints, weights: Floats, most_held_out: int) -> float:
    from pycore.mixture._kernels import regress

    n_held = min(len(rows), most_held_out)
    held = np.arange(n_held) * len(rows) // n_held
    predicted = regress(cells, q, rows[held], rows, weights, 0.5 / WIDTHS[0] ** 2, len(WIDTHS))
    errors = (predicted - cells[q, rows[held]]) ** 2 @ (weights[held] / weights[held].sum())
    return float(WIDTHS[np.argmax(errors <= errors.min() * (1 + 1e-9) + 1e-20)])

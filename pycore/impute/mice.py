"""Imputation by chained equations (van Buuren and Groothuis-Oudshoorn, 2011): fills are drawn."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count

import numpy as np
from pandas.util import hash_array

from pycore.impute.base import fill_gaps
from pycore.impute.chain import RandomChain, best_predictors, one_round, unit_columns
from pycore.impute.posterior import draw_linear, draw_logistic
from pycore.labels import by_frequency
from pycore.options import COUNT, SEED, OptionRules
from pycore.schema import Floats, Ints, Table
from pycore.stored import Stored

DECIMALS = 9  # predictions that agree this far, in standard deviations, are tied
ROWS_PER_PREDICTOR = 3
MAX_COEFFICIENTS = 1000  # of one logistic regression, whose time grows with their square


@dataclass(frozen=True, eq=False)
class DrawnDraft:
    values: Floats  # (rows, columns), in their own units
    design: Floats  # (slots, rows): standardised numbers, and an indicator for each label
    chance: Callable[[Ints], Floats]  # a fresh number from 0 to 1 for each of these rows


@dataclass(frozen=True, eq=False)
class Matching:
    """Predictive mean matching: a gap takes the number of a row with a like prediction."""

    column: int
    slot: int
    predictors: Ints
    slopes: Floats
    intercept: float
    n_donors: int
    # The rows that have the column, in the order of their predictions:
    predictions: Floats
    values: Floats
    standardised: Floats
    claims: Floats  # cumulative from 0: each one's share of the draws among rows tied with it

    def refill(self, draft: DrawnDraft, rows: Ints) -> None:
        wanted = self.slopes @ draft.design[self.predictors[:, None], rows] + self.intercept
        k = min(self.n_donors, len(self.predictions))
        # The nearest k are a run. It moves up by one wherever its two ends are equally far.
        first = ((self.predictions[:-k] + self.predictions[k:]) / 2).searchsorted(wanted)
        matched = self.predictions[first + (draft.chance(rows) * k).astype(np.intp)]
        start, stop = (self.predictions.searchsorted(matched, side) for side in ("left", "right"))
        low, high = self.claims[start], self.claims[stop]
        donors = self.claims.searchsorted(low + draft.chance(rows) * (high - low)) - 1
        donors = donors.clip(start, stop - 1)
        draft.values[rows, self.column] = self.values[donors]
        draft.design[self.slot, rows] = self.standardised[donors]


@dataclass(frozen=True, eq=False)
class LabelDraw:
    """A gap takes a label at random, by the probabilities of a logistic regression."""

    column: int
    slots: Ints
    predictors: Ints
    labels: Ints  # those that occur, the most common first
    coefficients: Floats  # the others' log-odds against it: (labels - 1, predictors + 1)

    def refill(self, draft: DrawnDraft, rows: Ints) -> None:
        slopes, intercepts = self.coefficients[:, :-1], self.coefficients[:, -1:]
        scores = slopes @ draft.design[self.predictors[:, None], rows] + intercepts
        scores = np.vstack([np.zeros(len(rows)), scores])
        odds = np.exp(scores - scores.max(axis=0)).cumsum(axis=0)
        drawn = self.labels[(odds[:-1] < draft.chance(rows) * odds[-1]).sum(axis=0)]
        draft.values[rows, self.column] = drawn
        draft.design[self.slots[:, None], rows] = drawn == np.arange(len(self.slots))[:, None]


class MICE(RandomChain):
    """Start from random known cells, then draw each column given the others, round after round.

    As in R's mice, a number is drawn by predictive mean matching and a label by logistic
    regression. The result is one plausible table, not the best guess for each cell. A new row's
    draws are seeded by its own cells, so it is always filled alike.

    Parameters
    ----------
    rounds : int
        Passes over the columns.
    donors : int
        A number is taken from one of this many rows with the closest predictions.
    max_predictors : int
        How many numbers and labels, the most correlated first, predict one column.
    random_state : int or None
        The seed of the draws.

    Examples
    --------
    >>> X = [[x, 2 * x] for x in range(100)]
    >>> float(MICE().fit(X).transform([[40, None]])[0, 1]) in (76, 78, 80, 82, 84)
    True
    """

    option_rules = OptionRules(donors=COUNT, max_predictors=COUNT, random_state=SEED)
    stored = Stored("seed_ centres_ units_ draws_")

    def __init__(
        self,
        rounds: int = 5,
        donors: int = 5,
        max_predictors: int = 100,
        random_state: int | None = 0,
    ) -> None:
        self.rounds = rounds
        self.donors = donors
        self.max_predictors = max_predictors
        self.random_state = random_state

    def _run(self, table: Table, weights: Floats, *, for_new_rows: bool) -> Floats:
        complete, gappy = self._begin(table, weights)
        rng, owners = np.random.default_rng(self.random_state), self._owners(table)
        self.seed_ = int(rng.integers(2**32))
        weights = weights / weights[weights > 0].mean()

        observed = self._design(table)
        counted = weights @ ~np.isnan(observed)
        means = weights @ np.nan_to_num(observed) / counted
        centred = np.nan_to_num(observed - means)
        deviations = np.sqrt(weights @ centred**2 / counted)
        self.centres_ = np.where(table.nominal[owners], 0, means)
        self.units_ = np.where(table.nominal[owners] | (deviations == 0), 1, deviations)
        unit = unit_columns(centred, weights)
        modelled = (complete if for_new_rows else []) + gappy
        rows = np.count_nonzero(~np.isnan(table.values[weights > 0]), axis=0)
        limits = np.minimum(rows // ROWS_PER_PREDICTOR, self.max_predictors)
        limits = np.minimum(limits, MAX_COEFFICIENTS // (table.levels - 1).clip(min=1))
        predictors = {j: best_predictors(unit, owners == j, limits[j]) for j in modelled}
        start = table.with_values(_random_start(table, weights, rng))
        draft = self._draft(start, lambda rows: rng.random(len(rows)))

        likeliest: dict[int, Floats] = {}

        def learn(j: int, known: Ints) -> Matching | LabelDraw:
            slots, cells = np.flatnonzero(owners == j), table.values[known, j]
            inputs = draft.design.take(predictors[j], axis=0).take(known, axis=1)
            if table.nominal[j]:
                labels, places = by_frequency(cells), np.zeros(len(slots), np.intp)
                places[labels] = np.arange(len(labels))
                codes = places[cells.astype(np.intp)]
                likeliest[j], drawn = draw_logistic(
                    inputs, codes, weights[known], likeliest.get(j), rng
                )
                return LabelDraw(j, slots, predictors[j], labels, drawn)
            outcome = draft.design[slots[0], known]
            fitted, slopes, intercept = draw_linear(inputs, outcome, weights[known], rng)
            order = fitted.argsort()
            # Random shares: what tied rows say about their group is uncertain too.
            claims = np.append(0, weights[known[order]] * rng.exponential(size=len(known))).cumsum()
            donors = fitted[order].round(DECIMALS), cells[order], outcome[order], claims
            return Matching(
                j, int(slots[0]), predictors[j], slopes, intercept, self.donors, *donors
            )

        for remaining in reversed(range(self.rounds)):
            self.draws_ = one_round(gappy if remaining else modelled, table, weights, draft, learn)
        return draft.values

    def _fill(self, table: Table) -> Floats:
        keys = np.full(len(table), self.seed_, dtype=np.uint64)
        for cells in np.nan_to_num(table.values, nan=np.inf).T:
            keys = hash_array(keys ^ hash_array(cells + 0.0))
        steps = count(1)

        def chance(rows: Ints) -> Floats:
            return (hash_array(keys[rows] + np.uint64(next(steps))) >> 11) / 2.0**53

        draft = self._draft(table.with_values(fill_gaps(table.values, self.typical_)), chance)
        self._replay(self.draws_, table, draft, self.rounds)
        return draft.values

    def _draft(self, start: Table, chance: Callable[[Ints], Floats]) -> DrawnDraft:
        design = (self._design(start) - self.centres_) / self.units_
        return DrawnDraft(start.values, np.ascontiguousarray(design.T), chance)


def _random_start(table: Table, weights: Floats, rng: np.random.Generator) -> Floats:
    """Each gap gets a known cell of its column. One with too many labels to model keeps it."""
    values = np.array(table.values, order="F")
    for cells in values.T:
        gaps = np.isnan(cells)
        if gaps.any() and (shares := weights[~gaps]).any():
            cells[gaps] = rng.choice(cells[~gaps], gaps.sum(), p=shares / shares.sum())
    return values

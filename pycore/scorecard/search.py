"""Chooses a card's terms: the best one at a time, and then a better in the place of each."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from pycore.schema import Ints
from pycore.scorecard.bins import Bins
from pycore.scorecard.candidates import COLUMN_COST, GAP_RIDGE, LINE_COST, RIDGE, Candidates, Term
from pycore.scorecard.regression import Lesson, Regression

MAX_CORRELATION = 0.9  # between two lines: closer ones repeat or cancel each other
SWAP_PASSES = 1
SWAP_GAIN = 0.2


class Draft(NamedTuple):
    """A card whose points are not yet whole."""

    terms: list[Term]
    names: list[Any]  # of the fit's features: None for the constant, a term, or a gap's column
    fit: Regression

    @property
    def cost(self) -> float:
        columns = {term.column for term in self.terms}
        lines = sum(LINE_COST + term.cost for term in self.terms)
        return self.fit.loss + lines + COLUMN_COST * len(columns)


class Search:
    def __init__(self, bins: Sequence[Bins], lesson: Lesson) -> None:
        self.lesson, self.candidates = lesson, Candidates(bins, lesson.weights)
        ones, zeros = np.ones((1, len(lesson.weights))), np.zeros((len(lesson.chances), 1))
        self.empty = Draft([], [None], Regression(lesson, ones, np.full(1, 0.01), zeros).solved())

    def run(self, max_lines: int) -> Draft:
        draft = self.empty
        while len(draft.terms) < max_lines and (longer := self._extend(draft, draft.cost)):
            draft = longer
        for _ in range(SWAP_PASSES):
            for term in draft.terms:
                shorter = self._refit(draft, [t for t in draft.terms if t is not term])
                best = min(draft, shorter, key=lambda d: d.cost)
                draft = self._extend(shorter, best.cost - SWAP_GAIN, term) or best
        return draft

    def _extend(self, draft: Draft, to_beat: float, old: Term | None = None) -> Draft | None:
        """The draft with the best term more, if that brings its cost below `to_beat`."""
        for gain, term in self.candidates.ranked(draft.fit, draft.terms):
            is_old = old and old.column == term.column and np.array_equal(old.parts, term.parts)
            if gain <= 0 or is_old:
                break
            if not any(_alike(term, other) for other in draft.terms):
                # Any line says what a gap scores, so it replaces one that says only that.
                kept = [t for t in draft.terms if len(t.parts) or t.column != term.column]
                longer = self._refit(draft, [*kept, term])
                return longer if longer.cost < to_beat else None
        return None

    def _refit(self, near: Draft, terms: list[Term]) -> Draft:
        features: dict[Any, Any] = {None: (near.fit.features[0], near.fit.ridge[0])}
        for term in terms:
            if len(term.parts):
                features[term] = term.feature, RIDGE
            if self.candidates.has_gaps[term.column]:
                features[term.column] = self.candidates.gaps[term.column], GAP_RIDGE
        known = dict(zip(near.names, near.fit.coefficients.T, strict=True))
        start = np.array([known.get(name, 0 * known[None]) for name in features]).T
        rows, ridge = map(np.array, zip(*features.values(), strict=True))
        return Draft(terms, list(features), Regression(self.lesson, rows, ridge, start).solved())


def _alike(one: Term, other: Term) -> bool:
    a, b = one.feature, other.feature
    return bool((a @ b) ** 2 > MAX_CORRELATION**2 * (a @ a) * (b @ b))


def best_columns(bins: Sequence[Bins], lesson: Lesson, limit: int) -> Ints:
    """The positions, ascending, of the columns that gain most on their own."""
    gains = np.zeros(len(bins))
    for first in range(0, len(bins) if len(bins) > limit else 0, limit):
        search = Search(bins[first : first + limit], lesson)
        for gain, term in search.candidates.ranked(search.empty.fit, []):
            gains[first + term.column] = gain
    return np.sort(np.argsort(-gains, kind="stable")[:limit])

"""Chooses a card's terms: the best one at a time, and then a better in the place of each."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from pycore.schema import Floats
from pycore.scorecard.bins import Bins
from pycore.scorecard.candidates import COLUMN_COST, GAP_RIDGE, LINE_COST, RIDGE, Candidates, Term
from pycore.scorecard.logit import Lesson, Logit
from pycore.scorecard.pairs import paired_bins

MAX_CORRELATION = 0.9  # between two lines: closer ones repeat or cancel each other
SWAP_GAIN = 0.2  # that a swap must bring
MAX_COLUMNS = 100  # that are searched
MAX_PAIRED = 12  # that are searched given a second column


class Draft(NamedTuple):
    """A card whose points are not yet whole."""

    bins: list[Bins]
    terms: list[Term]
    names: list[Any]  # of the fit's features: None for the constant, a term, or a gap's place
    fit: Logit

    def coefficients(self) -> dict[Any, Floats]:
        return dict(zip(self.names, self.fit.coefficients.T, strict=True))

    @property
    def cost(self) -> float:
        columns = {term.place for term in self.terms}
        lines = sum(LINE_COST + term.cost for term in self.terms)
        return self.fit.loss + lines + COLUMN_COST * len(columns)


def find_draft(bins: Sequence[Bins], lesson: Lesson, max_lines: int) -> Draft:
    """Lines on one column come first. What they leave unexplained suggests the pairs."""
    ones, zeros = np.ones((1, len(lesson.weights))), np.zeros((len(lesson.chances), 1))
    empty = Draft([], [], [None], Logit(lesson, ones, np.full(1, 0.01), zeros).solved())
    bins = _best(bins, empty.fit, MAX_COLUMNS)
    draft = CardSearch(bins, lesson).grow(empty, max_lines)
    pairs = _best(list(paired_bins(bins, draft.fit)), draft.fit, MAX_PAIRED)
    search = CardSearch([*bins, *pairs], lesson)
    return search.grow(search.swap(draft), max_lines)


def _best(bins: Sequence[Bins], fit: Logit, limit: int) -> list[Bins]:
    """Those that would add most to the fit, in the order given."""
    gains = np.zeros(len(bins))
    for first in range(0, len(bins) if len(bins) > limit else 0, MAX_COLUMNS):
        candidates = Candidates(bins[first : first + MAX_COLUMNS], fit.lesson.weights)
        for gain, term in candidates.ranked(fit, []):
            gains[first + term.place] = gain
    return [bins[k] for k in np.sort(np.argsort(-gains, kind="stable")[:limit])]


class CardSearch:
    def __init__(self, bins: list[Bins], lesson: Lesson) -> None:
        self.bins, self.candidates = bins, Candidates(bins, lesson.weights)

    def grow(self, draft: Draft, max_lines: int) -> Draft:
        while len(draft.terms) < max_lines and (longer := self._extend(draft, draft.cost)):
            draft = longer
        return draft

    def swap(self, draft: Draft) -> Draft:
        """Take out each term in turn, the latest first, and put in a better one or none."""
        for term in draft.terms[::-1]:
            if term in draft.terms:
                shorter = self._refit(draft, [t for t in draft.terms if t is not term])
                best = min(draft, shorter, key=lambda d: d.cost)
                draft = self._extend(shorter, best.cost - SWAP_GAIN, term) or best
        return draft

    def _extend(self, draft: Draft, to_beat: float, old: Term | None = None) -> Draft | None:
        """The draft with the best term more, if that brings its cost below `to_beat`."""
        for gain, term in self.candidates.ranked(draft.fit, draft.terms):
            is_old = old and old.place == term.place and np.array_equal(old.parts, term.parts)
            if is_old or 1.5 * gain <= draft.cost - to_beat:  # the gain is only an estimate
                break
            # Any line says what a gap scores, so it replaces one that says only that.
            kept = [t.less(term) for t in draft.terms if len(t.parts) or t.place != term.place]
            if any(_alike(term, other) for other in kept):
                continue
            longer = self._refit(draft, [*kept, term])
            if longer.cost >= to_beat:
                break
            if not self._cancels(longer):
                return longer
        return None

    def _refit(self, near: Draft, terms: list[Term]) -> Draft:
        features: dict[Any, Any] = {None: (near.fit.features[0], near.fit.ridge[0])}
        for term in terms:
            if len(term.parts):
                features[term] = term.feature, RIDGE
            if self.candidates.has_gaps[term.place]:
                features[term.place] = self.candidates.gaps[term.place], GAP_RIDGE
        known = near.coefficients()
        start = np.array([known.get(name, 0 * known[None]) for name in features]).T
        rows, ridge = map(np.array, zip(*features.values(), strict=True))
        fit = Logit(near.fit.lesson, rows, ridge, start).solved()
        return Draft(self.bins, terms, list(features), fit)

    def _cancels(self, draft: Draft) -> bool:
        """Whether two lines pull against each other over the same values of one column."""
        found = draft.coefficients()
        return any(
            self.bins[a.place].column == self.bins[b.place].column
            and np.isin(a.parts, b.parts).any()
            and found[a] @ found[b] < 0
            for a, b in combinations(draft.terms, 2)
        )


def _alike(one: Term, other: Term) -> bool:
    a, b = one.feature, other.feature
    return bool((a @ b) ** 2 > MAX_CORRELATION**2 * (a @ a) * (b @ b))

"""The card: all that a fitted scorecard knows, and all that it predicts from."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from pycore.schema import Floats, Ints

COMPARISONS = {">=": np.greater_equal, "<=": np.less_equal, "<": np.less}


@dataclass(frozen=True)
class Question:
    """A test of one column.

    The test is one of COMPARISONS, with each of the `marks`: one mark makes a threshold, and
    several, evenly spaced, a slope. Or it is "in" or "not in", and the marks are labels'
    positions. Or it is "known" or "missing".
    """

    column: int
    test: str
    marks: tuple[float, ...]

    @property
    def is_slope(self) -> bool:
        return self.test in COMPARISONS and len(self.marks) > 1

    def times(self, cells: Floats) -> Floats:
        """How many times it holds for each cell; NaN for a gap."""
        if self.test in COMPARISONS:
            counts = COMPARISONS[self.test](cells[:, None], self.marks).sum(axis=1)
        else:
            counts = np.isin(cells, self.marks) == (self.test in ("in", "missing"))
        return np.where(np.isnan(cells), np.nan, counts)


@dataclass(frozen=True)
class Line(Question):
    """`points` for each time that the test holds, or `if_missing` where a value is missing."""

    points: tuple[int, ...]  # for each scored class
    if_missing: tuple[int, ...]
    given: Question | None = None  # on a second column; where it fails, the line scores 0

    def score(self, values: Floats) -> Ints:
        """For rows of all the columns: (rows, scored classes)."""
        times = self.times(values[:, self.column])[:, None]
        if self.given:
            times = times * self.given.times(values[:, self.given.column])[:, None]
        return np.where(np.isnan(times), self.if_missing, times * self.points).astype(np.intp)


@dataclass(frozen=True)
class Card:
    """Lines, and what turns their totals into chances. Of two classes, only the second scores."""

    lines: tuple[Line, ...]  # those of one column are together
    classes: tuple[int, ...]  # positions among the declared classes
    start: tuple[int, ...]  # added to each scored class's total
    doubling: int  # how many points double the odds

    @property
    def is_binary(self) -> bool:
        return len(self.classes) == 2

    @property
    def scored(self) -> tuple[int, ...]:
        return self.classes[self.is_binary :]

    @property
    def columns(self) -> list[int]:
        """Those that are scored, and then those that are only asked about."""
        asked = [*self.lines, *(line.given for line in self.lines if line.given)]
        return list(dict.fromkeys(question.column for question in asked))

    def totals(self, values: Floats) -> Ints:
        """The lines' points added up, without `start`: (rows, scored classes)."""
        totals = np.zeros((len(values), len(self.start)), np.intp)
        for line in self.lines:
            totals += line.score(values)
        return totals

    def chances(self, totals: Ints) -> Floats:
        """Of shape (rows, classes)."""
        points = np.pad(totals + self.start, [(0, 0), (int(self.is_binary), 0)])
        return softmax(points * np.log(2) / self.doubling, axis=1)

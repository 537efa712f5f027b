"""The card: all that a fitted scorecard knows, and all that it predicts from."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import softmax

from pycore.schema import Floats, Ints

COMPARISONS = {">=": np.greater_equal, "<=": np.less_equal, "<": np.less}


@dataclass(frozen=True)
class Line:
    """Points for one column: `points` for each time that the test holds, or else `if_missing`.

    The test is one of COMPARISONS, with each of the `marks`: one mark makes a threshold, and
    several, evenly spaced, a slope. Or it is "in" or "not in", and the marks are labels'
    positions. Or it is "known" or "missing".
    """

    column: int
    test: str
    marks: tuple[float, ...]
    points: tuple[int, ...]  # for each scored class
    if_missing: tuple[int, ...]

    @property
    def is_slope(self) -> bool:
        return self.test in COMPARISONS and len(self.marks) > 1

    def times(self, cells: Floats) -> Ints:
        """How many times the test holds for each cell that is not a gap."""
        if self.test in COMPARISONS:
            return COMPARISONS[self.test](cells[:, None], self.marks).sum(axis=1)
        among = np.isin(cells, self.marks)
        return (among if self.test in ("in", "missing") else ~among).astype(np.intp)

    def score(self, cells: Floats) -> Ints:
        """Of shape (rows, scored classes)."""
        earned = self.times(cells)[:, None] * self.points
        return np.where(np.isnan(cells)[:, None], self.if_missing, earned)


@dataclass(frozen=True)
class Card:
    """Lines, and what turns their totals into chances. Of two classes, only the second scores."""

    lines: tuple[Line, ...]  # those of one column together, the first with its gap's points
    classes: tuple[int, ...]  # positions among the declared classes
    start: tuple[int, ...]  # added to each scored class's total
    doubling: int  # how many points double the odds

    @property
    def is_binary(self) -> bool:
        return len(self.classes) == 2

    @property
    def scored(self) -> tuple[int, ...]:
        return self.classes[self.is_binary :]

    def moved_to(self, columns: Ints) -> "Card":
        """The card of some columns of a table, for the whole table."""
        lines = (replace(line, column=int(columns[line.column])) for line in self.lines)
        return replace(self, lines=tuple(lines))

    def totals(self, values: Floats) -> Ints:
        """The lines' points added up, without `start`: (rows, scored classes)."""
        totals = np.zeros((len(values), len(self.start)), np.intp)
        for line in self.lines:
            totals += line.score(values[:, line.column])
        return totals

    def chances(self, totals: Ints) -> Floats:
        """Of shape (rows, classes)."""
        points = np.pad(totals + self.start, [(0, 0), (int(self.is_binary), 0)])
        return softmax(points * np.log(2) / self.doubling, axis=1)

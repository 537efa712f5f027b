"""Each column as a few bins, between round numbers or one to a label. The search sees no more."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from pycore.labels import common_labels
from pycore.schema import Floats, Ints, Table
from pycore.scorecard.card import Question
from pycore.scorecard.rounding import roundest

# The shares of the rows between which each cut may move to find a round number.
WINDOWS = np.array([1, 2.5, 5, 9, 15, 23, 32, 41, 50, 59, 68, 77, 85, 91, 95, 97.5, 99]) / 100
MAX_LABELS = 30


@dataclass(frozen=True, eq=False)
class Bins:
    """One column's bins. A nominal column's rarer labels share a last bin, which has no value."""

    column: int
    is_date: bool
    cells: Floats  # (rows,)
    codes: Ints  # (rows,) each row's bin, or -1 for a gap
    values: Floats  # (bins,) each one's median, or its label's position
    cuts: Floats | None  # (bins - 1,) where each bin after the first begins; None for labels
    given: Question | None = None  # what a line on these bins also asks, of a second column
    counts_down: bool = False  # with `given`: whether such a line is 0 at the top

    @classmethod
    def of(cls, table: Table, j: int) -> "Bins":
        cells, column = table.values[:, j], table.columns[j]
        gaps = np.isnan(cells)
        if column.is_nominal:
            labels = common_labels(cells, MAX_LABELS)
            places = np.full(table.levels[j] + 1, len(labels))
            places[labels], places[-1] = np.arange(len(labels)), -1
            codes = places[np.where(gaps, -1, cells).astype(np.intp)]
            return cls(j, False, cells, codes, labels.astype(float), None)
        ordered = np.sort(cells[~gaps])
        cuts = _cuts(ordered, column.is_date)
        starts = np.r_[0, ordered.searchsorted(cuts), len(ordered)]
        medians = ordered[(starts[:-1] + starts[1:]) // 2] if len(ordered) else ordered
        codes = np.where(gaps, -1, cuts.searchsorted(cells, "right"))
        return cls(j, column.is_date, cells, codes, medians, cuts)

    def only_if(self, given: Question, holds: Floats) -> Iterator["Bins"]:
        """These bins for lines on two columns. Where `holds` is 0, rows go where no line counts."""
        n, gaps = len(self.values), np.isnan(holds) | (self.codes < 0)
        ends = [(n, -1.0)] if self.cuts is None else [(0, -np.inf), (n - 1, np.inf)]
        for code, cell in ends:
            cells = np.where(gaps, np.nan, np.where(holds, self.cells, cell))
            codes = np.where(gaps, -1, np.where(holds, self.codes, code))
            yield replace(self, cells=cells, codes=codes, given=given, counts_down=cell > 0)


def _cuts(ordered: Floats, is_date: bool) -> Floats:
    """Ascending, with some of the ordered values on each side of each."""
    changes = np.flatnonzero(ordered[1:] > ordered[:-1]) + 1  # where each later value begins
    firsts = lasts = changes
    if len(changes) >= len(WINDOWS):
        windows = (WINDOWS * len(ordered)).searchsorted(changes)
        inside = (windows > 0) & (windows < len(WINDOWS))
        inside[[0, -1]] = True
        _, starts, counts = np.unique(windows[inside], return_index=True, return_counts=True)
        firsts, lasts = changes[inside][starts], changes[inside][starts + counts - 1]
    bounds = zip(ordered[firsts - 1].tolist(), ordered[lasts].tolist(), strict=True)
    return np.array([roundest(low, high, is_date) for low, high in bounds])

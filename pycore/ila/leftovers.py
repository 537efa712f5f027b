"""Completed and majority rules, for rows whose observed values also occur in another class."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from pycore.ila._kernels import Items
from pycore.ila.bitsets import members, to_bits
from pycore.ila.search import BudgetSpent, RuleSearch
from pycore.ila.subtable import SubTable
from pycore.schema import Bools, Ints


class Leftover(NamedTuple):
    items: Items
    filled: Bools  # none, in a majority rule
    label: int


class Leftovers:
    """Makes the rules for one model's left-over rows, none of them twice."""

    def __init__(self, search: RuleSearch, classes: Ints) -> None:
        self.search, self.classes = search, classes
        self.occurs = search.rows.has.any(axis=1)
        self.emitted: set[bytes] = set()

    def rules(self, table: SubTable, label: int) -> Iterator[Leftover]:
        """A rule for each row of the class that is still unmarked, in row order."""
        tried = set()
        for row in table.unmarked_rows(members(table.unmarked).tolist()):
            observed = row[row >= 0]
            if not len(observed) or observed.tobytes() in tried:
                continue
            tried.add(observed.tobytes())
            for fills in self._completions(table, row) if len(observed) < len(row) else ():
                items = np.sort(np.concatenate([observed, fills]))
                if self._is_new(items):
                    table.mark(items)
                    yield Leftover(items, row[table.own.space.attribute[items]] < 0, label)
                    break
            else:
                if self._is_new(observed):
                    matching = self.classes[members(self.search.rows.having(observed))]
                    majority = int(np.bincount(matching).argmax())
                    yield Leftover(observed, np.zeros(len(observed), bool), majority)

    def _is_new(self, items: Items) -> bool:
        is_new = items.tobytes() not in self.emitted
        self.emitted.add(items.tobytes())
        return is_new

    def _completions(self, table: SubTable, row: Items) -> Iterator[Items]:
        """The ways to fill gaps so that no row of another class matches, the best first."""
        search, fits, observed = self.search, table.own.fits, row[row >= 0]
        may_fill = self.occurs & (row < 0)[table.own.space.attribute]
        allowed = to_bits(may_fill)
        others = table.others & search.rows.having(observed)
        own = table.unmarked & table.own.fitting(observed)
        with suppress(BudgetSpent):
            for size in range(1, min(len(row) - len(observed), search.longest) + 1):
                search.start(allowed, others, own, own)
                found = search.candidates(size, 1, fits, fits, fits[:, :0].copy())
                found[:, 1] = -table.item_counts[found[:, -size:]].sum(axis=1)
                yield from _best_first(found)
            return
        search.start(allowed, others, own, own)
        fills = search.grow(np.flatnonzero(may_fill))
        if len(fills):
            yield fills


def _best_first(records: Items) -> Iterator[Items]:
    """The records' items in lexicographic order of the records; seldom is a second needed."""
    size = records.shape[1] // 2 - 1
    while len(records):
        best = np.arange(len(records))
        for column in records.T:
            if len(best) > 1:
                best = best[column[best] == column[best].min()]
        yield records[best[0], -size:]
        records = np.delete(records, best[0], axis=0)

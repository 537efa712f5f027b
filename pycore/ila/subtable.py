"""One class's rows, and the certain rules that mark them."""

from collections.abc import Iterator

import numpy as np

from pycore.ila import _kernels
from pycore.ila._kernels import Items
from pycore.ila.bitsets import SLICE, batches, members, to_bits
from pycore.ila.search import RuleSearch
from pycore.schema import Bools

SMALL_SEARCH = 20_000  # after so little work for one size, the next needs no thresholds


class SubTable:
    """The rows of one class. `unmarked` and `seeds` are sets of the rows in `own`.

    A seed is a row that may yield a certain rule: no row of another class is known to have
    all its observed values.
    """

    def __init__(self, search: RuleSearch, is_member: Bools) -> None:
        self.search = search
        self.others = to_bits(~is_member)
        self.own = search.rows.take(is_member.nonzero()[0])
        self.unmarked = to_bits(np.ones(len(self.own), bool))
        self.seeds = self.unmarked.copy()
        self.item_counts = np.bitwise_count(self.own.has).sum(axis=1, dtype=np.intp)
        self.items = to_bits(self.item_counts > 0)
        # The whole class breaks ties only if it has a gap.
        self.whole = self.own.fits if self.own.missing.any() else self.own.fits[:, :0].copy()
        self.rules: list[Items] = []  # the certain ones, in blocks of shape (rules, size)
        self._last_work = 0
        self._knows_seeds = False

    def has_seeds(self) -> bool:
        return bool(np.count_nonzero(self.unmarked & self.seeds))

    def find_rules(self, size: int) -> None:
        """Emit every certain rule of this size, the highest count first.

        Rules with high counts are few and mark most rows, so they are sought first.
        """
        if size > 2:  # most rows are marked by now, and need not be checked
            self._find_seeds()
        work_before = self.search.work
        threshold = self._drop_marked() // 4 if self._last_work > SMALL_SEARCH else 1
        while self.has_seeds():
            any_found = self._cover(size, max(threshold, 1))
            # The counts of the candidates that were found have all fallen under the threshold.
            highest = threshold - 1 if any_found else self.search.highest_pruned
            if highest < 1:
                break
            threshold = min(min(threshold, self._drop_marked()) // 4, highest)
        self._last_work = self.search.work - work_before

    def grow_rules(self) -> None:
        """Emit a greedy rule from each seed that is still unmarked."""
        self._find_seeds()
        for row in self.unmarked_rows(members(self.seeds).tolist()):
            self.search.start(self.items, self.others, self.unmarked, self.seeds)
            items = self.search.grow(row[row >= 0])
            self.rules.append(items[None])
            self.mark(items)

    def unmarked_rows(self, positions: list[int]) -> Iterator[Items]:
        """The cells of each of these rows that is still unmarked when its turn comes."""
        return (
            self.own.cells[:, k] for k in positions if int(self.unmarked[k >> 6]) >> (k & 63) & 1
        )

    def mark(self, items: Items) -> None:
        self.unmarked &= ~self.own.fitting(items)

    def _cover(self, size: int, threshold: int) -> bool:
        """Emit the rules whose count reaches the threshold, and say whether there were any."""
        has, fits = self.own.has, self.own.fits
        self.search.start(self.items, self.others, self.unmarked, self.seeds)
        heap, is_heap = self.search.candidates(size, threshold, has, fits, self.whole), False
        any_found = len(heap) > 0
        while len(heap) and self.has_seeds():
            self.search.spend(0)
            rules = np.empty((len(self.own), size), np.int32)
            left, n_rules, work = _kernels.choose(
                heap, is_heap, has, fits, self.unmarked, self.seeds, threshold, rules, SLICE
            )
            self.rules.append(rules[:n_rules].copy())
            self.search.work += work
            heap, is_heap = heap[:left], True
        return any_found

    def _drop_marked(self, *, always: bool = False) -> int:
        """Count the unmarked rows, and keep only them if that halves the sets."""
        kept = members(self.unmarked)
        if always or len(kept) <= 32 * len(self.unmarked) - 32:
            is_seed = np.zeros(len(self.own), bool)
            is_seed[members(self.seeds)] = True
            self.own = self.own.take(kept)
            self.unmarked, self.seeds = to_bits(np.ones(len(kept), bool)), to_bits(is_seed[kept])
        return len(kept)

    def _find_seeds(self) -> None:
        if self._knows_seeds:
            return
        self._drop_marked(always=True)
        cells, has = self.own.cells.T.copy(), self.search.rows.has
        contradicted, scratch = np.empty(len(cells), bool), np.empty_like(self.others)
        for part in batches(len(cells), cells.shape[1] * len(scratch)):
            _kernels.find_contradicted(has, self.others, cells[part], scratch, contradicted[part])
        self.seeds, self._knows_seeds = to_bits(~contradicted), True

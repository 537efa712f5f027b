"""The search for valid rules: sets of conditions that no row of another class has in full."""

import numpy as np

from pycore.ila import _kernels
from pycore.ila._kernels import DEPTH, FOUND, PRUNED, SAMPLE, Items, Stack, Words
from pycore.ila.bitsets import SLICE, Bitsets
from pycore.schema import Ints

MAX_CANDIDATE_CELLS = 40_000_000  # 160 MB; a list that outgrows it ends the budget


class BudgetSpent(Exception):
    """The exact search has used up its work."""


class RuleSearch:
    """Finds rules among the training rows, until one budget of work is spent.

    `start` sets the problem; `candidates` then solves it exactly, or `grow` greedily.
    """

    def __init__(self, rows: Bitsets, budget: int) -> None:
        self.rows, self.budget, self.work = rows, budget, 0
        self.is_spent = False
        # Each condition of a shortest rule excludes a row that no other does.
        self.longest = min(rows.cells.shape)
        depths, width = self.longest + 1, rows.has.shape[1]
        other_at, other, own_at, own, seeds = np.empty((5, depths, width), np.uint64)
        allowed, branches = np.empty((2, depths, rows.row_items.shape[1]), np.uint64)
        state, other_size, own_size = np.empty((3, depths + 2), np.intp)
        sample, chosen = np.empty(SAMPLE + 2, np.uint64), np.empty(depths, np.int32)
        self._stack = Stack(
            state,
            sample,
            chosen,
            allowed,
            branches,
            other_size,
            other_at,
            other,
            own_size,
            own_at,
            own,
            seeds,
        )

    def start(self, allowed: Words, others: Words, own: Words, seeds: Words) -> None:
        """Look for `allowed` items that exclude `others`, count `own` rows and fit a seed."""
        _kernels.start(self._stack, allowed, others, own, seeds)

    def candidates(self, size: int, threshold: int, has: Words, fits: Words, whole: Words) -> Items:
        """Every valid rule of this size whose count reaches the threshold.

        `has` and `fits` give each item's own rows, and `whole` its rows for breaking ties. A
        row of the result is (-count, -count in `whole`, attributes..., items...).
        """
        rows, state = self.rows, self._stack.state
        found = np.empty((1024, 2 + 2 * size), np.int32)
        while state[DEPTH] != -1:
            if state[FOUND] == len(found):
                self.is_spent |= 2 * found.size > MAX_CANDIDATE_CELLS
                found = np.concatenate([found, found])
            self.spend(0)
            self.work += _kernels.search(
                self._stack,
                rows.space.attribute,
                rows.space.first,
                rows.has,
                rows.row_items,
                has,
                fits,
                whole,
                threshold,
                found,
                min(SLICE, self.budget - self.work),
            )
        return found[: state[FOUND]]

    @property
    def highest_pruned(self) -> int:
        """No rule that the last search left out for its threshold has a higher count."""
        return int(self._stack.state[PRUNED])

    def spend(self, work: int) -> None:
        self.work += work
        if self.is_spent or self.work >= self.budget:
            self.is_spent = True
            raise BudgetSpent

    def grow(self, items: Items | Ints) -> Items:
        """Some of these items that make a valid rule, perhaps not the shortest; or none."""
        stack, rows, items = self._stack, self.rows, items.astype(np.int32)
        size, is_unfinished = 0, True
        while is_unfinished:
            size, is_unfinished = _kernels.grow(
                stack, rows.space.attribute, rows.has, items, size, SLICE
            )
        return np.sort(stack.chosen[: 0 if stack.other_size[size] else size])

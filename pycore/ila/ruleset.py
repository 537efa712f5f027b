"""A list of rules as plain arrays, and which of them fire on a row."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from pycore.errors import Refusal
from pycore.ila import _kernels
from pycore.ila._kernels import Items
from pycore.ila.bitsets import Bitsets, ItemSpace, members
from pycore.schema import Bools, Floats, Ints

KINDS = ("certain", "completed", "majority")
CERTAIN, COMPLETED, MAJORITY = range(3)


@dataclass(frozen=True, eq=False)
class RuleSet:
    """Rule r holds the conditions `starts[r]:starts[r + 1]`, of which there is one at least."""

    starts: Ints  # (rules + 1,)
    attributes: Items  # (conditions,) a column's position, ascending within a rule
    values: Items  # (conditions,) the position of a label, or of an interval
    filled: Bools  # (conditions,) whether a completion supplied the value
    labels: Ints  # (rules,) the position of the class
    kinds: Ints  # (rules,) a position in KINDS
    counts: Floats  # (rules, classes)

    def __len__(self) -> int:
        return len(self.labels)


class Matcher:
    """Finds the rules that fire on rows: those whose conditions are all observed and hold."""

    def __init__(self, rules: RuleSet, space: ItemSpace) -> None:
        self.space, self.counts, self.starts = space, rules.counts, rules.starts.astype(np.intp)
        self.items = (space.first[rules.attributes] + rules.values).astype(np.int32)
        # The kernel trusts these arrays, and they may have come from a file.
        if not (
            (self.items.ndim, self.counts.ndim) == (1, 2)
            and self.starts.shape == (len(self.counts) + 1,)
            and (self.starts[0], self.starts[-1]) == (0, len(self.items))
            and (self.starts[:-1] < self.starts[1:]).all()
            and ((self.items >= 0) & (self.items < len(space))).all()
        ):
            raise Refusal("The model's rules are damaged. Train it again.")

    def votes(self, cells: Items) -> tuple[Floats, Ints]:
        """The rules' summed counts, shaped (classes, rows), and each row's first rule or -1."""
        rows = Bitsets(cells, self.space)
        votes, first = np.zeros((self.counts.shape[1], len(rows))), np.full(len(rows), -1)
        scratch = np.empty(rows.has.shape[1], np.uint64)
        _kernels.vote(rows.has, self.starts, self.items, self.counts, scratch, votes, first)
        return votes, first

    def firing(self, cells: Items) -> Iterator[Ints]:
        """For each row, the positions of its rules."""
        for w, word_of_item in enumerate(Bitsets(cells, self.space).has.T):
            word_of_rule = np.bitwise_and.reduceat(word_of_item[self.items], self.starts[:-1])
            rule, row = np.divmod(members(word_of_rule), 64)
            yield from (rule[row == k] for k in range(min(64, cells.shape[1] - 64 * w)))

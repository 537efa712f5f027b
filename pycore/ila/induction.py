"""From nominal rows to the whole list of rules, with their class counts."""

from contextlib import suppress

import numpy as np

from pycore.ila import _kernels
from pycore.ila._kernels import Items
from pycore.ila.bitsets import Bitsets, ItemSpace, batches
from pycore.ila.leftovers import Leftovers
from pycore.ila.ruleset import CERTAIN, COMPLETED, MAJORITY, RuleSet
from pycore.ila.search import BudgetSpent, RuleSearch
from pycore.ila.subtable import SubTable
from pycore.schema import Floats, Ints, Target


def induce(
    cells: Items, space: ItemSpace, target: Target, frequency: Floats, budget: int
) -> tuple[RuleSet, RuleSearch]:
    """The rules of these rows, and the finished search, which knows the work it took."""
    # Rows of one class lie together, so that the set of the others has few non-zero words.
    order = target.codes.argsort(kind="stable")
    classes = target.codes[order]
    search = RuleSearch(Bitsets(cells.take(order, axis=1), space, by_row=True), budget)
    labels = list(dict.fromkeys(target.codes.tolist()))  # in order of first appearance
    tables = [SubTable(search, classes == label) for label in labels]
    _find_certain_rules(search, tables)

    leftovers = Leftovers(search, classes)
    blocks: list[tuple[Items, int, int]] = []  # rules of one size, class and kind
    filled = [np.empty(0, bool)]
    for label, table in zip(labels, tables, strict=True):
        blocks += [(items, label, CERTAIN) for items in table.rules]
        filled.append(np.zeros(sum(items.size for items in table.rules), bool))
        for rule in leftovers.rules(table, label):
            kind = COMPLETED if rule.filled.any() else MAJORITY
            blocks.append((rule.items[None], rule.label, kind))
            filled.append(rule.filled)

    about = np.array([(*items.shape, *rest) for items, *rest in blocks], np.intp).reshape(-1, 4)
    sizes, rule_labels, kinds = about[:, 1:].T.repeat(about[:, 0], axis=1)
    starts = np.concatenate([[0], sizes.cumsum()])
    items = np.concatenate([np.empty(0, np.int32), *(block[0].ravel() for block in blocks)])
    attributes = space.attribute[items]
    rules = RuleSet(
        starts=starts,
        attributes=attributes,
        values=items - space.first[attributes],
        filled=np.concatenate(filled),
        labels=rule_labels,
        kinds=kinds,
        counts=_class_counts(search.rows, target.take(order), frequency, starts, items),
    )
    return rules, search


def _find_certain_rules(search: RuleSearch, tables: list[SubTable]) -> None:
    # Classes do not affect each other's certain rules. Taking them size by size means that
    # all have their short rules by the time the budget is spent.
    with suppress(BudgetSpent):
        for size in range(1, search.longest + 1):
            tables = [table for table in tables if table.has_seeds()]
            for table in tables:
                table.find_rules(size)
        return
    for table in tables:
        table.grow_rules()


def _class_counts(
    rows: Bitsets, target: Target, frequency: Floats, starts: Ints, items: Items
) -> Floats:
    counts = np.zeros((len(starts) - 1, target.n_classes))
    scratch = np.empty(rows.has.shape[1], np.uint64)
    for part in batches(len(counts), len(target) * int(np.diff(starts).max(initial=1))):
        _kernels.count_classes(
            rows.has,
            rows.fits,
            frequency,
            target.codes,
            target.weights,
            starts[part.start :],
            items,
            scratch,
            counts[part],
        )
    return counts

"""Columns that number the rows, or that give the class away."""

import math
from dataclasses import dataclass

import numpy as np
import scipy

from pycore.schema import Floats, Ints
from weka_bridge.measures.guards.column import Cells
from weka_bridge.measures.guards.names import suggests_amount, suggests_birth, suggests_identifier

MIN_ROWS = 8
NEARLY_ALL = 0.9
GIVEAWAY = 0.85  # the share of the majority guess's errors that one column removes
# A copy may slip in this share of the rows, and in this share of those outside the commonest class.
# With up to twice as many it stays, and is told of.
TYPOS, TYPOS_OF_OTHERS = 0.01, 0.1


@dataclass(frozen=True)
class ClassCopy:
    rows: int  # where it and the class are known
    slips: int  # where they disagree
    is_sure: bool  # the slips are typos; more of them may be a good test's errors


def is_nearly_distinct(cells: Cells) -> bool:
    known = len(cells.known)
    is_filled = known >= max(MIN_ROWS, len(cells.values) / 2)
    can_name = cells.is_text or cells.is_whole
    return is_filled and can_name and len(cells.distinct) >= NEARLY_ALL * known


def is_identifier(cells: Cells, classes: Ints) -> bool:
    """Labels that hardly repeat, whole numbers that were dealt out, or dates of entry."""
    if cells.attribute.kind == "date":
        return _is_date_of_entry(cells, classes)
    if not is_nearly_distinct(cells):
        return False
    if cells.is_text or suggests_identifier(cells.name):
        return True
    values, classes = cells.values[cells.known], classes[cells.known]
    chance = _chance_of_so_few_ties(cells)
    counts_up = chance < 0.05 and np.median(np.diff(cells.distinct)) == 1
    if suggests_amount(cells.name):
        return bool(counts_up and is_in_order(values))
    follows_class = runs_by_class(classes[np.argsort(values)])
    if is_in_order(values):
        return bool(chance < 0.05 or follows_class)
    return bool(chance < 1e-4 and (counts_up or follows_class))


def _is_date_of_entry(cells: Cells, classes: Ints) -> bool:
    """Whether one class was entered after the other. Elsewhere a date may be worth learning."""
    if suggests_birth(cells.name) or not sorts_by_class(cells, classes):
        return False
    if len(cells.distinct) <= len(np.unique(classes[classes >= 0])):
        return False  # one date for each class is a copy of it
    return _follows_rows(cells) or _chance_of_so_few_ties(cells) < 1e-4


def may_be_entry_order(cells: Cells, classes: Ints) -> bool:
    """A date, or decimals in the rows' order, that sort the classes. A measure may do so too."""
    if cells.attribute.kind != "date":
        head = cells.take(np.arange(min(len(classes), 200)))  # rules most columns out quickly
        if cells.is_text or cells.is_whole or not (_follows_rows(head) and _follows_rows(cells)):
            return False
    return len(cells.distinct) >= MIN_ROWS and sorts_by_class(cells, classes)


def sorts_by_class(cells: Cells, classes: Ints) -> bool:
    """Whether sorting by it would sort the rows by class."""
    if len(cells.known) < max(MIN_ROWS, len(classes) / 2):
        return False
    rows, steps = cells.known, np.diff(cells.values[cells.known])
    # In a sorted file, the day on which one class ends and the next begins may hold both.
    if len(cells.distinct) < MIN_ROWS or not ((steps >= 0).all() or (steps <= 0).all()):
        rows = np.random.default_rng(0).permutation(rows)
        rows = rows[np.argsort(cells.values[rows], kind="stable")]
    return runs_by_class(classes[rows])


def _follows_rows(cells: Cells) -> bool:
    """Like `is_in_order`, but several rows may share a value."""
    values = cells.values[cells.known]
    firsts = values[np.diff(values, prepend=np.nan) != 0]
    return len(firsts) > 1 and is_in_order(firsts)


def counts_afresh(cells: Cells, classes: Ints) -> bool:
    """Whether it numbers the rows of each of several tables that were stacked."""
    if not cells.is_whole or len(cells.known) < MIN_ROWS or suggests_amount(cells.name):
        return False
    if (np.diff(cells.values[cells.known]) == 1).mean() < NEARLY_ALL:
        return False
    # A time within each subject counts afresh too, but equally far each time, or more often.
    is_uneven = cells.sizes.max() <= 10 and cells.sizes.min() < cells.sizes.max()
    return suggests_identifier(cells.name) or bool(is_uneven and runs_by_class(classes))


def is_in_order(values: Floats) -> bool:
    steps = np.diff(values)
    return bool(max((steps > 0).mean(), (steps < 0).mean()) >= 0.95)


def runs_by_class(classes: Ints) -> bool:
    """Whether the rows are sorted by class, but for a few strays."""
    sizes = np.bincount(classes[classes >= 0], minlength=1)
    changes = np.count_nonzero(np.diff(classes[classes >= 0])) - (np.count_nonzero(sizes) - 1)
    others = sizes.sum() - sizes.max()
    return bool(others >= 4 and changes <= others / 10)


def _chance_of_so_few_ties(cells: Cells) -> float:
    """Measurements that lie this close together would coincide more often."""
    ties = len(cells.known) - len(cells.distinct)
    return float(scipy.special.pdtr(ties, _expected_ties(cells.distinct)))


def _expected_ties(distinct: Floats) -> float:
    """Chance makes half as many equal pairs as pairs one step apart."""
    steps = np.diff(distinct)
    if steps.max() >= 2**53:
        return 0.0
    step, reach = np.gcd.reduce(steps.astype(np.int64)), 5
    above = np.searchsorted(distinct, distinct + float(reach * step), side="right")
    return float((above - np.arange(1, len(distinct) + 1)).sum() / (2 * reach))


def class_copy(cells: Cells, classes: Ints, n_columns: int) -> ClassCopy | None:
    """None unless it has a word for each class, in nearly every row, and not by chance."""
    sizes = np.bincount(classes[classes >= 0], minlength=1)
    k = len(sizes)
    first = cells.values[: 20 * k][classes[: 20 * k] >= 0]
    if len(np.unique(first)) > k + 1 + len(first) / 4:  # quickly, for most columns of numbers
        return None
    both = (classes >= 0) & (cells.codes >= 0)
    n, sizes = int(both.sum()), np.bincount(classes[both], minlength=k)
    if not n or n < NEARLY_ALL * (classes >= 0).sum():
        return None
    pairs, counts = np.unique(cells.codes[both] * k + classes[both], return_counts=True)
    order = np.argsort(-counts, kind="stable")
    (words, owners), counts = np.divmod(pairs[order], k), counts[order]
    # A word is a class's if it is the commonest there, and that class the commonest beside it.
    of_words, of_owners = (np.unique(x, return_index=True)[1] for x in (words, owners))
    matched = np.intersect1d(of_words, of_owners)
    slips, others = n - int(counts[matched].sum()), n - int(sizes.max())
    log_orders = math.lgamma(n + 1) - sum(map(math.lgamma, sizes + 1))
    if log_orders - slips * np.log(n * k) <= np.log(200 * n_columns):
        return None
    allowed = min(TYPOS * n, TYPOS_OF_OTHERS * others)
    if slips > max(1, 2 * allowed):
        return None
    is_misspelt = slips == 1 and len(of_words) + len(of_owners) > 2 * len(matched)
    return ClassCopy(n, slips, is_misspelt or slips <= allowed)


def gives_class_away(cells: Cells, classes: Ints) -> bool:
    """Whether this column alone tells the class of nearly every row. A gap counts as a value.

    Each row is guessed from its neighbour in the column's order, so many labels do not flatter.
    """
    rows = np.random.default_rng(0).permutation(np.flatnonzero(classes >= 0))
    rows = rows[np.argsort(cells.codes[rows], kind="stable")]
    sizes = np.bincount(classes[rows], minlength=1)
    others = len(rows) - sizes.max()
    wrong = np.diff(classes[rows]) != 0
    # One stray row spoils two guesses, and each border between classes spoils one.
    errors = max(wrong.sum() - (np.count_nonzero(sizes) - 1), 0) / 2
    return bool(others >= 10 and errors <= (1 - GIVEAWAY) * others)

"""Columns that number the rows, or that give the class away."""

import math

import numpy as np
import scipy

from pycore.schema import Floats, Ints
from weka_bridge.measures.guards.column import Cells
from weka_bridge.measures.guards.names import suggests_amount, suggests_identifier

MIN_ROWS = 8
NEARLY_ALL = 0.9
GIVEAWAY = 0.85  # the share of the majority guess's errors that one column removes


def is_nearly_distinct(cells: Cells) -> bool:
    known = len(cells.known)
    is_filled = known >= max(MIN_ROWS, len(cells.values) / 2)
    can_name = cells.is_text or cells.is_whole
    return is_filled and can_name and len(cells.distinct) >= NEARLY_ALL * known


def is_identifier(cells: Cells, classes: Ints) -> bool:
    """Labels that hardly repeat, or whole numbers that were dealt out and not measured."""
    if not is_nearly_distinct(cells):
        return False
    if cells.is_text or suggests_identifier(cells.name):
        return True
    values, classes = cells.values[cells.known], classes[cells.known]
    # Measurements that lie this close together would coincide more often.
    chance = scipy.special.pdtr(len(values) - len(cells.distinct), _expected_ties(cells.distinct))
    counts_up = chance < 0.05 and np.median(np.diff(cells.distinct)) == 1
    if suggests_amount(cells.name):
        return bool(counts_up and is_in_order(values))
    follows_class = runs_by_class(classes[np.argsort(values)])
    if is_in_order(values):
        return bool(chance < 0.05 or follows_class)
    return bool(chance < 1e-4 and (counts_up or follows_class))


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


def _expected_ties(distinct: Floats) -> float:
    """Chance makes half as many equal pairs as pairs one step apart."""
    steps = np.diff(distinct)
    if steps.max() >= 2**53:
        return 0.0
    step, reach = np.gcd.reduce(steps.astype(np.int64)), 5
    above = np.searchsorted(distinct, distinct + float(reach * step), side="right")
    return float((above - np.arange(1, len(distinct) + 1)).sum() / (2 * reach))


def copies_class(cells: Cells, classes: Ints, n_columns: int) -> bool:
    """Whether it is the class in other words, in nearly every row, and not by chance."""
    sizes = np.bincount(classes[classes >= 0])
    first = cells.values[: 4 * len(sizes)][classes[: 4 * len(sizes)] >= 0]
    if len(np.unique(first)) > len(sizes) + 1:  # quickly, for most columns of numbers
        return False
    both = (classes >= 0) & np.isfinite(cells.values)
    values, codes = cells.values[both], classes[both]
    word = np.full(len(sizes), np.nan)
    word[codes] = values
    if len(codes) < NEARLY_ALL * sizes.sum() or (word[codes] != values).any():
        return False
    sizes = np.bincount(codes, minlength=len(sizes))
    word, sizes = word[sizes > 0], sizes[sizes > 0]
    log_orders = math.lgamma(sizes.sum() + 1) - sum(map(math.lgamma, sizes + 1))
    return len(np.unique(word)) == len(word) and log_orders > np.log(200 * n_columns)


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

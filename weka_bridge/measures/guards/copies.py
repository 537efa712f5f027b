"""Rows that are copies of each other, as after oversampling, and not merely equal by chance."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy

from pycore.schema import Bools, Floats, Ints
from weka_bridge.measures.guards.column import Cells

MANY_ROWS, MANY_OF_A_CLASS, MIN_ORIGINALS = 0.1, 0.3, 5
BY_CHANCE = 0.05  # a row is fine if the number of its equals to expect is below this
# Fewer copies must be proven, and make up this share of some class; a single pair, the larger one.
FEW_OF_A_CLASS, PAIR_OF_A_CLASS = 0.01, 0.05
# The chance of a row is a rough guess where columns go together, so a proof needs a wide margin,
# and a table in which few rows are coarse.
PROOF, MOST_COARSE = 1e-7, 0.1


@dataclass(frozen=True, eq=False)
class Repeats:
    """`original` gives each row the first of its copies; it is None if they are not copies."""

    rows: int  # that have an equal
    original: Ints | None


def find_repeats(columns: Sequence[Cells], classes: Ints) -> Repeats | None:
    """None unless many rows have an equal, or enough to matter have a proven copy."""
    if not columns:
        return None
    keys = row_keys(columns)
    _, first, which, counts = np.unique(keys, True, True, True)
    repeated = counts[which] > 1
    are_many = _are_many(repeated, which, classes, repeated)
    if not are_many and not _could_matter(repeated, classes):
        return None
    chance = _chance_equals([cells.take(first) for cells in columns], keys[first])
    fine = (chance < BY_CHANCE)[which]
    copied = fine & (classes == classes[first][which])
    copied &= np.bincount(which, copied)[which] > 1
    # In a coarse table even the rows that seem fine repeat now and then, so more of them must.
    bar = (chance >= BY_CHANCE).mean() / 2
    if _are_many(copied, which, classes, fine, bar):
        copied = repeated & (chance < 1)[which]
    elif not (_could_matter(copied, classes) and _are_proven(chance, np.unique(which[copied]))):
        return Repeats(int(repeated.sum()), None) if are_many else None
    return Repeats(int(copied.sum()), np.where(copied, first[which], np.arange(len(keys))))


def _could_matter(rows: Bools, classes: Ints) -> bool:
    """Whether they could move a class's figures. If not, Weka's folds are worth more."""
    found, sizes = (np.bincount(classes + 1, x, 2)[1:] for x in (rows, None))
    share = FEW_OF_A_CLASS if found.sum() > 2 else PAIR_OF_A_CLASS
    return bool(((found > 1) & (found >= share * sizes)).any())


def _are_proven(chance: Floats, twins: Ints) -> bool:
    """Whether chance could not give so many pairs among rows that are as fine as these."""
    if (chance >= BY_CHANCE).mean() > MOST_COARSE:
        return False
    limits, ranked = np.sort(chance[twins]), np.sort(chance)
    expected = ranked.cumsum()[np.searchsorted(ranked, limits, side="right") - 1] / 2
    return bool((scipy.special.pdtrc(np.arange(len(twins)), expected) < PROOF).any())


def row_keys(columns: Sequence[Cells]) -> Ints:
    """Equal rows have equal keys; others do with a chance of one in 2**64."""
    keys = np.zeros(len(columns[0].values), np.int64)
    for j, cells in enumerate(columns):
        keys += _cell_keys(cells, j)
    return keys


def _cell_keys(cells: Cells, column: int) -> Ints:
    values = np.where(np.isnan(cells.values), np.nan, cells.values + 0.0)  # one NaN, one zero
    bits = values.view(np.uint64) + np.uint64((column + 1) * 0x9E3779B97F4A7C15 % 2**64)
    for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):  # SplitMix64's
        bits = (bits ^ (bits >> np.uint64(31))) * np.uint64(multiplier)
    return (bits ^ (bits >> np.uint64(31))).view(np.int64)


def _are_many(rows: Bools, which: Ints, classes: Ints, among: Bools, bar: float = 0) -> bool:
    """Many of all rows, or of one class, since oversampling copies the rare class alone."""
    is_original = np.zeros(len(rows), bool)
    is_original[np.flatnonzero(rows)[np.unique(which[rows], return_index=True)[1]]] = True
    for parts, many in ((np.zeros_like(classes), MANY_ROWS), (classes + 1, MANY_OF_A_CLASS)):
        originals, found, judged = (np.bincount(parts, x) for x in (is_original, rows, among))
        enough = np.maximum(many * np.bincount(parts), (many + bar) * judged)
        if ((originals >= MIN_ORIGINALS) & (found >= enough)).any():
            return True
    return False


def _chance_equals(columns: Sequence[Cells], keys: Ints) -> Floats:
    """For each of these distinct rows, how many others chance alone would have made equal to it.

    It is the larger of two guesses. One takes the columns as independent. The other, for columns
    that go together, counts the rows that differ in one cell: chance makes those too, and copying
    does not.
    """
    n = len(keys)
    log_independent, finest = np.full(n, np.log(n)), np.ones(n)
    from_near, known = np.zeros(n), np.zeros(n)
    for j, cells in enumerate(columns):
        others = np.append(cells.sizes, n - len(cells.known))[cells.codes] - 1
        # Good and Turing's estimate for a value that no other row has.
        unseen = min((2 * (cells.sizes == 2).sum() + 1) / max((cells.sizes == 1).sum(), 1), 1)
        share = np.maximum(others, unseen) / n
        log_independent, finest = log_independent + np.log(share), np.minimum(finest, share)
        odds = np.maximum(others, 1) / (n - others)
        _, which, counts = np.unique(keys - _cell_keys(cells, j), False, True, True)
        from_near = np.maximum(from_near, (counts[which] - 1) * odds)
        known += cells.codes >= 0
    # One fine cell is not enough: its value may look unique only since its repeats were merged.
    independent = np.exp(log_independent) * np.maximum(1, 1 / (n * finest))
    return np.where(known >= 2, np.maximum(independent, from_near), np.inf)

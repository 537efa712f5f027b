"""Numbers that stand for "no value", such as -999, told from measurements by where they lie."""

from collections.abc import Collection

import numpy as np

from pycore.schema import Floats

FEWEST_CELLS = 3
# How far beyond the other values a code lies, in multiples of their range. A top value that
# continues a long tail is a cap, and such tails thin out, so there it must lie much farther.
BELOW, ABOVE, ABOVE_LONG_TAIL = 1, 2, 6
# A code in fewer cells may be chance, so it must lie farther still, and from enough other values.
LONE, LONE_LONG_TAIL, FEWEST_OTHERS = 5, 50, 10

_DIGITS = range(2, 10)
NINES = [sign * (10.0**n - 1) for n in _DIGITS for sign in (1, -1)]
NINES += [999.9, 9999.9, 999.99, 9999.99, -99.9, -999.9, -9999.9, -99.99, -999.99, -999.25]
# Surveys give each reason for a gap its own code: 97, 98, 77, 88. They count only beside a 99.
_COMPANIONS = [
    sign * code
    for n in _DIGITS
    for code in (10**n - 2, 10**n - 3, 10**n - 4, 10**n // 9 * 7, 10**n // 9 * 8)
    for sign in (1, -1)
]
_CANDIDATES = np.array([*NINES, *_COMPANIONS, np.inf, -np.inf])


def may_hold_codes(values: Floats) -> list[int]:
    """The columns worth a closer look: a code is among the least or greatest of its column."""
    ends = [extreme.reduce(values, axis=0, initial=np.nan) for extreme in (np.fmin, np.fmax)]
    return np.flatnonzero(np.isin(ends, _CANDIDATES).any(axis=0)).tolist()


def find_codes(cells: Floats, real: Collection[float] = ()) -> list[float]:
    """A column's infinities and codes, but for the values that are known to be `real`.

    >>> find_codes(np.array([60, 72, 95, -999, -999, -999.0]))
    [-999.0]
    """
    cells = cells[~np.isnan(cells)]
    is_candidate = np.isin(cells, _CANDIDATES) & ~np.isin(cells, list(real))
    found, counts = np.unique(cells[is_candidate], return_counts=True)
    others = cells[~is_candidate & np.isfinite(cells)]
    is_code = _lie_apart(found, others, BELOW, ABOVE, ABOVE_LONG_TAIL)
    is_far = _lie_apart(found, others, LONE, LONE, LONE_LONG_TAIL)
    is_far &= (len(others) >= FEWEST_OTHERS) | (found <= -999)  # as in a few rows to predict
    is_proven = is_far | (counts >= FEWEST_CELLS)
    is_code &= (is_code & is_proven & np.isin(found, NINES)).any()
    return found[is_code | np.isinf(found)].tolist()


def doubtful_codes(cells: Floats) -> list[float]:
    """Values that only the user can judge: a 0, a lone negative or a 99 that stands off.

    >>> doubtful_codes(np.array([0, 0, 0, *range(40, 60)]))
    [0]
    """
    found, counts = np.unique(cells[np.isfinite(cells)], return_counts=True)
    if len(found) < 3:
        return []
    steps = np.diff(found)
    stands_off = len(found) > 10 and steps[0] > 3 * np.median(steps[1:11])
    is_low = (found[0] < 0 <= found[1] and found[0] != -found[-1]) or (found[0] == 0 and stands_off)
    is_high = found[-1] in (9, *NINES) and steps[-1] > 3 * np.median(steps[-11:-1])
    ends = [k for k, is_odd in ((0, is_low), (-1, is_high)) if is_odd]
    is_far = steps[[0, -1]] > np.ptp(found) / 2  # then once is enough
    return [
        found[k].item()
        for k in (0, -1)
        if (k in ends and counts[k] >= FEWEST_CELLS) or (is_far[k] and found[k] in NINES)
    ]


def _lie_apart(candidates: Floats, others: Floats, below: int, above: int, tail: int) -> np.ndarray:
    if not len(others):
        return np.zeros(len(candidates), dtype=bool)
    low, middle, high = float(others.min()), float(np.median(others)), float(others.max())
    span = high - low
    are_below = candidates < (0 if low >= 0 else low - below * span)
    if not span or (others % 10 == 9).all():  # 0 and 99 are two values; 9, 19 and 99 are prices
        return are_below
    reach = tail if high - middle > 4 * (middle - low) else above
    return are_below | (candidates > high + reach * span)

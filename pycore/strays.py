"""Stray values: a few numbers so far from the rest of their column that they would set its scale.

A column's bulk is the span of its distinct values, less a twentieth of them at each end.
"""

import numpy as np

from pycore.schema import Floats, Table

NEAR, FAR = 4, 100  # in bulks, beyond its ends
FEW = 10  # more values than this may be a real group or a long tail, unless they are FAR
MOST_SHARE = 0.05


def stray_limits(table: Table) -> Floats:
    """The limits (2, columns) past which a value is a stray; infinite where a column has none."""
    limits = np.repeat([[-np.inf], [np.inf]], len(table.columns), axis=1)
    for j in np.flatnonzero(~table.nominal):
        observed = np.sort(table.values[:, j])[: np.count_nonzero(~np.isnan(table.values[:, j]))]
        if len(observed) >= FEW:
            limits[:, j] = -_upper_limit(-observed[::-1]), _upper_limit(observed)
    return limits


def without_strays(values: Floats, limits: Floats) -> Floats:
    return np.where((values < limits[0]) | (values > limits[1]), np.nan, values)


def _upper_limit(ascending: Floats) -> float:
    starts = np.flatnonzero(np.append(True, ascending[1:] > ascending[:-1]))
    distinct = ascending[starts]
    if len(distinct) < 4:  # such as a rare flag whose gaps were filled with its mean
        return np.inf
    trimmed = max(1, len(distinct) // 20)
    # Among few distinct values, as on a rating scale, the lowest is needed to show the span.
    low, high = float(distinct[trimmed if len(distinct) > 5 else 0]), float(distinct[-1 - trimmed])
    allowed = max(1, MOST_SHARE * len(ascending))
    # Where most rows share one value, the rare others are what the column has to say.
    is_flag = 2 * np.diff(starts, append=len(ascending)).max() > len(ascending)
    for bulks, most in (NEAR, 0 if is_flag else min(FEW, allowed)), (FAR, allowed):
        limit = high + bulks * (high - low)
        if 0 < len(ascending) - ascending.searchsorted(limit, "right") <= most:
            return limit
    return np.inf

"""The Fast Correlation-Based Filter on the rows of one node.

`codes` is (features + 1, rows), with the class last and -1 for a gap.
"""

import math

import numpy as np

from pycore._kernels import kernel
from pycore.schema import Bools, Floats, Ints

GRID = 1e10  # scores are rounded to it, so that equal ones compare equal however they were summed


@kernel
def _drain(counts: Floats) -> float:
    """The sum of w log w over the counts, which are left at zero."""
    total = 0.0
    for cell in range(len(counts)):
        if counts[cell] > 0:
            total += counts[cell] * math.log(counts[cell])
            counts[cell] = 0
    return total


@kernel
def _uncertainty(
    codes: Ints, levels: Ints, weights: Floats, rows: Ints, a: int, b: int, scratch: Floats
) -> float:
    """The symmetric uncertainty of two columns, on the rows that observe both."""
    height, width = levels[a], levels[b]
    of_a, of_b = scratch[:height], scratch[height : height + width]
    joint = scratch[height + width : height + width + height * width]
    for row in rows:
        if codes[a, row] >= 0 and codes[b, row] >= 0:
            joint[codes[a, row] * width + codes[b, row]] += weights[row]
    total = 0.0
    for i in range(height):
        for j in range(width):
            of_a[i] += joint[i * width + j]
            of_b[j] += joint[i * width + j]
        total += of_a[i]
    if not total:
        return 0.0
    apart = 2 * math.log(total) - (_drain(of_a) + _drain(of_b)) / total
    together = math.log(total) - _drain(joint) / total
    return math.floor(2 * (apart - together) / apart * GRID + 0.5) / GRID if apart > 1e-12 else 0.0


@kernel
def relevances(
    codes: Ints, levels: Ints, weights: Floats, rows: Ints, allowed: Bools, scratch: Floats
) -> Floats:
    """Each allowed feature's symmetric uncertainty with the class."""
    found = np.zeros(len(allowed))
    for j in range(len(allowed)):
        if allowed[j]:
            found[j] = _uncertainty(codes, levels, weights, rows, j, len(allowed), scratch)
    return found


@kernel
def select_view(
    codes: Ints,
    levels: Ints,
    weights: Floats,
    rows: Ints,
    allowed: Bools,
    first_floor: int,
    floor: float,
    scratch: Floats,
) -> tuple[Ints, Bools]:
    """A view's features in the order taken, and which of `rows` observe them all.

    A feature is passed over if it would leave under `floor` rows (`first_floor` for the first).
    """
    n_features = len(allowed)
    relevance = relevances(codes, levels, weights, rows, allowed, scratch)
    view, size = np.empty(n_features, np.intp), 0
    complete = np.ones(len(rows), np.bool_)
    while True:
        taken, highest = -1, 0.0
        for j in range(n_features):
            if relevance[j] > highest:
                taken, highest = j, relevance[j]
        if taken < 0:
            return view[:size], complete
        relevance[taken] = 0
        kept = 0
        for i in range(len(rows)):
            kept += complete[i] and codes[taken, rows[i]] >= 0
        if kept < (floor if size else first_floor):
            continue
        # Asking now whether an earlier feature makes this one redundant gives the same view as
        # removing it back then, and spares the features that the floor rules out anyway.
        redundant = False
        for j in view[:size]:
            if _uncertainty(codes, levels, weights, rows, j, taken, scratch) >= highest:
                redundant = True
                break
        if not redundant:
            view[size] = taken
            size += 1
            for i in range(len(rows)):
                complete[i] = complete[i] and codes[taken, rows[i]] >= 0

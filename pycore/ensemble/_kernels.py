"""The compiled loop of boosting: one symmetric tree, whose every level asks one question."""

import numpy as np
from numpy.typing import NDArray

from pycore._kernels import kernel
from pycore.schema import Ints

Bytes = NDArray[np.uint8]
Singles = NDArray[np.float32]


@kernel(inline="always", error_model="numpy")
def _add_gains(
    sums: Singles, leaf: int, n_bins: int, low: int, penalty: np.float32, gains: Singles
) -> None:
    """What one leaf gains by each range of bins from `low` up. `sums` are running totals."""
    last = sums.shape[1] - 1  # the curvatures
    curvature_below = sums[leaf, last, 0] * np.float32(low)
    whole_curvature = sums[leaf, last, n_bins - 1]
    for k in range(last):
        below, whole = sums[leaf, k, 0] * np.float32(low), sums[leaf, k, n_bins - 1]
        for b in range(n_bins):
            slope, curvature = sums[leaf, k, b] - below, sums[leaf, last, b] - curvature_below
            rest, rest_curvature = whole - slope, whole_curvature - curvature
            gains[b] += slope * slope / (curvature + penalty)
            gains[b] += rest * rest / (rest_curvature + penalty)


@kernel(error_model="numpy")
def grow_symmetric(
    bins: Bytes,
    n_bins: Ints,
    tried: Ints,
    rows: Ints,
    slopes: Singles,
    penalty: np.float32,
    sums: Singles,
    gains: Singles,
    splits: Ints,
    leaves: Bytes,
) -> None:
    """Write each level's best question to `splits`, and add every row's leaf to `leaves`.

    `bins` is (columns, all rows), with 0 for a gap. Level d tries the columns `tried[d]`, on `rows`
    only. `slopes` has a line for each of those: the loss's slope for each output, then its
    curvature. A question is a column, and the lowest and highest bin that answer yes.
    `sums` (leaves, outputs + 1, bins) and `gains` (bins,) are room to work in.
    """
    width, reached = slopes.shape[1], np.empty(len(rows), np.uint8)
    for level in range(len(splits)):
        for i in range(len(rows)):
            reached[i] = leaves[rows[i]]
        best = -1.0
        for column in tried[level]:
            cells, size, has_gaps = bins[column], n_bins[column], False
            for leaf in range(1 << level):
                for k in range(width):
                    for b in range(size):
                        sums[leaf, k, b] = 0
            if width == 2:  # two classes: without the inner loop it is twice as fast
                for i in range(len(rows)):
                    at, cell = reached[i], cells[np.uintp(rows[i])]
                    sums[at, 0, cell] += slopes[i, 0]
                    sums[at, 1, cell] += slopes[i, 1]
            else:
                for i in range(len(rows)):
                    at, cell = reached[i], cells[np.uintp(rows[i])]
                    for k in range(width):
                        sums[at, k, cell] += slopes[i, k]
            for leaf in range(1 << level):
                has_gaps |= sums[leaf, width - 1, 0] > 0
                for k in range(width):
                    total = np.float32(0)
                    for b in range(size):
                        total += sums[leaf, k, b]
                        sums[leaf, k, b] = total
            for low in range(1 + has_gaps):  # the gaps go with the low bins, then with the high
                for b in range(size):
                    gains[b] = 0
                for leaf in range(1 << level):
                    _add_gains(sums, leaf, size, low, penalty, gains)
                for b in range(size):
                    if gains[b] > best:
                        best = gains[b]
                        splits[level, 0], splits[level, 1], splits[level, 2] = column, low, b
        cells, bit = bins[splits[level, 0]], np.uint8(1 << level)
        lowest, highest = np.uint8(splits[level, 1]), np.uint8(splits[level, 2])
        for i in range(len(leaves)):
            leaves[i] |= bit * np.uint8((cells[i] >= lowest) & (cells[i] <= highest))


@kernel(error_model="numpy")
def step_leaves(
    leaves: Bytes,
    slopes: Singles,
    penalty: np.float32,
    rate: float,
    values: Singles,
    scores: Singles,
) -> None:
    """Write each leaf's Newton step to `values`, and add it to the `scores` of the leaf's rows.

    `slopes` is (outputs + 1, rows), and `values` (outputs + 1, leaves), at zero.
    """
    for k in range(len(slopes)):
        for i in range(len(leaves)):
            values[k, leaves[i]] += slopes[k, i]
    for k in range(len(scores)):
        for leaf in range(values.shape[1]):
            values[k, leaf] *= rate / (values[len(scores), leaf] + penalty)
        for i in range(len(leaves)):
            scores[k, i] += values[k, leaves[i]]

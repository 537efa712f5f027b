"""Exact neighbour searches that hold one row of distances at a time.

`points` is (features, rows), so that the inner loops run over contiguous memory, and `queries`
is (rows, features). The helpers index only by the shapes of their own arrays.
"""

import numpy as np

from pycore._kernels import kernel
from pycore.schema import Bools, Floats, Ints

TIE = 1e-12
SLOTS = 1021  # a prime


@kernel
def _add_squares(
    distances: Floats, cells: Floats, value: float, is_nominal: bool, for_gap: float, factor: float
) -> None:
    """Add one feature's part of the squared distance, times `factor`."""
    cap = 1.0 if is_nominal else np.inf
    for i in range(len(cells)):
        square = (cells[i] - value) * (cells[i] - value)
        distances[i] += factor * (for_gap if np.isnan(square) else min(square, cap))


@kernel(inline="always")
def _farthest(value: float, is_nominal: bool) -> float:
    """The square between a value and a gap, which as in Weka is as far away as can be."""
    far = max(value, 1 - value)
    return 1.0 if is_nominal or np.isnan(value) else far * far


@kernel
def _add_farthest(distances: Floats, cells: Floats, is_nominal: bool) -> None:
    for i in range(len(cells)):
        distances[i] += _farthest(cells[i], is_nominal)


@kernel
def _add_shared(
    distances: Floats, shared: Floats, cells: Floats, value: float, is_nominal: bool
) -> None:
    """Add one feature's part of the squared distance, and count it, for the rows that have it."""
    cap = 1.0 if is_nominal else np.inf
    for i in range(len(cells)):
        square = (cells[i] - value) * (cells[i] - value)
        distances[i] += 0.0 if np.isnan(square) else min(square, cap)
        shared[i] += 0.0 if np.isnan(square) else 1.0


@kernel
def _admit(distance: float, best: Floats) -> None:
    """Keep in `best`, which is sorted, the smallest distances so far."""
    slot = len(best) - 1
    if distance < best[slot]:
        while slot and best[slot - 1] > distance:
            best[slot] = best[slot - 1]
            slot -= 1
        best[slot] = distance


@kernel
def _nearest(distances: Floats, cells: Floats, best: Floats, found: Ints) -> int:
    """Put in `found` the len(best) nearest rows with an observed cell, and all tied with them."""
    for slot in range(len(best)):
        best[slot] = np.inf
    limit, candidates = np.inf, 0
    for i in range(len(cells)):
        if distances[i] <= limit and not np.isnan(cells[i]):
            found[candidates] = i
            candidates += 1
            _admit(distances[i], best)
            limit = best[-1] + TIE
    count = 0
    for candidate in range(candidates):
        found[count] = found[candidate]
        count += distances[found[candidate]] <= limit
    return count


@kernel(boundscheck=True)
def add_votes(
    votes: Floats, queries: Floats, points: Floats, nominal: Bools, codes: Ints, weights: Floats,
    k: int, factors: Floats, for_gaps: Floats,
) -> None:  # fmt: skip
    """Add to `votes`, of shape (queries, classes), the weights of each query's neighbours.

    If there are `factors`, they weigh the features that a query has, and no others count.
    `for_gaps` then holds the queries' squares against a gap.
    """
    n_features, n_points = points.shape
    distances, found = np.empty(n_points), np.empty(n_points, np.intp)
    best, present = np.empty(max(1, min(k, n_points))), np.zeros(n_points)
    # Narrow views repeat few distinct rows: remember the last query that had each hash.
    last = np.zeros(SLOTS, np.intp)
    for row in range(len(queries)):
        slot = 0
        for j in range(n_features):
            cell = queries[row, j]
            slot = (slot * 31 + (int(cell * 997) if abs(cell) < 1e9 else 0)) % SLOTS
        earlier, repeats = last[slot], row > 0
        last[slot] = row
        for j in range(n_features):
            repeats = repeats and queries[row, j] == queries[earlier, j]
        if repeats:
            for code in range(votes.shape[1]):
                votes[row, code] = votes[earlier, code]
            continue
        distances.fill(0.0)
        for j in range(n_features):
            cells, value, is_nominal = points[j], queries[row, j], nominal[j]
            if len(factors):
                if factors[j] and not np.isnan(value):
                    _add_squares(distances, cells, value, is_nominal, for_gaps[row, j], factors[j])
            elif np.isnan(value):
                _add_farthest(distances, cells, is_nominal)
            else:
                _add_squares(distances, cells, value, is_nominal, _farthest(value, is_nominal), 1.0)
        for position in range(_nearest(distances, present, best, found)):
            votes[row, codes[found[position]]] += weights[found[position]]


@kernel
def _add_bounds(
    bounds: Floats, shared: Floats, low: Floats, high: Floats, value: float, is_nominal: bool
) -> None:
    """`_add_shared` for blocks of rows: the least that the feature adds, and the most shared."""
    cap = 1.0 if is_nominal else np.inf
    for block in range(len(bounds)):
        is_held = low[block] <= high[block]
        outside = max(low[block] - value, value - high[block], 0.0)
        bounds[block] += min(outside * outside, cap) if is_held else 0.0
        shared[block] += 1.0 if is_held else 0.0


@kernel
def _candidates(
    query: Floats, points: Floats, levels: Ints, edges: Ints, low: Floats, high: Floats,
    best: Floats, found: Ints, distances: Floats,
) -> int:  # fmt: skip
    """List in `found` the rows that may be among the nearest for some gap of the query.

    `best` gets each gap's smallest distances. A block that cannot hold so near a row is skipped.
    """
    gaps, known = np.flatnonzero(np.isnan(query)), np.flatnonzero(~np.isnan(query))
    bounds, most_shared = np.zeros(len(edges) - 1), np.zeros(len(edges) - 1)
    for j in known:
        _add_bounds(bounds, most_shared, low[j], high[j], query[j], levels[j] > 0)
    sums, shared = np.empty(len(found)), np.empty(len(found))
    best.fill(np.inf)
    limit, count = np.inf, 0
    for turn in range(2 * len(bounds)):  # first the blocks that surround the query
        block, is_first_pass = turn % len(bounds), turn < len(bounds)
        if (bounds[block] == 0) != is_first_pass or not most_shared[block]:
            continue
        if bounds[block] > (limit + TIE) * most_shared[block]:
            continue
        start, size = edges[block], edges[block + 1] - edges[block]
        sums[:size] = shared[:size] = 0.0
        for j in known:
            _add_shared(sums, shared, points[j][start : start + size], query[j], levels[j] > 0)
        for i in range(size):
            if shared[i] and sums[i] <= (limit + TIE) * shared[i]:
                found[count], distances[count], limit = start + i, sums[i] / shared[i], 0.0
                for j in gaps:
                    if not np.isnan(points[j, start + i]):
                        _admit(distances[count], best[j])
                    limit = max(limit, best[j, -1] + TIE)
                count += 1
    return count


@kernel(boundscheck=True)
def fill_from_neighbours(
    fills: Floats, queries: Floats, points: Floats, levels: Ints, weights: Floats, k: int,
    edges: Ints, low: Floats, high: Floats,
) -> None:  # fmt: skip
    """Put in `fills`, for each gap of `queries`, its neighbours' mean or most common label.

    The points lie in blocks that part at `edges`. `low` and `high` are (features, blocks).
    """
    n_features, n_points = points.shape
    distances, found = np.empty(n_points), np.empty(n_points, np.intp)
    best = np.empty((n_features, max(1, min(k, n_points))))
    for row in range(len(queries)):
        count = _candidates(queries[row], points, levels, edges, low, high, best, found, distances)
        for j in np.flatnonzero(np.isnan(queries[row])):
            tally, total, mass = np.zeros(levels[j]), 0.0, 0.0
            for position in range(count):
                i = found[position]
                if distances[position] <= best[j, -1] + TIE and not np.isnan(points[j, i]):
                    total += weights[i] * points[j, i]
                    mass += weights[i]
                    if levels[j]:
                        tally[int(points[j, i])] += weights[i]
            if mass:
                fills[row, j] = tally.argmax() if levels[j] else total / mass

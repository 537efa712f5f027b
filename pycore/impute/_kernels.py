"""Breiman's random forest on binned columns, for numbers and for labels.

`bins` is (columns, rows). A column has so few bins that one integer can mark those that a node
occupies, so a small node pays only for its own rows.
"""

import numpy as np
from numpy.typing import NDArray

from pycore._kernels import kernel
from pycore.errors import Refusal
from pycore.schema import Floats, Ints

Bins = NDArray[np.uint8]
Nodes = NDArray[np.int32]
Rows = NDArray[np.uint32]  # unsigned, so that indexing needs no test for a negative position

N_BINS = 63
# One row of `nodes`. TEST is column * N_BINS + the last bin that goes left, to the node NEXT;
# the others go to the one after it. In a leaf, NEXT is its position in `leaves`.
TEST, NEXT = range(2)
LEAF = -1
# The powers of two all differ modulo 67, which tells a single bit's position.
POSITION = np.zeros(67, np.uint8)
POSITION[[(1 << position) % 67 for position in range(N_BINS)]] = range(N_BINS)


@kernel(error_model="numpy")
def _cut_for_numbers(
    cells: Bins, rows: Rows, counts: Floats, amounts: Floats, total: float, whole: float,
    least: float, tally: Floats,
) -> tuple[float, int]:  # fmt: skip
    """The cut that most lowers the squared error, midway between two occupied bins."""
    occupied = 0
    for i in range(len(rows)):
        cell = cells[rows[i]]
        occupied |= 1 << int(cell)
        tally[cell, 0] += counts[i]
        tally[cell, 1] += amounts[i]
    best, cut, previous, left, part = -1.0, 0, 0, 0.0, 0.0
    while occupied:
        bit = occupied & -occupied
        occupied ^= bit
        cell = POSITION[np.uint64(bit) % np.uint64(67)]
        if left >= least and total - left >= least:
            gain = (part * total - whole * left) ** 2 / (left * (total - left))
            if gain > best:
                best, cut = gain, (previous + int(cell)) >> 1
        previous, left, part = int(cell), left + tally[cell, 0], part + tally[cell, 1]
        tally[cell, 0] = tally[cell, 1] = 0.0
    return best, cut


@kernel(error_model="numpy")
def _cut_for_labels(
    cells: Bins, rows: Rows, counts: Floats, slots: Bins, totals: Floats, total: float,
    tally: Floats, parts: Floats,
) -> tuple[float, int]:  # fmt: skip
    """The cut that most lowers the Gini impurity. `totals` counts the rows of each slot."""
    occupied = 0
    for i in range(len(rows)):
        cell = cells[rows[i]]
        occupied |= 1 << int(cell)
        tally[cell, slots[i]] += counts[i]
    for k in range(len(totals)):
        parts[k] = 0.0
    best, cut, previous, left, on_left, on_right = -1.0, 0, 0, 0.0, 0.0, 0.0
    while occupied:
        bit = occupied & -occupied
        occupied ^= bit
        cell = POSITION[np.uint64(bit) % np.uint64(67)]
        gain = on_left / left + on_right / (total - left) if left else -1.0
        if gain > best:
            best, cut = gain, (previous + int(cell)) >> 1
        previous, on_left, on_right = int(cell), 0.0, 0.0
        for k in range(len(totals)):
            left += tally[cell, k]
            parts[k] += tally[cell, k]
            tally[cell, k] = 0.0
            on_left += parts[k] ** 2
            on_right += (totals[k] - parts[k]) ** 2
    return best, cut


@kernel
def _partition(cells: Bins, cut: int, rows: Rows) -> int:
    """Move the rows that go left to the front, and count them."""
    middle = 0
    for i in range(len(rows)):
        row = rows[i]
        rows[i], rows[middle] = rows[middle], row
        middle += int(cells[row] <= cut)
    return middle


@kernel
def _bootstrap(
    pool: Rows, n_draws: int, rng: np.random.Generator, drawn: Floats, rows: Rows
) -> int:
    """Count in `drawn` how often each row is drawn, and list the distinct ones in `rows`."""
    drawn.fill(0.0)
    for _ in range(n_draws):
        drawn[pool[int(rng.random() * len(pool))]] += 1
    n_rows = 0
    for row in range(len(drawn)):
        rows[n_rows] = row
        n_rows += int(drawn[row] > 0)
    return n_rows


@kernel
def grow(
    bins: Bins, candidates: Ints, outcome: Floats, n_labels: int, pool: Rows, n_draws: int,
    n_tries: int, least: float, rng: np.random.Generator, roots: Ints, nodes: Nodes, leaves: Floats,
) -> tuple[int, int]:  # fmt: skip
    """Grow a tree for each of `roots`, and count the nodes and leaves.

    Each learns `outcome`, a number or one of `n_labels` codes, from `n_draws` rows of `pool`.
    A node tries `n_tries` of the columns `candidates`; a number's leaves hold `least` rows or more.
    """
    drawn, rows = np.empty(len(outcome)), np.empty(len(outcome), np.uint32)
    counts, amounts, slots = np.empty(n_draws), np.empty(n_draws), np.empty(n_draws, np.uint8)
    spans, tally = np.empty((2 * n_draws, 2), np.intp), np.zeros((N_BINS, max(n_labels, 2)))
    totals, parts, labels = np.empty(n_labels), np.empty(n_labels), np.empty(n_labels, np.intp)
    slot_of = np.zeros(n_labels, np.intp)  # counting from 1, among the labels in this node
    node = n_nodes = n_leaves = 0
    for tree in range(len(roots)):
        roots[tree] = root = n_nodes
        n_nodes += 1
        spans[0, 0], spans[0, 1] = 0, _bootstrap(pool, n_draws, rng, drawn, rows)
        while node < n_nodes:
            start, stop = spans[node - root, 0], spans[node - root, 1]
            here, total, whole, is_mixed, n_slots = rows[start:stop], 0.0, 0.0, False, 0
            for i in range(len(here)):
                value, counts[i] = outcome[here[i]], drawn[here[i]]
                is_mixed |= value != outcome[here[0]]
                if n_labels:
                    label = int(value)
                    if not slot_of[label]:
                        labels[n_slots], totals[n_slots] = label, 0.0
                        n_slots += 1
                        slot_of[label] = n_slots
                    value = slots[i] = slot_of[label] - 1
                    totals[slots[i]] += counts[i]
                amounts[i] = value * counts[i]
                total, whole = total + counts[i], whole + amounts[i]
            answer, most = whole / total, 0.0
            for k in range(n_slots):
                slot_of[labels[k]] = 0
                if totals[k] > most:
                    answer, most = labels[k], totals[k]

            best, best_column, best_cut = -1.0, 0, 0
            for tried in range(n_tries if is_mixed and total >= 2 * least else 0):
                other = tried + int(rng.random() * (len(candidates) - tried))
                column, candidates[other] = candidates[other], candidates[tried]
                candidates[tried], cells = column, bins[column]
                if n_slots > 2:
                    gain, cut = _cut_for_labels(
                        cells, here, counts, slots, totals[:n_slots], total, tally, parts
                    )
                else:  # for two labels, the Gini impurity is the squared error of 0 and 1
                    gain, cut = _cut_for_numbers(
                        cells, here, counts, amounts, total, whole, least, tally
                    )
                if gain > best:
                    best, best_column, best_cut = gain, column, cut

            if best < 0:
                nodes[node, TEST], nodes[node, NEXT], leaves[n_leaves] = LEAF, n_leaves, answer
                n_leaves += 1
            else:
                middle = start + _partition(bins[best_column], best_cut, here)
                nodes[node, TEST], nodes[node, NEXT] = best_column * N_BINS + best_cut, n_nodes
                spans[n_nodes - root, 0], spans[n_nodes - root, 1] = start, middle
                spans[n_nodes - root + 1, 0], spans[n_nodes - root + 1, 1] = middle, stop
                n_nodes += 2
            node += 1
    return n_nodes, n_leaves


@kernel(boundscheck=True)
def add_votes(
    bins: Bins, roots: Ints, nodes: Nodes, leaves: Floats, is_label: bool, votes: Floats
) -> None:
    """Add each tree's answer to `votes`, of shape (rows, labels), or (rows, 1) for a number."""
    for root in roots:
        for row in range(len(votes)):
            node = root
            while nodes[node, TEST] != LEAF:
                test, child = nodes[node, TEST], nodes[node, NEXT]
                if child <= node:
                    raise Refusal("The model's trees are damaged. Train it again.")
                node = child + int(bins[test // N_BINS, row] > test % N_BINS)
            answer = leaves[nodes[node, NEXT]]
            if is_label:
                votes[row, int(answer)] += 1
            else:
                votes[row, 0] += answer

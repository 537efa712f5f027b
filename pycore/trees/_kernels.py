"""Compiled loops: walking trees, and growing a random one on rows with gaps."""

import numpy as np
from numpy.typing import NDArray

from pycore._kernels import kernel
from pycore.errors import Refusal
from pycore.schema import Bools, Floats, Ints

# One row of `nodes`. In a leaf, COLUMN is LEAF and LEFT is its row in the table of values.
COLUMN, LEFT, RIGHT, TEST = range(4)
LEAF = -1
# A row goes left if its cell is at most the cut, equals it, or is in the label set numbered TEST.
AT_MOST, EQUALS = -1, -2
# One row of `splits`: the cut, and the share of a row with a gap that goes left.
CUT, GAP_SHARE = range(2)

GAP_PENALTY = 2.0  # in units of the gain that a split of pure noise is expected to have
Nodes = NDArray[np.int32]


@kernel(boundscheck=True)
def add_leaves(
    cells: Floats, nodes: Nodes, splits: Floats, label_sets: Bools, values: Floats, totals: Floats
) -> None:
    """Add to each row's totals the values of the leaves that it reaches in one tree."""
    waiting, shares = np.empty(len(nodes), np.intp), np.empty(len(nodes))
    for row in range(len(cells)):
        node, share, n_waiting = 0, 1.0, 0
        for _ in range(len(nodes)):  # a sound tree has no node twice on a row's way
            column, left, test = nodes[node, COLUMN], nodes[node, LEFT], nodes[node, TEST]
            if column == LEAF:
                for k in range(values.shape[1]):
                    totals[row, k] += share * values[left, k]
                if n_waiting == 0:
                    break
                n_waiting -= 1
                node, share = waiting[n_waiting], shares[n_waiting]
                continue
            cell = cells[row, column]
            if np.isnan(cell):
                gap_share = splits[node, GAP_SHARE]
                goes_left = gap_share > 0
                if 0 < gap_share < 1:
                    waiting[n_waiting] = nodes[node, RIGHT]
                    shares[n_waiting] = share * (1 - gap_share)
                    n_waiting += 1
                    share *= gap_share
            elif test == AT_MOST:
                goes_left = cell <= splits[node, CUT]
            elif test == EQUALS:
                goes_left = cell == splits[node, CUT]
            else:
                goes_left = label_sets[test, int(cell)]
            node = left if goes_left else nodes[node, RIGHT]
        else:
            raise Refusal("The model's trees are damaged. Train it again.")


@kernel(inline="always", error_model="numpy")
def _judge(counts: Floats, least: float, is_telling: bool) -> tuple[float, float]:
    """The Gini gain and gap share of a split, from class weights (left, right, gaps).

    Gaps are spread over both sides unless they may tell, and one side is clearly better.
    """
    left = right = gaps = 0.0
    on_left = on_right = observed = with_left = with_right = whole = 0.0  # sums of squares
    for k in range(counts.shape[1]):
        a, b, g = counts[0, k], counts[1, k], counts[2, k]
        left, right, gaps = left + a, right + b, gaps + g
        on_left, on_right, observed = on_left + a * a, on_right + b * b, observed + (a + b) ** 2
        with_left, with_right = with_left + (a + g) ** 2, with_right + (b + g) ** 2
        whole += (a + b + g) ** 2
    total = left + right + gaps
    gain, gap_share = -np.inf, 0.0
    if left > least and right > least:
        gain = on_left / left + on_right / right - observed / (left + right)
        gap_share = left / (left + right)
    to_beat = whole / total + GAP_PENALTY * (1 - whole / total**2)
    if is_telling and gaps > 0 and right > least and left + gaps > least:
        sent = with_left / (left + gaps) + on_right / right - to_beat
        if sent > gain:
            gain, gap_share = sent, 1.0
    if is_telling and gaps > 0 and left > least and right + gaps > least:
        sent = on_left / left + with_right / (right + gaps) - to_beat
        if sent > gain:
            gain, gap_share = sent, 0.0
    return gain, gap_share


@kernel(error_model="numpy")
def grow(
    columns: Floats,
    nominal: Bools,
    telling: Bools,
    codes: Ints,
    weights: Floats,
    rows: Ints,
    candidates: Ints,
    n_tries: int,
    least: float,
    rng: np.random.Generator,
    nodes: Nodes,
    splits: Floats,
    values: Floats,
    merits: Floats,
) -> tuple[int, int]:
    """Grow a tree on `rows` into `nodes`, `splits` and `values`; count its nodes and leaves.

    Each node takes the best of `n_tries` random splits that leave more than `least` weight on
    either side, on columns drawn from `candidates`. A split is one row's label, or a point between
    two rows' numbers. Each column's squared gains are added to its `merits`. `columns` is the
    transposed table; `rows` is reordered. Only the gaps of `telling` columns may go to one side.
    """
    spans = np.empty((len(nodes), 2), np.intp)
    spans[0, 0], spans[0, 1] = 0, len(rows)
    counts, sizes = np.empty((3, values.shape[1])), np.empty(values.shape[1])
    classes, masses = np.empty(len(rows), np.uintp), np.empty(len(rows))  # in the order of `rows`
    node, n_nodes, n_leaves = -1, 1, 0
    while node + 1 < n_nodes:
        node += 1
        start, stop = spans[node, 0], spans[node, 1]
        sizes[:] = 0
        for i in range(start, stop):
            classes[i], masses[i] = codes[rows[i]], weights[rows[i]]
            sizes[classes[i]] += masses[i]
        total = squares = 0.0
        for size in sizes:
            total, squares = total + size, squares + size * size
        perfect = (total - squares / total) * (1 - 1e-9)  # a gain that no split can beat

        best_gain, best_column, best_cut, best_share, tried = 1e-9, LEAF, 0.0, 0.0, 0
        for _ in range(5 * n_tries if total > 2 * least else 0):
            if tried == n_tries or best_gain >= perfect:
                break
            column = candidates[int(rng.random() * len(candidates))]
            is_nominal, first, second = nominal[column], np.nan, np.nan
            for _ in range(5):  # until two cells differ; a label needs one
                cell = columns[column, rows[start + int(rng.random() * (stop - start))]]
                if np.isnan(first):
                    first = cell
                elif cell != first:
                    second = cell
                if not np.isnan(first if is_nominal else second):
                    break
            along = rng.random()
            cut = first if np.isnan(second) else first * (1 - along) + second * along
            lowest = cut if is_nominal else -np.inf
            for k in range(counts.shape[1]):
                counts[0, k] = counts[1, k] = counts[2, k] = 0
            for i in range(np.uintp(start), np.uintp(stop)):
                cell = columns[np.uintp(column), np.uintp(rows[i])]
                side = 1 + np.isnan(cell) - ((cell >= lowest) & (cell <= cut))
                counts[np.uintp(side), classes[i]] += masses[i]
            gain, share = _judge(counts, least, telling[column])
            if gain > best_gain:
                best_gain, best_column, best_cut, best_share = gain, column, cut, share
            tried += gain > -np.inf

        nodes[node, COLUMN] = best_column
        splits[node, CUT], splits[node, GAP_SHARE] = best_cut, best_share
        if best_column == LEAF:
            nodes[node, LEFT], nodes[node, RIGHT], nodes[node, TEST] = n_leaves, 0, 0
            for k in range(len(sizes)):
                values[n_leaves, k] = sizes[k] / total
            n_leaves += 1
            continue

        merits[best_column] += best_gain**2
        lowest, middle = best_cut if nominal[best_column] else -np.inf, start
        for position in range(start, stop):
            row = rows[position]
            cell = columns[best_column, row]
            is_left = (cell >= lowest) & (cell <= best_cut)
            if np.isnan(cell):
                is_left = rng.random() < best_share
            rows[position], rows[middle] = rows[middle], row  # always: it spares a branch
            middle += is_left
        nodes[node, LEFT], nodes[node, RIGHT] = n_nodes, n_nodes + 1
        nodes[node, TEST] = EQUALS if nominal[best_column] else AT_MOST
        spans[n_nodes, 0], spans[n_nodes, 1] = start, middle
        spans[n_nodes + 1, 0], spans[n_nodes + 1, 1] = middle, stop
        n_nodes += 2
    return n_nodes, n_leaves

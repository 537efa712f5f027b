"""The two jobs that NumPy cannot batch: missing patterns, and kernel sums over donors.

The callers check all shapes. Inner loops count up from 0, which lets them vectorise.
"""

import numpy as np

from pycore._kernels import kernel
from pycore.schema import Bools, Floats, Ints

LANES = 4
BLOCK = 64  # queries whose distances are found by one matrix product


@kernel(inline="always")
def _find_gaps(row: Bools, gaps: Ints) -> int:
    size = 0
    for j in range(len(row)):
        gaps[size] = j
        size += row[j]
    return size


@kernel(error_model="numpy", inline="always")
def _factor(precision: Floats, gaps: Ints, size: int, lower: Floats) -> float:
    """Eliminate precision[gaps, gaps] to a `lower` triangle, and return its log-determinant.

    The diagonal is left inverted. A positive definite matrix needs no pivoting.
    """
    for a in range(size):
        for b in range(a + 1):
            lower[a, b] = precision[gaps[a], gaps[b]]
    log_determinant = 0.0
    for a in range(size - 1, -1, -1):
        log_determinant += np.log(lower[a, a])
        lower[a, a] = 1 / lower[a, a]
        for b in range(a):
            factor = lower[a, b] * lower[a, a]
            for k in range(b + 1):
                lower[b, k] -= factor * lower[a, k]
    return log_determinant


@kernel(inline="always")
def _solve(lower: Floats, size: int, x: Floats) -> None:
    """Multiply x by the inverse of the matrix that `_factor` was given. Past `size`, x is 0."""
    for a in range(size - 1, 0, -1):
        factor = x[a] * lower[a, a]
        for b in range(a):
            x[b] -= factor * lower[a, b]
    for a in range(size):
        total = x[a]
        for b in range(a):
            total -= lower[a, b] * x[b]
        x[a] = total * lower[a, a]


@kernel
def fill_offsets(
    patterns: Bools, order: Ints, starts: Ints, precisions: Floats, pulls: Floats, offsets: Floats
) -> Floats:
    """Put each gap's conditional mean in `offsets`, which are (components, features, rows).

    Rows order[starts[p]:starts[p + 1]] have the gaps u = patterns[p]. With P the precision and
    `pulls` = P @ offsets, the mean is -inv(P[u, u]) @ pulls[u]. Returns each log det P[u, u].
    """
    n_components, width, n_rows = offsets.shape
    gaps, lower, x = np.empty(width, np.intp), np.empty((width, width)), np.empty(width)
    log_determinants = np.empty((n_components, n_rows))
    for c in range(n_components):
        precision = precisions[c]
        for p in range(len(patterns)):
            size = _find_gaps(patterns[p], gaps)
            log_determinant = _factor(precision, gaps, size, lower)
            for position in range(starts[p], starts[p + 1]):
                i = order[position]
                for a in range(size):
                    x[a] = -pulls[c, gaps[a], i]
                _solve(lower, size, x)
                for a in range(size):
                    offsets[c, gaps[a], i] = x[a]
                log_determinants[c, i] = log_determinant
    return log_determinants


@kernel
def gap_scatter(patterns: Bools, masses: Floats, precisions: Floats) -> Floats:
    """The lower triangles of the inv(P[u, u]), summed by `masses` (components, patterns)."""
    scatter, width = np.zeros(precisions.shape), patterns.shape[1]
    gaps, lower, x = np.empty(width, np.intp), np.empty((width, width)), np.empty(width)
    for c in range(len(precisions)):
        precision = precisions[c]
        for p in range(len(patterns)):
            size = _find_gaps(patterns[p], gaps) if masses[c, p] else 0
            _factor(precision, gaps, size, lower)
            for a in range(size):
                for b in range(a + 1):
                    x[b] = masses[c, p] * (a == b)
                _solve(lower, a + 1, x)
                for b in range(a + 1):
                    scatter[c, gaps[a], gaps[b]] += x[b]
    return scatter


@kernel(inline="always")
def _decay(t: float) -> float:
    """exp(-t) for t >= 0, to 1e-13, as a series raised to the 256th power.

    Unlike a call of the C library, this compiles to vector instructions, and it never
    underflows, which is slow.
    """
    t = min(t, 64.0) / 256
    s = t * t  # in pairs of terms, which the processor works on side by side
    w = (1 - t) + s * (1 / 2 - t * (1 / 6)) + s * s * (1 / 24 - t * (1 / 120) + s * (1 / 720))
    for _ in range(8):
        w *= w
    return w


@kernel(error_model="numpy")
def regress(
    cells: Floats, q: int, queries: Ints, donors: Ints, weights: Floats, rate: float, n_rates: int
) -> Floats:
    """Kernel means of feature q at the rows `queries`, from the features before it.

    `cells` is (features, rows). A donor at squared distance D counts weight * exp(-rate * D),
    and no row is its own donor. The result has a row for the rate, for twice that, and so on.
    """
    n_donors = len(donors)
    # D = (x, 1, x'x) @ (-2 y, y'y, 1), so one matrix product gives a block of distances.
    known, asked = np.zeros((q + 2, n_donors)), np.empty((BLOCK, q + 2))
    for j in range(q):
        for k in range(n_donors):
            known[j, k] = -2 * cells[j, donors[k]]
        for k in range(n_donors):
            known[q, k] += known[j, k] * known[j, k] / 4
    targets, places = np.empty(n_donors), np.full(cells.shape[1], -1)
    for k in range(n_donors):
        known[q + 1, k], targets[k], places[donors[k]] = 1.0, cells[q, donors[k]], k

    means, block = np.empty((n_rates, len(queries))), np.empty((BLOCK, n_donors))
    padded = (n_donors + LANES - 1) // LANES * LANES
    decays, masses, moments = np.empty(n_donors), np.zeros(padded), np.zeros(padded)
    for first in range(0, len(queries), BLOCK):
        rows = queries[first : first + BLOCK]
        for i in range(len(rows)):
            asked[i, q], asked[i, q + 1] = 1.0, 0.0
            for j in range(q):
                asked[i, j] = cells[j, rows[i]]
                asked[i, q + 1] += asked[i, j] * asked[i, j]
        np.dot(asked[: len(rows)], known, block[: len(rows)])
        for i in range(len(rows)):
            distances = block[i]
            if places[rows[i]] >= 0:
                distances[places[rows[i]]] = np.inf
            nearest = _least(distances)
            for k in range(n_donors):
                decays[k] = _decay(rate * (distances[k] - nearest))
            for r in range(n_rates):
                for k in range(n_donors):
                    mass = weights[k] * decays[k]
                    masses[k], moments[k] = mass, mass * targets[k]
                    decays[k] = max(decays[k] * decays[k], 1e-28)  # at twice the rate
                means[r, first + i] = _total(moments) / _total(masses)
    return means


@kernel
def fill_features(
    cells: Floats, features: Ints, wanted: Bools, at: Ints, givers: Bools, weights: Floats,
    rates: Floats,
) -> None:  # fmt: skip
    """Fill the gaps of `features` in turn, in the `wanted` rows. The donors are the rows `at`."""
    queries, donors = np.empty(len(wanted), np.intp), np.empty(len(at), np.intp)
    shares = np.empty(len(at))
    for q in features:
        n_queries = n_donors = 0
        for i in range(len(wanted)):
            queries[n_queries] = i
            n_queries += wanted[i] and np.isnan(cells[q, i])
        for k in range(len(at)):
            donors[n_donors], shares[n_donors] = at[k], weights[k]
            n_donors += givers[q, k]
        means = regress(
            cells, q, queries[:n_queries], donors[:n_donors], shares, rates[q], np.intp(1)
        )
        for i in range(n_queries):
            cells[q, queries[i]] = means[0, i]


@kernel(_nrt=False)
def _least(distances: Floats) -> float:
    bits = distances.view(np.int64)  # ordered like the distances, and their minimum vectorises
    smallest = bits[0]
    for k in range(len(bits)):
        smallest = min(smallest, bits[k])
    return np.int64(smallest).view(np.float64)


@kernel(_nrt=False)
def _total(terms: Floats) -> float:
    """The sum of a multiple of LANES terms, in chains that the processor adds side by side."""
    a = b = c = d = 0.0
    for k in range(len(terms) // LANES):
        a += terms[LANES * k]
        b += terms[LANES * k + 1]
        c += terms[LANES * k + 2]
        d += terms[LANES * k + 3]
    return (a + b) + (c + d)

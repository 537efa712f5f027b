"""Where EM starts. The same seed gives every method the same starts."""

from collections.abc import Iterator

import numpy as np

from pycore.mixture.em import RIDGE, Mixture
from pycore.mixture.gaussian import observed_means
from pycore.mixture.rows import Rows
from pycore.schema import Floats, Ints

PASSES = {"kmeans": 10, "random": 0}


def draw_starts(
    rows: Rows, n_components: int, n_init: int, init: str, rng: np.random.Generator
) -> Iterator[Mixture]:
    """`n_init` starts from random distinct rows, less those that repeat an earlier one.

    K-means on the numbers cannot see groups that show only in the labels, so with nominal
    columns every other start groups the rows by their labels instead.
    """
    if n_components == 1:
        yield _start(rows, rows.means[None], np.zeros(len(rows), np.intp))
        return
    seen = set()
    for attempt in range(n_init):
        seeds = rng.choice(rows.distinct, n_components, replace=False)
        if rows.codes.size and (attempt % 2 or not rows.width):
            start = _from_labels(rows, seeds)
        else:
            start = _from_numbers(rows, seeds, PASSES[init])
        components = np.hstack([start.means, start.label_probabilities]).round(12)
        key = frozenset(component.tobytes() for component in components)
        if key not in seen:
            seen.add(key)
            yield start


def _from_numbers(rows: Rows, seeds: Ints, passes: int) -> Mixture:
    """K-means on observed cells. A centre keeps any coordinate that its rows lack."""
    centres, nearest = rows.mean_filled[seeds], None
    observed, zero_filled = rows.numeric.observed, rows.numeric.zero_filled
    for _ in range(passes):
        distances = observed @ (centres**2).T - 2 * (zero_filled @ centres.T)
        before, nearest = nearest, distances.argmin(axis=1)
        if before is not None and (before == nearest).all():
            break
        memberships = (nearest == np.arange(len(seeds))[:, None]) * rows.weights
        totals = memberships @ observed
        np.divide(memberships @ zero_filled, totals, out=centres, where=totals > 0)
    return _start(rows, centres, nearest)


def _from_labels(rows: Rows, seeds: Ints) -> Mixture:
    """Each row joins the seed rows with which it shares most labels."""
    shared = rows.nominal.total(rows.nominal.counts(seeds[:, None] == np.arange(len(rows))))
    closest = shared == shared.max(axis=0)
    memberships = closest * (rows.weights / closest.sum(axis=0))
    start = _start(rows, observed_means(rows.numbers, memberships, rows.means), None)
    return start._replace(label_probabilities=rows.nominal.probabilities(memberships))


def _start(rows: Rows, centres: Floats, nearest: Ints | None) -> Mixture:
    """Equal weights, uniform labels, and the variances around `nearest` or the overall mean."""
    n_components, levels = len(centres), rows.nominal.levels
    deviations = rows.numbers - (rows.means if nearest is None else centres[nearest])
    variances = observed_means(deviations**2, rows.weights[None], 0.0)[0]
    return Mixture(
        np.full(n_components, 1 / n_components),
        centres,
        np.diag(variances + RIDGE)[None].repeat(n_components, axis=0),
        (1 / levels).repeat(levels)[None].repeat(n_components, axis=0),
    )

"""A nominal column's labels, as positions, by how often they occur."""

import numpy as np

from pycore.schema import Floats, Ints


def by_frequency(cells: Floats) -> Ints:
    """The labels that occur, the most common first."""
    counts = np.bincount(cells[~np.isnan(cells)].astype(np.intp))
    return np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]


def common_labels(cells: Floats, limit: int) -> Ints:
    """The `limit` most common ones in declared order, which keeps the work on a column bounded."""
    return np.sort(by_frequency(cells)[:limit])

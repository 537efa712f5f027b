"""The generated data and the error measure of Abas (2010)."""

import numpy as np
from numpy.typing import ArrayLike

from pycore.errors import Refusal
from pycore.schema import Floats, Ints

ROWS_PER_CLASS = 50
VARIANCE = 0.5
SEPARATED = ((2, 2, 2, 2), (4, 4, 4, 4), (6, 6, 6, 6))
OVERLAPPING = ((2, 2, 2, 2), (2, 2, 6, 2), (2, 2, 2, 6))


def paper_set(number: int, seed: int = 0) -> tuple[Floats, Ints]:
    """Draw set 1, 2, 3 or 4: X of shape (rows, 4) and classes 0, 1 and 2, 50 rows each.

    Sets 3 and 4 are sets 1 and 2 with one more row: an outlier, whose class is -1.

    >>> X, y = paper_set(3)
    >>> X.shape, int(y[-1])
    ((151, 4), -1)
    """
    if number not in (1, 2, 3, 4):
        raise Refusal(f"The paper's generated sets are 1, 2, 3 and 4, not {number!r}.")
    y = np.repeat(np.arange(3), ROWS_PER_CLASS)
    centres = np.array(SEPARATED if number in (1, 3) else OVERLAPPING)
    X = np.random.default_rng(seed).normal(centres[y], np.sqrt(VARIANCE))
    if number <= 2:
        return X, y
    outlier = X.max(axis=0)
    if number == 3:
        outlier[1] = X[:, 1].min()
    return np.vstack([X, outlier]), np.append(y, -1)


def match_clusters(counts: Floats) -> Ints:
    """Each cluster's class, or -1: the one-to-one match that misassigns the fewest rows.

    `counts` has shape (classes, clusters). Ties go as in Weka: each cluster in turn takes no
    class if it can, and else the first class that it can.
    """
    from scipy.optimize import linear_sum_assignment

    def most_right(part: Floats) -> float:
        return float(part[linear_sum_assignment(part, maximize=True)].sum())

    left = np.array(counts, dtype=np.float64)
    matched = np.full(left.shape[1], -1)
    for cluster in range(left.shape[1]):
        enough, later = most_right(left[:, cluster:]) * (1 - 1e-12), left[:, cluster + 1 :]
        without = most_right(later)
        if without >= enough:
            continue
        for label in np.flatnonzero(left[:, cluster] + without >= enough):
            if left[label, cluster] + most_right(np.delete(later, label, axis=0)) >= enough:
                matched[cluster], left[label] = label, 0
                break
    return matched


def errors_by_class(counts: Floats) -> Floats:
    """Of each class that has rows, the share outside its matched cluster."""
    is_match = match_clusters(counts) == np.arange(len(counts))[:, None]
    sizes = counts.sum(axis=1)
    return (counts * ~is_match).sum(axis=1)[sizes > 0] / sizes[sizes > 0]


def class_errors(y: ArrayLike, clusters: ArrayLike) -> Floats:
    """The share of each class, in sorted order, that lies outside its matched cluster.

    Rows of class -1, such as the outliers of `paper_set`, are not scored.
    """
    from sklearn.metrics.cluster import contingency_matrix

    y, clusters = np.asarray(y), np.asarray(clusters)
    return errors_by_class(contingency_matrix(y[y != -1], clusters[y != -1]))


def mean_class_error(y: ArrayLike, clusters: ArrayLike) -> float:
    """The paper's MCE: the unweighted mean of `class_errors`.

    >>> mean_class_error(["a", "a", "a", "a", "b"], [1, 1, 1, 0, 0])
    0.125
    """
    return float(class_errors(y, clusters).mean())

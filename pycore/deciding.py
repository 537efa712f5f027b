"""From probabilities to a class."""

import numpy as np

from pycore.schema import Floats, Ints


def best_class(probabilities: Floats, code: int = 0, threshold: float | None = None) -> Ints:
    """Each row's first most probable class.

    With a threshold, it is the class `code` from that probability on, and else the best other.
    """
    if threshold is not None:
        reached = probabilities[:, code] >= threshold
        probabilities = probabilities.copy()
        probabilities[:, code] = np.where(reached, np.inf, -np.inf)
    return probabilities.argmax(axis=1)

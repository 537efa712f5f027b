"""Choosing the class that matters."""

from collections.abc import Sequence

import numpy as np

from pycore.schema import Floats
from weka_bridge.dataset import Positive


def rarer_of_two(labels: Sequence[str], class_weights: Floats) -> Positive | None:
    """None unless just two classes have rows. A tie goes to the later in the alphabet, as to
    "yes" or "1", so that the order of the rows never decides."""
    present = np.flatnonzero(class_weights > 0).tolist()
    if len(present) != 2:
        return None
    earlier, later = sorted(present, key=lambda code: (labels[code].casefold(), labels[code]))
    is_rarer = class_weights[earlier] < class_weights[later] * (1 - 1e-9)
    return Positive(earlier if is_rarer else later)

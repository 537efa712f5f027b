"""Choosing the class that matters."""

from collections.abc import Sequence
from numbers import Real

import numpy as np

from pycore.schema import Floats
from weka_bridge.dataset import Dataset, Positive
from weka_bridge.errors import UsageError, suggestion
from weka_bridge.measures.measures import NEED_POSITIVE


def choose_positive(data: Dataset, measure: str | None = None) -> Positive | None:
    """The class that `data.options` names, or the rarer of two. The measure may need one."""
    target, label, threshold = data.target(), data.options.positive, data.options.threshold
    if threshold is not None and not (isinstance(threshold, Real) and 0 < threshold < 1):
        raise UsageError(f"A threshold is a probability between 0 and 1, not {threshold!r:.60}.")
    if label is not None:
        code = _position(str(label), data)
    elif rarer := rarer_of_two(target.labels, target.class_weights()):
        code = rarer.code
    elif threshold is None and measure not in NEED_POSITIVE:
        return None
    else:
        raise UsageError(
            f"{'A threshold' if threshold else measure} needs a positive class, and {data.source} "
            f"has not just two. Name one with --positive. {suggestion('', target.labels)}"
        )
    return Positive(code, threshold and float(threshold))


def _position(label: str, data: Dataset) -> int:
    labels = data.class_attribute.labels
    if label in labels:
        return labels.index(label)
    alike = [code for code, known in enumerate(labels) if known.casefold() == label.casefold()]
    if len(alike) == 1:
        return alike[0]
    raise UsageError(f"{data.source} has no class {label!r}. {suggestion(label, labels)}")


def rarer_of_two(labels: Sequence[str], class_weights: Floats) -> Positive | None:
    """None unless just two classes have rows. A tie goes to the later in the alphabet, as to
    "yes" or "1", so that the order of the rows never decides."""
    present = np.flatnonzero(class_weights > 0).tolist()
    if len(present) != 2:
        return None
    earlier, later = sorted(present, key=lambda code: (labels[code].casefold(), labels[code]))
    is_rarer = class_weights[earlier] < class_weights[later] * (1 - 1e-9)
    return Positive(earlier if is_rarer else later)

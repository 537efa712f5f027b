"""The areas under each class's ROC and PRC curves, and what each row adds to them."""

import numpy as np

from pycore.schema import Bools, Floats
from weka_bridge.measures.predictions import Predictions


def ordered_sum(values: Floats) -> Floats:
    """Along the first axis, strictly in order: another order can flip a digit that Weka prints."""
    return values.cumsum(axis=0)[-1] if len(values) else values.sum(axis=0)


class ClassCurves:
    """Arrays are (rows, classes), most probable first.

    A row without a class has no weight, unless `as_is`: Weka takes it for a negative.
    """

    def __init__(self, predictions: Predictions) -> None:
        self._order = np.argsort(-predictions.probabilities, axis=0)
        scores = np.take_along_axis(predictions.probabilities, self._order, axis=0)
        self._positive = predictions.actual[self._order] == np.arange(scores.shape[1])
        counts = (predictions.actual >= 0) | predictions.as_is
        self._weights = (predictions.weights * counts)[self._order]
        self._is_threshold = np.ones(scores.shape, dtype=bool)  # the last of equal scores
        self._is_threshold[:-1] = scores[:-1] != scores[1:]
        self._tp, self._tp_before = self._reached(self._positive)
        self._fp, self._fp_before = self._reached(~self._positive)

    def areas(self) -> dict[str, Floats]:
        tp, tp_before, fp = self._tp, self._tp_before, self._fp
        roc = ordered_sum(self._is_threshold * (tp - tp_before) * self._beaten) / (tp[-1] * fp[-1])
        steps = tp / (tp + fp) * (tp / tp[-1] - tp_before / tp[-1])
        prc = ordered_sum(np.where(self._is_threshold & (tp > 0), steps, 0))
        return {"roc_area": roc, "prc_area": np.where(prc == 0, np.nan, prc)}

    def influence(self, area: str) -> Floats:
        """Each row's weight times the area's slope in that weight, with the rows as given."""
        tp, fp, whole = self._tp, self._fp, self.areas()[area]
        if area == "roc_area":
            beating = (tp + self._tp_before) / 2
            slopes = np.where(
                self._positive,
                (self._beaten / fp[-1] - whole) / tp[-1],
                (beating / tp[-1] - whole) / fp[-1],
            )
        else:  # a row also moves the precision at every positive row that it ties with or beats
            precision = np.nan_to_num(tp / (tp + fp))
            pull = self._is_threshold * np.nan_to_num((tp - self._tp_before) / (tp + fp))
            raised, lowered = (x[::-1].cumsum(axis=0)[::-1] for x in (pull, pull * precision))
            slopes = (self._positive * (precision - whole + raised) - lowered) / tp[-1]
        influence = np.empty_like(slopes)
        np.put_along_axis(influence, self._order, self._weights * slopes, axis=0)
        return influence

    @property
    def _beaten(self) -> Floats:
        return self._fp[-1] - self._fp + 0.5 * (self._fp - self._fp_before)

    def _reached(self, rows: Bools) -> tuple[Floats, Floats]:
        """The weight of these rows at or above each row's score, and strictly above it."""
        sums = (self._weights * rows).cumsum(axis=0)
        at = np.minimum.accumulate(np.where(self._is_threshold, sums, np.inf)[::-1])[::-1]
        above = np.zeros_like(sums)
        above[1:] = np.maximum.accumulate(sums * self._is_threshold)[:-1]
        return at, above

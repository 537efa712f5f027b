"""A measure with each case left out in turn, from totals and so in linear time."""

import numpy as np

from pycore.schema import Floats, Ints
from weka_bridge.measures.areas import ClassCurves
from weka_bridge.measures.evaluation import Totals, measures_of, row_terms
from weka_bridge.measures.predictions import Predictions


@np.errstate(divide="ignore", invalid="ignore")
def left_out(predictions: Predictions, name: str, cases: Ints, n_cases: int) -> Floats:
    """The measure without each of the numbered cases, and last with all of them.

    It is exact, except that the areas under curves are taken to be linear in a case's weight.
    """
    size = n_cases + 1  # the last case has no rows
    parts = _class_parts(predictions, cases, size)
    for key, terms in row_terms(predictions).items():
        parts[key] = np.bincount(cases, terms, size).astype(float)
    totals = {key: _all_but_each(part) for key, part in parts.items()}
    for area in ("roc_area", "prc_area"):
        totals[area] = np.full(totals["tp"].shape, np.nan)
        if name.endswith(area):
            curves = ClassCurves(predictions)
            pull = np.array([np.bincount(cases, x, size) for x in curves.influence(area).T])
            rest = totals["instances"] / totals["instances"][-1]
            totals[area] = curves.areas()[area][:, None] - pull / rest
    return measures_of(totals, predictions.positive)[1].get(name, np.full(size, np.nan))


def _class_parts(predictions: Predictions, cases: Ints, size: int) -> Totals:
    """Each case's share of the totals that are kept by class, as (classes, cases)."""
    actual, predicted, k = predictions.actual, predictions.predicted, len(predictions.labels)
    known = predictions.weights * (actual >= 0)
    scored = known * (predicted >= 0)
    right = actual == predicted

    def by(classes: Ints, weights: Floats) -> Floats:
        cells = np.maximum(classes, 0) * size + cases
        return np.bincount(cells, weights, k * size).reshape(k, size).astype(float)

    tp, fp, fn = (
        by(actual, scored * right),
        by(predicted, scored * ~right),
        by(actual, scored * ~right),
    )
    all_scored = (tp + fn).sum(axis=0)
    tn = all_scored - tp - fp - fn
    return {
        "tp": tp,
        "fp": fp,
        "fn": fn,
        "tn": np.where(tn > 1e-12 * all_scored, tn, 0),
        "actual": tp + fn,
        "predicted": tp + fp,
        "scored": all_scored,
        "with_class": by(actual, known),
    }


def _all_but_each(parts: Floats) -> Floats:
    return parts.sum(axis=-1, keepdims=True) - parts

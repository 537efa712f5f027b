"""Weka's evaluation measures and a few more, computed once for every learner. 0/0 is NaN.

Rows give totals, and totals give measures. Sums run in row order, as Weka's do.
"""

from dataclasses import dataclass

import numpy as np

from pycore.schema import Floats
from weka_bridge.dataset import Positive
from weka_bridge.measures.areas import ClassCurves, ordered_sum
from weka_bridge.measures.predictions import Predictions
from weka_bridge.shown import Shown

# A total is one number, or one for each class. A last axis may hold many samples' totals at once.
Totals = dict[str, Floats]

LOG_LOSS_FLOOR = 1e-15
PER_CLASS = (
    "tp_rate",
    "fp_rate",
    "precision",
    "recall",
    "f_measure",
    "mcc",
    "roc_area",
    "prc_area",
)


@dataclass(frozen=True, eq=False)
class Evaluation(Shown):
    labels: tuple[str, ...]
    confusion: Floats  # (actual, predicted), in instance weights
    per_class: dict[str, Floats]  # keyed by PER_CLASS
    measures: dict[str, float]


@np.errstate(divide="ignore", invalid="ignore")
def evaluate_predictions(predictions: Predictions) -> Evaluation:
    actual, weights, predicted = predictions.actual, predictions.weights, predictions.predicted
    k = len(predictions.labels)
    known = actual >= 0
    scored = known & (predicted >= 0)
    cells = actual[scored] * k + predicted[scored]
    confusion = np.bincount(cells, weights[scored], minlength=k * k).reshape(k, k).astype(float)
    totals = {name: ordered_sum(terms) for name, terms in row_terms(predictions).items()}
    totals |= _class_totals(confusion) | ClassCurves(predictions).areas()
    totals["with_class"] = np.bincount(actual[known], weights[known], minlength=k).astype(float)
    per_class, measures = measures_of(totals, predictions.positive)
    floats = {name: float(value) for name, value in measures.items()}
    return Evaluation(predictions.labels, confusion, per_class, floats)


def row_terms(predictions: Predictions) -> dict[str, Floats]:
    """What each row adds to those totals that are not kept by class."""
    actual, weights, predicted = predictions.actual, predictions.weights, predictions.predicted
    k = len(predictions.labels)
    known = actual >= 0
    scored = known & (predicted >= 0)
    is_class = actual[:, None] == np.arange(k)
    terms = {
        "instances": weights * known,
        "ignored": weights * ~known,
        "correct": weights * (scored & (actual == predicted)),
        "incorrect": weights * (scored & (actual != predicted)),
        "unclassified": weights * (known & ~scored),
    }
    for whose, estimates in (("", predictions.probabilities), ("prior_", predictions.priors)):
        difference = (estimates - is_class).T
        terms[f"{whose}absolute"] = weights * scored * ordered_sum(np.abs(difference)) / k
        terms[f"{whose}squared"] = weights * scored * ordered_sum(difference**2) / k

    # Not Weka's. Unclassified rows count against the learner in both.
    chances = np.maximum((predictions.probabilities * is_class).sum(axis=1), LOG_LOSS_FLOOR)
    terms["log_loss"] = weights * known * np.log(1 / chances)
    squares = (predictions.probabilities - is_class) ** 2
    briers = squares[:, predictions.positive.code] if predictions.positive else squares.sum(axis=1)
    brier_of_none = 1.0  # or a negative row that is left unclassified would be perfect
    terms["brier"] = weights * known * np.where(scored, briers, brier_of_none)
    return terms


def measures_of(totals: Totals, positive: Positive | None) -> tuple[Totals, Totals]:
    """Each class's measures, and the overall ones."""
    total = totals["instances"]
    measures = {"instances": total, "ignored": totals["ignored"]}
    for name in ("correct", "incorrect", "unclassified"):
        measures |= {name: totals[name], f"pct_{name}": 100 * totals[name] / total}
    measures["kappa"] = _kappa(totals)

    classified = total - totals["unclassified"]
    mae, rmse = totals["absolute"] / classified, np.sqrt(totals["squared"] / classified)
    measures |= {"mae": mae, "rae": 100 * mae / (totals["prior_absolute"] / total)}
    measures |= {"rmse": rmse, "rrse": 100 * rmse / np.sqrt(totals["prior_squared"] / total)}

    per_class = _rates(totals) | {name: totals[name] for name in ("roc_area", "prc_area")}
    sizes = totals["actual"]
    for name, values in per_class.items():
        weighted = ordered_sum(np.where(sizes > 0, values * sizes, 0))
        measures[f"weighted_{name}"] = weighted / ordered_sum(sizes)
        measures[f"first_class_{name}"] = values[0]

    # Not Weka's. Unclassified rows count against the learner.
    present = totals["with_class"] > 0
    recalls = totals["tp"] / totals["with_class"]
    balanced = 100 * ordered_sum(np.where(present, recalls, 0)) / present.sum(axis=0)
    measures["balanced_accuracy"] = balanced
    measures |= {name: totals[name] / total for name in ("log_loss", "brier")}
    if positive:
        c, tn = positive.code, totals["tn"][positive.code]
        negatives = ordered_sum(np.delete(totals["with_class"], c, axis=0))
        measures |= {"sensitivity": recalls[c], "specificity": tn / negatives}
        measures |= {"ppv": per_class["precision"][c], "npv": tn / (tn + totals["fn"][c])}
    return per_class, measures


def _class_totals(confusion: Floats) -> Totals:
    tp = np.diag(confusion)
    errors = confusion - np.diag(tp)
    others = 1 - np.eye(len(tp))
    return {
        "tp": tp,
        "fp": ordered_sum(errors),
        "fn": ordered_sum(errors.T),
        # Summed without subtracting, so that "no such rows" is exactly zero.
        "tn": ordered_sum((confusion @ others) * others),
        "actual": ordered_sum(confusion.T),
        "predicted": ordered_sum(confusion),
        "scored": ordered_sum(confusion.ravel()),
    }


def _kappa(totals: Totals) -> Floats:
    total = totals["scored"]
    chance = ordered_sum(totals["actual"] * totals["predicted"]) / (total * total)
    observed = ordered_sum(totals["tp"]) / total
    return np.where(chance < 1, (observed - chance) / (1 - chance), 1.0)


def _rates(totals: Totals) -> Totals:
    tp, fp, fn, tn = (totals[name] for name in ("tp", "fp", "fn", "tn"))
    precision, recall = tp / totals["predicted"], tp / totals["actual"]
    both_zero = (precision == 0) & (recall == 0)
    return {
        "tp_rate": recall,
        "fp_rate": fp / (fp + tn),
        "precision": precision,
        "recall": recall,
        "f_measure": np.where(both_zero, 0, 2 * precision * recall / (precision + recall)),
        "mcc": (tp * tn - fp * fn) / np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)),
    }

"""Weka's evaluation measures, computed once for every learner. 0/0 is NaN.

Sums run in row order, as Weka's do: another order can flip a digit that is printed.
"""

from dataclasses import dataclass

import numpy as np

from pycore.schema import Bools, Floats
from weka_bridge.measures.predictions import Predictions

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
class Evaluation:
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
    is_class = actual[:, None] == np.arange(k)

    total = _sum(weights[known])
    measures = {"instances": total, "ignored": _sum(weights[~known])}
    for name, rows in (
        ("correct", scored & (actual == predicted)),
        ("incorrect", scored & (actual != predicted)),
        ("unclassified", known & ~scored),
    ):
        measures[name] = _sum(weights[rows])
        measures[f"pct_{name}"] = 100 * measures[name] / total
    measures["kappa"] = _kappa(confusion)

    def errors(estimates: Floats, among: Floats) -> tuple[Floats, Floats]:
        difference = (estimates - is_class)[scored].T
        absolute = _sum(weights[scored] * _sum(np.abs(difference)) / k)
        return absolute / among, np.sqrt(_sum(weights[scored] * _sum(difference**2) / k) / among)

    mae, rmse = errors(predictions.probabilities, total - measures["unclassified"])
    prior_mae, prior_rmse = errors(predictions.priors, total)
    measures |= {"mae": mae, "rmse": rmse}
    measures |= {"rae": 100 * mae / prior_mae, "rrse": 100 * rmse / prior_rmse}

    per_class = _rates(confusion) | _areas(predictions.probabilities, is_class, weights)
    class_weights = _sum(confusion.T)
    present = class_weights > 0
    for name, values in per_class.items():
        measures[f"weighted_{name}"] = _sum((values * class_weights)[present]) / _sum(class_weights)

    # Not Weka's. Unclassified rows count against the learner in both.
    with_class = np.bincount(actual[known], weights[known], minlength=k)
    recalls = (np.diag(confusion) / with_class)[with_class > 0]
    measures["balanced_accuracy"] = 100 * _sum(recalls) / len(recalls)
    chances = np.maximum(predictions.probabilities[is_class], LOG_LOSS_FLOOR)
    measures["log_loss"] = _sum(weights[known] * np.log(1 / chances)) / total
    floats = {name: float(value) for name, value in measures.items()}
    return Evaluation(predictions.labels, confusion, per_class, floats)


def _sum(values: Floats) -> Floats:
    """Along the first axis, strictly in order."""
    return values.cumsum(axis=0)[-1] if len(values) else values.sum(axis=0)


def _kappa(confusion: Floats) -> Floats:
    total = _sum(confusion.ravel())
    chance = _sum(_sum(confusion.T) * _sum(confusion)) / (total * total)
    observed = _sum(np.diag(confusion)) / total
    return (observed - chance) / (1 - chance) if chance < 1 else np.ones(())


def _rates(confusion: Floats) -> dict[str, Floats]:
    tp = np.diag(confusion)
    errors = confusion - np.diag(tp)
    fp, fn = _sum(errors), _sum(errors.T)
    # Summed without subtracting, so that "no such rows" is exactly zero.
    others = 1 - np.eye(len(tp))
    tn = _sum((confusion @ others) * others)
    precision, recall = tp / _sum(confusion), tp / _sum(confusion.T)
    both_zero = (precision == 0) & (recall == 0)
    return {
        "tp_rate": recall,
        "fp_rate": fp / (fp + tn),
        "precision": precision,
        "recall": recall,
        "f_measure": np.where(both_zero, 0, 2 * precision * recall / (precision + recall)),
        "mcc": (tp * tn - fp * fn) / np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)),
    }


def _areas(probabilities: Floats, is_class: Bools, weights: Floats) -> dict[str, Floats]:
    """Under each class's ROC and PRC curves. As in Weka, a missing class is a negative."""
    order = np.argsort(-probabilities, axis=0)
    columns = np.arange(probabilities.shape[1])
    scores, positive = probabilities[order, columns], is_class[order, columns]
    is_threshold = np.ones(scores.shape, dtype=bool)  # the last of each run of equal scores
    is_threshold[:-1] = scores[:-1] != scores[1:]

    def curve(rows: Bools) -> tuple[Floats, Floats]:
        """The weight at or above each threshold, and the same one threshold earlier."""
        reached = np.maximum.accumulate((weights[order] * rows).cumsum(axis=0) * is_threshold)
        return reached, np.concatenate([np.zeros((1, len(columns))), reached[:-1]])

    (tp, tp_before), (fp, fp_before) = curve(positive), curve(~positive)
    beaten = fp[-1] - fp + 0.5 * (fp - fp_before)
    roc = _sum((tp - tp_before) * beaten) / (tp[-1] * fp[-1])
    prc = _sum(np.where(tp > 0, tp / (tp + fp) * (tp / tp[-1] - tp_before / tp[-1]), 0))
    return {"roc_area": roc, "prc_area": np.where(prc == 0, np.nan, prc)}

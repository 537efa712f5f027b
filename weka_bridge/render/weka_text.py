"""An evaluation in the text of Weka's command line, character for character."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from pycore.schema import Floats
from weka_bridge.files.arff.tokens import quote
from weka_bridge.measures.evaluation import PER_CLASS, Evaluation, evaluate_predictions
from weka_bridge.measures.predictions import Predictions
from weka_bridge.render.java_numbers import aligned, fixed, trimmed

_HEADINGS = (
    "TP Rate",
    "FP Rate",
    "Precision",
    "Recall",
    "F-Measure",
    "MCC",
    "ROC Area",
    "PRC Area",
)
_WIDTHS = (9, 9, 11, 9, 11, 9, 10, 10)


def evaluation_text(
    evaluation: Evaluation, predictions: Predictions, title: str = "Stratified cross-validation"
) -> str:
    """Weka's to the letter, and so with its areas: see `areas_caveat`."""
    if evaluation.measures["ignored"]:
        wekas = evaluate_predictions(replace(predictions, as_is=True))
        evaluation = replace(wekas, measures=evaluation.measures | wekas.measures)
    blocks = (summary(evaluation), class_details(evaluation), confusion_matrix(evaluation))
    return f"=== {title} ===\n\n" + "\n\n".join(blocks) + "\n"


def areas_caveat(evaluation: Evaluation, predictions: Predictions) -> list[str]:
    """What must be said beside `evaluation_text` if its areas are not ours."""
    roc, prc = (evaluation.measures[f"weighted_{name}_area"] for name in ("roc", "prc"))
    if predictions.as_is or not evaluation.measures["ignored"] or math.isnan(roc + prc):
        return []
    return [
        "Weka's table by class counts rows that have no class as negatives. "
        f"Without them the ROC area is {fixed(roc, 3)} and the PRC area {fixed(prc, 3)}."
    ]


def summary(evaluation: Evaluation) -> str:
    measures = evaluation.measures

    def line(label: str, name: str, unit: str = "") -> str:
        return f"{label:<35}{aligned(measures[name], 12, 4)}{unit}\n"

    def count(label: str, name: str) -> str:
        return line(label, name, f"     {aligned(measures[f'pct_{name}'], 12, 4)} %")

    text = ""
    if measures["instances"] > 0:
        text += count("Correctly Classified Instances", "correct")
        text += count("Incorrectly Classified Instances", "incorrect")
        text += line("Kappa statistic", "kappa")
        if "total_cost" in measures:
            text += line("Total Cost", "total_cost") + line("Average Cost", "average_cost")
        text += line("Mean absolute error", "mae")
        text += line("Root mean squared error", "rmse")
        text += line("Relative absolute error", "rae", " %")
        text += line("Root relative squared error", "rrse", " %")
    if measures["unclassified"] > 1e-6:
        text += count("UnClassified Instances", "unclassified")
    text += line("Total Number of Instances", "instances")
    if measures["ignored"] > 0:
        text += line("Ignored Class Unknown Instances".ljust(43), "ignored")
    return text


def class_details(evaluation: Evaluation) -> str:
    def line(start: str, cells: Sequence[str], end: str) -> str:
        return f"{start:<17}{''.join(map(str.ljust, cells, _WIDTHS))}{end}\n"

    def numbers(values: Sequence[float]) -> list[str]:
        return ["?" if math.isnan(value) else fixed(value, 3) for value in values]

    text = "=== Detailed Accuracy By Class ===\n\n" + line("", _HEADINGS, "Class")
    for k, label in enumerate(evaluation.labels):
        text += line("", numbers([evaluation.per_class[name][k] for name in PER_CLASS]), label)
    averages = [evaluation.measures[f"weighted_{name}"] for name in PER_CLASS]
    return text + line("Weighted Avg.", numbers(averages), "")


def confusion_matrix(evaluation: Evaluation) -> str:
    matrix, k = evaluation.confusion, len(evaluation.labels)
    # Weka notices only the fractions that round down, from a hundredth on.
    excess = float((matrix - np.rint(matrix)).max())
    fractional = excess > 0 and math.log(excess) / math.log(10) >= -2
    largest = float(matrix.max())
    digits = int(math.log(largest) / math.log(10) + 3 * fractional) if largest else 0
    width = 1 + max(digits, int(math.log(k) / math.log(26)))
    ids = [_letters(number) for number in range(k)]
    heads = [f"{name:>{max(width - 3, 1)}}   " if fractional else name.rjust(width) for name in ids]
    text = f"=== Confusion Matrix ===\n\n {' '.join(heads)}   <-- classified as\n"
    for name, label, row in zip(ids, evaluation.labels, matrix.tolist(), strict=True):
        cells = " ".join(aligned(cell, width, 2 * fractional) for cell in row)
        text += f" {cells} | {name:>{width}} = {label}\n"
    return text


def cost_matrix(costs: Floats) -> str:
    sizes = np.where(costs < 0, -11 * costs, costs)  # Weka's way to make room for a minus sign
    excess, largest = float(np.abs(sizes - np.rint(sizes)).max()), float(sizes.max())
    fractional = excess > 0 and math.log(excess) / math.log(10) >= -2
    width = int(math.log(largest) / math.log(10) + 1 + 3 * fractional) if largest else 0
    rows = ("".join(f" {aligned(x, width, 2 * fractional)}" for x in row) for row in costs.tolist())
    return "=== Evaluation Cost Matrix ===\n\n" + "\n".join(rows)


def prediction_listing(
    title: str,
    folds: Sequence[Predictions],
    shown_names: Sequence[str] = (),
    shown_cells: Iterator[str] | None = None,
    distribution: bool = False,
) -> str:
    """Weka's `-p` listing. `shown_cells` gives each row's text for the attributes asked for."""
    last = "distribution" if distribution else "prediction"
    names = f" ({','.join(shown_names)})" if shown_names else ""
    lines = [f"\n\n=== {title} ===\n", f"    inst#     actual  predicted error {last}{names}"]
    for fold in folds:
        rows = zip(fold.actual.tolist(), fold.predicted.tolist(), fold.probabilities, strict=True)
        for number, (actual, predicted, chances) in enumerate(rows, start=1):
            truth = f"{actual + 1}:{quote(fold.labels[actual])}" if actual >= 0 else "1:?"
            guess = f"{predicted + 1}:{fold.labels[predicted]}" if predicted >= 0 else "?"
            wrong = "+" if min(actual, predicted) >= 0 and actual != predicted else ""
            if predicted < 0:
                chance = "?"
            elif distribution:
                chance = ",".join(
                    "*" * (k == predicted) + trimmed(p, 3) for k, p in enumerate(chances)
                )
            else:
                chance = trimmed(chances[predicted], 3)
            cells = f"({next(shown_cells)})" if shown_names and shown_cells else ""
            lines.append(f"{number:>9} {truth:>10} {guess:>10} {wrong:^5} {chance} {cells}")
    return "\n".join(lines) + "\n\n"


def _letters(number: int) -> str:
    """a to z, then aa, ab and so on."""
    rest, last = divmod(number, 26)
    return (_letters(rest - 1) if rest else "") + chr(ord("a") + last)

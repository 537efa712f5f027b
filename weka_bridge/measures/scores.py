"""Every measure of a fold, or of several folds pooled."""

from collections.abc import Sequence

import numpy as np

from weka_bridge.measures.evaluation import Evaluation, evaluate_predictions
from weka_bridge.measures.predictions import Predictions
from weka_bridge.run.outcome import Outcome, Truth

TIMES = ("fit_seconds", "predict_seconds", "fit_cpu_seconds", "predict_cpu_seconds")


def score(folds: Sequence[tuple[Truth, Outcome]]) -> tuple[Evaluation, dict[str, float]]:
    """Pool the rows, as Weka's command line does. Times add up; model figures are means."""
    evaluation = evaluate_predictions(Predictions.pool(folds))
    outcomes = [outcome for _, outcome in folds]
    scores = dict(evaluation.measures)
    scores |= {f"first_class_{name}": float(v[0]) for name, v in evaluation.per_class.items()}
    scores |= {name: sum(getattr(outcome, name) for outcome in outcomes) for name in TIMES}
    sizes = [outcome.model_size for outcome in outcomes if outcome.model_size is not None]
    if sizes:
        scores["model_size"] = sum(sizes) / len(sizes)
        if outcomes[0].model_unit == "rules":
            scores["rules"] = scores["model_size"]
    n_rows = [len(truth.rows) for truth, _ in folds]
    for name in outcomes[0].statistics:
        values = [outcome.statistics.get(name, np.nan) for outcome in outcomes]
        scores[name] = float(np.average(values, weights=n_rows if "pct_" in name else None))
    return evaluation, scores


def distinct_notes(outcomes: Sequence[Outcome]) -> list[str]:
    return list(dict.fromkeys(note for outcome in outcomes for note in outcome.notes))

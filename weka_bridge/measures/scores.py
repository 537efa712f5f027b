"""Every measure of a fold, or of several folds pooled."""

from collections.abc import Sequence

import numpy as np

from pycore.schema import Floats
from weka_bridge.measures.evaluation import Evaluation, evaluate_predictions
from weka_bridge.measures.predictions import Predictions
from weka_bridge.run.outcome import Outcome, Truth

Run = Sequence[tuple[Truth, Outcome]]  # one learner's folds, from one splitting of the rows

TIMES = ("fit_seconds", "predict_seconds", "fit_cpu_seconds", "predict_cpu_seconds")


def score(folds: Run) -> tuple[Evaluation, dict[str, float]]:
    """Pool the rows, as Weka's command line does. Times add up; model figures are means."""
    evaluation = evaluate_predictions(Predictions.pool(folds))
    return evaluation, evaluation.measures | model_figures(folds)


def score_runs(runs: Sequence[Run]) -> tuple[Floats, dict[str, float]]:
    """The confusion matrix and every measure, as means over the runs."""
    evaluations, scores = zip(*map(score, runs), strict=True)
    means = {name: float(np.mean([run.get(name, np.nan) for run in scores])) for name in scores[0]}
    return np.mean([evaluation.confusion for evaluation in evaluations], axis=0), means


def majority_pct_correct(folds: Run) -> float:
    """What always guessing the commonest class of these test rows scores."""
    actual = np.concatenate([truth.actual for truth, _ in folds])
    weights = np.concatenate([truth.weights for truth, _ in folds])
    return pct_of_commonest(np.bincount(actual[actual >= 0], weights[actual >= 0]).astype(float))


def pct_of_commonest(sizes: Floats) -> float:
    return float(100 * sizes.max() / sizes.sum()) if sizes.any() else np.nan


def model_figures(folds: Run) -> dict[str, float]:
    """Those that describe the models and not their predictions."""
    outcomes = [outcome for _, outcome in folds]
    scores = {name: sum(getattr(outcome, name) for outcome in outcomes) for name in TIMES}
    sizes = [outcome.model_size for outcome in outcomes if outcome.model_size is not None]
    if sizes:
        scores["model_size"] = sum(sizes) / len(sizes)
        if outcomes[0].model_unit == "rules":
            scores["rules"] = scores["model_size"]
    n_rows = [len(truth.rows) for truth, _ in folds]
    for name in outcomes[0].statistics:
        values = [outcome.statistics.get(name, np.nan) for outcome in outcomes]
        scores[name] = float(np.average(values, weights=n_rows if "pct_" in name else None))
    return scores

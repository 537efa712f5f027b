"""How sure a figure is: its interval, and which learners are really worse than the best.

All comes from stored predictions. A case is a row, or a group of rows that stay together.
docs/trust.md explains the method, and scripts/simulate_certainty.py checks it.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from pycore.schema import Bools, Floats, Ints
from weka_bridge.measures.jackknife import left_out
from weka_bridge.measures.measures import Measure
from weka_bridge.measures.predictions import Predictions
from weka_bridge.measures.scores import TIMES, Run, model_figures
from weka_bridge.measures.significance import ALPHA

# Each row is tested on a model that the others trained, so rows' errors go together a little.
# This is the variance which that adds on noise, as a share of the variance among the cases: for
# measures of probabilities, and for those of decisions, which keep 2/pi of a correlation.
# The rate within one class also moves with how often a model calls that class, and gets the larger.
SOFT_OVERLAP, OVERLAP = 0.8, 0.5
MAX_CASES = 5_000  # more are dealt into this many lots, which moves an interval's width by 1%
DRAWS = 10_000

_OF_MODELS = (*TIMES, "model_size", "rules", "conditions_per_rule", "pct_decided_by_rule")
_COUNTS = ("correct", "incorrect", "unclassified")
_AMONG_POSITIVES = ("sensitivity", "first_class_tp_rate", "first_class_recall")
_AMONG_NEGATIVES = ("specificity", "first_class_fp_rate")
_UNBOUNDED = ("log_loss", "brier", "mae", "rmse", "rae", "rrse", *_OF_MODELS[:-1])


@dataclass(frozen=True, eq=False)
class Estimate:
    """One learner's figure, a mean over runs. It is NaN for a learner that failed.

    The squares of `spread` add up to the figure's variance. Learners on the same folds pair up
    in it, so the difference of two spreads is the spread of their difference.
    """

    measure: Measure
    figure: float
    spread: Floats
    cases: float  # how many equal cases the figure rests on, in effect
    bounds: tuple[float, float] = (0, np.inf)

    def interval(self, alpha: float = ALPHA) -> tuple[float, float]:
        """Wilson's interval at the effective sample size, or one on a logarithmic scale."""
        if not np.isfinite(self.figure) or self.cases <= 1:
            return np.nan, np.nan
        t, error = _quantile(self.cases, alpha), float(np.linalg.norm(self.spread))
        low, high = self.bounds
        if high == np.inf:
            factor = float(np.exp(t * error / self.figure)) if error else 1.0
            return self.figure / factor, self.figure * factor
        p, error = (self.figure - low) / (high - low), error / (high - low)
        is_extreme = p * (1 - p) < 1e-12  # 30 right out of 30 shows no spread, and proves little
        pull = t**2 * ((1 + OVERLAP) / self.cases if is_extreme else error**2 / (p * (1 - p)))
        half = np.sqrt(max(pull * p * (1 - p), 0) + pull**2 / 4)
        ends = low + (high - low) * (p + pull / 2 + np.array([-half, half])) / (1 + pull)
        below, above = ends.clip(low, high).tolist()
        return min(below, self.figure), max(above, self.figure)

    def minus(self, other: "Estimate", alpha: float = ALPHA) -> tuple[float, float, float]:
        """The paired difference from another figure on the same folds, and its interval."""
        difference, cases = self.figure - other.figure, min(self.cases, other.cases)
        if not np.isfinite(difference) or cases <= 1:
            return difference, np.nan, np.nan
        half = _quantile(cases, alpha) * float(np.linalg.norm(self.spread - other.spread))
        return difference, difference - half, difference + half


def estimate(runs: Sequence[Run], measure: Measure) -> Estimate:
    if any(outcome.error for run in runs for _, outcome in run):
        return Estimate(measure, np.nan, np.zeros(0), 0)
    return (_from_folds if measure.name in _OF_MODELS else _from_cases)(runs, measure)


def worse_than_best(estimates: Sequence[Estimate], alpha: float = ALPHA) -> list[bool | None]:
    """Whether each is behind the best by more than luck; None for one that has no figure.

    The best was picked, so a gap must exceed the widest that luck opens between any two. Those
    found worse then leave the field, and the rest are tried again.
    """
    field = [n for n, x in enumerate(estimates) if np.isfinite(x.figure)]
    marks: list[bool | None] = [False if n in field else None for n in range(len(estimates))]
    if len(field) < 2:
        return marks
    measure = estimates[0].measure
    merits = np.array([x.figure for x in estimates]) * (1 if measure.higher_is_better else -1)
    best = max(field, key=lambda n: merits[n])
    while len(field) > 1:
        spreads = np.array([estimates[n].spread for n in field])
        cases = np.array([min(estimates[n].cases, estimates[best].cases) for n in field])
        leads = merits[best] - merits[field]
        errors = np.linalg.norm(spreads - estimates[best].spread, axis=1)
        if measure.name not in _OF_MODELS:  # winning all of four cases is still only four wins
            errors = np.maximum(errors, leads / np.sqrt(cases))
        # The luck of normal errors, as the same tail of Student's t for few cases.
        tail = 2 * special.ndtr(-_widest_by_luck(spreads, alpha))
        needed = np.array([_quantile(n, tail) if n > 1 else np.nan for n in cases])
        worse = (leads > needed * errors) & (leads > 1e-12 * abs(merits[best]))
        if not worse.any():
            break
        for n in np.array(field)[worse]:
            marks[n] = True
        field = [n for n in field if not marks[n]]
    return marks


def _widest_by_luck(spreads: Floats, alpha: float) -> float:
    """The gap, in its own standard errors, that some pair of equals exceeds with chance alpha."""
    centred = spreads - spreads[0]
    covariance = centred @ centred.T
    variances = np.diag(covariance)[:, None] + np.diag(covariance) - 2 * covariance
    values, vectors = np.linalg.eigh(covariance)
    normal = np.random.default_rng(0).standard_normal((len(spreads), DRAWS))
    luck = (vectors * np.sqrt(np.maximum(values, 0))) @ normal
    widest = np.zeros(DRAWS)
    for n in range(1, len(spreads)):
        differs = np.flatnonzero(variances[n, :n] > 1e-10 * variances.max())
        gaps = np.abs(luck[differs] - luck[n]) / np.sqrt(variances[n, differs, None])
        widest = np.maximum(widest, gaps.max(axis=0, initial=0))
    return max(float(np.quantile(widest, 1 - alpha)), -float(special.ndtri(alpha / 2)))


def _quantile(cases: float, alpha: float) -> float:
    return float(special.stdtrit(max(cases - 1, 1), 1 - alpha / 2))


def _from_cases(runs: Sequence[Run], measure: Measure) -> Estimate:
    """By the jackknife. Runs test the same cases, so they average out only the folds' luck."""
    name = f"pct_{measure.name}" if measure.name in _COUNTS else measure.name
    numbered = [
        np.concatenate([truth.rows if truth.groups is None else truth.groups for truth, _ in run])
        for run in runs
    ]
    size = max(int(cases.max()) for cases in numbered) + 1
    lots = np.random.default_rng(0).permutation(size) % MAX_CASES
    figures, spreads, counts, totals = [], [], [], []
    for run, numbers in zip(runs, numbered, strict=True):
        predictions, cases = Predictions.pool(run), lots[numbers]
        weights = predictions.weights * (predictions.actual >= 0)
        values = left_out(predictions, name, cases, min(size, MAX_CASES))
        tested = np.isfinite(values[:-1]) & (np.bincount(cases, weights, len(values) - 1) > 0)
        spread = np.zeros(len(tested))
        if (n := tested.sum()) > 1:
            spread[tested] = (values[:-1][tested] - values[:-1][tested].mean()) * np.sqrt(1 - 1 / n)
        sizes = np.bincount(numbers, weights * _deciding_rows(predictions, name))
        counts.append(sizes.sum() ** 2 / (sizes**2).sum() if sizes.any() else 0)
        figures.append(values[-1])
        spreads.append(spread)
        totals.append(weights.sum())

    overlap = np.sqrt(added_variance(name) * share_tested(runs[0]) / len(runs)) * np.concatenate(
        spreads
    )
    spread = np.concatenate([np.mean(spreads, axis=0), overlap])
    scale = np.mean(totals) / 100 if measure.name in _COUNTS else 1.0
    low, high = _bounds(name)
    figure = float(np.mean(figures) * scale)
    return Estimate(measure, figure, spread * scale, float(np.mean(counts)), (low, high * scale))


def added_variance(name: str) -> float:
    """The share of a measure's variance that overlapping training rows add."""
    is_soft = name in _UNBOUNDED + _AMONG_POSITIVES + _AMONG_NEGATIVES or name.endswith("_area")
    return SOFT_OVERLAP if is_soft else OVERLAP


def share_tested(run: Run) -> float:
    """Of the rows: all in a cross-validation, and fewer with a split or a test file."""
    first = run[0][0]
    return sum(len(truth.rows) for truth, _ in run) / (first.n_train + len(first.rows))


def _deciding_rows(predictions: Predictions, name: str) -> Bools:
    """The rows whose number limits what a measure can show."""
    actual, predicted = predictions.actual, predictions.predicted
    c = predictions.positive.code if predictions.positive and "first_" not in name else 0
    if name in _AMONG_POSITIVES:
        return actual == c
    if name in _AMONG_NEGATIVES:
        return actual != c
    if name in ("ppv", "first_class_precision"):
        return predicted == c
    if name == "npv":
        return predicted != c
    if name.startswith("pct_") or name in (*_UNBOUNDED, "weighted_tp_rate", "weighted_recall"):
        return actual >= 0
    return actual != _commonest(actual)


def _commonest(codes: Ints) -> int:
    return int(np.bincount(codes[codes >= 0], minlength=1).argmax())


def _from_folds(runs: Sequence[Run], measure: Measure) -> Estimate:
    """A model's size or time is one number a fold, with Nadeau and Bengio's correction."""
    name, folds = measure.name, [fold for run in runs for fold in run]
    figure = float(np.mean([model_figures(run).get(name, np.nan) for run in runs]))
    values = np.array([model_figures([fold]).get(name, np.nan) for fold in folds])
    values *= len(runs[0]) if name in TIMES else 1  # a run's times add up
    n, ratio = len(folds), len(folds[0][0].rows) / folds[0][0].n_train
    spread = (values - values.mean()) * np.sqrt((1 / n + ratio) / max(n - 1, 1))
    return Estimate(measure, figure, np.nan_to_num(spread), n, _bounds(name))


def _bounds(name: str) -> tuple[float, float]:
    if name in _UNBOUNDED:
        return 0, np.inf
    if name.startswith("pct_") or name == "balanced_accuracy":
        return 0, 100
    return (-1 if name.endswith(("kappa", "mcc")) else 0), 1

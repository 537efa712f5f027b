"""One class against the rest at every threshold, for ROC, precision-recall and calibration."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pycore.schema import Bools, Floats, Ints
from weka_bridge.measures.certainty import Estimate, added_variance, share_tested
from weka_bridge.measures.measures import MEASURES
from weka_bridge.measures.predictions import Predictions
from weka_bridge.measures.scores import Run

MAX_LOTS = 1000  # the cases are dealt into these, so that memory does not grow with the rows
QUANTILES = np.linspace(0, 1, 101)
CALIBRATION_BINS, ROWS_IN_A_BIN = 10, 40


@dataclass(frozen=True, eq=False)
class Shares:
    """Parts of wholes, each of shape (2, lots of cases, points): see `Sweep`."""

    parts: Floats
    wholes: Floats
    overlap: float  # the share of one run's variance that shared training rows add

    @cached_property
    def values(self) -> Floats:
        with np.errstate(invalid="ignore"):
            return np.minimum(self.parts[0].sum(axis=0) / self.wholes[0].sum(axis=0), 1)

    @np.errstate(invalid="ignore", divide="ignore")
    def intervals(self) -> Floats:
        """The low ends and the high ends, by the method of every other interval."""
        totals = self.wholes.sum(axis=1, keepdims=True)
        spreads = (
            self.parts - self.parts.sum(axis=1, keepdims=True) / totals * self.wholes
        ) / totals
        of_mean, of_one_run = (spreads**2).sum(axis=1)
        errors = np.sqrt(of_mean + self.overlap * np.fmax(of_mean, of_one_run))
        cases = np.fmin(*(totals[:, 0] ** 2 / (self.wholes**2).sum(axis=1)))
        points = zip(self.values, errors[:, None], cases, strict=True)
        return np.array([Estimate(MEASURES["ppv"], *x, (0, 1)).interval() for x in points]).T


@dataclass(frozen=True, eq=False)
class Sweep:
    """The rows' weights by lot and by the highest threshold that they reach.

    The first axis has the mean over the runs, and then the first run alone: a part of an interval
    is one run's variance, which more runs do not reduce.
    """

    thresholds: Floats  # rising from 0; every whole percent is among them
    positives: Floats  # (2, lots, thresholds + 1); the last place has the unclassified rows
    negatives: Floats
    probabilities: Floats  # (thresholds,): the weighted sum of those given
    n_rows: int
    tested: float  # the share of the rows that a run tests

    @classmethod
    def of(cls, runs: Sequence[Run], code: int) -> "Sweep":
        folds = [fold for run in runs for fold in run]
        made = Predictions.pool(folds)
        known = made.actual >= 0
        cases = np.concatenate([x.rows if x.groups is None else x.groups for x, _ in folds])[known]
        lots = (np.random.default_rng(0).permutation(cases.max() + 1) % MAX_LOTS)[cases]
        chances, is_positive = made.probabilities[known, code], made.actual[known] == code
        weights = made.weights[known] / len(runs)
        sides = [side for side in (chances[is_positive], chances[~is_positive]) if len(side)]
        met = [np.quantile(side, QUANTILES, method="nearest") for side in sides]
        thresholds = np.unique(np.concatenate([np.arange(101) / 100, *met]))
        places = np.searchsorted(thresholds, chances, side="right") - 1
        places[made.probabilities[known].max(axis=1) <= 0] = len(thresholds)
        shape = lots.max() + 1, len(thresholds) + 1
        is_first = np.flatnonzero(known) < sum(len(truth.rows) for truth, _ in runs[0])

        def table(side: Bools) -> Floats:
            both = weights * side, weights * side * is_first * len(runs)
            sums = [np.bincount(lots * shape[1] + places, x, np.prod(shape)) for x in both]
            return np.reshape(sums, (2, *shape))

        sums = np.bincount(places, weights * chances, shape[1]).astype(float)[:-1]
        n_rows, tested = len(chances) // len(runs), share_tested(runs[0])
        return cls(thresholds, table(is_positive), table(~is_positive), sums, n_rows, tested)

    @property
    def reached(self) -> Ints:
        """The positions of the thresholds that are some row's highest."""
        return np.flatnonzero((self.positives + self.negatives)[0, :, :-1].any(axis=0))

    def shares(self, name: str, at: Ints | slice = slice(None)) -> Shares:
        """`sensitivity`, `specificity`, `ppv` or `npv`, at each threshold."""
        (tp, fn, positives), (fp, tn, negatives) = (
            [x[..., at] for x in _above_below_and_all(side)]
            for side in (self.positives, self.negatives)
        )
        parts, wholes = {
            "sensitivity": (tp, positives),
            "specificity": (tn, negatives),
            "ppv": (tp, tp + fp),
            "npv": (tn, tn + fn),
        }[name]
        return Shares(parts, wholes, added_variance(name) * self.tested)

    def calibration(self) -> tuple[Floats, Shares]:
        """For bins of about equal weight, the mean probability and the share that was positive."""
        positives, everyone = self.positives[..., :-1], (self.positives + self.negatives)[..., :-1]
        sizes = everyone[0].sum(axis=0)
        n_bins = np.clip(self.n_rows // ROWS_IN_A_BIN, 3, CALIBRATION_BINS)
        used = self.reached
        # Half by weight and half by probability, or a rare class's bins would all be near 0.
        along = (sizes.cumsum() - sizes / 2)[used] / sizes.sum() + self.thresholds[used]
        firsts = used[np.unique(np.floor(along / 2 * n_bins), return_index=True)[1]]
        parts, wholes = (np.add.reduceat(x, firsts, axis=2) for x in (positives, everyone))
        means = np.add.reduceat(self.probabilities, firsts) / wholes[0].sum(axis=0)
        return means, Shares(parts, wholes, added_variance("ppv") * self.tested)


def _above_below_and_all(weights: Floats) -> tuple[Floats, Floats, Floats]:
    classified = weights[..., :-1]
    above = classified[..., ::-1].cumsum(axis=2)[..., ::-1]
    below = np.zeros_like(above)
    below[..., 1:] = classified[..., :-1].cumsum(axis=2)
    return above, below, np.broadcast_to(weights.sum(axis=2, keepdims=True), above.shape)

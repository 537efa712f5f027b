"""Curves against scikit-learn's, and their bands against the intervals of the tables."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics

from weka_bridge.dataset import Positive
from weka_bridge.measures.certainty import estimate
from weka_bridge.measures.measures import MEASURES, NEED_POSITIVE
from weka_bridge.measures.thresholds import Sweep
from weka_bridge.run.outcome import Outcome, Truth


def calibrated(n, decimals=9):
    rng = np.random.default_rng(n)
    chances = rng.beta(1, 3, n).round(decimals)
    actual, weights = (rng.random(n) < chances).astype(int), rng.random(n) + 0.5
    truth = Truth(("a", "b"), np.arange(n), actual, weights, np.zeros(n, int), np.ones(2), 0)
    return truth, Outcome(np.column_stack([1 - chances, chances]))


@pytest.mark.parametrize(("n", "decimals"), [(60, 9), (500, 1), (20_000, 9)])
def test_curves_equal_scikit_learns(n, decimals):
    truth, outcome = calibrated(n, decimals)
    sweep, chances = Sweep.of([[(truth, outcome)]], 1), outcome.probabilities[:, 1]
    found, alarms = sweep.shares("sensitivity").values, 1 - sweep.shares("specificity").values
    area = metrics.roc_auc_score(truth.actual, chances, sample_weight=truth.weights)
    assert metrics.auc([*alarms, 0], [*found, 0]) == pytest.approx(area, abs=1e-4)
    precision, _, cuts = metrics.precision_recall_curve(
        truth.actual, chances, sample_weight=truth.weights
    )
    _, ours, theirs = np.intersect1d(sweep.thresholds, cuts, return_indices=True)
    assert len(ours) > 5 and sweep.shares("ppv").values[ours] == pytest.approx(precision[theirs])


@pytest.mark.parametrize("name", NEED_POSITIVE)
@pytest.mark.parametrize("groups", [None, np.arange(900) // 3])
def test_a_point_and_its_band_are_what_that_threshold_would_give(name, groups):
    truth, outcome = calibrated(900, 2)
    outcome.probabilities[:20] = 0  # unclassified
    runs = [[(replace(truth, positive=Positive(1, 0.3), groups=groups), outcome)]]
    sweep, expected = Sweep.of(runs, 1), estimate(runs, MEASURES[name])
    shares = sweep.shares(name, np.flatnonzero(sweep.thresholds == 0.3))
    assert shares.values[0] == pytest.approx(expected.figure)
    assert shares.intervals()[:, 0] == pytest.approx(expected.interval(), abs=0.002)


def test_true_probabilities_lie_on_the_diagonal_and_rash_ones_do_not():
    truth, outcome = calibrated(20_000)
    given, observed = Sweep.of([[(truth, outcome)]], 1).calibration()
    low, high = observed.intervals()
    assert len(given) >= 8 and ((low < given) & (given < high)).all()
    given, observed = Sweep.of([[(truth, Outcome(outcome.probabilities**0.5))]], 1).calibration()
    assert (observed.intervals()[1] < given).all()


@pytest.mark.parametrize("name", NEED_POSITIVE)
@pytest.mark.parametrize("noise", [0, 0.4])
@pytest.mark.parametrize("n_train", [0, 1800])
def test_bands_are_as_wide_as_the_tables_intervals_over_many_runs(name, noise, n_train):
    truth, outcome = calibrated(900)
    truth, rng = (
        replace(truth, positive=Positive(1, 0.3), n_train=n_train),
        np.random.default_rng(0),
    )
    drawn = (outcome.probabilities[:, 1] + noise * rng.normal(size=(8, 900))).clip(0, 1)
    runs = [[(truth, Outcome(np.column_stack([1 - x, x])))] for x in drawn]
    sweep = Sweep.of(runs, 1)
    band = sweep.shares(name, np.flatnonzero(sweep.thresholds == 0.3)).intervals()[:, 0]
    assert np.ptp(band) == pytest.approx(np.ptp(estimate(runs, MEASURES[name]).interval()), 0.05)

"""Intervals and the test against the best, on predictions that are made up."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

from weka_bridge.dataset import Positive
from weka_bridge.measures.areas import ClassCurves
from weka_bridge.measures.certainty import OVERLAP, SOFT_OVERLAP, estimate, worse_than_best
from weka_bridge.measures.evaluation import evaluate_predictions
from weka_bridge.measures.jackknife import left_out
from weka_bridge.measures.measures import MEASURES
from weka_bridge.measures.predictions import Predictions, decide
from weka_bridge.measures.scores import score, score_runs
from weka_bridge.run.outcome import Outcome, Truth

ACCURACY = MEASURES["pct_correct"]


def run_of(actual, chances, weights=None, groups=None, size=1.0):
    """Five folds that hold these predictions."""
    n, k = chances.shape
    weights = np.ones(n) if weights is None else weights
    folds = []
    for number, rows in enumerate(np.array_split(np.arange(n), 5)):
        known = (actual[rows], weights[rows], np.zeros(len(rows), int), np.ones(k), n - len(rows))
        cases = None if groups is None else groups[rows]
        truth = Truth(tuple("abcd"[:k]), rows, *known, cases, Positive(1))
        seconds = dict.fromkeys(
            [name for name in MEASURES if "seconds" in name], size + number / 99
        )
        rules = {"conditions_per_rule": size + number / 99, "pct_decided_by_rule": 90 / size}
        model = {"model_size": size + number / 99, "model_unit": "rules", "statistics": rules}
        folds.append((truth, Outcome(chances[rows], **seconds, **model)))
    return folds


def guesses(rng, actual, skill, k=2):
    chances = np.exp(rng.normal(size=(len(actual), k)) + skill * np.eye(k)[actual])
    return chances / chances.sum(axis=1, keepdims=True)


def awkward(seed):
    """Ties, weights, unclassified rows and rows without a class."""
    rng = np.random.default_rng(seed)
    actual = rng.choice([-1, 0, 1, 2], 150, p=[0.05, 0.45, 0.3, 0.2])
    chances = rng.integers(1, 4, (150, 3)) + np.eye(3)[actual]
    chances *= (rng.random((150, 1)) > 0.05) / chances.sum(axis=1, keepdims=True)
    priors = np.full((150, 3), 1 / 3)
    return Predictions(("a", "b", "c"), actual, rng.random(150) + 0.5, chances, priors, Positive(1))


def test_leaving_out_a_case_equals_evaluating_without_it():
    made, cases = awkward(0), np.arange(150) % 50
    literal = [
        evaluate_predictions(replace(made, weights=made.weights * (cases != case))).measures
        for case in range(51)
    ]
    for name in literal[0].keys() & MEASURES.keys():
        expected = np.array([measures[name] for measures in literal])
        found = left_out(made, name, cases, 50)
        if name.endswith("_area"):  # linear in the weights; the next test checks the slopes
            assert (found[-1], found.std()) == pytest.approx((expected[-1], expected.std()), 0.05)
        else:
            assert found == pytest.approx(expected), name


@pytest.mark.parametrize("area", ["roc_area", "prc_area"])
def test_a_rows_influence_is_the_slope_of_the_area(area):
    made, step = awkward(1), 1e-6
    nudged = [replace(made, weights=made.weights * (1 + step * row)) for row in np.eye(150)]
    changes = [ClassCurves(x).areas()[area] - ClassCurves(made).areas()[area] for x in nudged]
    np.testing.assert_allclose(ClassCurves(made).influence(area), np.divide(changes, step), 0, 1e-7)


def test_the_positive_class_measures_equal_scikit_learns():
    rng = np.random.default_rng(0)
    actual, weights = rng.integers(3, size=200), rng.random(200) + 0.1
    chances = guesses(rng, actual, 1, k=3)
    for threshold, said in ((None, chances.argmax(axis=1) == 1), (0.2, chances[:, 1] >= 0.2)):
        made = Predictions(tuple("abc"), actual, weights, chances, chances, Positive(1, threshold))
        ours, truth = evaluate_predictions(made).measures, actual == 1
        for name, expected in {
            "sensitivity": metrics.recall_score(truth, said, sample_weight=weights),
            "specificity": metrics.recall_score(~truth, ~said, sample_weight=weights),
            "ppv": metrics.precision_score(truth, said, sample_weight=weights),
            "npv": metrics.precision_score(~truth, ~said, sample_weight=weights),
            "brier": metrics.brier_score_loss(truth, chances[:, 1], sample_weight=weights),
        }.items():
            assert ours[name] == pytest.approx(expected), name
    overall = evaluate_predictions(replace(made, positive=None)).measures
    assert overall["brier"] == pytest.approx(
        metrics.brier_score_loss(actual, chances, sample_weight=weights)
    )
    assert "sensitivity" not in overall


def test_below_the_threshold_the_best_other_class_is_predicted():
    chances = np.array([[0.1, 0.7, 0.2], [0.2, 0.8, 0], [0, 0, 0], [0.5, 0.3, 0.2]])
    assert decide(chances, Positive(1, 0.8)).tolist() == [2, 1, -1, 0]


@pytest.mark.parametrize("name", MEASURES)
def test_every_measure_has_an_interval_and_a_test(name):
    rng, measure = np.random.default_rng(1), MEASURES[name]
    actual = rng.integers(2, size=400)
    poor = guesses(rng, actual, 0) * (rng.random((400, 1)) > 0.1)
    good = [run_of(actual, guesses(rng, actual, 2)) for _ in range(2)]
    learners = [good, [run_of(actual, poor, size=9.0)] * 2, good]
    estimates = [estimate(runs, measure) for runs in learners]
    for runs, found in zip(learners, estimates, strict=True):
        low, high = found.interval()
        assert found.figure == pytest.approx(score_runs(runs)[1][name])
        assert found.bounds[0] <= low <= found.figure <= high <= found.bounds[1]
    assert worse_than_best(estimates) == [False, True, False]


@pytest.mark.parametrize("right", [0, 210, 297, 300])
def test_for_accuracy_it_is_wilsons_interval_on_fewer_rows(right):
    actual = np.arange(300) % 2
    chances = np.eye(2)[np.where(np.arange(300) < right, actual, 1 - actual)]
    fewer = [round(count / (1 + OVERLAP)) for count in (right, 300)]
    expected = stats.binomtest(*fewer).proportion_ci(method="wilson")
    found = estimate([run_of(actual, chances)], ACCURACY).interval()
    assert found == pytest.approx(100 * np.array(expected), abs=0.1)


@pytest.mark.parametrize("name", ["sensitivity", "specificity", "first_class_recall"])
def test_one_classs_rate_gets_the_larger_allowance(name):
    actual = np.arange(720) % 2
    chances = np.eye(2)[np.where(np.arange(720) < 540, actual, 1 - actual)]
    fewer = [round(count / (1 + SOFT_OVERLAP)) for count in (270, 360)]
    expected = stats.binomtest(*fewer).proportion_ci(method="wilson")
    found = estimate([run_of(actual, chances)], MEASURES[name]).interval()
    assert found == pytest.approx(tuple(expected), abs=0.001)


@pytest.mark.parametrize("name", ["pct_correct", "weighted_roc_area", "log_loss", "sensitivity"])
def test_copies_runs_and_large_weights_add_no_certainty(name):
    rng = np.random.default_rng(2)
    actual = rng.integers(2, size=100)
    chances, copies = guesses(rng, actual, 1), np.arange(100).repeat(6)
    plain = estimate([run_of(actual, chances)], MEASURES[name]).interval()
    for runs in (
        [run_of(actual[copies], chances[copies], groups=copies)],
        [run_of(actual, chances)] * 10,
        [run_of(actual, chances, weights=np.full(100, 1000.0))],
    ):
        assert estimate(runs, MEASURES[name]).interval() == pytest.approx(plain)


def test_a_few_heavy_rows_widen_the_interval():
    rng = np.random.default_rng(3)
    actual = rng.integers(2, size=400)
    chances, weights = guesses(rng, actual, 1), np.where(np.arange(400) < 20, 100.0, 1)
    even, uneven = (estimate([run_of(actual, chances, w)], ACCURACY) for w in (None, weights))
    assert np.ptp(uneven.interval()) > 3 * np.ptp(even.interval())


def test_the_pick_of_many_equals_is_not_called_better():
    rng, marked = np.random.default_rng(4), 0
    for _ in range(40):
        actual = rng.integers(2, size=200)
        equals = [estimate([run_of(actual, guesses(rng, actual, 1))], ACCURACY) for _ in range(8)]
        marked += any(worse_than_best(equals))
    assert marked <= 2


def test_winning_all_of_three_positives_proves_nothing():
    actual = (np.arange(100) < 3).astype(int)
    both = [np.eye(2)[actual], np.eye(2)[0 * actual]]
    estimates = [estimate([run_of(actual, x)], MEASURES["sensitivity"]) for x in both]
    assert worse_than_best(estimates) == [False, False]


def test_a_failed_learner_has_no_interval_and_no_mark():
    actual = np.arange(50) % 2
    run = run_of(actual, np.eye(2)[actual])
    failed = estimate([[(run[0][0], Outcome(error="no"))]], ACCURACY)
    assert np.isnan(failed.interval()).all()
    assert worse_than_best([failed, estimate([run], ACCURACY)]) == [None, False]
    assert score(run)[1]["pct_correct"] == 100

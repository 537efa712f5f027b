"""Measures and tests against scikit-learn and SciPy."""

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

from weka_bridge.measures.evaluation import evaluate_predictions
from weka_bridge.measures.predictions import Predictions
from weka_bridge.measures.significance import friedman, holm, ranks_of, wilcoxon
from weka_bridge.render.weka_text import summary
from weka_bridge.study.ranking import Ranking

seeds = pytest.mark.parametrize("seed", range(8))


@seeds
def test_measures_equal_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    actual, weights = rng.integers(3, size=80), rng.random(80) + 0.1
    chances = rng.integers(1, 5, (80, 3)) + np.eye(3)[actual]
    chances /= chances.sum(axis=1, keepdims=True)
    ours = evaluate_predictions(Predictions(("a", "b", "c"), actual, weights, chances, chances))
    predicted, weighted = chances.argmax(axis=1), {"sample_weight": weights}
    for name, expected in {
        "log_loss": metrics.log_loss(actual, chances, **weighted),
        "balanced_accuracy": 100 * metrics.balanced_accuracy_score(actual, predicted, **weighted),
        "kappa": metrics.cohen_kappa_score(actual, predicted, **weighted),
        "weighted_f_measure": metrics.f1_score(actual, predicted, average="weighted", **weighted),
        "weighted_roc_area": metrics.roc_auc_score(
            actual, chances, multi_class="ovr", average="weighted", **weighted
        ),
    }.items():
        assert ours.measures[name] == pytest.approx(expected), name


def test_a_tie_goes_to_the_first_class_and_zeros_to_none():
    chances = np.array([[0.5, 0.5], [0.0, 0.0]])
    made = Predictions(("a", "b"), np.array([0, 1]), np.ones(2), chances, np.full((2, 2), 0.5))
    evaluation = evaluate_predictions(made)
    assert evaluation.confusion.tolist() == [[1, 0], [0, 0]]
    assert "UnClassified Instances                   1               50      %" in summary(
        evaluation
    )


@seeds
def test_friedman_and_wilcoxon_equal_scipys_with_ties(seed):
    scores = np.random.default_rng(seed).integers(6, size=(9, 4)) + np.arange(4.0)
    assert friedman(ranks_of(scores)) == pytest.approx(tuple(stats.friedmanchisquare(*scores.T)))
    differences = scores[:, 0] - scores[:, 2]
    exact = stats.wilcoxon(differences[differences != 0], method=stats.PermutationMethod())
    assert wilcoxon(differences) == pytest.approx(exact.pvalue)


def test_holm_steps_down():
    assert holm(np.array([0.04, 0.01, 0.03, 0.6])) == pytest.approx([0.09, 0.04, 0.09, 0.6])


def test_groups_join_only_learners_that_do_not_differ():
    p_values = np.ones((4, 4))
    p_values[0, 2:] = p_values[2:, 0] = 0.01
    ranking = Ranking(list("abcd"), np.arange(4.0), np.zeros(4), 9, (9, 0.01), p_values, 0.05, [])
    assert ranking.groups() == [(0, 1), (1, 3)]

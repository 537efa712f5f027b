from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import approx_fprime
from scipy.special import log_softmax, softmax
from scipy.stats import multivariate_normal
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression

from pycore import Blend
from pycore.ensemble import _kernels, bagged, blend, boosting, network, ridge
from pycore.ensemble.additive import PENALTY, fit_additive
from pycore.ensemble.discriminant import Discriminant, fit_gaussians
from pycore.ensemble.features import Encoder
from pycore.ensemble.filled import Basis, Filled
from pycore.ensemble.forest import FoldForest
from pycore.ensemble.label_shares import LabelShares
from pycore.ensemble.members import Sample, cross_fit, soften
from pycore.ensemble.pooling import Pool
from pycore.schema import Column, Table
from pycore.trees._kernels import COLUMN, GAP_PENALTY, LEAF, _judge
from pycore.trees.arrays import Trees
from pycore.validation import to_table
from tests.reference.blend import best_question, mixture_step, split_gain


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def sample_of(X, y, weights=1.0):
    table = to_table(X)
    features = Encoder.fit(table, np.random.default_rng(0)).encode(table)
    rows, weighed = np.arange(len(y)), np.eye(y.max() + 1)[y] * np.reshape(weights, (-1, 1))
    return Sample(features, weighed, rows, rows // 2 % 4)


def with_gaps(X, rng, rate=0.3):
    return np.where(rng.random(X.shape) < rate, np.nan, X)


def test_the_batched_step_equals_the_literal_one(rng):
    cells = with_gaps(np.column_stack([rng.normal(size=(50, 2)), rng.integers(3, size=50)]), rng)
    table = Table((Column("a"), Column("b"), Column("c", ("u", "v", "w"))), cells)
    features = Encoder.fit(table, rng).encode(table)
    statistics = bagged._statistics(features, np.zeros(3, bool))
    weights, logs, overall = (
        rng.random((50, 2)),
        rng.normal(size=(50, 5)),
        np.array([0.5, 0.3, 0.2]),
    )
    em = bagged._EM(statistics, weights, np.array([2, 3]), np.array([3]), overall)
    labels = np.nan_to_num(cells[:, 2], nan=-1).astype(int)
    expected = [
        mixture_step(features.numbers, labels, overall, w, softmax(part, axis=1))
        for w, part in zip(weights.T, np.split(logs, [2], axis=1), strict=True)
    ]
    found = statistics @ em.step(logs.T.copy()).T
    np.testing.assert_allclose(found, np.hstack(expected), atol=1e-5)


def test_the_split_gain_equals_the_literal_one(rng):
    shares = set()
    for counts in rng.exponential(size=(200, 3, 3)) ** 2 * 5:
        expected = split_gain(*counts, GAP_PENALTY)
        assert _judge(counts, 0.0, True) == pytest.approx(expected)
        shares.add(np.sign(expected[1]) + (expected[1] == 1))
    assert len(shares) == 3  # gaps went left, right and both ways


def test_em_recovers_a_covariance_through_gaps(rng):
    truth, y = np.array([[1, 0.8], [0.8, 1]]), rng.integers(2, size=4000)
    X = rng.multivariate_normal([0, 0], truth, 4000) + y[:, None]
    means, covariance = fit_gaussians(with_gaps(X, rng), np.eye(2)[y], prior_rows=1, steps=10)
    np.testing.assert_allclose(means, [[0, 0], [1, 1]], atol=0.06)
    np.testing.assert_allclose(covariance, truth, atol=0.06)


def test_gaussians_marginalise_as_scipy_does(rng):
    sample = sample_of(with_gaps(rng.normal(size=(40, 5)), rng, 0.2), np.arange(40) % 3)
    model = Discriminant.quadratic(sample)
    expected = [
        [
            multivariate_normal(mean[seen], covariance[np.ix_(seen, seen)]).logpdf(row[seen])
            for mean, covariance in zip(model.means, model.covariances, strict=True)
        ]
        for row, seen in ((row, ~np.isnan(row)) for row in sample.features.vectors)
    ]
    np.testing.assert_allclose(model.scores(sample.features), soften(model.log_sizes + expected))


def test_the_kernel_regression_equals_scikit_learns_on_complete_rows(rng):
    weights = rng.uniform(0.5, 2, 40)
    sample = sample_of(rng.normal(size=(40, 3)), np.arange(40) % 3, weights)
    model = ridge.fit_ridge(sample, Filled.of(sample), rng.uniform(0.5, 2, (4, 3))).member
    kernel = np.exp(-((model.points[:, None] - model.points) ** 2).sum(axis=2)) + ridge.BIAS
    wanted = np.eye(3)[sample.codes] - model.class_shares
    theirs = KernelRidge(ridge.RIDGE, kernel="precomputed").fit(kernel, wanted, weights)
    expected = ridge.GAIN * (theirs.predict(kernel) + model.class_shares)
    np.testing.assert_allclose(model.scores(sample.features), expected, atol=1e-4)


def test_only_gaps_that_are_not_random_are_informative(rng):
    y = rng.integers(2, size=500)
    X = rng.normal(size=(500, 4))
    X[rng.random(500) < 0.3, 0] = np.nan
    X[rng.random(500) < 0.1 + 0.3 * y, 1] = np.nan
    X[X[:, 3] + rng.normal(size=500) > 0.5, 2] = np.nan
    assert sample_of(X, y).informative.tolist() == [False, True, True]


def test_gaps_that_come_together_count_once_and_a_few_do_not_count(rng):
    X, y = rng.normal(size=(400, 4)), np.arange(400) % 2
    X[:100:2, :2] = X[101:117:2, 2] = np.nan
    sample = sample_of(X, y)
    assert sample.informative.tolist() == [True, True, False]
    assert sample.evidence.tolist() == [True, False, False]


def test_the_additive_model_starts_as_scikit_learns_logistic_regression(rng, monkeypatch):
    monkeypatch.setattr("pycore.ensemble.additive.ROUNDS", 1)
    X, weights = rng.normal(size=(200, 3)), rng.uniform(0.5, 2, 200)
    y = (X + rng.gumbel(size=X.shape)).argmax(axis=1)
    sample = sample_of(X, y, weights)
    basis = Basis.fit(sample, Filled.of(sample))
    terms, held = basis.expand(sample.features), sample.folds == 1
    theirs = LogisticRegression(C=1 / PENALTY).fit(terms[~held], y[~held], weights[~held])
    ours = softmax(fit_additive(sample, basis, terms)[0].held_out[held], axis=1)
    np.testing.assert_allclose(ours, theirs.predict_proba(terms[held]), atol=0.01)


def test_the_networks_slopes_equal_finite_differences(rng):
    terms, wanted = rng.normal(size=(1, 9, 3)), np.eye(2)[np.arange(9) % 2].T[None] * rng.random(9)

    def unpack(flat):
        return flat[:12].reshape(1, 3, 4), flat[12:20].reshape(1, 2, 4), flat[20:].reshape(1, 2, 1)

    def loss(flat):
        inner, outer, offsets = unpack(flat)
        logs = log_softmax(outer @ (np.maximum(terms @ inner, 0) * mask).mT + offsets, axis=1)
        return 0.1 * flat[:20] @ flat[:20] / 2 - (wanted * logs).sum() / 9

    flat, mask = rng.normal(size=22), 1.25 * (rng.random((9, 4)) > 0.2)
    slopes = np.concatenate(network._slopes(terms, wanted, mask, *unpack(flat), 0.1), axis=None)
    np.testing.assert_allclose(slopes, approx_fprime(flat, loss), atol=1e-5)


@pytest.mark.parametrize("n_outputs", [1, 3])
def test_a_symmetric_tree_asks_the_literally_best_questions(rng, n_outputs):
    bins, rows = rng.integers(6, size=(3, 120), dtype=np.uint8), np.arange(100)
    slopes = rng.normal(size=(100, n_outputs + 1)).astype(np.float32)
    slopes[:, 0] += 2 * np.isin(bins[1, rows], [1, 2])  # the gaps belong with the high bins
    slopes[:, -1] = rng.random(100)
    splits, leaves = np.zeros((3, 3), np.intp), np.zeros(120, np.uint8)
    room = np.empty((8, n_outputs + 1, 6), np.float32), np.empty(6, np.float32)
    data = bins, np.full(3, 6), np.tile(np.arange(3), (3, 1)), rows, slopes
    _kernels.grow_symmetric(*data, np.float32(2), *room, splits, leaves)
    expected = np.zeros(120, int)
    for level, question in enumerate(splits.tolist()):
        assert question == best_question(bins[:, rows], expected[rows], slopes, 2)
        column, low, high = question
        expected += ((low <= bins[column]) & (bins[column] <= high)) << level
    assert splits[0].tolist() == [1, 1, 2]
    assert (leaves == expected).all()


@pytest.mark.parametrize("n_classes", [2, 3])
def test_stored_trees_score_as_they_did_in_training(rng, n_classes):
    X = rng.normal(size=(300, 4))
    y = (X + rng.normal(size=X.shape))[:, :n_classes].argmax(axis=1)
    X[(y == 0) & (rng.random(300) < 0.4), 3] = np.nan
    sample = sample_of(np.hstack([X, with_gaps(X[:, :1], rng)]), y)
    trees, held_out = boosting.fit_boosting(sample, Filled.of(sample), rng)
    second, held = (
        replace(trees, splits=trees.splits[1:2], values=trees.values[1:2]),
        sample.folds == 1,
    )
    np.testing.assert_allclose(second.scores(sample.features)[held], held_out[held], atol=1e-4)
    assert trees.splits.shape[1] < boosting.MAX_ROUNDS


def test_boosted_trees_are_unsure_about_a_gap_that_training_never_had(rng):
    X = rng.normal(size=(400, 1))
    sample = sample_of(X, (X[:, 0] > 0.4).astype(int))
    trees = boosting.fit_boosting(sample, Filled.of(sample), rng).member
    rows = sample.features.encoder.encode(to_table(np.array([[0], [np.nan]])))
    at_mean, gap = trees.scores(rows)[:, 1]
    assert at_mean + 2 < gap < 0


def test_a_rows_class_shares_come_from_other_folds(rng):
    labels, folds = np.arange(960) % 120, np.arange(960) // 240
    table = Table((Column("zip", tuple(range(120))),), labels[:, None] * 1.0)
    shares, widened = LabelShares.fit(table, np.eye(2)[labels % 2], folds)
    assert (np.sign(widened.values[:, 1]) == 1 - 2 * (labels % 2)).all()
    assert shares.append(table.with_values(np.array([[np.nan]]))).values[0, 1] == 0
    widened = LabelShares.fit(table, np.eye(2)[labels % 2], labels % 4)[1]
    assert not widened.values[:, 1].any()
    assert not LabelShares.fit(table, np.eye(2)[folds % 2], folds)[0].shares


@pytest.mark.parametrize("max_rows", [10, 25, 40, 99])
def test_no_row_is_scored_by_a_fit_that_saw_it(rng, max_rows):
    def score(seen, rows):
        return np.column_stack([rows, np.isin(rows, seen)])

    sample = sample_of(np.zeros((40, 1)), np.arange(40) % 2)
    seen, held_out = cross_fit(np.array, score, sample, max_rows)
    assert held_out.tolist() == [[row, 0] for row in range(40)]
    assert len(seen) == min(max_rows, 40)


def test_no_member_looks_good_on_wide_noise(rng, monkeypatch):
    """Choosing columns outside the folds would make random classes seem predictable."""
    monkeypatch.setattr(blend, "FEW_ROWS", 0)
    monkeypatch.setattr(blend, "CLASS_ROWS", 1)
    y = np.arange(120) % 2
    fitted = Blend()._fit_members(sample_of(rng.normal(size=(120, 300)), y), rng)
    right = {n: (s.argmax(axis=1) == y).mean() for n, (_, s) in fitted.items()}
    assert len(right) == 9
    assert max(right.values()) < 0.62, right


def test_the_pool_undoes_overconfidence_and_drops_noise(rng):
    logits = rng.normal(size=(3000, 3))
    y = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
    scores = [4 * logits, rng.normal(size=logits.shape)]
    pool = Pool.fit(scores, np.eye(3)[y], [1, 1])
    assert pool.sharpness == pytest.approx([0.25, 0], abs=0.04)
    assert abs(pool.combine(scores) - softmax(logits, axis=1)).mean() < 0.02


def test_the_pool_damps_the_noise_between_grades_and_leaves_other_classes_alone(rng):
    level = rng.normal(size=(600, 1))
    grades, others = level * [-1.5, -0.5, 0.5, 1.5], 2 * rng.normal(size=(600, 4))
    noisy = [grades + rng.normal(0, 0.5, grades.shape)]
    of_grades, of_others = (
        np.eye(4)[(logits + rng.gumbel(size=logits.shape)).argmax(axis=1)]
        for logits in (grades, others)
    )
    pool, truth = Pool.fit(noisy, of_grades, [1]), softmax(grades, axis=1)
    undamped = softmax(pool.sharpness * noisy[0], axis=1)
    assert abs(pool.combine(noisy) - truth).mean() < 0.7 * abs(undamped - truth).mean()
    assert Pool.fit([others], of_others, [1]).damping is None


def test_trust_decides_between_members_that_the_rows_cannot_tell_apart(rng):
    scores = rng.normal(size=(50, 2))
    weights = Pool.fit([scores, scores], np.eye(2)[np.arange(50) % 2], [3, 1]).weights
    assert weights[0] / weights[1] == pytest.approx(3, rel=0.01)


def test_a_focused_tree_sorts_every_training_row_and_narrow_ones_skip_the_noise(rng):
    X = rng.normal(size=(400, 12))
    X[:, 0] = rng.integers(3, size=400)
    y = ((X[:, 0] == 1) | (X[:, 5] > 0.5)).astype(int)
    sample = sample_of(pd.DataFrame(X).astype({0: "category"}), y)
    forest, seen = FoldForest(sample, 0, np.ones(12), rng), sample.folds != 0
    votes = Trees.join(forest.focused()[:1]).total(sample.features.table.values)
    assert (votes[seen] == np.eye(2)[y[seen]]).all()
    assert set(Trees.join(forest.narrow()).joined.nodes[:, COLUMN]) == {LEAF, 0, 5}


def test_the_networks_stored_weights_score_as_they_did_in_training(rng):
    sample = sample_of(rng.normal(size=(80, 3)), np.arange(80) % 2)
    basis = Basis.fit(sample, Filled.of(sample))
    terms, held = basis.expand(sample.features), sample.folds == 2
    bearing = rng.uniform(0.1, 5, (4, terms.shape[1])).astype(np.float32)
    nets, held_out = network.fit_networks(sample, basis, terms, bearing, rng)
    third = network.Networks(basis, nets.inner[2:3], nets.outer[2:3], nets.offsets[2:3])
    np.testing.assert_allclose(third.scores(sample.features)[held], held_out[held], atol=1e-5)

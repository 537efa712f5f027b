"""missForest and MICE. scripts/bench_against_r.py and check_coverage.py do the long checks."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from pycore import MICE, Iterative, MissForest
from pycore.impute import _kernels, posterior
from pycore.impute.base import no_classes
from pycore.validation import to_table
from tests.reference.mixed_tables import mixed_table


@pytest.mark.parametrize("n_labels", [0, 2, 5])
def test_a_tree_is_scikit_learns_on_the_same_rows(n_labels):
    rng = np.random.default_rng(n_labels)
    bins = rng.integers(_kernels.N_BINS, size=(3, 400)).astype(np.uint8)
    y = bins[0] * (bins[1] > 20) + rng.normal(0, 5, 400)
    y = y.argsort().argsort() * n_labels // 400 * 1.0 if n_labels else y
    pool, counts = np.arange(400, dtype=np.uint32), np.empty(400)
    _kernels._bootstrap(pool, 400, np.random.default_rng(1), counts, pool.copy())
    trees = np.empty(1, np.intp), np.empty((800, 2), np.int32), np.empty(400)
    least, seeded = 1.0 if n_labels else 20.0, np.random.default_rng(1)
    _kernels.grow(bins, np.arange(3), y, n_labels, pool, 400, 3, least, seeded, *trees)

    rows = np.repeat(np.arange(400), counts.astype(int))
    peer = DecisionTreeClassifier() if n_labels else DecisionTreeRegressor(min_samples_leaf=20)
    peer.fit(bins.T[rows], y[rows])
    root = divmod(trees[1][0, _kernels.TEST], _kernels.N_BINS)
    assert root == (peer.tree_.feature[0], int(peer.tree_.threshold[0]))
    votes = np.zeros((400, max(n_labels, 1)))
    _kernels.add_votes(bins[:, rows].copy(), *trees, n_labels > 0, votes)
    answers = votes.argmax(axis=1) if n_labels else votes[:, 0]
    np.testing.assert_allclose(answers, peer.predict(bins.T[rows]))


@pytest.mark.parametrize("column", ["number", "label"])
def test_missforest_fills_one_column_as_well_as_scikit_learns_forest(column):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(700, 3)), columns=list("abc"))
    number = np.abs(X["a"]) + (X["b"] > 0) * X["c"] + rng.normal(0, 0.2, 700)
    truth = number if column == "number" else pd.qcut(number, 3, list("uvw")).astype(str)
    peer = (
        RandomForestRegressor(40, min_samples_leaf=3, max_features=2, random_state=0)
        if column == "number"
        else RandomForestClassifier(40, max_features=2, random_state=0)
    )
    expected = peer.fit(X[:400], truth[:400]).predict(X[400:])
    gappy = X.assign(y=truth.mask(X.index >= 400))

    def error(fills):
        return ((fills - truth[400:]) ** 2 if column == "number" else fills != truth[400:]).mean()

    fitted = MissForest().fit(gappy[:400])
    for filled in (MissForest().fit_transform(gappy), fitted.transform(gappy)):
        assert error(filled["y"][400:]) < 1.15 * error(expected)
    assert error(Iterative().fit_transform(gappy)["y"][400:]) > 1.5 * error(expected)


def test_missforest_splits_many_labels_into_sets():
    codes = np.arange(900) % 90
    X = pd.DataFrame({"place": pd.Categorical(codes), "odd": codes % 2 * 1.0})
    filled = MissForest().fit_transform(X.assign(odd=X["odd"].mask(X.index >= 810)))
    assert (filled["odd"].round() == X["odd"]).mean() > 0.99


def test_missforest_keeps_the_round_before_the_fills_stop_settling():
    table, target, _ = mixed_table(3)
    model = MissForest(n_estimators=10)
    filled = model.treat_training(table, target)[0]
    assert 1 < model.rounds_ < 10
    shorter = MissForest(model.rounds_, n_estimators=10).treat_once(table, target)
    np.testing.assert_array_equal(filled.values, shorter.values)


@pytest.mark.parametrize("seed", range(8))
def test_mice_draws_only_values_that_the_column_has(seed):
    table, target, new = mixed_table(seed)
    model = MICE()
    for filled, given in (
        (model.treat_training(table, target)[0], table),
        (model.treat_new(new), new),
    ):
        for j in np.flatnonzero(~np.isnan(table.values).all(axis=0)):
            assert set(filled.values[np.isnan(given.values[:, j]), j]) <= set(table.values[:, j])


def test_mice_keeps_the_spread_and_the_relations_of_numbers_and_labels():
    rng = np.random.default_rng(0)
    x = rng.normal(size=4000)
    label = (np.outer(x, [0, 1.5, -1.5]) + rng.gumbel(size=(4000, 3))).argmax(axis=1)
    full = pd.DataFrame({"x": x, "y": x + rng.normal(size=4000), "label": pd.Categorical(label)})
    gappy = full.copy()
    for name in ("y", "label"):
        gappy[name] = full[name].mask(rng.random(4000) < np.where(x > 0, 0.6, 0.2))

    def moments(frame):
        return [
            frame["y"].std(),
            frame["y"].corr(frame["x"]),
            *frame.groupby("label", observed=True)["x"].mean(),
        ]

    model = MICE()
    for filled in (model.fit_transform(gappy), model.transform(gappy)):
        np.testing.assert_allclose(moments(filled), moments(full), atol=0.05)


def test_donors_that_tie_all_give_and_their_shares_vary():
    """With no predictor, draws from the same five rows or in fixed shares would both be wrong."""
    table = to_table(np.append(np.arange(50.0), np.full(450, np.nan))[:, None])
    target = no_classes(np.ones(500))
    fills = [MICE(1, random_state=s).treat_once(table, target).values[50:] for s in range(100)]
    assert min(len(np.unique(x)) for x in fills) > 30
    standard_error = np.arange(50).std() / 50**0.5
    assert np.std([x.mean() for x in fills]) == pytest.approx(standard_error, rel=0.25)


def test_linear_draws_have_the_covariance_of_least_squares():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2, 200)) + 1
    X[1] += X[0]
    y, design = X[0] - X[1] + rng.normal(size=200), np.column_stack([*X, np.ones(200)])
    best, (squares,), *_ = np.linalg.lstsq(design, y)
    draws = [
        np.append(*posterior.draw_linear(X.copy(), y, np.ones(200), rng)[1:]) for _ in range(2000)
    ]
    np.testing.assert_allclose(np.mean(draws, axis=0), best, atol=0.01)
    expected = np.linalg.inv(design.T @ design) * squares / 197
    np.testing.assert_allclose(np.cov(draws, rowvar=False), expected, atol=0.001)


def test_logistic_draws_centre_on_scikit_learns_fit_and_vary_as_refits_do():
    rng = np.random.default_rng(0)
    X, ones = rng.normal(size=(2, 600)), np.ones(600)
    scores = np.array([[0, 0], [1, 0], [-0.5, 0.5]]) @ X
    samples = [(scores + rng.gumbel(size=scores.shape)).argmax(axis=0) for _ in range(300)]
    refits = [posterior.draw_logistic(X, codes, ones, None, rng)[0] for codes in samples]
    draws = [posterior.draw_logistic(X, samples[0], ones, refits[0], rng)[1] for _ in samples]
    np.testing.assert_allclose(np.std(draws, axis=0), np.std(refits, axis=0), rtol=0.2)
    ours = softmax(np.vstack([0 * ones, refits[0] @ np.vstack([X, ones])]), axis=0)
    peer = LogisticRegression(C=1e4).fit(X.T, samples[0])
    np.testing.assert_allclose(ours.T, peer.predict_proba(X.T), atol=0.01)

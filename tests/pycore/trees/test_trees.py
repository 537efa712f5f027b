from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier

from pycore import BoostedTrees, Forest
from pycore.errors import Refusal
from pycore.foreign import one_hot
from pycore.trees._kernels import AT_MOST, EQUALS, LEAF
from pycore.trees.arrays import NO_LABEL_SETS, Tree, Trees
from pycore.validation import to_table


def mixed(n_classes, seed):
    """Numbers, and labels of which some are declared but absent; gaps in all but one column."""
    rng = np.random.default_rng(seed)
    numbers, label = rng.normal(size=(300, 3)), rng.integers(1, 41, 300)
    y = (numbers[:, 0] + numbers[:, 2] + 4 + label % 3).astype(int) % n_classes
    X = pd.DataFrame(numbers, columns=["a", "b", "c"])
    X.insert(1, "many", pd.Categorical.from_codes(label, [f"v{i:02}" for i in range(45)]))
    X["few"] = pd.Categorical.from_codes(label % 3, ["x", "y", "z"])
    gaps = rng.random(X.shape) < 0.2
    gaps[:, 3] &= seed > 0  # so that new rows have gaps where training had none
    return X.mask(gaps), y, rng.integers(1, 4, 300)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("n_classes", [2, 3])
def test_boosted_trees_predict_as_scikit_learn_does(n_classes, weighted):
    (X, y, weights), new = mixed(n_classes, 0), mixed(n_classes, 1)[0]
    weights = weights if weighted else None
    ours = BoostedTrees(max_iter=10).fit(X, y, weights)
    theirs = HistGradientBoostingClassifier(max_iter=10).fit(X, y, weights)
    assert any(len(trees.joined.label_sets) for trees in ours.trees_)
    np.testing.assert_allclose(ours.predict_proba(new), theirs.predict_proba(new), atol=1e-12)


@pytest.mark.parametrize("weighted", [False, True])
def test_forest_predicts_as_scikit_learn_does(weighted):
    (X, y, weights), new = mixed(3, 0), mixed(3, 1)[0]
    weights = weights if weighted else None
    ours = Forest(n_estimators=10).fit(X, y, weights)
    theirs = RandomForestClassifier(10, random_state=0).fit(one_hot(to_table(X)), y, weights)
    expected = theirs.predict_proba(one_hot(to_table(new)))
    np.testing.assert_allclose(ours.predict_proba(new), expected, atol=1e-12)


@pytest.mark.parametrize("factor, shift", [(1e-9, 0), (1, 1.7e9), (1e200, 0)])
def test_the_forest_does_not_depend_on_a_columns_unit(factor, shift):
    x = np.random.default_rng(0).normal(size=(200, 1))
    X, y = np.where(abs(x) > 2, np.nan, x * factor + shift), abs(x[:, 0]) > 0.7
    assert Forest(n_estimators=10).fit(X[:100], y[:100]).score(X[100:], y[100:]) > 0.95


def test_boosted_trees_say_when_they_made_no_split():
    X, y = np.arange(30.0)[:, None], np.arange(30) // 10
    assert "A leaf needs 20 rows" in BoostedTrees(max_iter=3).fit(X, y).notes()[0]
    assert not BoostedTrees(max_iter=3, min_samples_leaf=5).fit(X, y).notes()


def renamed(booster):
    del booster._predictors[0][0].raw_left_cat_bitsets


def reinterpreted(booster):
    booster._baseline_prediction += 1


@pytest.mark.parametrize("change", [renamed, reinterpreted])
def test_a_scikit_learn_with_other_private_parts_is_refused(change, monkeypatch):
    predict = HistGradientBoostingClassifier.predict_proba

    def predict_then_change(booster, X):
        chances = predict(booster, X)
        change(booster)
        return chances

    monkeypatch.setattr(HistGradientBoostingClassifier, "predict_proba", predict_then_change)
    with pytest.raises(Refusal, match=r"scikit-learn [\d.]+ keeps its boosted trees in a form"):
        BoostedTrees(max_iter=2).fit(*mixed(2, 0)[:2])


@pytest.fixture
def trees():
    """If x0 <= 0 the first leaf, else the second or third as x1 is or is not label 2."""
    nodes = [
        [0, 1, 2, AT_MOST],
        [LEAF, 0, 0, 0],
        [1, 3, 4, EQUALS],
        [LEAF, 1, 0, 0],
        [LEAF, 2, 0, 0],
    ]
    splits = np.array([[0, 0.25], [0, 0], [2, 0.5], [0, 0], [0, 0]])
    return Trees.join([Tree(np.array(nodes, np.int32), splits, NO_LABEL_SETS, np.eye(3))])


def test_a_gap_is_shared_between_the_branches(trees):
    totals = trees.total([[0, 2], [1, 2], [1, 0], [np.nan, 2], [np.nan, np.nan]])
    assert totals.tolist() == [*np.eye(3).tolist(), [0.25, 0.75, 0], [0.25, 0.375, 0.375]]


@pytest.mark.parametrize("root", [[0, 0, 0, AT_MOST], [9, 1, 2, AT_MOST], [0, 7, 7, 3]])
def test_damaged_trees_are_refused(trees, root):
    nodes = trees.joined.nodes.copy()
    nodes[0] = root
    with pytest.raises((ValueError, IndexError)):
        replace(trees, joined=trees.joined._replace(nodes=nodes)).total([[0, 0]])

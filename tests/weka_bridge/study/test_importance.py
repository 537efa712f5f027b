"""Shuffling finds the columns that a learner needs, at a cost that no table's size raises."""

import numpy as np
import pandas as pd
import pytest
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LogisticRegression

import weka_bridge
from weka_bridge.catalogue.learner import resolve_learners
from weka_bridge.run.design import Masking, make_folds
from weka_bridge.run.job import run_job
from weka_bridge.study import importance
from weka_bridge.study.importance import Shuffles, Shuffling


def table(n_rows, width, shift=0.0):
    """The last column decides most, and the one before it a little."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(n_rows, width))).add_prefix("x")
    odds = 2 * X.iloc[:, -1] + X.iloc[:, -2] + rng.logistic(size=n_rows)
    return weka_bridge.read(X.assign(y=np.where(odds > shift, "yes", "no")))


def stacked(data, folds=5):
    shuffling = Shuffling.within_bounds(data.table(), data.target(), folds)
    plain = make_folds(data, Masking(), folds=folds, seed=1, mask_seed=1)
    return shuffling, [shuffling.stacked(fold) for fold in plain]


def needs(data, folds=5):
    (learner,), (shuffling, tall) = resolve_learners([LogisticRegression()]), stacked(data, folds)
    done = [(fold.truth, run_job(fold.job(learner))) for fold in tall]
    names = [f"x{j}" for j in shuffling.columns]
    return Shuffles(0, names, shuffling.repeats, done).needs(0.05 / len(names))


def test_it_agrees_with_scikit_learn():
    data = table(1500, 5)
    X, y = data.xy()
    model = LogisticRegression().fit(X, y)
    theirs = permutation_importance(model, X, y, scoring="roc_auc", random_state=0)
    found = needs(data)
    assert [x.column for x in found if x.low > 0] == ["x4", "x3"]
    assert {x.column: x.loss for x in found} == pytest.approx(
        dict(zip(X, theirs.importances_mean, strict=True)), abs=0.015
    )


def test_folds_of_one_row_are_shuffled_too():
    assert needs(table(30, 2), folds=30)[0].loss > 0.1


@pytest.mark.parametrize("shape", [(30_000, 8), (300, 500)])
def test_the_cost_is_bounded(shape, monkeypatch):
    monkeypatch.setattr(importance, "MAX_CELLS", 2_000_000)
    shuffling, tall = stacked(table(*shape))
    assert sum(len(fold.test) for fold in tall) <= importance.MAX_PREDICTED_ROWS
    assert sum(fold.test.values.size for fold in tall) <= importance.MAX_CELLS
    assert {shape[1] - 1, shape[1] - 2} <= set(shuffling.columns)


def test_a_sample_keeps_a_rare_class_and_its_share():
    data = table(30_000, 8, shift=6.5)
    shuffling, tall = stacked(data)
    actual, weights = (
        np.concatenate([getattr(x.truth, k) for x in tall]) for k in ("actual", "weights")
    )
    copies, sizes = 1 + 8 * shuffling.repeats, data.target().class_weights()
    assert np.bincount(actual).min() / copies == sizes.min()
    assert np.bincount(actual, weights) / copies == pytest.approx(sizes)

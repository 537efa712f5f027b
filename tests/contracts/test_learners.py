"""What every learner in the table owes its users."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss
from sklearn.model_selection import cross_val_score

import weka_bridge
from weka_bridge.catalogue.notation import make_learner
from weka_bridge.catalogue.registry import LEARNERS, TREATMENTS

TREATED = [f"{name}+naivebayes" for name in TREATMENTS if name != "delete"]
everyone = pytest.mark.parametrize("name", LEARNERS)


def mixed(n=60, seed=0):
    rng = np.random.default_rng(seed)
    k = np.arange(n) % 3
    X = pd.DataFrame(
        {
            "size": np.where(rng.random(n) < 0.2, np.nan, k + rng.normal(0, 0.3, n)),
            "colour": pd.Categorical.from_codes(
                np.where(rng.random(n) < 0.2, -1, k), ["w", "v", "u", "never"]
            ),
        }
    )
    return X, pd.Series(pd.Categorical.from_codes(k, ["r", "p", "q"]), name="c")


def assert_distributions(probabilities, n_classes):
    assert probabilities.shape[1] == n_classes
    assert np.isfinite(probabilities).all() and (probabilities >= 0).all()
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)


@everyone
def test_predicts_each_of_three_classes(name):
    X, y = pd.DataFrame({"a": list("uvw") * 30}), list("pqr") * 30
    assert make_learner(name).fit(X, y).predict(X[:3]).tolist() == ["p", "q", "r"]


@everyone
def test_a_class_absent_from_a_fold_keeps_its_column(name):
    frame = pd.DataFrame({"a": ["u"] * 9 + ["v"], "c": ["p"] * 9 + ["q"]}, dtype="category")
    assert_distributions(weka_bridge.evaluate(name, frame).predictions.probabilities, 2)


@everyone
def test_predicts_a_row_with_nothing_observed(name):
    X = [[1, np.nan], [2, 1], [np.nan, 0], [4, 1]]
    model = make_learner(name).fit(X, [0, 1, 0, 1])
    assert_distributions(model.predict_proba([[np.nan, np.nan]]), 2)


@pytest.mark.parametrize("name", [*LEARNERS, *TREATED])
def test_a_column_observed_once(name):
    frame = pd.DataFrame({"a": list("uv") * 5, "x": [1.5] + [np.nan] * 9, "c": list("pq") * 5})
    frame = frame.astype({"a": "category", "c": "category"})
    assert_distributions(weka_bridge.evaluate(name, frame).predictions.probabilities, 2)


@everyone
def test_new_rows_are_matched_by_name_and_label(name):
    X, y = mixed()
    model = make_learner(name).fit(X, y)
    shuffled = X[["colour", "size"]].assign(
        colour=X.colour.cat.reorder_categories(["u", "never", "v", "w"]), extra=1
    )
    np.testing.assert_array_equal(model.predict_proba(shuffled), model.predict_proba(X))
    with pytest.raises(ValueError, match="'size'"):
        model.predict(X[["colour"]])


@everyone
def test_an_unseen_label_counts_as_missing(name):
    model = make_learner(name).fit(*mixed())
    new = pd.DataFrame({"size": [1.0] * 3, "colour": [None, "unheard of", pd.NA]})
    first, *others = model.predict_proba(new)
    np.testing.assert_allclose(others, [first, first])


@everyone
def test_probabilities_suit_scikit_learns_metrics(name):
    X, y = mixed(n=150)  # its classes are declared out of alphabetical order
    model = make_learner(name).fit(X, y)
    assert list(model.classes_) == ["p", "q", "r"]
    assert log_loss(y, model.predict_proba(X)) < np.log(3)
    assert model.describe().strip()


@pytest.mark.parametrize("name", [name for name, entry in LEARNERS.items() if not entry.is_weka])
def test_rows_without_a_class_change_nothing(name):
    X, y = mixed()
    more_X, more_y = mixed(n=10, seed=1)
    more_y[:] = np.nan
    padded = make_learner(name).fit(pd.concat([X, more_X]), pd.concat([y, more_y]))
    plain = make_learner(name).fit(X, y)
    np.testing.assert_array_equal(padded.predict_proba(X), plain.predict_proba(X))


@everyone
def test_weights_count_or_the_output_says_not(name):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.random(60), "c": pd.Categorical(list("pq") * 30)})
    plain = weka_bridge.from_frame(frame)
    heavy = weka_bridge.Dataset(
        **{**vars(plain.take(np.arange(60))), "weights": np.tile([9.0, 1], 30)}
    )
    reports = [weka_bridge.evaluate(name, data, folds=2) for data in (plain, heavy)]
    before, after = (report.predictions.probabilities[:, 0].mean() for report in reports)
    said = any("ignores instance weights" in note for note in reports[1].folds[0][1].notes)
    assert said or after > before + 0.05
    assert reports[1].scores["instances"] == 300


def test_a_learner_works_in_scikit_learns_cross_validation():
    assert cross_val_score(make_learner("knni+ila4"), *mixed(), cv=3).mean() > 0.8

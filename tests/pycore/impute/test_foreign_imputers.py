import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer, KNNImputer, SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler, StandardScaler

import weka_bridge
from pycore import ILA4, KNNI, MI, Indicator, Treated
from pycore.errors import Refusal
from pycore.impute import as_treatment


class ByFrame(TransformerMixin, BaseEstimator):
    def fit(self, X, y=None):
        numbers = X.select_dtypes("number")
        self.fills_ = {**X.mode().iloc[0], **numbers.mean()}
        return self

    def transform(self, X):
        return X.fillna(self.fills_)[X.columns[::-1]]


class ByArray:
    """No base class, no y, and it fills in place."""

    def fit(self, X):
        self.means = [np.nanmean(X[:, j]) for j in range(X.shape[1])]

    def transform(self, X):
        for j, mean in enumerate(self.means):
            X[np.isnan(X[:, j]), j] = mean
        return X


class ByFrameOfNumbers(BaseEstimator):
    def fit(self, X, y):
        self.means_ = X.mean()
        return self

    def transform(self, X):
        return X.fillna(self.means_)


BY_KIND = make_column_transformer(
    (SimpleImputer(), make_column_selector(dtype_include="number")),
    (SimpleImputer(strategy="most_frequent"), make_column_selector(dtype_include="category")),
)


def mixed(labels=("w", "v", "u")):
    random = np.random.default_rng(0)
    k = random.choice(3, 120, p=[0.25, 0.45, 0.3])
    X = pd.DataFrame(
        {"kind": pd.Categorical.from_codes(k, labels), "size": 100 * k + random.normal(size=120)}
    )
    gappy = X.assign(empty=np.nan)
    gappy.loc[::7, "kind"], gappy.loc[1::7, "size"] = np.nan, np.nan
    return X, gappy


@pytest.mark.parametrize("labels", [("w", "v", "u"), ("3", "1", "2"), (3, 1, 2)])
@pytest.mark.parametrize(
    "imputer", [SimpleImputer(), ByFrame(), ByArray(), ByFrameOfNumbers(), BY_KIND]
)
def test_mean_imputation_in_any_form_equals_ours(imputer, labels):
    X = mixed(labels)[1]
    theirs, ours = as_treatment(imputer), MI()
    pd.testing.assert_frame_equal(theirs.fit_transform(X[:80]), ours.fit_transform(X[:80]))
    pd.testing.assert_frame_equal(theirs.transform(X[80:]), ours.transform(X[80:]))
    pd.testing.assert_frame_equal(X, mixed(labels)[1])


def test_the_learner_behind_it_sees_labels():
    X, y = weka_bridge.read("breast-cancer").xy()
    theirs, ours = (clone(Treated(x, ILA4())).fit(X, y) for x in (SimpleImputer(), MI()))
    assert theirs.rules_ == ours.rules_
    assert theirs.describe().startswith("Missing values: SimpleImputer()\n")


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("imputer", [KNNImputer(), IterativeImputer()])
def test_labels_are_predicted_from_the_other_columns(imputer):
    full, X = mixed()
    filled = as_treatment(imputer).fit_transform(X)
    assert (filled["kind"] == full["kind"])[::7].mean() > 0.8  # the mode is right in under half


def test_a_pipelines_scaling_is_undone():
    X = np.random.default_rng(0).normal(size=(60, 3)) * [1, 10, 1000]
    X[::5, 0] = X[1::5, 2] = np.nan
    filled = as_treatment(make_pipeline(MinMaxScaler(), KNNImputer())).fit_transform(X)
    np.testing.assert_allclose(filled, KNNI().fit_transform(X))


def test_added_columns_reach_the_learner():
    X = mixed()[1][["size"]].to_numpy()
    theirs, ours = as_treatment(SimpleImputer(add_indicator=True)).fit(X), Indicator().fit(X)
    for rows in (X, X[:1]):
        np.testing.assert_allclose(theirs.transform(rows), ours.transform(rows))


def test_gaps_that_it_leaves_are_filled_and_said():
    imputer = as_treatment(FunctionTransformer(lambda X: X.fillna({"size": 0})))
    assert not imputer.fit_transform(mixed()[1]).isna().any(axis=None)
    assert "left gaps" in imputer.notes()[0]


@pytest.mark.parametrize(
    ("imputer", "message"),
    [
        (KNNImputer, r"write KNNImputer\(\)"),
        ("mi", "is not a treatment"),
        (StandardScaler(), "changed known cells of 'kind=u'"),
        (FunctionTransformer(lambda X: X.dropna()), r"returned a table of shape \(85, 2\)"),
        (FunctionTransformer(lambda X: X.astype(object).fillna({"kind": "?"})), "with '\\?'"),
        (FunctionTransformer(lambda X: 1 / 0), "given a DataFrame, ZeroDivisionError: [a-z ]+$"),
    ],
)
def test_what_is_no_imputer_is_refused(imputer, message):
    with pytest.raises(Refusal, match=message):
        as_treatment(imputer).fit(mixed()[1])

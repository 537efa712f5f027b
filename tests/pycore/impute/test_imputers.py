import numpy as np
import pandas as pd
import pytest
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer, KNNImputer, SimpleImputer
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

from pycore import CCMVI, KNNI, MCV, MCVRC, MI, MICE, Indicator, Iterative, MissForest
from pycore.impute.base import fill_gaps
from pycore.impute.scoring import score_fills
from pycore.missingness import Mask
from pycore.neighbours import search
from pycore.validation import to_table, to_target
from tests.reference.mixed_tables import mixed_table
from tests.reference.vdt import knn_fills

IMPUTERS = [MI, MCV, MCVRC, KNNI, CCMVI, Iterative, Indicator, MissForest, MICE]


def correlated(rows=300):
    """Complete numbers, and the same with gaps."""
    random = np.random.default_rng(0)
    full = random.normal(size=(rows, 2)) @ random.normal(size=(2, 6))
    full = (full + 0.4 * random.normal(size=full.shape)) * [1, 10, 100, 1, 1, 1]
    return full, np.where(random.random(full.shape) < 0.1, np.nan, full)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (MI(), SimpleImputer()),
        (MCV(), SimpleImputer(strategy="most_frequent")),
        (Indicator(), SimpleImputer(add_indicator=True)),
    ],
)
def test_simple_fills_equal_scikit_learns(ours, theirs):
    X = correlated()[1].round()
    np.testing.assert_allclose(ours.fit(X[:200]).transform(X), theirs.fit(X[:200]).transform(X))


def test_knni_equals_scikit_learns_on_scaled_numbers():
    X = correlated()[1]
    theirs = make_pipeline(MinMaxScaler(), KNNImputer()).fit(X[:200])
    expected = theirs[0].inverse_transform(theirs.transform(X))
    np.testing.assert_allclose(KNNI().fit(X[:200]).transform(X), expected, atol=1e-9)


@pytest.mark.parametrize("rows_in_block", [3, 128])
@pytest.mark.parametrize("seed", range(16))
def test_knni_equals_the_literal_version(seed, rows_in_block, monkeypatch):
    monkeypatch.setattr(search, "WORTH_SORTING", 0)
    monkeypatch.setattr(search, "ROWS_IN_BLOCK", rows_in_block)
    table, target, new = mixed_table(seed, rows=50)
    imputer = KNNI(3).fit_table(table, target)
    cells = imputer._hide_unseen(new).values
    expected = fill_gaps(knn_fills(table, target.weights, cells, 3), imputer.typical_)
    np.testing.assert_allclose(imputer.treat_new(new).values, expected, atol=1e-9)


def test_iterative_without_a_penalty_converges_to_scikit_learns():
    X = correlated()[1]
    limits = {"min_value": np.nanmin(X, axis=0), "max_value": np.nanmax(X, axis=0)}
    expected = IterativeImputer(LinearRegression(), max_iter=200, tol=1e-8, **limits).fit_transform(
        X
    )
    np.testing.assert_allclose(Iterative(60, alpha=1e-9).fit_transform(X), expected, atol=1e-3)


@pytest.mark.parametrize("imputer", [KNNI, Iterative, MICE])
def test_labels_and_numbers_predict_each_other(imputer):
    X = pd.DataFrame({"kind": ["ant", "cat", "elk"] * 20, "legs": [6, 4, 4] * 20})
    X["tall"] = X["kind"] == "elk"
    new = pd.DataFrame(
        {"kind": [None, None, "ant"], "legs": [6, 4, None], "tall": [False, True, None]}
    )
    filled = imputer().fit(X).transform(new)
    assert filled["kind"].tolist() == ["ant", "elk", "ant"]
    assert filled.loc[2, "legs"] == pytest.approx(6, abs=0.1)
    assert filled["tall"].tolist() == [False, True, False]


@pytest.mark.parametrize("imputer", IMPUTERS)
def test_a_frame_keeps_its_index_names_labels_and_observed_cells(imputer):
    X = pd.DataFrame(
        {
            7: pd.Categorical(["z", None, "a", "z"], ["z", "unused", "a"]),
            "size": [0.1, 0.7, np.nan, 1 / 3],
            "when": pd.to_datetime(["2020-01-01", None, "2020-01-03", "2020-01-02"]).as_unit("ms"),
        },
        index=list("wxyz"),
    )
    filled = imputer().fit_transform(X, ["p", "q", "p", "q"])
    assert not filled.isna().any(axis=None)
    pd.testing.assert_frame_equal(filled[X.columns].mask(X.isna()), X)


@pytest.mark.parametrize(
    "cells",
    [
        pd.date_range("2020-01-01 12:00", periods=3, tz="Europe/Berlin"),
        pd.date_range("2020-01-01 12:00", periods=3, unit="s"),
        pd.to_datetime([10**18 + 1, 10**18 + 10**9, 10**18 + 2 * 10**9 - 1]),
        pd.to_timedelta([1, 2, 3], unit="h"),
        pd.array([2**60 + 1, 2**61, 3 * 2**60 - 1], dtype="Int64"),
    ],
    ids=["time zone", "seconds", "nanoseconds", "durations", "long integers"],
)
def test_cells_that_no_float_can_hold_come_back_as_they_were(cells):
    X = pd.DataFrame({"a": cells}, index=[5, 5, 7])
    gappy = X.mask(np.array([[False], [True], [False]]))
    pd.testing.assert_frame_equal(MI().fit_transform(gappy), X, check_exact=True)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("imputer", IMPUTERS)
def test_awkward_columns_stay_and_get_sound_fills(imputer):
    X = pd.DataFrame(
        {
            "empty": np.nan,
            "no label seen": pd.Categorical([None] * 10, ["u", "v"]),
            "once": [5.0] + [np.nan] * 9,
            "constant": [0.1] * 9 + [np.nan],
            "huge": [-1.7e308] * 2 + [1.7e308] * 7 + [np.nan],
        }
    )
    model = imputer()
    for filled in (model.fit_transform(X, ["p"] * 8 + ["q", None]), model.transform(X)):
        assert filled.iloc[-1, :4].tolist() == [0, "u", 5, 0.1]
        assert np.isfinite(filled["huge"]).all()
    with pytest.raises(ValueError, match="'huge' holds infinity"):
        model.transform(X.assign(huge=np.inf))


@pytest.mark.parametrize("imputer", IMPUTERS)
def test_a_new_rows_fill_depends_on_no_other_new_row(imputer):
    table, target, new = mixed_table(7)
    model = imputer().fit_table(table, target)
    alone = [model.treat_new(new.take(slice(i, i + 1))).values[0] for i in range(len(new))]
    assert np.isnan(new.values).any()
    np.testing.assert_allclose(model.treat_new(new).values, alone)


@pytest.mark.parametrize("imputer", [MI, MCV, KNNI, Iterative, MissForest])
def test_weights_count(imputer):
    table = to_table(pd.DataFrame({"a": ["u", "u", "v", None], "b": [1, 1, 1, 1]}))
    target = to_target(["p"] * 4, [1, 1, 5, 1], 4)
    assert imputer().treat_training(table, target)[0].values[3, 0] == 1


def test_mcv_takes_the_mean_of_numbers_that_never_repeat():
    assert MCV().fit_transform([[1], [2], [9], [None]])[3, 0] == 4


def test_mcvrc_falls_back_on_mcv_where_a_class_has_no_value():
    X = pd.DataFrame({"a": ["u", None, "v", "v", None, None]})
    filled = MCVRC().fit_transform(X, ["p", "p", "q", "q", "r", None])
    assert filled["a"].tolist() == list("uuvvvv")


def test_ccmvi_moves_the_fills_of_a_row_far_from_its_centre():
    gap = np.nan
    p = [[4, 10], [6, 10], [4, 20], [6, 20], [5, gap], [9, gap], [1, gap]]
    imputer = CCMVI()
    filled = imputer.fit_transform([*p, [10, 0], [10, 100]], ["p"] * 7 + ["q"] * 2)
    np.testing.assert_allclose(filled[4:7, 1], [15, 15 + 5, 15 - 5])
    np.testing.assert_allclose(imputer.transform([[5.1, gap], [9, gap]])[:, 1], [15, 50])


def test_indicator_names_do_not_collide():
    X = pd.DataFrame({"a": [1, None], "a_missing": [1, 2]})
    imputer = Indicator().fit(X)
    assert list(imputer.transform(X)) == ["a", "a_missing", "a_missing_"]
    assert list(imputer.get_feature_names_out()) == ["a", "a_missing", "a_missing_"]


def test_scores_are_the_errors_on_the_hidden_cells():
    X = pd.DataFrame({"n": [0, 0, 3, 5], "label": ["u", "u", "u", "v"]})
    hidden = Mask(np.array([[0, 1], [0, 0], [0, 0], [1, 1]], dtype=bool), 3 / 8)
    score = score_fills(MCV(), to_table(X), to_target(["p"] * 4, None, 4), [hidden])
    variance = X["n"].var(ddof=0)
    assert score.numeric_rmse == pytest.approx(5 / variance**0.5)
    assert score.nominal_error == 0.5
    assert score.relative_error == pytest.approx((25 / variance + 1) / (16 / variance + 1))


@pytest.mark.parametrize("imputer", IMPUTERS)
def test_an_identifier_with_many_labels_costs_little_memory(imputer):
    ids = pd.Categorical.from_codes([0, -1, 50_000, 99_999], range(100_000))
    X = pd.DataFrame({"id": ids, "x": [1, 2, None, 4]})
    assert not imputer().fit_transform(X, ["p"] * 4).isna().any(axis=None)


def test_one_stray_value_does_not_blind_knni_to_its_column():
    x = np.linspace(0, 1, 200)
    X = np.column_stack([np.append(x[:-1], 99999), np.random.default_rng(0).random(200), x])
    filled = KNNI().fit(X).transform([[0.1, 0.5, np.nan], [0.9, 0.5, np.nan]])
    np.testing.assert_allclose(filled[:, 2], [0.1, 0.9], atol=0.07)

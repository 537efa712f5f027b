import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_iris, make_blobs
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score

from pycore.mixture import (
    GREM,
    LGREM,
    MEM,
    MENEM,
    NNEM,
    LGREMClassifier,
    LGREMImputer,
    mean_class_error,
    paper_set,
    search,
)
from pycore.validation import to_table

CLUSTERERS = [LGREM, MEM, GREM, MENEM, NNEM]
NAN = np.nan
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "ignore:Every start collapsed")


def masked(X, rate=0.2, seed=0):
    return np.where(np.random.default_rng(seed).random(X.shape) < rate, NAN, X)


def awkward_tables():
    X = masked(paper_set(1)[0][::5])
    huge = np.finfo(float).max
    return {
        "constant and empty columns": np.column_stack([X, np.full(30, 7.0), np.full(30, NAN)]),
        "empty rows": np.vstack([X, np.full((9, 4), NAN)]),
        "duplicate rows": np.repeat(X[::10], 10, axis=0),
        "equal columns": X[:, [0, 0, 1]],
        "near 1e300": X * 1e299,
        "whole range": np.vstack([X, [[huge] * 4, [-huge] * 4]]),
        "tiny": X * 1e-310,
        "one outlier": np.vstack([X, [1e300, 1, NAN, 1]]),
        "observed once": np.column_stack([X, [1.0] + [NAN] * 29]),
        "never together": np.where(np.eye(4)[np.arange(30) % 4], paper_set(1)[0][::5], NAN),
        "more columns than rows": masked(np.random.default_rng(0).normal(size=(6, 15))),
    }


@pytest.mark.parametrize("name", awkward_tables())
def test_awkward_data_never_gives_nan(name):
    X = awkward_tables()[name]
    new = np.vstack([X, np.full((3, X.shape[1]), [[NAN], [1e308], [-1e300]])])
    new[-2:, 0] = NAN
    for method in CLUSTERERS:
        model = method(2, n_init=2, max_iter=20).fit(X)
        assert_allclose(model.predict_proba(new).sum(axis=1), 1)
        assert np.isfinite([*model.score_samples(new), model.bic(X), *model.means_.flat]).all()
        assert "nan" not in model.describe()
    imputer = LGREMImputer(n_init=1).fit(X)
    filled = imputer.transform(new)
    assert np.isfinite(filled).all()
    assert_array_equal(filled[~np.isnan(new)], new[~np.isnan(new)])
    y = [2] + [0, 1] * len(X)  # the class 2 has one row
    assert_allclose(LGREMClassifier().fit(X, y[: len(X)]).predict_proba(new).sum(axis=1), 1)


@pytest.mark.parametrize("X", [np.full((5, 2), NAN), np.ones((5, 2)), np.ones((1, 3))])
def test_data_without_variation_is_one_cluster(X):
    assert LGREM().fit_predict(X).tolist() == [0] * len(X)
    assert np.isfinite(LGREMImputer().fit_transform(X)).all()


@pytest.mark.parametrize("model", [LGREM(), LGREMClassifier(), LGREMImputer()], ids=repr)
def test_infinity_and_very_wide_tables_are_refused(model):
    with pytest.raises(ValueError, match="'x1' holds infinity"):
        model.fit([[1, np.inf], [2, 3]], [0, 1])
    with pytest.raises(ValueError, match="at most 1,000 numeric columns"):
        model.fit(np.eye(2).repeat(600, axis=1), [0, 1])


def test_more_clusters_than_distinct_rows_is_an_error():
    with pytest.raises(
        ValueError, match="3 clusters need as many distinct rows, but the data has 2"
    ):
        LGREM(3).fit([[0, 1], [1, 0]] * 10)


@pytest.mark.parametrize(
    "option",
    [
        {"n_components": 0},
        {"n_init": 1.5},
        {"init": "best"},
        {"tol": NAN},
        {"max_donors": 0},
        {"repair_variance": "no"},
        {"random_state": "one"},
    ],
    ids=str,
)
def test_a_wrong_option_is_named(option):
    with pytest.raises(ValueError, match=f"{next(iter(option))} must be"):
        LGREM(**option).fit(np.eye(3))


def test_a_collapsed_start_is_taken_only_with_a_warning():
    X, y = load_iris(return_X_y=True)
    model = LGREM(3).fit(X)
    assert not model.collapsed_
    assert mean_class_error(y, model.labels_) == pytest.approx(5 / 150)
    with pytest.warns(ConvergenceWarning, match="collapsed"):
        assert LGREM(2, n_init=2).fit(np.repeat(np.eye(2), 10, axis=0)).collapsed_


def test_an_unsettled_fit_says_so():
    model = LGREM(3, n_init=1, max_iter=3).fit(paper_set(2)[0])
    assert not model.converged_
    assert model.notes() == ["The likelihood had not settled after 3 iterations."]


@pytest.mark.parametrize("spread", [1, 0.02], ids=["loose", "tight"])
def test_bic_finds_the_number_of_clusters(spread):
    X, y = make_blobs(
        240, centers=[[0, 0, 0], [9, 9, 0], [0, 9, 9]], cluster_std=spread, random_state=0
    )
    X[::8, 2] = NAN
    model = LGREM(n_init=6).fit(X)
    assert adjusted_rand_score(y, model.labels_) == 1
    assert_array_equal(model.means_, LGREM(3, n_init=6).fit(X).means_)


def test_tied_values_neither_multiply_clusters_nor_hide_a_real_group():
    rng = np.random.default_rng(0)
    y = np.arange(200) % 2
    X = np.column_stack([y * rng.integers(5, 8, 200), rng.normal(size=200), np.ones(200)])
    model = LGREM(n_init=5).fit(X)
    assert adjusted_rand_score(y, model.labels_) == 1
    assert "Left out, as they never take two values: 'x2'." in model.notes()
    assert LGREM().fit(rng.normal(size=(100, 2)).round(1)).n_components_ == 1


@pytest.mark.parametrize("with_noise", [False, True])
def test_clusters_that_show_only_in_labels_are_found(with_noise):
    rng = np.random.default_rng(0)
    y = np.arange(120) % 2
    flipped = y[:, None] ^ (rng.random((120, 8)) < 0.1)
    X = pd.DataFrame(np.array(["n", "y"])[flipped]).mask(rng.random((120, 8)) < 0.1)
    if with_noise:
        X["noise"] = rng.normal(size=120)
    assert adjusted_rand_score(y, LGREM(2, n_init=2).fit_predict(X)) > 0.9


def test_densities_are_in_the_users_units():
    X = masked(paper_set(1)[0])
    small, large = (LGREM(3, n_init=1).fit(X * unit) for unit in (1, 10))
    shift = np.log(10) * (~np.isnan(X)).sum(axis=1)
    assert_allclose(large.score_samples(X * 10), small.score_samples(X) - shift, atol=1e-6)
    assert_allclose(large.covariances_, 100 * small.covariances_, rtol=1e-6)
    assert_allclose(small.predict_proba([[NAN] * 4])[0], small.weights_)


@pytest.mark.parametrize("method", CLUSTERERS)
def test_a_new_row_does_not_depend_on_its_companions(method):
    X, _ = paper_set(1)
    X[::4, 2] = X[::3, 3] = NAN
    model, new = method(3, n_init=1).fit(X), masked(paper_set(1, seed=1)[0][::15], 0.4)
    singly = np.vstack([model.fill(to_table(row[None])) for row in new])
    assert_allclose(model.fill(to_table(new)), singly)
    assert np.isfinite(singly).all()


def test_gaps_in_a_column_that_was_complete_use_the_other_cells():
    X = np.linspace(0, 1, 40)[:, None] * [1, 10]
    assert_allclose(LGREMImputer(1).fit(X).transform([[NAN, 9]]), [[0.9, 9]], atol=1e-3)


def test_a_label_is_filled_with_its_clusters_mode():
    sizes = np.r_[np.linspace(0, 1, 20), np.linspace(9, 10, 20)]
    kinds = pd.Categorical(["small"] * 20 + ["big"] * 20, categories=["unused", "small", "big"])
    X = pd.DataFrame({"size": sizes, "kind": kinds})
    filled = LGREMImputer(2).fit_transform(X.assign(kind=X.kind.mask(X.index % 5 == 0)))
    pd.testing.assert_frame_equal(filled, X)


def test_weights_count_like_repeated_rows():
    X, y = paper_set(1)
    X[::4, 3] = NAN
    counts = np.arange(150) % 3
    weighted = MEM(3, n_init=3).fit(X, sample_weight=counts)
    repeated = MEM(3, n_init=3).fit(X.repeat(counts, axis=0))
    assert len(weighted.labels_) == 150
    assert_allclose(np.sort(weighted.means_, axis=0), np.sort(repeated.means_, axis=0), atol=1e-6)

    X = paper_set(2)[0]
    weighted = LGREMClassifier(1).fit(X, y, counts)
    repeated = LGREMClassifier(1).fit(X.repeat(counts, axis=0), y.repeat(counts))
    for ours, theirs in zip(weighted.mixtures_.values(), repeated.mixtures_.values(), strict=True):
        assert_allclose(ours.means, theirs.means, atol=1e-9)
        assert_allclose(ours.covariances, theirs.covariances, atol=1e-9)


def test_the_donor_cap_is_seeded_and_spares_rare_features():
    X, y = make_blobs(6000, 4, centers=3, random_state=0)
    X = masked(X)
    X[40:, 3] = NAN
    tracemalloc.start()
    model = LGREM(3, n_init=2, max_iter=20, max_donors=300).fit(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 6000**2  # an n x n matrix would take eight times that
    assert model.filler_.donors.gives.sum(axis=1).tolist() == [300] * 3 + [
        np.isfinite(X[:, 3]).sum()
    ]
    assert adjusted_rand_score(y, model.labels_) > 0.8
    assert_array_equal(LGREM(**model.get_params()).fit(X).means_, model.means_)


@pytest.mark.parametrize("n_rows", [search.SMALL_ROWS + 100, search.SAMPLE_ROWS[0] + 200])
@pytest.mark.parametrize("method", CLUSTERERS)
def test_the_shortcuts_find_the_clusters_of_the_full_method(method, n_rows):
    X = masked(make_blobs(n_rows, 4, centers=4, random_state=1)[0], 0.1)
    quick, full = (method(4, n_init=4, tol=1e-3, max_donors=n).fit(X) for n in (2000, None))
    assert adjusted_rand_score(full.labels_, quick.labels_) > 0.98
    assert quick.score(X) == pytest.approx(full.score(X), abs=0.01)


def test_the_imputers_shortcuts_fill_as_well_as_the_full_method():
    whole = make_blobs(400, 5, centers=3, cluster_std=3, random_state=2)[0]
    quick, full = (LGREMImputer(max_donors=n).fit_transform(masked(whole)) for n in (2000, None))
    assert np.mean((quick - whole) ** 2) < np.mean((full - whole) ** 2)


def test_bic_finds_the_clusters_of_large_data():
    X, y = make_blobs(3000, 4, centers=4, random_state=1)
    model = LGREM().fit(masked(X))
    assert adjusted_rand_score(y, model.labels_) > 0.95
    assert model.n_components_ == 4 and not model.notes()


@pytest.mark.parametrize("field", ["rows", "values", "gives", "weights"])
def test_damaged_donors_are_refused_before_a_kernel_reads_them(field):
    X = masked(paper_set(1)[0])
    model = LGREM(1).fit(X)
    donors = model.filler_.donors
    shorter = replace(donors, **{field: getattr(donors, field)[..., :-1]})
    model.filler_ = replace(model.filler_, donors=shorter)
    with pytest.raises(ValueError, match="The donors do not match"):
        model.fill(to_table(X))


def test_wide_data_is_clustered():
    X, y = make_blobs(300, search.MOST_COLUMNS + 5, centers=3, random_state=0)
    assert adjusted_rand_score(y, LGREM(3).fit_predict(masked(X, 0.1))) == 1


def test_a_sample_without_enough_distinct_rows_gives_way_to_all_rows():
    X = np.vstack([np.zeros((5000, 2)), np.eye(2)])
    assert LGREM(3, n_init=1).fit(X).n_components_ == 3


def test_the_classifier_is_no_surer_than_it_is_right():
    """Each column four times over, with heavy tails, makes Bayes' rule far too sure."""
    rng = np.random.default_rng(0)
    y = np.arange(1600) % 2
    labels = (rng.random((1600, 3)) < 0.35 + 0.3 * y[:, None]).repeat(4, axis=1)
    X = pd.DataFrame(labels).assign(x=rng.standard_t(2, 1600)).rename(columns=str)
    chances = LGREMClassifier(1).fit(X[:600], y[:600]).predict_proba(X[600:])
    right = chances.argmax(axis=1) == y[600:]
    assert chances.max(axis=1).mean() == pytest.approx(right.mean(), abs=0.04)


def test_the_classifier_gives_a_split_class_two_components():
    X, blob = make_blobs(300, centers=[[-6, 0], [0, 0], [6, 0]], random_state=0)
    X[::6, 1] = NAN
    model = LGREMClassifier().fit(X, np.where(blob == 1, "middle", "sides"))
    assert model.size() == (3, "components")
    assert model.predict([[-6, NAN], [0, NAN], [6, 0]]).tolist() == ["sides", "middle", "sides"]
    assert "Class sides (prior 0.67)" in model.describe()


def test_a_large_class_chooses_components_on_a_sample_and_fits_them_to_all_rows():
    X, blob = make_blobs(1500, centers=[[-6, 0, 0], [0, 0, 0], [6, 0, 0]], random_state=0)
    X[6:, 2] = NAN
    capped, exact = (LGREMClassifier(2, max_donors=n).fit(X, blob == 1) for n in (100, None))
    assert [len(mixture.weights) for mixture in capped.mixtures_.values()] == [2, 1]
    centres = [np.sort(model.mixtures_[0].means[:, 0]) for model in (capped, exact)]
    assert_allclose(*centres, atol=1e-4)


def test_the_classifier_learns_how_labels_go_together():
    X = pd.DataFrame([["a", "a"], ["b", "b"], ["a", "b"], ["b", "a"]] * 40)
    y = X[0] == X[1]
    assert LGREMClassifier().fit(X, y).score(X, y) == 1


def test_a_feature_that_a_class_never_shows_does_not_rule_it_out():
    rng = np.random.default_rng(0)
    y = np.arange(400) % 2
    X = rng.normal(size=(400, 2)) + np.outer(y, [3, 0])
    X[y == 1, 1] = NAN
    assert LGREMClassifier().fit(X, y).predict([[3, 2], [0, 0]]).tolist() == [1, 0]


def test_an_identifier_column_is_harmless():
    y = np.arange(20_000) % 2
    X = pd.DataFrame({"id": np.arange(20_000).astype(str), "x": y + np.linspace(0, 0.1, 20_000)})
    model = LGREMClassifier().fit(X, y)
    assert model.score(X, y) == 1
    assert "(19,970 more labels)" in model.describe()


def test_the_papers_sets():
    for number in (1, 2):
        X, y = paper_set(number, seed=3)
        with_outlier, classes = paper_set(number + 2, seed=3)
        assert np.bincount(y).tolist() == [50, 50, 50]
        assert_array_equal(with_outlier[:-1], X)
        assert_array_equal(classes, [*y, -1])
        assert with_outlier[-1, 1] == (X[:, 1].min() if number == 1 else X[:, 1].max())
        assert_array_equal(with_outlier[-1, [0, 2, 3]], X.max(axis=0)[[0, 2, 3]])
    assert_allclose(X[y == 1].mean(axis=0), [2, 2, 6, 2], atol=0.3)


@pytest.mark.parametrize(
    ("y", "clusters", "error"),
    [
        ([0, 0, 1, 1], [1, 1, 0, 0], 0),
        ([0, 0, 0, 0, 1], [1, 1, 1, 0, 0], 0.125),
        ([0, 0, 0, 1], [5, 5, 5, 5], 0.5),
        ([0, 0, 1, -1], [0, 2, 1, 1], 0.25),
    ],
)
def test_mean_class_error(y, clusters, error):
    assert mean_class_error(y, clusters) == error

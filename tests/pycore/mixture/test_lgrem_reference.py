"""The fast paths against the literal formulas, SciPy and scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import multivariate_normal
from sklearn.datasets import load_iris
from sklearn.mixture import GaussianMixture

import pycore
from pycore.mixture import LGREM, MEM, LGREMClassifier, LGREMImputer, categorical, regression
from pycore.mixture._kernels import regress
from pycore.mixture.gaussian import NumericRows
from pycore.validation import to_table
from tests.reference import lgrem as literal

pytestmark = pytest.mark.filterwarnings("ignore:Every start collapsed")


def blobs(seed, n=60, rates=(0, 0.1, 0.3, 0.2)):
    rng = np.random.default_rng(seed)
    y = np.arange(n) % 3
    X = rng.normal(size=(3, len(rates)))[y] * 2 + rng.normal(size=(n, len(rates)))
    X[rng.random(X.shape) < rates] = np.nan
    return literal.scale(X), y


def start_of(X, k=3, **options):
    return LGREM(k, n_init=1, max_iter=0, **options).fit(X).mixture_


def assert_same_fit(model, X, expected):
    labels, means, covariances, filled, log_likelihood = expected
    assert_array_equal(model.labels_, labels)
    assert_allclose(model.means_, means, rtol=0, atol=1e-9)
    assert_allclose(model.covariances_, covariances, rtol=0, atol=1e-9)
    assert_allclose(model.fill(to_table(X))[:, : filled.shape[1]], filled, rtol=0, atol=1e-9)
    assert model.score_samples(X).sum() == pytest.approx(log_likelihood, abs=1e-6)


@pytest.mark.parametrize("method", ["LGREM", "MEM", "GREM", "MENEM", "NNEM"])
@pytest.mark.parametrize("rates", [(0, 0.1, 0.3, 0), (0.4, 0.3, 0.5)], ids=["some", "all"])
def test_each_method_equals_its_formulas(method, rates):
    x, _ = blobs(1, rates=rates)
    model = getattr(pycore, method)(3, n_init=1, max_iter=15).fit(x)
    assert_same_fit(model, x, literal.fit(method, x, start_of(x), 15))


def test_lgrem_equals_its_formulas_at_convergence():
    x, _ = blobs(0)
    model = LGREM(3, n_init=1).fit(x)
    assert model.converged_
    assert_same_fit(model, x, literal.fit("LGREM", x, start_of(x), 500))


def test_variance_repair_equals_its_formula_and_restores_the_variance():
    x, _ = blobs(2)
    model = LGREM(3, n_init=1, max_iter=12, repair_variance=True).fit(x)
    assert_same_fit(model, x, literal.fit("LGREM", x, start_of(x), 12, repair=True))

    X = np.random.default_rng(0).normal(size=(600, 2))
    X[:300, 1] = np.nan
    assert LGREM(1).fit(X).covariances_[0, 1, 1] == pytest.approx(0.5, abs=0.1)
    repaired = LGREM(1, repair_variance=True).fit(X)
    assert repaired.covariances_[0, 1, 1] == pytest.approx(1, abs=0.15)


def test_a_component_without_donors_uses_all_rows():
    x, y = blobs(0, rates=(0, 0, 0.2))
    x[y == 0, 0] += 5
    x[y == 0, 2] = np.nan
    x = literal.scale(x)
    model = LGREM(2, n_init=1, max_iter=12).fit(x)
    assert_array_equal(model.labels_ == model.labels_[0], y == 0)
    assert_same_fit(model, x, literal.fit("LGREM", x, start_of(x, 2), 12))


@pytest.mark.parametrize("dense_cells", [0, 10**6], ids=["sparse", "dense"])
def test_nominal_columns_equal_their_formula(dense_cells, monkeypatch):
    monkeypatch.setattr(categorical, "DENSE_CELLS", dense_cells)
    monkeypatch.setattr(categorical, "DENSE_LEVELS", 0)
    x, y = blobs(4)
    codes = np.column_stack([y, np.arange(len(y)) % 2]).astype(float)
    codes[::7, 0] = codes[::5, 1] = np.nan
    X = pd.DataFrame(x).assign(a=pd.Categorical(codes[:, 0]), b=pd.Categorical(codes[:, 1]))
    expected = literal.fit("LGREM", x, start_of(X), 12, codes=codes, levels=(3, 2))
    assert_same_fit(LGREM(3, n_init=1, max_iter=12).fit(X), X, expected)


def test_the_start_is_k_means_on_observed_cells():
    x, _ = blobs(5)
    centres = start_of(x, init="random").means
    mean_filled = np.where(np.isnan(x), np.nanmean(x, axis=0), x)
    seeds = [np.abs(mean_filled - centre).sum(axis=1).argmin() for centre in centres]
    assert_allclose(centres, mean_filled[seeds])
    for ours, expected in zip(start_of(x), literal.k_means_start(x, seeds), strict=False):
        assert_allclose(ours, expected)


def test_widths_hold_out_500_of_many_rows():
    x, _ = blobs(6, n=700, rates=(0, 0.1))
    assert LGREM(1).fit(x).filler_.widths[1] == literal.widths_and_overall_fill(x)[0][1]


@pytest.mark.parametrize("width", regression.WIDTHS[::6])
def test_kernel_means_are_exact_near_and_far(width):
    y = np.random.default_rng(0).random((40, 3))
    y[30:, :2] *= 50
    found = regress(y.T.copy(), 2, np.arange(20, 40), np.arange(19), np.ones(19), 0.5 / width**2, 1)
    expected = [literal.kernel_mean(y, i, 2, [0, 1], np.arange(19), width) for i in range(20, 40)]
    assert_allclose(found[0], expected, rtol=0, atol=1e-12)


def test_densities_with_gaps_equal_scipys_marginals():
    rng = np.random.default_rng(0)
    x = np.where(rng.random((40, 11)) < 0.4, np.nan, rng.normal(size=(40, 11)))
    x[0] = np.nan
    roots, means = rng.normal(size=(2, 11, 11)), rng.normal(size=(2, 11))
    covariances = roots @ roots.mT
    found = NumericRows(x).log_density(means, covariances)
    assert_allclose(found[:, 0], 0, atol=1e-9)
    for c, i in np.ndindex(2, 39):
        o = ~np.isnan(x[i + 1])
        marginal = multivariate_normal(means[c, o], covariances[c][o][:, o])
        assert found[c, i + 1] == pytest.approx(marginal.logpdf(x[i + 1, o]))


@pytest.mark.filterwarnings("ignore:Best performing initialization")
def test_mem_on_complete_data_is_scikit_learns_mixture():
    x = literal.scale(load_iris().data)
    weights, means, covariances, _ = start_of(x)
    ours = MEM(3, n_init=1).fit(x)
    theirs = GaussianMixture(
        3,
        weights_init=weights,
        means_init=means,
        precisions_init=np.linalg.inv(covariances),
        tol=0,
        max_iter=ours.n_iter_,
    ).fit(x)
    assert_array_equal(ours.labels_, theirs.predict(x))
    assert_allclose(ours.means_, theirs.means_, atol=1e-10)
    assert_allclose(ours.covariances_, theirs.covariances_, atol=1e-10)
    assert_allclose(ours.predict_proba(x), theirs.predict_proba(x), atol=1e-9)
    assert_allclose(ours.score_samples(x), theirs.score_samples(x), atol=1e-9)
    assert ours.bic(x) == pytest.approx(theirs.bic(x))
    assert ours.bic_by_components_ == {3: pytest.approx(theirs.bic(x))}


def test_the_classifier_equals_its_formulas():
    x, y = blobs(7, n=61)
    new = blobs(8, n=20, rates=(0.3,) * 4)[0]
    model = LGREMClassifier(max_components=1).fit(x, y)
    bayes, fitted = literal.one_component_classifier(x, y, new), model.calibration_
    likelihoods = bayes / model.priors_
    lags = np.log(likelihoods.max(axis=1, keepdims=True) / likelihoods)
    odds = np.exp(fitted.offsets) * (1 + lags / fitted.reach) ** -fitted.power
    assert_allclose(model.predict_proba(new), odds / odds.sum(axis=1, keepdims=True), atol=1e-9)
    model.calibration_ = None
    assert_allclose(model.predict_proba(new), bayes, atol=1e-9)


def test_the_imputer_gives_the_clusterers_fills_in_the_users_units():
    x, _ = blobs(9)
    expected = literal.fit("LGREM", x, start_of(x), 8)[3]
    found = LGREMImputer(3, n_init=1, max_iter=8, max_donors=None).fit_transform(100 * x - 7)
    assert_allclose(found, 100 * expected - 7, atol=1e-7)


def test_the_imputer_weighs_the_fills_of_the_clusters_that_a_row_could_be_in():
    x, _ = blobs(9)
    imputer = LGREMImputer(3, n_init=1, max_iter=8).fit(x)
    model, (widths, overall) = imputer.clusterer_, literal.widths_and_overall_fill(x)
    fills = [literal.local_fill(x, model.labels_ == c, widths, overall) for c in range(3)]
    chances = model.predict_proba(x)
    chances[chances < 0.05 * chances.max(axis=1, keepdims=True)] = 0
    assert (np.count_nonzero(chances[np.isnan(x).any(axis=1)], axis=1) > 1).any()
    expected = np.einsum("ic,cij->ij", chances / chances.sum(axis=1, keepdims=True), fills)
    assert_allclose(imputer.transform(x), expected, atol=1e-9)


@pytest.mark.parametrize("width", regression.WIDTHS[[0, -1]])
def test_kernel_means_at_doubling_rates_leave_out_the_row_itself(width):
    y, rows = np.random.default_rng(0).random((70, 3)), np.arange(70)
    found = regress(y.T.copy(), 2, rows, rows, np.ones(70), 0.5 / 2**2, len(regression.WIDTHS))
    expected = [literal.kernel_mean(y, i, 2, [0, 1], rows[rows != i], width) for i in rows]
    assert_allclose(found[width == regression.WIDTHS][0], expected, rtol=0, atol=1e-8)

"""The search's short cuts, held to literal versions."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize

from pycore import Scorecard
from pycore.scorecard import candidates, pairs
from pycore.scorecard.bins import Bins
from pycore.scorecard.logit import Lesson, Logit
from pycore.scorecard.rounding import roundest
from pycore.scorecard.search import CardSearch, Draft, find_draft
from pycore.validation import to_table
from tests.reference.clinic import clinic

numbers = st.floats(allow_nan=False, allow_infinity=False)


@given(numbers, numbers)
def test_a_round_number_lies_within_its_bounds(a, b):
    low, high = sorted([a, b])
    assert low == high or low < roundest(low, high) <= high


def test_round_dates_begin_years_or_months():
    def between(*days):
        times = np.array(days, "datetime64[ms]").astype(float)
        return str(np.datetime64(int(roundest(*times, is_date=True)), "ms"))[:10]

    assert between("2019-11-20", "2020-04-03") == "2020-01-01"
    assert between("2020-02-20", "2020-03-25") == "2020-03-01"


@pytest.mark.parametrize("n_classes", [2, 4])
def test_newtons_method_reaches_the_optimum(n_classes):
    rng = np.random.default_rng(0)
    features = np.vstack([np.ones(200), rng.normal(size=(3, 200))])
    chances = np.exp(rng.normal(size=(n_classes, 4)) @ features)
    chances, weights, ridge = chances / chances.sum(axis=0), rng.uniform(0.5, 2, 200), np.ones(4)
    outputs = n_classes - (n_classes == 2)

    def loss(flat):
        scores = np.vstack([np.zeros((n_classes - outputs, 200)), flat.reshape(-1, 4) @ features])
        logs = scores - np.log(np.exp(scores).sum(axis=0))
        return flat @ flat / 2 - weights @ (chances * logs).sum(axis=0)

    lesson = Lesson(chances[-outputs:], weights)
    fit = Logit(lesson, features, ridge, np.zeros((outputs, 4))).solved()
    assert fit.loss == pytest.approx(loss(fit.coefficients.ravel()))
    assert fit.loss < minimize(loss, np.zeros(4 * outputs)).fun + 0.05


def test_each_columns_best_gain_is_the_best_of_all_its_lines(monkeypatch):
    for cost in ("LINE_COST", "COLUMN_COST", "SLOPE_COST", "LABEL_COST"):
        monkeypatch.setattr(candidates, cost, 0)
    monkeypatch.setattr(pairs, "PAIRS", 0)
    X, y = clinic(2, 300)
    table = to_table(X)
    bins = [Bins.of(table, j) for j in range(X.shape[1])]
    draft = find_draft(bins, Lesson((y == "ill").to_numpy(float)[None], np.ones(300)), 2)
    fit, ridges = draft.fit, [candidates.GAP_RIDGE, candidates.RIDGE]

    def newton_gain(shape, gaps):
        rows = np.vstack([fit.features, gaps, np.where(gaps, 0, shape - shape[~gaps].mean())])
        hessian = rows * fit.curvatures[0] @ rows.T + np.diag([*fit.ridge, *ridges])
        slope = np.r_[0 * fit.ridge, rows[-2:] @ fit.residuals[0]]
        return slope @ np.linalg.solve(hessian, slope) / 2

    ranked = candidates.Candidates(bins, np.ones(300)).ranked(fit, draft.terms)
    gains = {term.place: gain for gain, term in ranked}
    for j in {0, 1, 2, 3, 4, 6, 7, 8} - {term.place for term in draft.terms}:
        cells, values = bins[j].values[bins[j].codes], bins[j].values
        if table.nominal[j]:
            shapes = [np.isin(cells, some) for k in (1, 2, 3) for some in combinations(values, k)]
        else:
            shapes = [cells.clip(a, b) / (b - a) for a, b in combinations(values, 2)]
        best = max(newton_gain(shape, bins[j].codes < 0) for shape in shapes)
        assert gains[j] == pytest.approx(best, rel=0.05 if table.nominal[j] else 1e-6)


@pytest.mark.parametrize("n_classes", [3, 4, 6])
def test_labels_that_first_share_a_line_are_told_apart_later(n_classes):
    for seed in range(4):
        rng = np.random.default_rng(seed)
        y = rng.choice(n_classes, 300, p=rng.dirichlet(np.full(n_classes, 8)))
        X = pd.DataFrame({"label": pd.Categorical(y)})
        assert Scorecard().fit(X, y).score(X, y) == 1


def test_a_label_can_leave_a_set_for_a_line_of_its_own():
    codes = np.arange(300) % 3
    bins = [Bins.of(to_table(pd.DataFrame({"label": pd.Categorical(codes)})), 0)]
    lesson = Lesson(np.array([[0.1, 0.6, 0.9]])[:, codes], np.ones(300))
    search = CardSearch(bins, lesson)
    start = Logit(lesson, np.ones((1, 300)), np.full(1, 0.01), np.zeros((1, 1)))
    both = candidates.Term(0, np.array([1, 2]), (codes > 0) - 2 / 3, 0)
    draft = search.grow(search._refit(Draft(bins, [], [None], start), [both]), 2)
    assert sorted(term.parts.tolist() for term in draft.terms) == [[1], [2]]
    np.testing.assert_allclose(draft.fit.chances, lesson.chances, atol=0.02)

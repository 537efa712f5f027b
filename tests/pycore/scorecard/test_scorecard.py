import re
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from pycore import Blend, Scorecard
from pycore.errors import Refusal
from pycore.schema import Target
from pycore.scorecard import classifier, search
from pycore.validation import to_table
from tests.pycore.ensemble.test_awkward_tables import CASES
from tests.reference import printed_card
from tests.reference.clinic import WARDS, clinic, clinic_card

both = pytest.mark.parametrize("n_classes", [2, 3])


@pytest.fixture
def untaught(monkeypatch):
    """For tests of the search alone, which is far quicker than its teacher."""
    monkeypatch.setattr(classifier, "teach", lambda x, y, _: np.full((len(x), y.n_classes), np.nan))


def assert_text_is_model(model, X):
    text, chances = model.describe(), pd.DataFrame(model.predict_proba(X))
    chances.columns = model.classes_.astype(str)
    for row, (_, wanted) in zip(X.to_dict("records"), chances.iterrows(), strict=True):
        exact, looked_up = printed_card.score(text, row)
        for label, chance in exact.items():
            assert chance == pytest.approx(wanted[label], rel=1e-12)
            cell = looked_up[label]
            if len(exact) > 1:
                assert abs(int(cell) - 100 * chance / max(exact.values())) <= 0.5 + 1e-9
            elif 0.005 < chance < 0.995:
                assert abs(int(cell.rstrip("%")) - 100 * chance) <= 0.5 + 1e-9


@both
def test_the_printed_text_alone_gives_the_models_probabilities(n_classes):
    assert_text_is_model(clinic_card(n_classes), clinic(n_classes, 200, seed=1)[0])


@pytest.mark.parametrize("seed", range(8))
def test_the_text_is_the_model_in_any_units(untaught, seed):
    X, y = clinic(2 + seed % 2, 300, seed)
    scale, shift = [(1e-9, 0), (-1, 0), (1, 1.7e9), (1e20, 0)][seed // 2]
    X = X.assign(age=X.age * scale + shift, seen=X.seen + pd.to_timedelta(X.index, "min"))
    model = Scorecard().fit(X, y)
    assert "\nage " in model.describe()
    assert_text_is_model(model, X[:60])


def test_it_finds_the_lines_that_made_the_data():
    model = clinic_card(2)
    text = model.describe()
    assert text.startswith("Scorecard: the chance that state is ill\n")
    for line in (
        r"age +for each full \d+ above [345]\d, up to [78]\d ",
        r"ph +for each full 0\.\d+ below 7\.\d+, down to 7",
        r"=dose +(at least 0\.7|for each full 0\.1 above 0\.[456],) ",
        r"ward +is 'not known', 'missing' or </script><b> ",
        r"seen +for each full \d+ days after 20",
        r"(weight .*; only if sex is m|sex +is m; only if weight is at least \d+) ",
        r"scan +is missing ",
    ):
        assert re.search(f"^{line}", text, re.M), text
    X, y = clinic(2, seed=1)
    teacher = Blend().fit(*clinic(2))
    ours, theirs = (roc_auc_score(y == "ill", m.predict_proba(X)[:, 0]) for m in (model, teacher))
    assert ours > theirs - 0.01


@both
def test_points_are_whole_and_no_two_lines_cancel(n_classes):
    model = clinic_card(n_classes)
    lines = model.card_.lines
    assert model.size() == (len(lines), "lines") and len(lines) <= 12
    for line in lines:
        assert all(type(x) is int for x in line.points + line.if_missing)
        assert min(line.points) >= 0 and max(line.points) > 0
    for a, b in combinations([line for line in lines if not line.given], 2):
        if a.column == b.column and a.test == b.test == "in":
            assert not set(a.marks) & set(b.marks)
        elif a.column == b.column and not model.columns_[a.column].is_nominal:
            assert max(a.marks) <= min(b.marks)


def test_a_line_on_two_columns_does_not_undo_a_line_on_one(untaught):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"x": rng.integers(0, 2, 2000), "z": rng.random(2000)})
    model = Scorecard().fit(X, 3 * X.x * (X.z > 0.2) - 2 > rng.logistic(size=2000))
    assert any(line.given for line in model.card_.lines)
    on_x = [line for line in model.card_.lines if line.column == 0]
    assert len({(line.test == ">=") == (line.points[0] > 0) for line in on_x}) <= 1


def test_near_copies_of_a_column_are_not_set_against_each_other(untaught):
    rng = np.random.default_rng(0)
    common, small = rng.normal(size=(2, 2000))
    X = np.column_stack([common, common + small / 10])
    model = Scorecard().fit(X, common + small > rng.logistic(size=2000))
    scores = [line.score(X)[:, 0] for line in model.card_.lines]
    assert np.corrcoef([*scores, scores[0]]).min() > -0.9


@pytest.mark.parametrize("max_lines", [1, 3])
def test_the_limit_on_lines_holds(untaught, max_lines):
    assert Scorecard(max_lines).fit(*clinic(3)).size().amount == max_lines


def test_a_gap_scores_the_average_unless_it_says_more(untaught):
    x = np.tile([0.0, 1.0], 200)
    y = (x == 1) ^ (np.arange(400) % 10 < 2)
    model = Scorecard().fit(x[:, None], y)
    assert model.predict_proba([[np.nan]])[0, 1] == pytest.approx(0.5, abs=0.05)
    x[:100], y[:100] = np.nan, True
    assert Scorecard().fit(x[:, None], y).predict_proba([[np.nan]])[0, 1] > 0.9


def test_points_count_for_the_rarer_class_or_the_one_named(untaught):
    X, y = clinic(2, 200)
    assert "state is well\n" in Scorecard(positive="well").fit(X, y).describe()
    with pytest.raises(Refusal, match="positive must be well or ill, not 'dead'"):
        Scorecard(positive="dead").fit(X, y)


@both
def test_an_explanation_adds_up(n_classes):
    model, (X, _) = clinic_card(n_classes), clinic(n_classes, 30, seed=1)
    for text, chances in zip(model.explain(X), model.predict_proba(X), strict=True):
        verdict, *lines = text.splitlines()
        assert len(lines) == model.size().amount + (n_classes > 2)
        totals = np.sum([list(map(int, line.split()[0].split("/"))) for line in lines], axis=0)
        assert re.findall(r" (-?\d+)(?::| \()", verdict) == list(map(str, totals))
        assert f"{chances[0]:.1%}" in verdict


def test_a_declared_label_without_rows_is_missing():
    X = clinic(2, 30)[0]
    never, gap = (clinic_card(2).predict_proba(X.assign(ward=x)) for x in ("never", None))
    np.testing.assert_array_equal(never, gap)
    assert clinic_card(2).wording().seen[3] == list(range(len(WARDS)))


def test_the_teacher_is_given_the_groups(monkeypatch):
    given, fit = [], Blend.fit_held_out
    monkeypatch.setattr(Blend, "fit_held_out", lambda m, x, y: given.append(y) or fit(m, x, y))
    rows = np.arange(40)
    target = Target("c", ("p", "q"), rows % 2, np.ones(40), groups=rows // 4)
    Scorecard().fit_table(to_table(rows[:, None]), target)
    np.testing.assert_array_equal(given[0].groups, rows // 4)


def test_a_wide_or_long_table_is_narrowed_first(untaught, monkeypatch):
    monkeypatch.setattr(search, "MAX_COLUMNS", 4)
    monkeypatch.setattr(classifier, "MAX_CELLS", 200)
    X = np.random.default_rng(0).normal(size=(300, 15))
    model = Scorecard(2).fit(X, X[:, 2] + X[:, 13] > 0)
    assert {line.column for line in model.card_.lines} == {2, 13}
    assert model.notes() == ["Scorecard learnt from a random 200 rows, to save time."]


def test_an_identifier_as_the_class_is_refused():
    with pytest.raises(Refusal, match="101 classes are too many for a scorecard"):
        Scorecard().fit(np.arange(101)[:, None], np.arange(101))


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("case", CASES)
def test_awkward_tables(case):
    X, y = CASES[case]
    model = Scorecard().fit(X, y)
    chances = model.predict_proba(X)
    np.testing.assert_allclose(chances.sum(axis=1), 1)
    assert not chances[:, ~np.isin(model.classes_, y)].any()
    assert model.describe() and len(model.explain(X[:1])) == 1
    if case in ("no columns", "constant"):
        assert "No column says enough to earn a line" in model.describe()
    if case == "only the gaps vary":
        assert model.score(X, y) == 1


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("scale", [1.7e308, 1e-310, 1e-320])
def test_slopes_at_the_ends_of_the_floats(untaught, scale):
    x = np.random.default_rng(0).uniform(-1, 1, 300)
    y = 4 * x > np.random.default_rng(1).logistic(size=300)
    assert Scorecard().fit(x[:, None] * scale, y).score(x[:, None] * scale, y) > 0.75

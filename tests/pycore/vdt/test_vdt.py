import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier

import weka_bridge
from pycore import MGEI, VDT, NearestNeighbours
from pycore.neighbours import search
from tests.reference.mixed_tables import mixed_table
from tests.reference.vdt import LiteralVDT
from tests.support import SHARED, needs_shared

SETTINGS = [
    {},
    {"min_view_share": 0, "smoothing": 1, "gap_vote": 0},
    {"min_view_share": 0.5, "n_neighbors": 1, "min_rows": 4},
    {"min_entropy": 0.9, "n_neighbors": 5, "smoothing": 0},
]


def two_views():
    """`a` decides, and `b` stands in for it wherever it is missing."""
    X = pd.DataFrame({"a": ["u", "u", None, "v", "v", None] * 10, "b": [0, 0, 0, 1, 1, 1] * 10})
    return X, pd.Series(list("pppqqq") * 10)


def assert_literal(model, table, target, new):
    options = {name: value for name, value in model.get_params().items() if name != "estimator"}
    expected = LiteralVDT(**options).fit(table, target).distribution(new.values)
    found = model.fit_table(table, target).distribution(new)
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-12)
    assert found.argmax(axis=1).tolist() == expected.argmax(axis=1).tolist()


@pytest.mark.parametrize("seed", range(60))
def test_equals_the_literal_version(seed):
    assert_literal(VDT(**SETTINGS[seed // 4 % 4]), *mixed_table(seed))


@pytest.mark.parametrize("name", ["labor", "iris", "glass"])
def test_equals_the_literal_version_on_real_data(name):
    data = weka_bridge.mask(name, 0.15).data
    train = np.arange(len(data)) % 3 > 0
    table = data.table()
    assert_literal(VDT(), table.take(train), data.target().take(train), table.take(~train))


@pytest.mark.parametrize("learner", [VDT, NearestNeighbours])
def test_neither_row_order_nor_block_size_matters(learner, monkeypatch):
    table, target, new = mixed_table(3)
    expected = learner().fit_table(table, target).distribution(new)
    monkeypatch.setattr(search, "STEPS_PER_CALL", 500)
    order = np.random.default_rng(0).permutation(len(table))
    found = learner().fit_table(table.take(order), target.take(order)).distribution(new)
    np.testing.assert_allclose(found, expected)


def test_prints_each_view_with_its_rows_and_unknown_rows():
    model = VDT().fit(*two_views())
    assert model.describe().splitlines()[3:] == [
        "view [a] (60 rows, 20 unknown)",
        "predicts p: p (20)",
        "predicts q: q (20)",
        "unknown: view [b] (20 rows, 0 unknown)",
        "|   predicts p: p (10)",
        "|   predicts q: q (10)",
        "",
        "Views: 2, leaves: 4, depth: 2",
    ]
    assert model.size() == (6, "nodes")


def test_explains_the_path_of_each_row():
    new = pd.DataFrame({"b": [0, 1, None], "a": ["v", "never seen", None]})
    assert [path.splitlines() for path in VDT().fit(*two_views()).explain(new)] == [
        ["view [a] predicts q", "leaf of 20 rows: q (93%)"],
        [
            "view [a] is unknown (a missing)",
            "view [b] predicts q",
            "leaf of 10 rows: q (88%)",
            "with the rows nearest on the features that it has: q (97%)",
        ],
        [
            "view [a] is unknown (a missing)",
            "view [b] is unknown (b missing)",
            "no training row went this way: p (50%)",
            "with the rows nearest on the features that it has: p (50%)",
        ],
    ]


@pytest.mark.parametrize("base", [None, LogisticRegression()], ids=repr)
def test_a_gap_that_training_never_had_is_answered_from_the_other_features(base):
    y = np.arange(400) % 2
    X = np.random.default_rng(0).normal(size=(400, 12)) + np.outer(y, [6, 3] + [0] * 10)
    X[200:, 0] = np.nan
    assert VDT(base).fit(X[:200], y[:200]).score(X[200:], y[200:]) > 0.88
    assert VDT(base, gap_vote=0).fit(X[:200], y[:200]).score(X[200:], y[200:]) == 0.5


@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is absent")
def test_graphviz_draws_names_as_they_are():
    X, y = two_views()
    name = 'say "a\\n" &amp; <b> \\N'
    dot = VDT().fit(X.rename(columns={"a": name}), y).to_dot()
    drawn = subprocess.run(["dot", "-Tsvg"], input=dot, capture_output=True, text=True, check=True)
    svg = ElementTree.fromstring(drawn.stdout)
    assert f"view [{name}]" in [text.text for text in svg.findall(".//{*}text")]
    assert len(svg.findall(".//{*}g[@class='edge']")) == 5


@pytest.mark.parametrize("learner", [VDT, MGEI])
@pytest.mark.parametrize("base", [LogisticRegression(), KNeighborsClassifier(), "j48"])
def test_takes_any_base_classifier(learner, base):
    base = weka_bridge.WekaClassifier(base) if isinstance(base, str) else base
    X, y = two_views()
    assert learner(base).fit(X, y).score(X, y) == 1


@pytest.mark.parametrize("seed", range(8))
def test_a_base_classifier_never_meets_a_gap_or_a_label_new_to_it(seed):
    table, target, new = mixed_table(seed, rows=40)
    probabilities = VDT(LogisticRegression()).fit_table(table, target).distribution(new)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)


@pytest.mark.parametrize("copies", [1, 20])
def test_an_identifier_is_in_no_view(copies):
    X, y = (pd.concat([part] * copies, ignore_index=True) for part in two_views())
    model = VDT().fit(X.assign(id=[f"row {i}" for i in range(len(X))]), y)
    assert model.describe() == VDT().fit(X, y).describe()
    assert model.notes() == ["Left out of every view as identifiers: 'id'."]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("learner", [VDT, MGEI, NearestNeighbours])
def test_awkward_columns_and_rows_give_sound_probabilities(learner):
    huge = np.repeat([-1.7e308, 1.7e308], 15)
    X = np.column_stack([huge, np.full(30, 7), np.full(30, np.nan), np.arange(30) * 1e-300])
    X[3] = np.nan
    model = learner().fit(X, ["p"] * 15 + ["q"] * 14 + ["alone"])
    probabilities = model.predict_proba(np.vstack([X, [0, 1e300, 1e300, 1e300]]))
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert model.predict(X[[0, 20]]).tolist() == ["p", "q"]
    with pytest.raises(ValueError, match="'x1' holds infinity"):
        model.predict([[0, np.inf, 0, 0]])


@pytest.mark.parametrize(
    "option",
    [{"min_rows": 0}, {"n_neighbors": 0}, {"min_view_share": 1.5}, {"min_entropy": np.nan}],
)
def test_a_bad_option_is_named(option):
    with pytest.raises(ValueError, match=next(iter(option))):
        VDT(**option).fit(*two_views())


def test_mgei_has_a_group_for_each_pattern_and_reserves_for_other_rows():
    model = MGEI(n_estimators=2).fit(*two_views())
    assert [member.view.features.tolist() for member in model.members_] == [[0, 1]] * 2 + [[1]] * 2
    assert len(MGEI(n_estimators=2, max_patterns=1).fit(*two_views()).members_) == 2
    new = pd.DataFrame({"a": ["v", None], "b": [None, None]})
    assert model.predict_proba(new).tolist() == [[0, 1], [0.5, 0.5]]
    assert "a, b" in model.describe()


def test_mgei_trusts_the_more_accurate_group():
    random = np.random.default_rng(0)
    y = np.arange(200) % 2
    X = np.column_stack([y, random.random(200)])
    X[:100, 0] = X[100:, 1] = np.nan
    accuracy = {int(m.view.features[0]): m.accuracy for m in MGEI().fit(X, y).members_}
    assert accuracy[0] > 0.9 > 0.7 > accuracy[1]


@needs_shared
def test_accuracy_on_the_suite():
    files = sorted((SHARED / "data/suite").glob("*_30.arff"))
    assert weka_bridge.compare(files, ["vdt"], n_jobs=1)["pct_correct"].mean() > 72

"""describe, mask and impute."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2_contingency, fisher_exact
from scipy.stats.contingency import association

import weka_bridge
from weka_bridge.catalogue.registry import TREATMENTS
from weka_bridge.measures.gaps import class_association

HEADER = """@relation 'odd one'
@attribute note string
@attribute 'a b' {u,'v w',never}
@attribute x numeric
@attribute day date yyyy-MM-dd
@attribute empty numeric
@attribute c {p,q}
@data
"""
ROWS = """'it is',u,0.1,2020-01-01,?,p,{2}
?,?,0.30000000000000004,2020-01-04,?,p
b,'v w',?,?,?,q,{0.5}
c,'v w',7,2020-02-01,?,?
"""


@pytest.fixture
def odd(tmp_path):
    (tmp_path / "odd.arff").write_text(HEADER + ROWS * 3)
    return tmp_path / "odd.arff"


def test_mask_blanks_exactly_and_reports_the_rate(cli, tmp_path):
    frame = pd.DataFrame(np.eye(10, 4), columns=list("wxyz")).assign(c=["p", "q"] * 5)
    weka_bridge.write(frame, tmp_path / "in.arff")
    done = cli("mask", tmp_path / "in.arff", "--rate", "50%", "-o", tmp_path / "out.arff")
    assert done.status == 0 and "20 cells" in done.err and "50.00%" in done.err
    masked = weka_bridge.read(tmp_path / "out.arff").to_frame()
    assert masked.isna().sum(axis=None).sum() == 20
    assert masked["c"].tolist() == frame["c"].tolist()


def test_mask_by_a_nominal_driver_beside_a_text_id(cli, tmp_path):
    rows = "".join(f"id{i},{'uv'[i % 2]},{i},{'pq'[i // 100]}\n" for i in range(200))
    attributes = ["id string", "g {u,v}", "x numeric", "c {p,q}"]
    header = "@relation r\n" + "".join(f"@attribute {a}\n" for a in attributes)
    (tmp_path / "in.arff").write_text(f"{header}@data\n{rows}")
    how = ["--rate", "0.3", "--mechanism", "mar", "--column", "x"]
    assert "'g'" in cli("mask", tmp_path / "in.arff", *how, "-o", tmp_path / "out.arff").err
    masked = weka_bridge.read(tmp_path / "out.arff").to_frame()
    assert masked.isna().sum().tolist() == [0, 0, 60, 0]
    assert masked["x"].isna().groupby(masked["g"]).mean().diff().iloc[-1] > 0.3


def test_mask_gives_the_gaps_of_compare():
    masked = weka_bridge.mask("iris", 0.4, "mnar", seed=3).data
    direct = weka_bridge.compare("iris", ["knn"], missing=0.4, mechanism="mnar", mask_seed=3)
    assert (
        weka_bridge.compare(masked, ["knn"])["confusion_matrix"][0] == direct["confusion_matrix"][0]
    )


@pytest.mark.parametrize("treatment", sorted(TREATMENTS.keys() - {"delete", "indicator"}))
def test_impute_changes_only_the_gaps_of_the_features(cli, odd, treatment):
    done = cli("impute", odd, "--treatment", treatment, "-o", odd.with_name("out.arff"))
    assert done.status == 0 and "Filled 9 cells" in done.err
    assert "'empty' (nothing observed)" in done.err
    assert ("looks better than it is" in done.err) == (treatment in ("mcvrc", "ccmvi"))
    before, after = weka_bridge.read(odd), weka_bridge.read(odd.with_name("out.arff"))
    assert (after.relation, after.attributes) == (before.relation, before.attributes)
    assert after.weights.tolist() == before.weights.tolist()
    np.testing.assert_array_equal(
        np.where(np.isnan(before.values), np.nan, after.values), before.values
    )
    assert np.isnan(after.values).sum(axis=0).tolist() == [3, 0, 0, 0, 12, 3]


def test_the_default_imputer_is_blind_to_the_class():
    data = weka_bridge.read("labor")
    shuffled = data.to_frame().assign(**{"class": data.xy()[1].to_numpy()[::-1]})
    ours, other = (weka_bridge.impute(source).data.values[:, :-1] for source in (data, shuffled))
    np.testing.assert_array_equal(ours, other)


def test_impute_takes_any_kind_of_last_column(odd):
    assert np.isnan(weka_bridge.impute(odd, has_class=False).data.values[:, -1]).sum() == 0
    assert np.isnan(weka_bridge.impute(odd, class_column="x").data.values[:, 2]).sum() == 3


def test_delete_drops_rows_and_indicator_adds_columns_before_the_class(odd):
    deleted = weka_bridge.impute(odd, "delete")
    assert (deleted.dropped, deleted.data.weights.tolist()) == (6, [2, 1] * 3)
    flagged = weka_bridge.impute(odd, "indicator").data
    assert list(flagged.to_frame())[-4:] == ["a b_missing", "x_missing", "day_missing", "c"]
    assert flagged.values[:4, -3].tolist() == [0, 0, 1, 0]
    assert flagged.class_attribute.name == "c"


def test_impute_writes_csv(cli, tmp_path):
    assert cli("impute", "labor", "-o", tmp_path / "out.csv").status == 0
    assert pd.read_csv(tmp_path / "out.csv").dropna().shape == (57, 17)


def test_score_ranks_the_imputers(cli):
    scores = json.loads(cli("impute", "iris", "--score", "--format", "json").out)
    errors = {score["treatment"]: score["relative_error"] for score in scores}
    assert list(errors.values()) == sorted(errors.values())
    assert errors["mi"] == 1 and errors["iterative"] < 0.5 and errors["knni"] < 0.5
    assert scores[0]["nominal_error"] is None
    assert "mcvrc *" in cli("impute", "weather", "--score").out


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["impute"], "-o"),
        (["impute", "--treatment", "knn", "-o", "out.arff"], "Did you mean 'knni'?"),
        (["impute", "--treatment", "mcvrc", "--no-class", "-o", "out.arff"], "--no-class"),
        (["impute", "-o", "odd.arff"], "is an input"),
        (["impute", "-o", "out.csv"], "instance weights"),
        (["mask", "--rate", "0.3", "-o", "odd.arff"], "is an input"),
        (["mask", "--rate", "30", "-o", "out.arff"], "such as 0.3"),
        (["mask", "--rate", "0.3", "--column", "c", "-o", "out.arff"], "is the class"),
        (["mask", "--rate", "0.3", "--driver", "x", "-o", "out.arff"], "--mechanism mar"),
    ],
)
def test_a_wrong_call_writes_nothing(cli, odd, monkeypatch, args, message):
    monkeypatch.chdir(odd.parent)
    done = cli(args[0], odd, *args[1:])
    assert done.status == 2 and message in done.err
    assert list(odd.parent.iterdir()) == [odd] and odd.read_text() == HEADER + ROWS * 3


def test_describe_counts_as_pandas_does(cli):
    X, y = weka_bridge.read("vote").xy()
    found = json.loads(cli("describe", "vote", "--format", "json").out)
    assert [column["missing"] for column in found["columns"]] == [*X.isna().sum(), 0]
    assert (found["complete_rows"], found["class_counts"]) == (232, y.value_counts().to_dict())
    patterns = X.isna().value_counts()
    assert found["n_patterns"] == len(patterns)
    assert [pattern["rows"] for pattern in found["patterns"]] == patterns.tolist()[:10]
    assert found["patterns"][1]["missing"] == X.columns[list(patterns.index[1])].tolist()


def test_the_class_test_equals_scipys():
    codes = np.repeat([0, 1], 100)
    gaps = np.zeros((200, 3), dtype=bool)
    gaps[70:115, 0] = gaps[95:101, 1] = True
    strengths, p_values = class_association(gaps, codes)
    common, rare = (pd.crosstab(gaps[:, j], codes).to_numpy() for j in (0, 1))
    assert strengths[0] == pytest.approx(association(common))
    assert p_values[0] == pytest.approx(chi2_contingency(common, correction=False).pvalue)
    assert p_values[1] == pytest.approx(fisher_exact(rare).pvalue, abs=0.01)
    assert np.isnan(p_values[2])


def test_describe_marks_telling_gaps_and_not_random_ones():
    assert (
        not weka_bridge.describe(weka_bridge.mask("glass", 0.2).data)
        .columns["predicts_class"]
        .any()
    )
    frame = pd.DataFrame({"a": [1, None] * 20, "b": [1, 1, None, None] * 10, "c": ["p", "q"] * 20})
    assert weka_bridge.describe(frame).columns["predicts_class"].tolist() == [True, False, False]


@pytest.mark.parametrize("format", ["table", "json", "csv", "markdown", "latex"])
@pytest.mark.parametrize("rows", ["", ROWS])
def test_describe_takes_any_file_and_class(cli, odd, format, rows):
    odd.write_text(HEADER + rows)
    for class_column in ("c", "x", "note"):
        done = cli("describe", odd, "-c", class_column, "--format", format)
        assert done.status == 0 and "a b" in done.out and "NaN" not in done.out

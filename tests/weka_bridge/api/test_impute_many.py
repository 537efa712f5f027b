"""Multiple imputation and Rubin's rules."""

import shutil
import subprocess
from io import StringIO
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.impute import KNNImputer

import weka_bridge
from weka_bridge import UsageError, impute_many, pool


def survey(rows=80):
    rng = np.random.default_rng(0)
    x = rng.normal(size=rows)
    frame = pd.DataFrame(
        {"x": x.round(3), "group": rng.choice(list("abc"), rows), "y": x + rng.normal(size=rows)}
    )
    return frame.mask(rng.random(frame.shape) < 0.15)


def regress(frame):
    groups = [frame["group"] == label for label in "bc"]
    X, y = np.column_stack([np.ones(len(frame)), frame["x"], *groups]), frame["y"].to_numpy()
    estimates, (squares,), *_ = np.linalg.lstsq(X, y)
    errors = np.sqrt(np.linalg.inv(X.T @ X).diagonal() * squares / (len(X) - 4))
    return SimpleNamespace(params=estimates, bse=errors, df_resid=len(X) - 4)


@pytest.mark.parametrize("last", ["y", "group", "count", "when", "flag"])
def test_a_frame_comes_back_complete_with_its_index_and_types(last):
    frame = survey().assign(
        count=pd.array([1, 2, None, 4] * 20, "Int64"),
        when=pd.to_datetime(["2020-01-01", None, "2020-03-05", "2021-01-01"] * 20),
        flag=pd.array([True, False, False, None] * 20, "boolean"),
    )
    frame = frame[[*frame.columns.drop(last), last]].set_axis(range(500, 420, -1))
    tables = impute_many(frame, 3)
    for table in tables:
        assert table.notna().all(axis=None)
        pd.testing.assert_frame_equal(table.mask(frame.isna()), frame)
    assert not tables[0].equals(tables[1])
    assert tables[0].equals(impute_many(frame, 2)[0])
    assert not tables[0].equals(impute_many(frame, 2, seed=2)[0])


def test_the_class_shapes_the_fills():
    frame = pd.DataFrame({"x": [0.0, 9.0] * 30 + [np.nan] * 10, "class": ["p", "q"] * 35})
    assert impute_many(frame, 2)[0]["x"].tolist() == [0, 9] * 35


def test_the_long_form_holds_the_given_table_and_each_completed_one(cli, tmp_path):
    given, out = tmp_path / "survey.csv", tmp_path / "long.csv"
    survey().to_csv(given, index=False, na_rep="?")
    done = cli("impute", given, "--multiple", 3, "-o", out)
    assert done.status == 0 and "then 3 completed ones" in done.err
    long = pd.read_csv(out)
    assert list(long) == [".imp", ".id", "x", "group", "y"]
    assert long[".id"].tolist() == [*range(1, 81)] * 4
    assert ",NA," in out.read_text()  # R reads an empty label as a label
    for number, table in enumerate([survey(), *impute_many(given, 3)]):
        part = long[long[".imp"] == number].iloc[:, 2:].reset_index(drop=True)
        pd.testing.assert_frame_equal(part.astype(object), table.astype(object))


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["--multiple", 5], "needs a file to write"),
        (["--multiple", 1, "-o", "out.csv"], "2 tables or more"),
        (["--multiple", 10**7, "-o", "out.csv"], "Draw fewer"),
        (["--multiple", 5, "--treatment", "knni", "-o", "out.csv"], "with mice, not knni"),
    ],
)
def test_a_wrong_call_writes_nothing(cli, tmp_path, monkeypatch, args, message):
    monkeypatch.chdir(tmp_path)
    done = cli("impute", "labor", *args)
    assert done.status == 2 and message in done.err
    assert not list(tmp_path.iterdir())


def test_one_fill_says_that_it_understates_the_spread(cli, tmp_path):
    assert "understates the spread" in cli("impute", "labor", "-o", tmp_path / "a.csv").err
    assert "understates" not in cli("impute", "iris", "-o", tmp_path / "b.csv").err


def test_impute_takes_a_foreign_imputer():
    result = weka_bridge.impute("labor", KNNImputer())
    assert (result.treatment, result.filled) == ("KNNImputer()", 326)
    assert result.data.attributes == weka_bridge.read("labor").attributes
    assert not np.isnan(result.data.values).any()


def test_pool_follows_rubins_rules():
    row = pool([1.0, 2.0, 3.0], [2.0] * 3).loc[0]
    assert row["std_error"] ** 2 == pytest.approx(4 + 4 / 3)
    assert row["df"] == pytest.approx(2 / 0.25**2)
    assert row["high"] - 2 == pytest.approx(2.036933 * row["std_error"])
    alike = pool([1.0, 1.0], [0.5, 0.5]).loc[0]
    assert [alike["low"], alike["p_value"]] == pytest.approx([0.020018, 0.0455], abs=1e-5)


def test_pool_matches_terms_by_name():
    estimates = [pd.Series({"a": 1, "b": 10}), pd.Series({"b": 12, "a": 1})]
    pooled = pool(estimates, [{"b": 1, "a": 3}] * 2)
    assert pooled[["estimate", "std_error"]].T.to_dict("list") == {"a": [1, 3], "b": [11, 2]}


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (([1.0], [1.0]), "two completed tables"),
        (([1.0, 2.0],), "their standard errors"),
        (([1.0, 2.0], [1.0]), "one standard error"),
        (([{"a": 1, "b": 1}, {"a": 1}],) * 2, "for 'b'"),
    ],
)
def test_pool_refuses_what_it_cannot_combine(args, message):
    with pytest.raises(UsageError, match=message):
        pool(*args)


def test_r_reads_the_long_form_and_pools_as_we_do(tmp_path):
    def r(program):
        command = ["Rscript", "-e", f"suppressMessages(library(mice)); {program}"]
        return subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)

    if not shutil.which("Rscript") or r("").returncode:
        pytest.skip("needs Rscript with the package mice")
    ours = pool(map(regress, impute_many(survey(), 5, output=tmp_path / "long.csv")))
    done = r(
        "tables <- as.mids(read.csv('long.csv', stringsAsFactors = TRUE));"
        "write.csv(summary(pool(with(tables, lm(y ~ x + group))), 'all', conf.int = TRUE))"
    )
    names = ["estimate", "std.error", "conf.low", "conf.high", "df", "p.value", "fmi"]
    np.testing.assert_allclose(ours, pd.read_csv(StringIO(done.stdout))[names], rtol=1e-6)

import csv
import io
import json
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

import weka_bridge
from pycore.base import TableClassifier
from tests.support import shared_files
from weka_bridge.catalogue.registry import BOOSTERS, DEFAULT_LEARNERS, LEARNERS, TREATMENTS


class Sleeper(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        time.sleep(600)

    def predict(self, X):
        raise NotImplementedError


def test_the_main_job(cli):
    done = cli("compare", "vote", "--format", "json")
    rows = json.loads(done.out)
    assert done.status == 0
    assert [row["learner"] for row in rows] == list(DEFAULT_LEARNERS)
    for row in rows:
        matrix = np.array(row["confusion_matrix"])
        assert (row["dataset"], row["error"], matrix.sum()) == ("vote", None, 435)
        assert row["pct_correct"] == pytest.approx(100 * matrix.trace() / 435)
        assert row["pct_correct"] > 85 and row["fit_seconds"] > 0 and row["model_size"] > 0


@pytest.mark.parametrize(
    "path", shared_files("data/uci/*.arff") + shared_files("data/papers/*.arff")
)
def test_published_files_run(path, cli):
    # Logistic is capped and the forest small, or a few of the files would take minutes.
    names = [
        "ila4",
        "vdt",
        "lgrem",
        "j48",
        "jrip",
        "logistic -M 3",
        "naivebayes",
        "randomforest -I 2",
    ]
    done = cli("compare", path, "-x", "2", *(f"-l{name}" for name in names))
    if path.stem == "airline":
        assert done.status == 1 and "-c NAME" in done.err
    else:
        assert done.status == 0, done.out


def test_formats_hold_the_same_figures(cli):
    def printed(format):
        return cli(
            "compare", "iris", "labor", "-l", "J48", "--metric", "log_loss", "--format", format
        )

    row = json.loads(printed("json").out)[0]
    assert float(next(csv.DictReader(io.StringIO(printed("csv").out)))["kappa"]) == row["kappa"]
    for format in ("table", "markdown", "latex"):
        out = printed(format).out
        assert f"{row['pct_correct']:.2f}" in out and f"{row['log_loss']:.3f}" in out
        assert "Weka 3.9.7" in out


def test_a_failure_stays_in_its_row(cli):
    done = cli("compare", "iris", "-l", "weka.classifiers.trees.M5P", "-l", "ila4")
    failed, finished = done.out.splitlines()[4:6]
    assert done.status == 1
    assert "failed" in failed and "Cannot handle" in failed
    assert finished.startswith("ila4") and "rules" in finished


@pytest.mark.parametrize(
    ("args", "status", "said"),
    [
        ("compare vote -l j84", 2, "Did you mean 'j48'"),
        ("compare vote -l mvc+j48", 2, "Did you mean 'mcv'"),
        ("compare vote -l mcv", 2, "mcv+j48"),
        ("compare vote -l j48 -l J48", 2, "twice"),
        ("compare vote -l j48 -x 1", 2, "at least 2"),
        ("compare vote -l j48 --missing 30", 2, "0.3"),
        ("compare vote -l j48 --metric acuracy", 2, "'accuracy'"),
        ("compare vote -l j48 --time-limit 0", 2, "above 0"),
        ("compare vote -l j48 --ignore nothing", 2, "no column"),
        ("compare weather -l j48 -x 15", 1, "fewer folds"),
        ("compare iris -l j48 -c 1", 1, "-c NAME"),
        ("compare absent.arff -l j48", 1, "absent.arff"),
        ("evaluate j48 -t iris -T iris --split-percentage 50", 2, "not both"),
        ("evaluate j48 -t iris -p 9", 2, "no column"),
    ],
)
def test_a_wrong_call_gets_one_line(cli, args, status, said):
    done = cli(*args.split())
    assert (done.status, done.out, done.err.count("\n")) == (status, "", 1)
    assert said in done.err


def test_the_seed_moves_the_folds_but_not_the_mask():
    one, two = (
        weka_bridge.compare("iris", ["naivebayes"], missing=0.3, seed=seed).iloc[0]
        for seed in (1, 2)
    )
    assert one.missing_rate == two.missing_rate == 0.3
    assert one.mae != two.mae


def test_the_title_gives_the_lowest_rate_of_blanks_first(cli):
    out = cli("compare", "weather", "iris", "-l", "naivebayes", "--missing", 0.099).out
    assert "9.8% to 10.7% of the values blanked" in out


def test_any_scikit_learn_classifier_can_stand_in_the_list():
    encoder = make_column_transformer((OneHotEncoder(), ["physician-fee-freeze"]))
    learners = [
        DecisionTreeClassifier(random_state=0),
        ("by name", make_pipeline(encoder, LinearSVC())),
        LogisticRegression(),
    ]
    tree, pipeline, needs_complete_rows = weka_bridge.compare("vote", learners).itertuples()
    assert tree.pct_correct > 90 and pipeline.pct_correct > 90 and pipeline.learner == "by name"
    assert "NaN" in needs_complete_rows.error


def test_unclassified_rows_are_explained():
    class Undecided(TableClassifier):
        def _fit(self, table, target):
            pass

        def _distribution(self, table):
            return np.zeros((len(table), 2))

    silent, ila4 = weka_bridge.compare("weather", [Undecided(), "ila4"]).to_dict("records")
    assert (silent["pct_correct"], silent["pct_unclassified"]) == (0, 100)
    assert "unclassified" in silent["notes"][0] and not ila4["notes"]


def test_a_time_limit_stops_python_and_weka_alike():
    learners = [Sleeper(), "randomforest -I 1000000", "weka.classifiers.rules.ZeroR"]
    errors = weka_bridge.compare("labor", learners, folds=2, time_limit=3, n_jobs=1).error
    assert list(errors) == ["Stopped at the time limit of 3 s."] * 2 + [None]


def test_files_of_one_name_are_not_merged(tmp_path):
    for folder, name in (("a", "iris"), ("b", "labor")):
        (tmp_path / folder).mkdir()
        weka_bridge.write(weka_bridge.read(name), tmp_path / folder / "data.arff")
    table = weka_bridge.compare([tmp_path / "a", tmp_path / "b"], ["j48"])
    assert list(table.dataset) == ["a/data.arff", "b/data.arff"]


def test_a_test_file_is_matched_by_name_and_label(tmp_path, cli):
    train, test = tmp_path / "train.arff", tmp_path / "test.arff"
    train.write_text(
        "@relation r\n@attribute a {u,v}\n@attribute c {p,q}\n@data\n" + "u,p\nv,q\n" * 5
    )
    test.write_text(
        "@relation r\n@attribute c {q,new,p}\n@attribute a {v,u}\n@data\np,u\nq,v\nnew,v\n"
    )
    for learner in ("ila4", "j48"):
        matrix = weka_bridge.evaluate(learner, train, test).evaluation.confusion
        assert matrix.tolist() == [[1, 0, 0], [0, 1, 0], [0, 1, 0]]
    assert "decided by a rule" in cli("evaluate", "ila4", "-t", train, "-T", test).out


@pytest.mark.parametrize("learner", ["vdt", "mi+j48"])
def test_a_tree_prints_as_dot(cli, learner):
    assert cli("evaluate", learner, "-t", "labor", "-g").out.startswith("digraph")
    assert "no graph" in cli("evaluate", "naivebayes", "-t", "labor", "-g").err


def test_a_huge_identifier_column_is_refused_as_it_is_until_it_is_ignored():
    frame = pd.DataFrame({"id": range(100_000), "a": list("uv") * 50_000, "c": list("pq") * 50_000})
    frame = frame.astype("category")
    with pytest.raises(ValueError, match="--ignore 'id'"):
        weka_bridge.compare(frame, as_is=True)
    assert weka_bridge.compare(frame, ["ila4"], ignore=["id"], folds=2).pct_correct[0] == 100


def test_learners_says_what_each_does_with_gaps(cli):
    listing = cli("learners").out
    count = len(LEARNERS) + len(BOOSTERS) + len(TREATMENTS)
    assert listing.count("Missing in training") == listing.count("Missing at prediction") == count
    for entry in weka_bridge.learners():
        assert all(entry["option_help"].values()), entry["name"]
    assert "confidence" in cli("learners", "j48").out


@pytest.mark.parametrize(
    ("args", "unwanted"),
    [
        (["--help"], "numpy pandas jpype sklearn"),
        (["compare", "--help"], "numpy pandas jpype sklearn"),
        (["compare", "weather", "-l", "ila4"], "jpype matplotlib"),
        (["rules", "ila4", "-t", "labor"], "jpype"),
        (["cluster", "iris", "-N", "3"], "jpype"),
        (["compare", "weather", "-l", "j48"], "pandas sklearn numba"),
        (["evaluate", "j48", "-t", "weather"], "pandas sklearn numba"),
        (["describe", "labor"], "pandas sklearn numba jpype"),
    ],
)
def test_nothing_heavy_is_imported_unasked(args, unwanted):
    code = (
        f"import sys; from weka_bridge.cli import run; assert run({args}) == 0;"
        f"assert not set({unwanted.split()}) & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0

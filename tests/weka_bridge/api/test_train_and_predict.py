import csv
import io
import json
import subprocess
import zipfile

import arff
import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import pycore
import weka_bridge
from tests.support import run_weka

HEADER = """@relation r
@attribute id string
@attribute c {q,p}
@attribute day date yyyy-MM-dd
@attribute a {u,v}
@attribute x numeric
@data
"""
ROWS = "".join(
    f"secret{i},{'pq'[i % 2]},2020-0{1 + i % 3}-01,{'uv?'[i % 2 if i % 7 else 2]},{i % 5}\n"
    for i in range(30)
)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "train.arff").write_text(HEADER + ROWS)
    return tmp_path


@pytest.fixture
def model(cli):
    done = cli("train", "ila4", "-t", "train.arff", "-c", "c", "--ignore", "x", "-o", "m.wbm")
    assert done.status == 0
    assert "(a = u)" in done.out
    return "m.wbm"


def records(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.mark.parametrize("learner", ["ila4 prediction=first", "knni+vdt", "lgrem"])
def test_predictions_are_those_of_the_estimator(cli, learner):
    X, y = weka_bridge.read("labor").xy()
    fitted = weka_bridge.make_learner(learner).fit(X, y)
    cli("train", learner, "-t", "labor", "-o", "m.wbm")
    out = cli("predict", "m.wbm", "labor", "--format", "csv").out
    table = pd.DataFrame(records(out))
    assert len(out.splitlines()) == len(X) + 1
    assert table["actual"].tolist() == y.tolist()
    assert table["predicted"].tolist() == fitted.predict(X).tolist()
    chances = table[[f"probability_{label}" for label in fitted.classes_]].map(float)
    np.testing.assert_array_equal(chances, fitted.predict_proba(X))
    reordered = X[X.columns[::-1]]
    np.testing.assert_array_equal(weka_bridge.load("m.wbm").predict_proba(reordered), chances)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("new.csv", "day,a\n2020-01-01,v\n2020-02-01,u\n"),
        (
            "new.arff",
            "@relation n\n@attribute a {w,v,u}\n@attribute c {p,q}\n@attribute day date yyyy\n"
            "@data\nv,?,2020\nu,?,2020\n",
        ),
    ],
)
def test_new_data_is_matched_by_name_and_label(cli, model, folder, name, text):
    (folder / name).write_text(text)
    rows = records(cli("predict", model, name).out)
    assert list(rows[0]) == ["row", "predicted", "probability_q", "probability_p"]
    assert [row["predicted"] for row in rows] == ["q", "p"]


def test_an_absent_column_is_named(cli, model, folder):
    (folder / "new.csv").write_text("day,c\n2020-01-01,p\n")
    done = cli("predict", model, "new.csv")
    assert (done.status, done.out) == (1, "")
    assert "lacks the column 'a'" in done.err


def test_a_file_without_rows_gives_only_a_header(cli, model, folder):
    (folder / "new.arff").write_text(HEADER)
    assert len(cli("predict", model, "new.arff", "--explain").out.splitlines()) == 1
    assert json.loads(cli("predict", model, "new.arff", "--format", "json").out) == []


def test_the_formats_and_the_function_agree(cli, model, folder):
    frame = weka_bridge.predict(model, "train.arff", explain=True, keep=["id"])
    assert frame["id"][3] == "secret3"
    assert "a = v" in frame["explanation"][3]
    for ending in ("csv", "json", "arff"):
        cli("predict", model, "train.arff", "--explain", "--keep", "id", "-o", f"out.{ending}")
    assert json.loads((folder / "out.json").read_text()) == frame.to_dict("records")
    assert arff.loads((folder / "out.arff").read_text())["data"] == frame.values.tolist()
    text = (folder / "out.csv").read_text()
    assert len(text.splitlines()) == 31
    assert [float(row["probability_p"]) for row in records(text)] == list(frame["probability_p"])


def test_labels_stay_text_in_csv_and_exact_in_json(cli):
    labels = ["=SUM(A1)", "two\nlines\x1b[2J"]
    frame = pd.DataFrame({"a": ["u", "v"] * 2, "c": labels * 2})
    weka_bridge.write(weka_bridge.from_frame(frame), "odd.arff")
    cli("train", "ila4", "-t", "odd.arff", "-o", "m.wbm")
    text = cli("predict", "m.wbm", "odd.arff", "--explain").out
    assert len(text.splitlines()) == 5
    assert "\x1b" not in text
    assert records(text)[0]["predicted"] == "'=SUM(A1)"
    rows = json.loads(cli("predict", "m.wbm", "odd.arff", "--format", "json").out)
    assert [row["predicted"] for row in rows] == labels * 2


def test_a_model_fitted_in_python_predicts_files(cli, folder):
    X = pd.DataFrame({"on": [True, False] * 3, "n": pd.Categorical([1, 2] * 3), "x": range(6)})
    weka_bridge.save(pycore.ILA4().fit(X, [10, 2] * 3), "m.wbm")
    (folder / "new.csv").write_text("x,n,on\n0,2,False\n1,1,True\n")
    assert [row["predicted"] for row in records(cli("predict", "m.wbm", "new.csv").out)] == [
        "2",
        "10",
    ]


def test_columns_left_out_leave_no_values_in_the_file(folder):
    frame = pd.DataFrame({"who": ["secret1", "secret2"], "a": ["u", "v"], "c": ["p", "q"]})
    weka_bridge.train("ila4", frame, "ignored.wbm", ignore=["who"])
    weka_bridge.train("ila4", "train.arff", "strings.wbm", class_column="c")
    for name in ("ignored.wbm", "strings.wbm"):
        assert b"secret" not in zipfile.ZipFile(name).read("model.json")


@pytest.mark.parametrize(
    "learner",
    [LogisticRegression(), pycore.VDT(LogisticRegression())],
    ids=str,
)
def test_what_needs_a_pickle_is_refused_before_the_data_is_read(learner):
    with pytest.raises(weka_bridge.UsageError, match="pickle"):
        weka_bridge.train(learner, "absent.arff", "m.wbm")


@pytest.mark.parametrize(
    ("args", "status", "cause"),
    [
        ("train ila4 -t train.arff -c c -o train.arff", 2, "is an input"),
        ("predict m.wbm train.arff -o train.arff", 2, "is an input"),
        ("predict m.wbm train.arff -o m.wbm --format csv", 2, "is an input"),
        ("predict m.wbm train.arff -o out.txt", 2, "--format"),
        ("predict m.wbm train.arff --keep absent", 2, "'absent'"),
        ("predict absent.wbm train.arff", 1, "no such file"),
        ("predict train.arff m.wbm", 1, "not a model file"),
    ],
)
def test_wrong_calls_change_no_file(cli, model, folder, args, status, cause):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    done = cli(*args.split())
    assert done.status == status
    assert cause in done.err
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_a_model_whose_parts_do_not_fit_gets_our_own_error():
    X, y = weka_bridge.read("weather").xy()
    for name in ("class_name_", "rule_set_"):
        fitted = pycore.ILA4().fit(X, y)
        setattr(fitted, name, np.arange(3))
        weka_bridge.save(fitted, "m.wbm")
        with pytest.raises(weka_bridge.InputError, match="not a model that weka-bridge wrote"):
            weka_bridge.predict("m.wbm", "weather")


def test_only_a_classifier_predicts_and_only_some_explain(cli):
    weka_bridge.save(pycore.MI().fit([[1.0]]), "imputer.wbm")
    assert "not a classifier" in cli("predict", "imputer.wbm", "train.arff").err
    weka_bridge.train("knn", "weather", "knn.wbm")
    assert "cannot explain" in cli("predict", "knn.wbm", "weather", "--explain").err


def listing_by_weka(hint):
    """Run the command that `train` printed."""
    command = hint.partition("for Weka to open: ")[2].splitlines()[0]
    done = subprocess.run(command, shell=True, capture_output=True, errors="replace")
    assert "inst#" in done.stdout, done.stderr
    return done.stdout.split("inst#")[1].strip()


def test_weka_opens_its_own_model_though_columns_were_left_out(cli):
    data = ["naivebayes", "-t", "train.arff", "-c", "c", "--ignore", "x"]
    hint = cli("train", *data, "-o", "m.model").err
    ours = cli("evaluate", *data, "-T", "train.arff", "-p", "0").out
    assert listing_by_weka(hint) == ours.split("inst#")[1].strip()
    assert "Weka's own .model" in cli("predict", "m.model", "train.arff").err


def test_the_model_is_the_one_that_weka_would_train(cli, folder):
    text = HEADER.replace("id string", "id numeric") + ROWS.replace("secret", "")
    (folder / "train.arff").write_text(text)
    hint = cli(
        "train", "randomforest -I 5", *["-t", "train.arff", "-c", "c", "-o", "m.model", "--as-is"]
    ).err
    assert "weka.classifiers.trees.RandomForest -l m.model -T train.arff" in hint
    assert not (folder / "m.model.arff").exists()
    command = "weka.classifiers.trees.RandomForest -I 5 -t train.arff -T train.arff -c 2 -p 0"
    assert listing_by_weka(hint) == run_weka(*command.split()).split("inst#")[1].strip()


@pytest.mark.parametrize("encoding", ["Cp1252", "UTF-8"])
@pytest.mark.parametrize("source", ["my data.csv", "my data.arff"])
def test_accents_reach_weka_whatever_encoding_it_assumes(cli, folder, source, encoding):
    header = "@relation r\n@attribute größe {groß,klein}\n@attribute c {été,'l\\'hiver'}\n@data"
    rows = '\ngroß,été\nklein,"l\'hiver"' * 5
    (folder / source).write_bytes(((header if "arff" in source else "größe,c") + rows).encode())
    hint = cli("train", "j48", "-t", source, "-o", "my m.model").err
    assert "Wrote the training rows to my m.model.arff" in hint and "RunWeka" not in hint
    weka_bridge.convert(source, "converted.arff")
    assert weka_bridge.read("converted.arff").attributes == weka_bridge.read(source).attributes
    apply = ["weka.classifiers.trees.J48", "-l", "my m.model", "-T", "converted.arff"]
    out = run_weka(f"-Dfile.encoding={encoding}", *apply)
    assert "a = été" in out or "b = été" in out
    assert "Correctly Classified Instances          10 " in out
    if encoding == "UTF-8":
        assert len(listing_by_weka(hint).splitlines()) == 11


def test_other_scripts_get_the_remedy_for_windows(cli, folder):
    (folder / "d.csv").write_bytes(("x,c" + "\n1,да\n2,нет" * 5).encode())
    hint = cli("train", "j48", "-t", "d.csv", "-o", "m.model").err
    assert "fileEncoding=utf-8" in hint
    assert len(listing_by_weka(hint).splitlines()) == 11


def test_save_writes_a_weka_classifier_for_weka():
    data = weka_bridge.read("vote")
    weka_bridge.write(data, "vote.arff")
    weka_bridge.save(weka_bridge.WekaClassifier("j48").fit(*data.xy()), "m.model")
    out = run_weka("weka.classifiers.trees.J48", "-l", "m.model", "-T", "vote.arff")
    assert "Correctly Classified Instances         423" in out


def test_a_note_says_when_new_rows_have_other_gaps(cli, model, folder):
    assert "missing values" not in cli("predict", model, "train.arff").err
    (folder / "new.csv").write_text("a,day\n" + "?,2020-01-01\n" * 20)
    assert "differs from training's: 'a' 100% against 17%. " in cli("predict", model, "new.csv").err


def test_an_explanation_says_when_the_threshold_overrules_the_likeliest_class(tmp_path):
    weka_bridge.train("ila4", "vote", tmp_path / "m.wbm", threshold=0.05)
    rows = weka_bridge.predict(tmp_path / "m.wbm", "vote", explain=True)
    overruled = rows.probability_republican.between(0.05, 0.5, inclusive="left")
    assert overruled.any()
    assert rows.explanation.str.contains("by the threshold").tolist() == overruled.tolist()
    assert all(map(str.startswith, rows.explanation, rows.predicted))

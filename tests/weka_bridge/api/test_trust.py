"""The guards, the intervals, the positive class and costs, through the commands."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression

import weka_bridge
from pycore import NearestNeighbours
from tests.support import run_weka, shared_files
from weka_bridge.errors import InputError, UsageError
from weka_bridge.jvm.runtime import java_class
from weka_bridge.render.weka_text import cost_matrix


@pytest.fixture(autouse=True)
def clinic(tmp_path, monkeypatch):
    """Four like rows a patient, and nothing that tells the class of a new one."""
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    cells = rng.normal(size=(60, 3)).repeat(4, axis=0) + 0.05 * rng.normal(size=(240, 3))
    frame = pd.DataFrame(cells.round(3), columns=list("uvw"))
    frame.insert(0, "who", [f"P{n // 4}" for n in range(240)])
    frame["y"] = ["ill"] * 100 + ["well"] * 140
    frame.to_csv("clinic.csv", index_label="Unnamed: 0")
    return frame


@pytest.mark.parametrize("path", shared_files("cases/leaks/*.csv"))
def test_each_known_leak_scores_near_chance(path):
    row = weka_bridge.compare(path, ["knn"], n_jobs=1).iloc[0]
    assert row.metric_low < 50 < row.metric_high


def test_the_heading_says_what_was_done_and_as_is_undoes_it(cli):
    command = ["compare", "clinic.csv", "-l", "knn", "-j", 1]
    heading = cli(*command).out.split("\n\n")[0]
    assert "is an identifier: it is left out" in heading and "'who' identifies 60" in heading
    assert "'who' identifies 60" in cli(*command, "--format", "csv").err
    guarded, as_is = (
        json.loads(cli(*command, "--format", "json", *more).out)[0] for more in ([], ["--as-is"])
    )
    assert guarded["metric_low"] < guarded["majority_pct_correct"] == pytest.approx(14000 / 240)
    assert as_is["metric_low"] > guarded["metric_high"] and as_is["findings"] == []


@pytest.mark.parametrize("how", [{}, {"split_percentage": 50}])
def test_evaluate_keeps_patients_apart(how, clinic):
    report = weka_bridge.evaluate("knn", "clinic.csv", n_jobs=1, **how)
    for truth, _ in report.folds:
        assert clinic.who[truth.rows].value_counts().eq(4).all()
    assert "'who' identifies 60" in str(report).split("\n\n")[0]
    assert report.interval()[0] < 50


class Spy(NearestNeighbours):
    def _fit(self, table, target):
        assert set(np.unique(target.groups, return_counts=True)[1]) == {4}
        super()._fit(table, target)


def test_a_learner_is_told_the_groups_for_its_own_folds():
    assert weka_bridge.compare("clinic.csv", [Spy()], n_jobs=1).error[0] is None


def test_a_study_is_guarded_and_gives_compares_figures():
    study = {"datasets": ["clinic.csv"], "learners": ["knn"], "runs": 2, "threshold": 0.3}
    results = weka_bridge.batch(study, "study", exports=False, n_jobs=1)
    (standing,) = results.standings(weka_bridge.measures.measures.MEASURES["sensitivity"])
    options = {"runs": 2, "threshold": 0.3, "metric": "sensitivity", "n_jobs": 1}
    row = weka_bridge.compare("clinic.csv", ["knn"], **options).iloc[0]
    assert standing.estimate.interval() == (row.metric_low, row.metric_high)
    as_is = weka_bridge.batch(study, "study", exports=False, n_jobs=1, as_is=True)
    assert results.means().item() < 65 < 90 < as_is.means().item()


def test_train_and_describe_say_the_same(cli):
    assert "'who' identifies 60" in cli("train", "knn", "-t", "clinic.csv", "-o", "m.wbm").out
    assert list(weka_bridge.load("m.wbm").feature_names_in_) == list("uvw")
    found = json.loads(cli("describe", "clinic.csv", "--format", "json").out)["findings"]
    assert [(x["kind"], x["acted"]) for x in found] == [("identifier", True), ("subject", True)]


def test_a_test_file_that_shares_patients_or_rows_is_told(clinic):
    clinic[40:80].to_csv("again.csv", index_label="Unnamed: 0")
    text = str(weka_bridge.evaluate("knn", "clinic.csv", "again.csv", n_jobs=1))
    assert "40 of the 40 test rows have a 'who' that was trained on" in text
    assert "40 of the 40 test rows are copies of training rows" in text


@pytest.mark.parametrize("how", [{}, {"group": "who", "as_is": True, "ignore": [1]}])
def test_a_test_files_interval_counts_patients_and_not_their_rows(how, clinic):
    is_new = np.arange(240) // 4 % 2 == 0
    clinic[~is_new].to_csv("old.csv", index_label="Unnamed: 0")
    widths = []
    for rows in (clinic[is_new], clinic[is_new][::4]):
        rows.to_csv("new.csv", index_label="Unnamed: 0")
        report = weka_bridge.evaluate(DummyClassifier(), "old.csv", "new.csv", n_jobs=1, **how)
        widths.append(np.ptp(report.interval()))
    assert widths[0] == pytest.approx(widths[1], rel=0.1)


def test_runs_are_the_mean_over_seeds_and_add_no_rows():
    learners = ["knn", DummyClassifier()]
    both = weka_bridge.compare("vote", learners, runs=2, seed=5, n_jobs=1)
    each = [weka_bridge.compare("vote", learners, seed=seed, n_jobs=1) for seed in (5, 6)]
    assert list(both.kappa) == pytest.approx(list((each[0].kappa + each[1].kappa) / 2))
    assert list(both.worse_than_best) == [False, True]
    assert both.pct_correct[1] == pytest.approx(both.majority_pct_correct[0])


@pytest.mark.parametrize("rows", [slice(None), slice(200)])
def test_the_order_of_the_rows_does_not_choose_the_positive_class(clinic, rows):
    for frame in (clinic[rows], clinic[rows][::-1]):
        frame.to_csv("ordered.csv", index=False)
        row = weka_bridge.compare("ordered.csv", ["knn"], n_jobs=1).iloc[0]
        assert row.positive == ("ill" if len(frame) == 240 else "well")


def test_among_many_classes_one_must_be_named():
    row = weka_bridge.compare("iris", ["knn"], positive="iris-SETOSA", n_jobs=1).iloc[0]
    assert (row.positive, row.sensitivity, row.specificity) == ("Iris-setosa", 1, 1)
    for options, message in (
        ({"metric": "ppv"}, "Name one with --positive"),
        ({"threshold": 0.2}, "Name one with --positive"),
        ({"positive": "Iris-setsa"}, "Did you mean 'Iris-setosa'"),
        ({"positive": "Iris-setosa", "threshold": 30}, "between 0 and 1, not 30"),
        ({"runs": 0}, "1 or more"),
    ):
        with pytest.raises(UsageError, match=message):
            weka_bridge.compare("iris", ["knn"], **options)


def test_a_threshold_moves_decisions_and_not_probabilities():
    plain, low = (
        weka_bridge.compare("diabetes", ["knn"], threshold=p, n_jobs=1).iloc[0] for p in (None, 0.2)
    )
    assert low.sensitivity > plain.sensitivity + 0.2 and low.specificity < plain.specificity
    assert (low.brier, low.weighted_roc_area) == (plain.brier, plain.weighted_roc_area)


@pytest.mark.parametrize("learner", ["mi+knn", "naivebayes"])
def test_a_saved_model_keeps_its_threshold(learner):
    weka_bridge.train(learner, "iris", "m.wbm", positive="Iris-virginica", threshold=0.02)
    rows = weka_bridge.predict("m.wbm", "iris")
    chances = rows["probability_Iris-virginica"]
    assert (rows.predicted == "Iris-virginica").equals(chances >= 0.02)
    assert chances.between(0.02, 0.49).any()
    X, y = weka_bridge.read("iris").xy()
    model = weka_bridge.load("m.wbm")
    assert list(model.predict(X)) == list(rows.predicted)
    assert not hasattr(model.fit(X, y), "threshold_")


def test_wekas_own_model_keeps_its_threshold():
    weka_bridge.convert("iris", "iris.arff")
    options = {"positive": "Iris-versicolor", "threshold": 0.4, "ignore": [1]}
    learner = "weka.classifiers.trees.RandomForest -I 5 -depth 1"  # gives many probabilities
    weka_bridge.train(learner, "iris.arff", "m.model", **options)
    ours = weka_bridge.evaluate(learner, "iris.arff", "iris.arff", n_jobs=1, **options)
    wekas = run_weka(
        *["weka.classifiers.meta.CostSensitiveClassifier", "-l", "m.model", "-T", "iris.arff"]
    )
    assert ours.summary().split("=== Confusion")[1].strip() in wekas
    assert (ours.predictions.predicted != ours.predictions.probabilities.argmax(axis=1)).any()


@pytest.mark.parametrize("learner", ["naivebayes", "knn", LogisticRegression()])
def test_a_class_that_only_the_test_file_has_changes_no_probability(learner, clinic):
    train, test = clinic[::4].drop(columns="who"), clinic[1::4].drop(columns="who")
    odd = pd.concat([test, test[:1].assign(y="gone")])
    plain, with_odd = (weka_bridge.evaluate(learner, train, x, n_jobs=1) for x in (test, odd))
    chances = with_odd.predictions.probabilities
    np.testing.assert_allclose(chances[:60, :2], plain.predictions.probabilities, 1e-12)
    assert not chances[:, 2].any()
    assert with_odd.scores["incorrect"] == plain.scores["incorrect"] + 1
    with pytest.raises(InputError, match=r"\('gone'\) are all new .* 'ill', 'well'"):
        weka_bridge.evaluate(learner, train, odd[60:])


def test_the_cost_matrix_prints_as_in_weka():
    rng = np.random.default_rng(0)
    for _ in range(200):
        costs = (rng.normal(1, 1, (2, 2)) * 10.0 ** rng.integers(-3, 5)).round(rng.integers(4))
        text = "2 2\n" + "\n".join(" ".join(map(str, row)) for row in costs + 0.0)
        wekas = java_class("weka.classifiers.CostMatrix")(java_class("java.io.StringReader")(text))
        assert cost_matrix(costs + 0.0).split("\n\n")[1] + "\n" == str(wekas.toString()), text


class Undecided(NearestNeighbours):
    def _distribution(self, table):
        return np.zeros((len(table), 2))


def test_an_unclassified_row_costs_what_it_does_in_weka():
    report = weka_bridge.evaluate(Undecided(), "vote", cost_matrix=[[0, 2], [5, 1]], n_jobs=1)
    path = str(weka_bridge.read("vote").path)
    rows = java_class("weka.core.Instances")(java_class("java.io.FileReader")(path))
    rows.setClassIndex(16)
    costs = java_class("weka.classifiers.CostMatrix").parseMatlab("[0 2; 5 1]")
    wekas = java_class("weka.classifiers.Evaluation")(rows, costs)
    for n in range(rows.numInstances()):
        wekas.evaluationForSingleInstance(np.zeros(2), rows.instance(n), False)
    assert report.scores["total_cost"] == wekas.totalCost()
    assert report.scores["average_cost"] == wekas.avgCost()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no costs"),
        ("3 3\n0 1 1\n1 0 1\n1 1 0", "line 1: this is not the size that 2 classes need"),
        ("0 1\n5 0", "Write a line '2 2', then 2 rows of 2 costs, in the order 'democrat'"),
        ("2 2\n0 1\n% a note\n5 a1", "line 4: 'a1' is not a number"),
        ("2 2\n0 1 7\n5 0", "line 2: this row has 3 costs"),
        ("2 2\n0 1", "1 rows of costs, not 2"),
        ("0 1 3\n1 2 3", "line 2: this does not name two classes"),
    ],
)
def test_a_wrong_cost_file_is_refused(cli, tmp_path, text, message):
    (tmp_path / "m.cost").write_text(text)
    done = cli("evaluate", "knn", "-t", "vote", "-m", "m.cost")
    assert done.status == 1 and message in done.err


def test_what_tuning_chose_is_one_note():
    (note,) = weka_bridge.compare("glass", ["knn n_neighbors={1,2,3}"], n_jobs=1).notes[0]
    assert note.startswith("Tuning chose n_neighbors=") and " folds; " in note


def test_rows_without_a_class_move_no_area_but_in_wekas_text(cli):
    x = np.linspace(-1, 1, 90).round(3)
    frame = pd.DataFrame({"x": x + np.sign(x), "y": np.where(x > 0, "p", "q")})
    frame.assign(y=frame.y.mask(frame.index % 3 == 0)).to_csv("some.csv", index=False)
    areas = []
    for folder, as_is in (("ours", False), ("wekas", True)):
        options = {"metric": "auc", "as_is": as_is, "n_jobs": 1}
        row = weka_bridge.compare("some.csv", ["knn"], **options).iloc[0]
        study = {"datasets": ["some.csv"], "learners": ["knn"]}
        results = weka_bridge.batch(study, folder, exports=False, n_jobs=1, as_is=as_is)
        report = weka_bridge.evaluate("knn", "some.csv", as_is=as_is, n_jobs=1)
        found = [row.weighted_roc_area, row.weighted_prc_area, row.metric_high]
        found += [results.means("weighted_roc_area").item(), report.scores["weighted_roc_area"]]
        areas.append(found)
        stored = cli("report", folder, "--summary", "some", "knn")
        assert report.summary().strip() == stored.out.strip()
        assert f" {row.weighted_roc_area:.3f} " in stored.out or not as_is
        assert "1.000     1.000" not in stored.out
        told = "Without them the ROC area is 1.000 and the PRC area 1.000."
        assert (told in str(report), told in stored.err) == (not as_is, not as_is)
    assert areas[0] == pytest.approx([1] * 5) and max(areas[1]) < 0.99


@pytest.mark.parametrize("order", [1, -1])
def test_costs_do_not_depend_on_the_order_of_the_rows(clinic, order, tmp_path):
    clinic[::order].to_csv("ordered.csv", index=False)
    (tmp_path / "named.cost").write_text('% a miss costs 5\nwell, "ill"\n0 1\n5 0\n')
    (tmp_path / "bare.cost").write_text("2 2\n0 5\n1 0\n")
    (tmp_path / "old.cost").write_text("0 1 5\n")

    def total(costs, **options):
        report = weka_bridge.evaluate(
            DummyClassifier(), "ordered.csv", cost_matrix=costs, n_jobs=1, **options
        )
        return report.scores["total_cost"]

    frame = pd.DataFrame({"ill": [1, 0], "well": [0, 5]}, ["well", "ill"])
    for costs in ("named.cost", {"well": [0, 1], "ill": [5, 0]}, frame, [[0, 5], [5, 0]]):
        assert total(costs) == 500
    for costs in ("bare.cost", "old.cost", [[0, 5], [1, 0]]):
        if order == 1:
            assert total(costs) == 500
            continue
        with pytest.raises((InputError, UsageError), match=r"no order of its classes.*ill.*well"):
            total(costs)
        assert total(costs, as_is=True) == 100
    with pytest.raises(UsageError, match="'sick', 'well', but the classes are"):
        total({"sick": [0, 5], "well": [1, 0]})


@pytest.mark.parametrize("ending", ["csv", "tsv", "csv.gz", "tsv.gz"])
def test_predict_writes_no_formula(cli, clinic, ending):
    clinic.assign(y=clinic.y.replace("ill", "=1+1"), **{"@note": "-A1"}).to_csv(
        "f.csv", index=False
    )
    assert cli("train", "knn", "-t", "f.csv", "-c", "y", "-o", "m.wbm").status == 0
    assert cli("predict", "m.wbm", "f.csv", "--keep", "@note", "-o", f"p.{ending}").status == 0
    written = pd.read_csv(f"p.{ending}", sep="\t" if "tsv" in ending else ",")
    assert {*written.predicted, *written.actual, *written["'@note"]} == {"'=1+1", "well", "'-A1"}


def test_a_report_writes_only_the_chosen_learners_predictions(cli):
    study = {"datasets": ["clinic.csv"], "learners": ["knn", "vdt"]}
    weka_bridge.batch(study, "study", exports=False, n_jobs=1)
    assert cli("report", "study", "-l", "vdt", "--predictions", "p.csv").status == 0
    assert pd.read_csv("p.csv").learner.tolist() == ["vdt"] * 240
    assert "no learner 'ila'" in cli("report", "study", "-l", "ila", "--predictions", "q.csv").err


def test_a_row_number_does_not_carry_the_class_into_the_fills(cli, clinic):
    frame = clinic[["u", "y"]].assign(u=np.arange(240) / 7).reset_index(names="k")
    frame.mask(np.eye(240, 3, -9, bool) | np.eye(240, 3, -200, bool)).to_csv("g.csv", index=False)
    done = cli("impute", "g.csv", "-o", "filled.csv")
    assert "'k' is an identifier" in done.err and "Gaps remain in 'k' (an identifier)" in done.err
    filled = pd.read_csv("filled.csv")
    assert filled.u[10] == filled.u[201] and filled.k.isna().sum() == 2
    assert weka_bridge.impute("g.csv", as_is=True).filled == 4


@pytest.mark.parametrize("last", ["y", "w"])
def test_multiple_imputation_leaves_identifiers_out_and_tells_of_subjects(cli, clinic, last):
    frame = clinic.assign(u=clinic.u.mask(clinic.index % 7 == 0))
    frame = frame[[*frame.columns.drop(last), last]]
    frame.to_csv("plain.csv", index=False)
    frame.rename(lambda n: None if n == 3 else n).to_csv("numbered.csv", index_label="row_id")
    for name in ("plain", "numbered"):
        done = cli("impute", f"{name}.csv", "--multiple", 2, "-o", f"{name}_out.csv")
        assert "'who' seems to identify subjects" in done.err and "too narrow" in done.err
    plain, numbered = pd.read_csv("plain_out.csv"), pd.read_csv("numbered_out.csv")
    assert plain.u.equals(numbered.u) and numbered.row_id.isna().sum() == 3
    frame[::4].to_csv("once.csv", index=False)
    assert "subjects" not in cli("impute", "once.csv", "--multiple", 2, "-o", "o.csv").err


def test_multiple_imputation_keeps_a_year_that_looks_like_a_row_number():
    frame = pd.DataFrame({"year": 1950 + np.arange(60), "x": np.arange(60) / 7})
    frame = frame.assign(x=frame.x.mask(frame.index == 55), y=["p"] * 30 + ["q"] * 30)
    assert all(table.x[55] > 7 for table in weka_bridge.impute_many(frame, 5))


@pytest.mark.parametrize("head", ['<5%, "5%, or more"', "% low, high\n2 2 % rows, columns"])
def test_a_cost_file_tells_names_from_comments(clinic, head, tmp_path):
    (tmp_path / "m.cost").write_text(f"{head}\n0 1\n5 0\n")
    frame = clinic.assign(y=clinic.y.map({"ill": "<5%", "well": "5%, or more"}))
    report = weka_bridge.evaluate(DummyClassifier(), frame, cost_matrix="m.cost", n_jobs=1)
    assert report.scores["total_cost"] == (100 if head[0] == "<" else 500)

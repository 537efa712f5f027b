"""Weka's short names, the user's own code, the boosters, aliases and tuning."""

import pickle
import subprocess
import sys

import cloudpickle
import numpy as np
import pandas as pd
import pytest

import weka_bridge
from pycore.schema import Column, Table, Target
from weka_bridge import UsageError, compare, make_learner
from weka_bridge.catalogue.alternatives import alternatives
from weka_bridge.catalogue.notation import name_and_learner

MINE = """
import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from settings import WHICH

class Median(TransformerMixin, BaseEstimator):
    def fit(self, X, y=None):
        self.fills_ = np.nanmedian(X, axis=0)
        return self
    def transform(self, X):
        return np.where(np.isnan(X), self.fills_, X)

class Always(ClassifierMixin, BaseEstimator):
    def __init__(self, shift=0):
        self.shift = shift
    def fit(self, X, y):
        self.classes_ = np.unique(y)
        return self
    def predict(self, X):
        return np.repeat(self.classes_[WHICH + self.shift], len(X))
"""


@pytest.fixture
def mine(tmp_path):
    (tmp_path / "mine.py").write_text(MINE)
    (tmp_path / "settings.py").write_text("WHICH = 0\n")
    learners = '["mine:Always", "median=mine:Median+ila4", "mine:Always shift={0,1}"]'
    (tmp_path / "study.toml").write_text(f'datasets = ["labor"]\nlearners = {learners}\n')
    return tmp_path


def test_wekas_short_names(cli):
    table = compare("iris", ["ibk -K 3", "weka.classifiers.lazy.IBk -K 3", "AdaBoostM1 -W j48"])
    assert table.learner[0] == "IBk -K 3" and table.mae[0] == table.mae[1] and not table.error.any()
    assert "SMO, " in cli("learners").out and "nearest neighbours" in cli("learners", "IBk").out


def test_a_study_runs_the_code_beside_it_and_follows_edits(mine):
    def run():
        totals, before = [], (list(sys.path), {"mine", "settings"} & set(sys.modules))
        results = weka_bridge.batch(
            mine / "study.toml", mine / "out", exports=False, progress=lambda _, n: totals.append(n)
        )
        assert (sys.path, {"mine", "settings"} & set(sys.modules)) == before
        return results, totals[0]

    (first, ran), (_, again) = run(), run()
    assert first.learners[1] == "median" and not first.failures and (ran, again) == (15, 0)
    (mine / "settings.py").write_text("WHICH =-1\n")
    edited, ran = run()
    assert first.means()[0, 0, 0] < 40 < 60 < edited.means()[0, 0, 0] and ran == 10


def test_the_code_travels_to_a_process_without_the_file(mine):
    sent = cloudpickle.dumps(make_learner("mine:Always shift=1", mine), pickle.HIGHEST_PROTOCOL)
    code = "import pickle, sys; print(pickle.load(sys.stdin.buffer).fit([0], [*'pq']).predict([0]))"
    done = subprocess.run([sys.executable, "-c", code], input=sent, capture_output=True)
    assert done.stdout.strip() == b"['q']"


def test_no_saved_model_holds_such_code(mine, monkeypatch, cli):
    monkeypatch.chdir(mine)
    for learner in ("mine:Always", "mine:Median+knn"):
        assert "cannot be saved" in cli("train", learner, "-t", "labor", "-o", "x.wbm").err


def test_scikit_learns_options_and_a_seed():
    model = make_learner("sklearn.neural_network:MLPClassifier hidden_layer_sizes=(3,2) tol=1e+0")
    assert (model.hidden_layer_sizes, model.tol, model.random_state) == ((3, 2), 1, 0)
    model = make_learner("sklearn.impute:KNNImputer n_neighbors=2+sklearn.svm:SVC C=10")
    assert model.estimator.C == 10 and compare("labor", [model]).pct_correct[0] > 55


@pytest.mark.parametrize(
    ("spec", "said"),
    [
        ("Id3", "simpleEducationalLearningSchemes"),
        ("ibj", "Did you mean 'IBk'"),
        ("absent:Mine", "put absent.py in"),
        ("mine:Alway", "Did you mean 'Always'"),
        ("mine:Always shif=1", "Did you mean 'shift'"),
        ("mine:Median", "add a learner"),
        ("broken:Mine", "cannot be imported. ZeroDivisionError"),
        ("knn " + "n_neighbors={1,2,3,4} " * 4, "256 combinations"),
        ("knn neighbours={1,2}", "no option"),
    ],
)
def test_a_wrong_name_gives_its_remedy(mine, monkeypatch, spec, said):
    (mine / "broken.py").write_text("1 / 0")
    monkeypatch.chdir(mine)
    with pytest.raises(UsageError, match=said):
        compare("weather", [spec])


@pytest.mark.parametrize(
    ("spec", "name", "learner"),
    [
        ("Tree=j48 -C 0.1", "Tree", "j48 -C 0.1"),
        ("Pruned C4.5 = knni+j48", "Pruned C4.5", "knni+j48"),
        ("3-NN=knn n_neighbors=3", "3-NN", "knn n_neighbors=3"),
        ("KNN n_neighbors=3", "knn n_neighbors=3", "KNN n_neighbors=3"),
        ("x.Y -E 'a = 1'", "x.Y -E 'a = 1'", "x.Y -E 'a = 1'"),
    ],
)
def test_aliases(spec, name, learner):
    assert name_and_learner(spec) == (name, learner)


def test_braces():
    assert alternatives("{mi,mcv}+j48 -C {0.1, 0.25}")["mcv -C 0.25"] == "mcv+j48 -C 0.25"
    assert list(alternatives("m:C sizes={(3,),(3,2)}")) == ["sizes=(3,)", "sizes=(3,2)"]
    assert alternatives("j48 {-U,}") == {"-U": "j48 -U", "(nothing)": "j48 "}
    assert not alternatives("x.RemoveByName -E a{1,3}")


def test_tuning_finds_the_better_option_and_says_so(cli):
    table = compare(
        "iris", ["knn n_neighbors={100,5}", "knn n_neighbors=5", "j48 -M {70,2}", "j48"]
    )
    assert table.mae[0] == table.mae[1] and table.mae[2] == table.mae[3]
    assert table.notes[0][0].startswith("Tuning chose n_neighbors=5")
    assert "Tuning chose -M 2" in cli("evaluate", "j48 -M {70,2}", "-t", "iris").out


def test_tuning_on_noise_stays_at_chance():
    random, figures = np.random.default_rng(0), []
    for _ in range(12):
        frame = pd.DataFrame(random.normal(size=(60, 3))).add_prefix("x").assign(c=list("pq") * 30)
        figures.append(compare(frame, ["knn n_neighbors={1,2,3,5,7,9,13,19}"]).pct_correct[0])
    assert abs(np.mean(figures) - 50) < 5  # the best of the eight, picked on test rows, has 57


def test_tuning_keeps_a_subjects_rows_together():
    random, subject = np.random.default_rng(0), np.arange(100).repeat(4)
    x = random.normal(size=(100, 2))
    codes = (x[:, 0] + random.normal(size=100) > 0).astype(np.intp)[subject]
    table = Table((Column("a"), Column("b")), x[subject] + random.normal(0, 1e-3, (400, 2)))
    target = Target("c", ("p", "q"), codes, np.ones(400), groups=subject)
    assert make_learner("knn n_neighbors={1,60}").fit_table(table, target).choice_.endswith("60")


@pytest.mark.parametrize("name", ["catboost", "lightgbm", "xgboost"])
def test_a_booster_learns_from_labels_and_gaps_and_leaves_nothing(
    name, tmp_path, monkeypatch, capfd
):
    pytest.importorskip(name)
    monkeypatch.chdir(tmp_path)
    label = np.arange(2400) % 12
    frame = pd.DataFrame(
        {
            "a [b], <c>": pd.Series(label).map("L{}".format).mask(label == 0),
            "x": np.where(np.arange(2400) % 7, np.arange(2400) * 37 % 11, np.nan),
            "c": pd.Categorical.from_codes(label % 3 + 1, ["unused", "z", "y", "x"]),
        }
    )
    plain = type(make_learner(name))(n_estimators=30)
    table = compare(frame, [f"{name} n_estimators=30", plain], folds=2, as_is=True)
    assert not table.error.any() and table.pct_correct.min() > 90
    assert not list(tmp_path.iterdir()) and capfd.readouterr() == ("", "")
    with pytest.raises(UsageError, match="n_estimators"):
        make_learner(f"{name} n_estimator=30")


@pytest.mark.parametrize("spec", ["knn n_neighbors={100,5}", "j48 -M {70,2}"])
def test_a_tuned_learner_is_saved_as_what_was_chosen(spec, tmp_path):
    chosen = spec.replace("{100,5}", "5").replace("{70,2}", "2")
    for name, learner in (("tuned.wbm", spec), ("chosen.wbm", chosen)):
        weka_bridge.train(learner, "iris", tmp_path / name)
    tuned, plain = (weka_bridge.predict(tmp_path / x, "iris") for x in ("tuned.wbm", "chosen.wbm"))
    pd.testing.assert_frame_equal(tuned, plain)


def test_tuned_rules_and_wekas_own_file(tmp_path, cli):
    assert "Tuning chose -N 2" in cli("rules", "jrip -N {70,2}", "-t", "iris").err
    done = cli("train", "j48 -M {70,2}", "-t", "iris", "-o", tmp_path / "tuned.model")
    assert "Tuning chose -M 2" in done.err and "weka.classifiers.trees.J48 -l" in done.err
    assert (tmp_path / "tuned.model").read_bytes().startswith(b"\xac\xed")


def test_dask_workers_need_no_copy_of_the_code(mine):
    distributed = pytest.importorskip("distributed")
    study = mine / "study.toml"
    study.write_text(study.read_text() + "[missing]\nrates = [0.2]\n")
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, **local) as cluster:
        sent = weka_bridge.batch(study, mine / "a", scheduler=cluster.scheduler_address)
    here = weka_bridge.batch(study, mine / "b", exports=False)
    assert not sent.failures and sent.means("fill_error")[0, 0, 1] > 0
    for measure in ("mae", "fill_error"):
        np.testing.assert_array_equal(sent.means(measure), here.means(measure))

"""Imputers in studies: fitted once a fold, and scored on the blanked cells."""

import pickle
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator

import weka_bridge
from pycore import ILA4, KNNI, NearestNeighbours, Treated
from weka_bridge.run import job, pool
from weka_bridge.run.job import run_job
from weka_bridge.study import store
from weka_bridge.study.definition import load_study

MASKED = {"datasets": ["labor"], "folds": 3, "missing": {"rates": [0.3]}}


class Logged(BaseEstimator):
    """Writes a line for each fit."""

    def __init__(self, log, fails=False):
        self.log, self.fails = log, fails

    def fit(self, X, y=None):
        with Path(self.log).open("a") as file:
            print(len(X), file=file)
        if self.fails:
            raise RuntimeError("no good")
        self.modes_ = X.mode().iloc[0]
        return self

    def transform(self, X):
        return X.fillna(self.modes_)


def behind(imputer):
    return [("rules", Treated(imputer, ILA4())), ("near", Treated(imputer, NearestNeighbours()))]


def run(folder, learners, study=MASKED, **options):
    return weka_bridge.batch(study | {"learners": learners}, folder, exports=False, **options)


def stored_folds(folder, learner):
    with store.reading(folder) as stored:
        return [outcome for *_, outcome in stored.folds((0, 0, learner))]


def test_each_learner_gets_the_outcome_that_it_would_alone(tmp_path):
    names = ["knni+ila4", "knni+j48", "mcvrc+knn", "indicator+mi+knn", "delete+knn", "mice+knn"]
    run(tmp_path, names)
    study = load_study(MASKED | {"learners": names})
    for n, learner in enumerate(study.learners):
        for fold, shared in zip(study.folds_of(0, 0, 1), stored_folds(tmp_path, n), strict=True):
            alone = run_job(fold.job(learner))
            np.testing.assert_array_equal(shared.probabilities, alone.probabilities)
            assert (shared.error, shared.model_size) == (alone.error, alone.model_size)
            assert list(shared.notes) == list(alone.notes)
            assert shared.statistics.items() >= alone.statistics.items()


@pytest.mark.parametrize("where", ["here", "in workers", "on Dask"])
def test_an_imputer_is_fitted_once_a_fold(tmp_path, where):
    learners = behind(Logged(str(tmp_path / "log")))
    if where == "on Dask":
        local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "processes": False}
        with pytest.importorskip("distributed").LocalCluster(protocol="tcp", **local) as cluster:
            results = run(tmp_path, learners, scheduler=cluster.scheduler_address)
    else:
        results = run(tmp_path, learners, n_jobs=1, time_limit=600 * (where != "here") or None)
    assert not results.failures
    assert (tmp_path / "log").read_text().split() == ["38"] * 3
    assert all("fill_error" in outcome.statistics for outcome in stored_folds(tmp_path, 1))


def test_a_learner_added_later_leaves_the_others_results(tmp_path):
    learners = behind(Logged(str(tmp_path / "log")))
    run(tmp_path, learners[:1])
    before = [outcome.fit_seconds for outcome in stored_folds(tmp_path, 0)]
    for _ in range(2):
        run(tmp_path, learners)
    assert [outcome.fit_seconds for outcome in stored_folds(tmp_path, 0)] == before
    assert len((tmp_path / "log").read_text().split()) == 6


def test_an_imputers_failure_is_that_of_each_learner_behind_it(tmp_path):
    results = run(tmp_path, [*behind(Logged(str(tmp_path / "log"), fails=True)), "mi+knn"])
    assert [place[2] for place in results.failures] == [0, 1]
    assert all("RuntimeError: no good" in cell.error for cell in results.failures.values())


def test_each_learner_is_charged_the_imputers_time(tmp_path, monkeypatch):
    spent, fit = [0], KNNI._fit
    monkeypatch.setattr(job, "_clocks", lambda: np.full(2, sum(spent)))
    monkeypatch.setattr(KNNI, "_fit", lambda *args: (spent.append(7), fit(*args)))
    run(tmp_path, ["knni+knn", "knni+ila4"], n_jobs=1)
    assert sum(spent) == 21
    assert {x.fit_seconds for n in (0, 1) for x in stored_folds(tmp_path, n)} == {7}


def test_fill_scores_are_the_errors_on_the_blanked_test_cells(tmp_path):
    learners = ["mi+knn", "mcv+knn", "mcv+knn n_neighbors={1,3}", "knn", "delete+knn"]
    run(tmp_path, learners)
    truth = weka_bridge.read("labor").table()
    deviations = np.nanstd(truth.values, axis=0)
    study = load_study(MASKED | {"learners": learners})
    for k, fold in enumerate(study.folds_of(0, 0, 1)):
        true = truth.values[fold.truth.rows]
        hidden = np.isnan(fold.test.values) & ~np.isnan(true)

        def errors(name, fold=fold, true=true, hidden=hidden):
            imputer = weka_bridge.make_learner(name).treatment.fit_table(fold.train)
            off = (imputer.treat_new(fold.test).values - true) / deviations
            return off[hidden & ~truth.nominal] ** 2, off[hidden & truth.nominal] != 0

        means, modes, tuned, *untreated = (stored_folds(tmp_path, n)[k] for n in range(5))
        numbers, labels = errors("mcv+knn")
        expected = {
            "fill_error": (numbers.sum() + labels.sum()) / sum(map(sum, errors("mi+knn"))),
            "fill_rmse": numbers.mean() ** 0.5,
            "fill_wrong_labels": labels.mean(),
        }
        assert modes.statistics == pytest.approx(expected) == tuned.statistics
        assert means.statistics["fill_error"] == 1
        assert not any(outcome.statistics for outcome in untreated)


def test_no_job_holds_a_blanked_value(tmp_path, monkeypatch):
    jobs = []
    monkeypatch.setattr(pool, "run_job", lambda job: jobs.append(job) or run_job(job))
    frame = pd.DataFrame(np.random.default_rng(0).random((30, 3)), columns=list("abc"))
    study = MASKED | {"datasets": [frame.assign(y=list("pq") * 15)]}
    run(tmp_path, ["knni+knn", "knni n_neighbors={2,3}+knn"], study, n_jobs=1)
    seen = {*jobs[0].train.values.ravel(), *jobs[0].test.values.ravel()}
    blanked, sent = set(frame.to_numpy().ravel()) - seen, pickle.dumps(jobs)
    assert len(blanked) == 27 and len(jobs) == 9
    assert jobs[0].test.values[~np.isnan(jobs[0].test.values)][0].tobytes() in sent
    assert not any(value.tobytes() in sent for value in blanked)


def test_the_report_ranks_each_imputer_once_and_names_the_learners_without_one(cli, tmp_path):
    study, folder = tmp_path / "study.toml", tmp_path / "out"
    study.write_text(
        """datasets = ["iris", "labor"]
        learners = ["knn", "mi+knn", "iterative+knn", "rules=iterative+ila4"]
        folds = 2
        missing = {rates = [0, 0.2, 0.4]}"""
    )
    done = cli("batch", study, "-o", folder)
    assert done.status == 0
    accuracy, fills = done.out.split("by fill error")
    assert "Mean Accuracy" in accuracy
    assert re.findall(r"^(iterative|mi|knn|rules)\S* ", fills, re.MULTILINE) == ["iterative", "mi"]
    assert "Not ranked, since no imputer comes first: knn." in fills
    assert "How well the gaps were filled" in (folder / "report.html").read_text(encoding="utf-8")
    assert (folder / "plots" / "fill-missing-rate.svg").exists()
    assert "Fill_error" in (folder / "results.arff").read_text()

    assert cli("report", folder, "--metric", "fill_rmse").status == 0
    table = pd.read_csv(folder / "table.csv", index_col=0)
    assert list(table.index) == [f"{x} (MCAR {r}%)" for x in ("iris", "labor") for r in (20, 40)]
    assert table["iterative"].iloc[0] < table["mi"].iloc[0] == pytest.approx(1, abs=0.2)


@pytest.mark.parametrize(
    "change",
    [
        {"learners": ["delete+knn"]},
        {"missing": {"rates": [0]}},
        {"missing": {"rates": [0.3], "where": "train"}},
    ],
)
def test_fill_error_is_refused_where_no_learner_could_have_it(tmp_path, change):
    study = MASKED | {"learners": ["mi+knn"]} | change
    with pytest.raises(ValueError, match="fill_error needs a study that blanks test cells"):
        weka_bridge.batch(study | {"metric": "fill_error"}, tmp_path)
    assert not list(tmp_path.iterdir())
    weka_bridge.batch(study, tmp_path, exports=False)
    with pytest.raises(ValueError, match="fill_error needs a study"):
        weka_bridge.report(tmp_path, metric="fill_error")

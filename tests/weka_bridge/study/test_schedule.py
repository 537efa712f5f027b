"""A slow learner holds up no other's result."""

import subprocess
import sys
import threading

import numpy as np
import pytest

from pycore.base import TableClassifier
from weka_bridge.api.compare import compare_records
from weka_bridge.catalogue.notation import make_learner
from weka_bridge.catalogue.registry import LEARNERS
from weka_bridge.run.treating import imputers_of
from weka_bridge.study import schedule

others_are_shown = threading.Event()


class Slow(TableClassifier):
    def _fit(self, table, target):
        assert others_are_shown.wait(120)

    def _distribution(self, table):
        return np.full((len(table), 2), 0.5)


@pytest.mark.parametrize("kept", [False, True])
def test_the_others_rows_come_while_it_runs_its_first_fold(kept, tmp_path):
    shown = {}

    def early(record):
        shown[record["learner"]] = record["pct_correct"]
        if len(shown) == 2:
            others_are_shown.set()

    others_are_shown.clear()
    learners, output = [("slow", Slow()), "ila4", "knn"], tmp_path if kept else None
    records = compare_records("labor", learners, folds=10, n_jobs=2, early=early, output=output)
    assert shown == {record["learner"]: record["pct_correct"] for record in records}
    assert list(shown)[-1] == "slow"


def test_large_data_goes_fold_by_fold_to_the_same_figures(monkeypatch):
    def figures():
        records = compare_records("labor", ["mi+knn", "ila4", "mi+ila"], runs=2, missing=0.2)
        return [(record["mae"], record["missing_rate"]) for record in records]

    held = figures()
    monkeypatch.setattr(schedule, "MAX_HELD_CELLS", 0)
    assert figures() == held


def test_two_data_sets_with_the_same_cells_share_their_jobs_and_finish(tmp_path, monkeypatch):
    def next_result(pool):
        return pool.results.get(timeout=60)  # rather than hang

    monkeypatch.setattr("weka_bridge.run.pool._Threads.next_result", next_result)
    monkeypatch.setattr("weka_bridge.api.batch.write_exports", lambda *_: None)
    records = compare_records(["labor", "labor"], ["ila4", "knn"], n_jobs=1, output=tmp_path)
    assert [record["mae"] for record in records[:2]] == [record["mae"] for record in records[2:]]


def test_a_comparison_that_is_run_again_gives_its_rows_from_the_store(tmp_path, monkeypatch):
    def compared(*learners):
        shown = []
        records = compare_records("labor", learners, output=tmp_path, early=shown.append)
        assert {x["learner"]: x["mae"] for x in shown} == {x["learner"]: x["mae"] for x in records}
        return [(x["mae"], x["fit_seconds"]) for x in records]

    monkeypatch.setattr("weka_bridge.api.batch.write_exports", lambda *_: None)
    assert compared("ila4") == compared("ila4", "knn")[:1]


def test_a_learner_that_failed_runs_no_further_fold():
    class Fails(TableClassifier):
        def _fit(self, table, target):
            fits.append(len(table))
            raise RuntimeError

    fits = []
    assert compare_records("labor", [Fails(), "knn"], folds=50, n_jobs=1)[0]["error"]
    assert len(fits) == 1


def test_wekas_first_job_is_under_way_before_our_learners_are_imported():
    code = """
import sys
from weka_bridge.api import compare
def first_job(jobs, **_):
    assert next(jobs)[1].learner.name == "j48" and "sklearn" not in sys.modules
    sys.exit(7)
compare.run_locally = first_job
compare.compare_records("weather", ["ila4", "blend", "j48"])"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 7


def test_no_plain_name_stands_for_a_learner_with_an_imputer():
    assert not any(imputers_of(make_learner(name)) for name in LEARNERS)

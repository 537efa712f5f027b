"""Whatever befalls a study, running it again gives the figures of an unbroken run."""

import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest

import weka_bridge
from weka_bridge.run import pool
from weka_bridge.run.design import Masking, make_folds
from weka_bridge.study import dask_pool

STUDY = """
datasets = ["labor", "iris"]
learners = ["ila4", "lgrem", "randomforest -I 10"]
runs = 3
[missing]
mechanisms = ["mar"]
rates = [0, 0.3]
"""
JOBS = 180


def figures(results):
    frame = results.to_frame()
    return frame[[column for column in frame if not column.endswith("seconds")]]


def stored_jobs(folder):
    try:
        with closing(sqlite3.connect(f"file:{folder}/results.sqlite?mode=ro", uri=True)) as db:
            return db.execute("SELECT count(*) FROM jobs").fetchone()[0]
    except sqlite3.Error:
        return 0


def start(study, folder, *args, **more):
    command = [sys.executable, "-m", "weka_bridge", "batch", study, "-o", folder, *args]
    return subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **more
    )


def run(study, folder, **more):
    """The results, and how many jobs had to run."""
    totals = []
    results = weka_bridge.batch(
        study, folder, exports=False, progress=lambda _, total: totals.append(total), **more
    )
    return results, totals[0]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    path = tmp_path_factory.mktemp("study") / "study.toml"
    path.write_text(STUDY)
    return path


@pytest.fixture(scope="module")
def unbroken(study):
    results, ran = run(study, study.parent / "unbroken", n_jobs=1)
    assert ran == JOBS and not results.failures
    return figures(results)


def test_threads_and_worker_processes_give_the_same_figures(study, unbroken, tmp_path, monkeypatch):
    moved = []
    monkeypatch.setattr(pool, "WORTH_A_WORKER_SECONDS", 0)
    monkeypatch.setattr(pool.Worker, "warm_up", lambda _, job: not moved.append(job))
    pd.testing.assert_frame_equal(
        figures(run(study, tmp_path, n_jobs=2)[0]), unbroken, check_exact=True
    )
    assert moved


def test_a_study_waits_aloud_for_workers(tmp_path):
    distributed = pytest.importorskip("distributed")
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "processes": False}
    with distributed.LocalCluster(n_workers=0, protocol="tcp", **local) as cluster:
        with patch.object(dask_pool, "note", side_effect=lambda _: cluster.scale(1)) as note:
            study = {"datasets": ["weather"], "learners": ["ila4"]}
            assert not run(study, tmp_path, scheduler=cluster.scheduler_address)[0].failures
        assert "no workers" in note.call_args[0][0]


def test_dask_gives_the_same_figures_though_a_worker_is_killed(study, unbroken, tmp_path):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    ) as cluster:
        victim = cluster.workers[0].pid

        def kill_midway(done, total):
            if done == total // 3:
                os.kill(victim, getattr(signal, "SIGKILL", signal.SIGTERM))

        results = weka_bridge.batch(
            study,
            tmp_path,
            scheduler=cluster.scheduler_address,
            exports=False,
            progress=kill_midway,
        )
        assert cluster.workers[0].pid != victim
    pd.testing.assert_frame_equal(figures(results), unbroken, check_exact=True)


STOPPED_AFTER_FIVE = """
import signal, sys
from weka_bridge.cli import main
from weka_bridge.study.store import Store
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts deaf to it
stop, put, stored = int(sys.argv.pop()), Store.put, []
def put_then_stop(*job):
    stored.append(put(*job))
    if len(stored) == 5:
        signal.raise_signal(stop)
Store.put = put_then_stop
main()
"""


def test_interrupted_killed_and_resumed(study, unbroken, tmp_path, cli):
    for stop in (signal.SIGINT, getattr(signal, "SIGKILL", signal.SIGTERM)):
        command = [sys.executable, "-c", STOPPED_AFTER_FIVE, "batch", study, "-o", tmp_path]
        stopped = subprocess.run([*command, str(int(stop))], capture_output=True, text=True)
        assert stopped.returncode and "Traceback" not in stopped.stderr
    done = stored_jobs(tmp_path)
    assert done == 10
    assert "Not run yet" in cli("report", tmp_path).err
    results, ran = run(study, tmp_path)
    assert ran == JOBS - done
    pd.testing.assert_frame_equal(figures(results), unbroken, check_exact=True)


def test_a_full_disk_is_explained_and_loses_nothing(study, unbroken, tmp_path):
    resource = pytest.importorskip("resource")  # Windows has none

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (600_000, 600_000))

    process = start(study, tmp_path, preexec_fn=small_disk)
    error = process.communicate(timeout=200)[1]
    assert process.returncode == 1 and "free space" in error and "Traceback" not in error
    results, ran = run(study, tmp_path)
    assert 0 < ran < JOBS
    pd.testing.assert_frame_equal(figures(results), unbroken, check_exact=True)


def test_two_batches_take_turns_on_one_folder(study, unbroken, tmp_path):
    processes = [start(study, tmp_path) for _ in range(2)]
    errors = "".join(process.communicate(timeout=250)[1] for process in processes)
    assert [process.returncode for process in processes] == [0, 0]
    assert f"{JOBS} of {JOBS} jobs are already done" in errors
    results = weka_bridge.report(tmp_path, exports=False)
    pd.testing.assert_frame_equal(figures(results), unbroken, check_exact=True)


def test_only_what_is_new_changed_or_failed_runs_again(tmp_path):
    data, folder = weka_bridge.read("iris"), tmp_path / "out"
    weka_bridge.write(data, tmp_path / "mine.arff")
    study = {"datasets": [tmp_path / "mine.arff"], "learners": ["j48"]}
    assert [run(study, folder)[1] for _ in range(2)] == [5, 0]
    assert run(study | {"runs": 2}, folder)[1] == 5
    assert run(study | {"learners": ["j48", "j48 -U"]}, folder)[1] == 5
    failing = study | {"learners": ["j48", "weka.classifiers.trees.M5P"]}
    assert [run(failing, folder)[1] for _ in range(2)] == [5, 5]
    data.values[0, 0] += 0.1
    weka_bridge.write(data, tmp_path / "mine.arff")
    assert run(study, folder)[1] == 5


def test_a_cell_equals_compare_and_evaluate(tmp_path, cli):
    study = {"datasets": ["labor"], "learners": ["ila4"], "runs": 2, "missing": {"rates": [0, 0.2]}}
    run(study, tmp_path)
    printed = cli("report", tmp_path, "--summary", "labor", "ILA4", "--run", 2).out
    assert printed == weka_bridge.evaluate("ila4", "labor", seed=2).summary()
    weka_bridge.export_predictions(tmp_path, tmp_path / "rows.csv")
    rows = pd.read_csv(tmp_path / "rows.csv").query("run == 1 and condition == 'MCAR 20%'")
    assert sorted(rows.row) == list(range(1, 58))
    compared = weka_bridge.compare("labor", ["ila4"], missing=0.2)
    assert 100 * (rows.actual == rows.predicted).mean() == pytest.approx(compared.pct_correct[0])


@pytest.mark.parametrize(
    ("where", "expected"), [("train", [1, 0]), ("test", [0, 1]), ("both", [1, 1])]
)
def test_gaps_go_only_where_asked(where, expected):
    masking = Masking("mcar", 0.3, where)
    folds = list(make_folds(weka_bridge.read("iris"), masking, folds=5, seed=1, mask_seed=1))
    train, test = (
        sum(np.isnan(getattr(f, side).values).sum() for f in folds) for side in ("train", "test")
    )
    assert [train / (4 * 180), test / 180] == expected


def test_the_report_replaces_no_file_of_the_users(tmp_path):
    (tmp_path / "table.csv").write_text("mine")
    with pytest.raises(ValueError, match="would replace"):
        run({"datasets": ["iris"], "learners": ["ila4"]}, tmp_path)
    assert (tmp_path / "table.csv").read_text() == "mine"


@pytest.fixture
def format_1(tmp_path):
    """A released format's folder. It must open in every later release: never remake it."""
    script = (Path(__file__).parent / "format-1.sql").read_text()
    with closing(sqlite3.connect(tmp_path / "results.sqlite")) as db:
        db.executescript(script)
    return tmp_path


def test_format_1_opens_whole(format_1):
    results = weka_bridge.report(format_1)
    assert results.means()[0, :, 0].round(4).tolist() == [50.0, 64.2857]
    assert len(results.failures) == 2 and (format_1 / "report.html").exists()


def test_format_1_is_read_as_it_is_and_lacks_only_what_it_never_held(format_1):
    before = (format_1 / "results.sqlite").read_bytes()
    weka_bridge.report(format_1)
    assert (format_1 / "results.sqlite").read_bytes() == before
    page = (format_1 / "report.html").read_text(encoding="utf-8")
    assert "It was not checked for" in page and "The class that matters here is “N”" in page
    assert "Which columns matter" not in page


def test_a_batch_lifts_format_1_and_keeps_its_jobs(format_1):
    kept = stored_jobs(format_1)
    assert run({"datasets": ["iris"], "learners": ["knn"]}, format_1)[1] == 5
    assert stored_jobs(format_1) == kept + 5
    with closing(sqlite3.connect(format_1 / "results.sqlite")) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (2,)


def test_a_newer_or_damaged_store_is_refused(format_1, cli):
    with closing(sqlite3.connect(format_1 / "results.sqlite")) as db:
        db.execute("PRAGMA user_version = 3")
    assert "Upgrade" in cli("report", format_1).err
    (format_1 / "results.sqlite").write_text("not a database at all" * 10)
    assert "not a database" in cli("report", format_1).err

"""`compare -o` on a clinic's table, with an identifier, several rows a patient and gaps."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

import weka_bridge
from weka_bridge.run import job

MARKER = "<b>$marker$</b>"
LEARNERS = ["mi+knn", "naivebayes", "ZeroR"]
OPTIONS = {"seed": 7, "runs": 2, "folds": 3, "missing": 0.1, "mask_seed": 4, "threshold": 0.3}


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    rng, path = np.random.default_rng(0), tmp_path_factory.mktemp("clinic") / "clinic.csv"
    patient = np.arange(360) // 3
    is_ill = (rng.random(120) < 0.3)[patient]
    table = {
        "patient_id": [f"P{n:03}" for n in patient],
        MARKER: rng.normal(2.0 * is_ill).round(2),
        "noise": np.where(rng.random(360) < 0.25, np.nan, rng.normal(size=360).round(2)),
        "outcome": np.where(is_ill, "ill", "well"),
    }
    pd.DataFrame(table).to_csv(path, index=False)
    return path


@pytest.fixture(scope="module")
def kept(clinic):
    return weka_bridge.compare(clinic, LEARNERS, output=clinic.parent / "out", **OPTIONS)


@pytest.fixture(scope="module")
def page(clinic, kept):
    return BeautifulSoup((clinic.parent / "out" / "report.html").read_bytes(), "html.parser")


def section(page, anchor):
    return page.select_one(f".of-{anchor}")


def test_keeping_the_run_changes_no_figure(clinic, kept):
    plain = weka_bridge.compare(clinic, LEARNERS, **OPTIONS)
    timeless = [name for name in plain if not name.endswith("seconds")]
    pd.testing.assert_frame_equal(kept[timeless], plain[timeless], check_exact=True)


def test_the_page_gives_compares_figures(page, kept):
    best = kept.loc[kept.pct_correct.idxmax()]
    assert page.select_one(".lead").text.startswith(
        f"{best.learner} predicted “outcome” best: it was right for {best.pct_correct:.1f}% of the "
        f"rows that it had not seen (95% interval {best.metric_low:.1f}% to "
        f"{best.metric_high:.1f}%), against {best.majority_pct_correct:.1f}% for always guessing "
        f"“well”. It found {best.sensitivity:.0%} of the rows of class “ill”."
    )
    worse = [cell.parent.td.text for cell in section(page, "ranking").select("td.worse")]
    assert worse and set(worse) == set(kept.learner[kept.worse_than_best])
    rows = [[cell.text for cell in row("td")] for row in section(page, "thresholds")("tr")]
    figures = (best.sensitivity, best.specificity, best.ppv, best.npv)
    assert ["0.30", *(f"{x:.1%}" for x in figures)] in rows
    counts = [float(cell.text.split()[0]) for cell in section(page, "mistakes").select("td.number")]
    assert counts == np.ravel(best.confusion_matrix).tolist()


def test_it_shows_the_checks_the_gaps_and_the_column_that_matters(page, clinic):
    assert "'patient_id' identifies 120 subjects" in section(page, "checks").text
    assert "in 1 of 2 columns" in section(page, "gap-map").text
    assert f"clearly needs “{MARKER}”." in section(page, "columns").text
    drawn = {path.stem for path in (clinic.parent / "out" / "plots").glob("*.png")}
    assert drawn > {"gap-map", "roc", "precision-recall", "calibration", "thresholds", "importance"}


def test_report_needs_neither_the_data_nor_a_fit(page, clinic, tmp_path, monkeypatch):
    shutil.copy(clinic.parent / "out" / "results.sqlite", tmp_path)
    monkeypatch.setattr(job, "_fit_and_predict", None)
    weka_bridge.report(tmp_path)
    assert BeautifulSoup((tmp_path / "report.html").read_bytes(), "html.parser") == page


def test_noise_is_called_noise(clinic, tmp_path, cli):
    done = cli("compare", clinic, "-l", "knn", "--ignore", MARKER, "-o", tmp_path, "--format=json")
    assert done.status == 0 and "report.html" in done.err and len(json.loads(done.out)) == 1
    text = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "not clearly better than guessing" in text and "does not clearly need" in text

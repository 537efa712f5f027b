"""Every result shows in a notebook as tables and plots, with its user's text kept as text."""

import pickle

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

import weka_bridge
from weka_bridge.api.papers.findings import Claim, Findings
from weka_bridge.render.tables import Grid

MARKUP = "<script>x</script>"


@pytest.fixture(scope="module")
def data():
    frame = weka_bridge.read("iris").to_frame().iloc[50:]
    frame.columns = [MARKUP, "b", "c", "d", "kind"]
    frame["kind"] = frame["kind"].astype(str) + MARKUP
    frame.loc[frame.index[::3], MARKUP] = None
    return weka_bridge.read(frame)


def shown(result):
    page = BeautifulSoup(result._repr_html_(), "html.parser")
    assert not page.find_all(["script", "html", "body"])
    assert all(image["src"].startswith("data:image/svg+xml") for image in page("img"))
    return page


def cells(page):
    return [[cell.text for cell in row("td")] for row in page("tr")]


def test_an_evaluation(data):
    report = weka_bridge.evaluate("knn", data)
    page = shown(report)
    assert page.select_one(".tiles b").text == f"{report.scores['pct_correct']:.1f}%"
    assert len(page("img")) >= 3 and "Correctly Classified" in page("pre")[1].text
    first_row = [f"{x:.0f} ({x / 50:.0%})" for x in report.evaluation.confusion[0]]
    for view in (page, shown(report.evaluation)):
        assert [report.evaluation.labels[0], *first_row] in cells(view)


def test_a_comparison_is_a_data_frame_that_shows_the_commands_table(data):
    frame = weka_bridge.compare(data, [(MARKUP, "knn"), "delete+knn"])
    page = shown(frame)
    assert cells(page)[1][:2] == [MARKUP, f"{frame.pct_correct[0]:.2f}"] and len(page("img")) == 1
    assert type(frame[["learner"]]) is type(frame.sort_values("kappa")) is pd.DataFrame
    assert pickle.loads(pickle.dumps(frame)).equals(frame)
    frame["mine"] = 1
    assert "<th>mine</th>" in frame._repr_html_()


def test_a_description(data):
    page = shown(weka_bridge.describe(data))
    assert cells(page)[1][0] == MARKUP and "34" in cells(page)[1] and len(page("img")) == 1


def test_data_and_what_was_done_to_it(data):
    page = shown(data)
    assert "100 rows, 5 columns, 34 gaps" in page.text and cells(page)[1][:2] == ["?", "3.2"]
    assert "mi filled 34 cells." in shown(weka_bridge.impute(data, "mi")).text
    assert "relative_error" in shown(weka_bridge.impute(data, "mi", score=True)).text
    assert "183 cells blanked" in shown(weka_bridge.mask(data, 0.5)).text
    assert "0 rows" in shown(data.take(np.arange(0))).text
    assert not shown(data.without_class())("img")


def test_clusters(data):
    found = weka_bridge.cluster(data, "mem", n_clusters=2)
    for page in (shown(found), shown(found[0])):
        assert cells(page)[1][:2] == ["mem", "2"] and len(page("img")) == 1


def test_a_study(tmp_path):
    study = {"datasets": ["iris", "glass"], "learners": ["knn", "mi+knn"], "folds": 2}
    page = shown(weka_bridge.batch(study, tmp_path, exports=False))
    assert "Ranking over 2 data sets" in page.text and page("img")


def test_a_papers_findings():
    findings = Findings("a paper", [Grid(["a"], [["1"]])], [Claim(MARKUP, False, "none")])
    assert cells(shown(findings)) == [[], [MARKUP, "not borne out", "none"], [], ["1"]]

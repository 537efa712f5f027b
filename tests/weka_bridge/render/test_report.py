"""Exports of a study whose names are as awkward as can be, and in which one cell failed."""

import csv
import os
import shutil
import subprocess
from dataclasses import replace

import pytest

import weka_bridge
from weka_bridge.render.tables import Grid

NAMES = [
    "<script>alert(1)</script>",
    "=SUM(A1)",
    "$x$ 50% a_b & {c} #1 ^~\\",
    "[bold]two\nlines\x1b[31m",
    'it\'s "quoted" | *',
]


def needs(program):
    """CI installs these programs, so there a missing one is a failure."""
    absent = not shutil.which(program) and not os.environ.get("CI")
    return pytest.mark.skipif(absent, reason=f"{program} is not installed")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, iris = tmp_path_factory.mktemp("report"), weka_bridge.read("iris")
    study = {
        "title": NAMES[0],
        "datasets": [*(replace(iris, name=name) for name in NAMES), "labor"],
        "learners": [(r"_$\frac$<b>", "naivebayes"), "j48", "delete+jrip"],
        "folds": 2,
        "missing": {"rates": [0, 0.1], "where": "test"},
    }
    weka_bridge.batch(study, folder)
    return folder


def test_a_failed_cell_is_marked_and_the_ranking_says_what_it_left_out(folder, cli):
    done = cli("report", folder)
    assert done.status == 1
    assert [line.split()[0] for line in done.out.splitlines() if "failed" in line] == ["labor"] * 2
    assert "Ranking over 5 data sets" in done.out
    assert "Left out of the ranking: labor, where delete+jrip" in done.out
    assert "[bold]two\\nlines" in done.out and "\x1b" not in done.out


def test_exports_keep_names_as_text(folder):
    with (folder / "table.csv").open() as file:
        assert "'=SUM(A1)" in [row[0] for row in csv.reader(file)]
    assert "<script>" not in (folder / "table.md").read_text()
    assert set(NAMES) < set(weka_bridge.read(folder / "results.arff").attributes[0].labels)
    assert r"_$\frac$&lt;b&gt;" in (folder / "plots" / "missing-rate.svg").read_text()
    assert (folder / "plots" / "differences.pdf").read_bytes().startswith(b"%PDF")
    assert (folder / "plots" / "differences.png").read_bytes().startswith(b"\x89PNG")


@needs("pdflatex")
def test_latex_compiles(folder, tmp_path):
    failed_row = Grid(["a", "b", "c"], [["[x]", "failed: 5% & _"]]).render("latex")
    tables = "\n".join((folder / name).read_text() for name in ("table.tex", "ranking.tex"))
    (tmp_path / "paper.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}"
        f"\n{tables}{failed_row}\\end{{document}}\n"
    )
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout


@needs("chromium")
def test_the_page_in_a_real_browser(folder):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 420, "height": 800})
        events = []
        for event in ("dialog", "pageerror", "console"):
            page.on(event, lambda happened: events.append(happened))
        page.on("request", lambda x: x.url.startswith(("file:", "data:")) or events.append(x))
        page.goto((folder / "report.html").as_uri())
        assert page.inner_text("h1") == NAMES[0]
        assert page.locator("h2").first.inner_text() == "Ranking"
        assert page.evaluate("[...document.images].map(i => i.naturalWidth > 0)") == [True] * 4
        assert page.locator("td.failed").count() == 2
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        assert not events
        browser.close()

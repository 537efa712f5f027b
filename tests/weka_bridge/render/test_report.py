"""Exports of a study whose names are as awkward as can be, and in which one cell failed."""

import csv
import os
import shutil
import subprocess
from dataclasses import replace

import pytest

import weka_bridge
from weka_bridge.render.names import plot_labels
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


def test_the_workbook_holds_numbers_as_numbers_and_names_as_text(folder):
    book = pytest.importorskip("openpyxl").load_workbook(folder / "report.xlsx")
    (formula,) = (cell for cell in book["Each data set"]["A"] if cell.value == "=SUM(A1)")
    assert formula.data_type == "s"
    means = weka_bridge.report(folder, exports=False).means()
    assert book["Each data set"]["B2"].value == pytest.approx(means[0, 0, 0])
    head, *rows = book["Ranking"].values
    assert all(isinstance(row[head.index("Mean rank")], int | float) for row in rows[:3])
    assert "95% interval, low" in head


def test_picking_learners(folder, tmp_path, cli):
    shutil.copy(folder / "results.sqlite", tmp_path)
    done = cli("report", tmp_path, "-l", "J48", "--baseline", "delete+jrip")
    assert "frac" not in done.out and "from the baseline, delete+jrip" in done.out
    assert "The study also ran" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert len(weka_bridge.read(tmp_path / "results.arff")) == 6 * 2 * 3 * 2  # all of it
    assert "no learner 'j84'" in cli("report", tmp_path, "-l", "j84").err


def test_it_replaces_its_own_plots_and_workbook_but_not_the_users(folder, tmp_path, cli):
    openpyxl = pytest.importorskip("openpyxl")
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    (tmp_path / "plots" / "roc.png").write_text("mine")
    assert "stays" not in cli("report", tmp_path, "-l", "j48").err
    assert (tmp_path / "plots" / "roc.png").read_text() == "mine"
    assert not list(tmp_path.glob("plots/differences.*"))  # one learner has none
    book = openpyxl.load_workbook(tmp_path / "report.xlsx")
    book.create_sheet("mine")
    book.save(tmp_path / "report.xlsx")
    assert "report.xlsx is not as a report wrote it" in cli("report", tmp_path, "-l", "j48").err
    assert "mine" in openpyxl.load_workbook(tmp_path / "report.xlsx")


def test_a_large_table_is_cut_without_losing_a_cell():
    rows = [[f"set {r}", *(f"{r}.{j:02} (1.00) v" for j in range(14))] for r in range(90)]
    pieces = Grid(["Dataset", *map(str, range(14))], rows).pieces(105, repeated=2)
    assert [cell for piece in pieces for cell in piece.rows[7][2:]] == rows[7][2:]
    assert all(piece.rows[7][:2] == rows[7][:2] for piece in pieces)
    assert all(len(piece.render("table").splitlines()[2]) <= 105 for piece in pieces)
    parts = pieces[0].render("latex").split(r"\begin{tabular}")[1:]
    assert [part.count("\nset ") for part in parts] == [30, 30, 30]


def test_long_names_stay_distinct():
    names = [f"weka.classifiers.meta.Bagging -P 100 -S 1 -I {n} {'-X 1 ' * 9}" for n in (10, 20)]
    labels = plot_labels(names).values()
    assert len(set(labels)) == 2 and all(x.startswith("Bagging") and len(x) < 50 for x in labels)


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


def test_a_table_that_is_cut_keeps_what_the_guards_did_above_it():
    grid = Grid(list("abcdefgh"), [["x" * 20] * 8], preface=["'id' is left out."])
    first, *others = (piece.render("latex") for piece in grid.pieces(90, repeated=1))
    assert "% 'id' is left out." in first and others and "left out" not in "".join(others)

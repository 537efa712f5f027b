"""Every form of a card is the model."""

import csv
import io
import json
import operator
import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from tests.reference import printed_card
from tests.reference.clinic import clinic, clinic_card
from tests.weka_bridge.render.test_report import needs
from weka_bridge.render.card import FORMATS

both = pytest.mark.parametrize("n_classes", [2, 3])
COMPARISONS = {">=": operator.ge, "<=": operator.le, "<": operator.lt}


def written(format, n_classes):
    return FORMATS[format](clinic_card(n_classes).wording())


def rows_and_chances(n_classes, n):
    model, (X, _) = clinic_card(n_classes), clinic(n_classes, n, seed=1)
    chances = pd.DataFrame(model.predict_proba(X), columns=model.classes_)
    return zip(X.to_dict("records"), chances.to_dict("records"), strict=True)


def chances_of(totals, doubling):
    odds = 2 ** (np.array(totals if len(totals) > 1 else [0, *totals]) / doubling)
    return (odds / odds.sum())[-len(totals) :]


@both
def test_a_program_can_score_rows_from_the_json(n_classes):
    card = json.loads(written("json", n_classes))

    def times(question, row):
        value = row[question["column"]]
        if pd.isna(value):
            return np.nan
        if compare := COMPARISONS.get(question["test"]):
            return sum(compare(value, type(value)(mark)) for mark in question["values"])
        return (value in question["values"]) == (question["test"] in ("in", "missing"))

    def points(line, row):
        n = times(line, row) * (times(line["only_if"], row) if line["only_if"] else 1)
        return line["if_missing"] if np.isnan(n) else np.multiply(n, line["points"])

    assert any(line["only_if"] for line in card["lines"])
    for row, wanted in rows_and_chances(n_classes, 40):
        totals = np.sum([card["start"], *(points(x, row) for x in card["lines"])], 0)
        found = chances_of(totals, card["doubling"])
        np.testing.assert_allclose(found, [wanted[label] for label in card["scored"]])
    assert "never" not in card["labels"]["ward"] and "north" in card["labels"]["ward"]


@both
def test_rows_can_be_scored_from_the_csv(n_classes):
    header, *lines, start, doubling = csv.reader(io.StringIO(written("csv", n_classes)))
    labels = [name.removeprefix("points_") for name in header if name.startswith("points_")]
    assert "'=dose" in [line[0] for line in lines]  # not a formula
    for row, wanted in rows_and_chances(n_classes, 40):
        totals = np.array(start[2 : 2 + len(labels)], int)
        for name, when, *numbers in lines:
            each, gap = np.array(numbers, int).reshape(2, -1)
            n = printed_card.count(name.lstrip("'"), when, row)
            totals += gap if n is None else n * each
        found = chances_of(totals, int(doubling[2]))
        np.testing.assert_allclose(found, [wanted[label] for label in labels])


def test_markdown_has_the_texts_tables_and_keeps_labels_as_text():
    text, markdown = written("text", 2), written("markdown", 2)
    tables = [printed_card.cells(part) for part in text.split("\n\n")[1:4:2]]
    rows = [
        line[2:-2].split(" | ") for line in markdown.splitlines() if re.match(r"\| (?!:|--)", line)
    ]
    assert "<b>" not in markdown
    plain = [[x.replace("&lt;", "<").replace("&gt;", ">") for x in row] for row in rows]
    assert plain == [*tables[0], *tables[1]]


@needs("pdflatex")
def test_latex_compiles_with_its_instructions(tmp_path):
    cards = written("latex", 2) + written("latex", 3)
    assert "\nAdd up the points." in cards and "\n%" not in cards
    (tmp_path / "paper.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{cards}\end{{document}}"
    )
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@needs("chromium")
@both
def test_the_page_adds_up_what_is_filled_in(browser, tmp_path, n_classes):
    path = tmp_path / "card.html"
    path.write_text(written("html", n_classes), encoding="utf-8")
    page = browser.new_page(offline=True, timezone_id="Pacific/Auckland")
    events = []
    for event in ("dialog", "pageerror", "console"):
        page.on(event, lambda happened: events.append(happened))
    page.on("request", lambda x: x.url.startswith("file:") or events.append(x))
    page.goto(path.as_uri())
    assert page.inner_text("#result") == ""
    assert len(re.findall(rb"/Type /Page\b", page.pdf(format="Letter"))) == 1

    scored = json.loads(written("json", n_classes))["scored"]
    for row, wanted in rows_and_chances(n_classes, 5):
        for name in page.locator("label").all_inner_texts():
            field, value = page.get_by_label(name, exact=True), row[name]
            if name in ("ward", "sex"):
                field.select_option(label="" if pd.isna(value) else value)
            elif name == "seen" and pd.notna(value):
                has_time = field.get_attribute("type") != "date"
                field.fill(f"{value:%Y-%m-%d}" + "T00:00" * has_time)
            else:
                field.fill("" if pd.isna(value) else str(value))
        shown = [float(x.strip("<>%")) for x in page.locator(".chance .score").all_inner_texts()]
        assert shown == [round(np.clip(100 * wanted[label], 1, 99)) for label in scored]
        assert "% chance of " in page.inner_text("#result")

    page.get_by_label("ph", exact=True).fill("7,2")
    assert page.inner_text("#result") == "" and "commas" in page.inner_text("#filled")
    page.get_by_text("Clear").click()
    page.get_by_text("Nothing is filled in yet.").wait_for()
    assert not events

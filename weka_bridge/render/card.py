"""A scorecard as text, CSV, JSON, Markdown, LaTeX, or a page that adds up its points."""

import json
from dataclasses import asdict
from typing import Any

from pycore.scorecard.card import Line, Question
from pycore.scorecard.rounding import DAY
from pycore.scorecard.wording import Wording, value_text
from weka_bridge.render.tables import Grid, latex_text, printable, to_csv, to_latex, to_markdown


def as_text(wording: Wording) -> str:
    return printable(wording.text())


def as_markdown(wording: Wording) -> str:
    return "\n".join(map(to_markdown, _grids(wording)))


def as_latex(wording: Wording) -> str:
    """Two `tabular`s for the booktabs package, among the sentences that say how to use them."""
    parts = []
    for grid in _grids(wording):
        bare = to_latex(Grid(grid.header, grid.rows, grid.text_columns)).rstrip()
        parts += [latex_text(grid.title), bare, *map(latex_text, grid.notes)]
    return "\n\n".join(f"\\medskip\\noindent\n{part}" for part in parts) + "\n"


def _grids(wording: Wording) -> list[Grid]:
    (header, *rows), (units, *tens) = wording.point_rows(), wording.lookup_rows()
    return [
        Grid(header, rows, text_columns=2, title=wording.title),
        Grid(units, tens, text_columns=0, title=wording.instructions, notes=wording.footnotes),
    ]


def as_csv(wording: Wording) -> str:
    """A row for each line, and two for what turns the totals into chances."""
    card, record = wording.card, _record(wording)
    names = [f"{part}_{label}" for part in ("points", "if_missing") for label in record["scored"]]
    blank = [""] * len(card.start)
    return to_csv(
        [
            ["column", "when", *names],
            *([x["column"], x["when"], *x["points"], *x["if_missing"]] for x in record["lines"]),
            ["", "to start with", *card.start, *blank],
            ["", "points that double the odds", *[card.doubling] * len(blank), *blank],
        ]
    )


def as_json(wording: Wording) -> str:
    return json.dumps(_record(wording), indent=2) + "\n"


def _record(wording: Wording) -> dict[str, Any]:
    """All that a program needs to score a row."""
    card, labels = wording.card, list(map(str, wording.class_labels))
    return {
        "class": wording.class_name,
        "classes": [labels[k] for k in card.classes],
        "scored": [labels[k] for k in card.scored],
        "start": card.start,
        "doubling": card.doubling,
        "lines": [_line_record(line, wording) for line in card.lines],
        "labels": {
            wording.columns[j].name: wording.labels(j, wording.seen[j])
            for j in card.columns
            if j in wording.seen
        },
    }


def _line_record(line: Line, wording: Wording) -> dict[str, Any]:
    return _question_record(line, wording) | {
        "only_if": line.given and _question_record(line.given, wording),
        "when": wording.condition(line),
        "points": line.points,
        "if_missing": line.if_missing,
    }


def _question_record(question: Question, wording: Wording) -> dict[str, Any]:
    column = wording.columns[question.column]
    marks: list[Any] = list(question.marks)
    if column.is_nominal:
        marks = wording.labels(question.column, question.marks)
    elif column.is_date:
        marks = [value_text(mark, column) for mark in marks]
    return {"column": column.name, "test": question.test, "values": marks}


def as_html(wording: Wording) -> str:
    """One page with nothing to fetch. Without its script it is still a card to fill in by hand."""
    from weka_bridge.render.html import template

    rows = [
        (line, wording.condition(line), _bands(line, wording), gap)
        for line, gap in zip(wording.card.lines, wording.gap_conditions(), strict=True)
    ]
    fields = [
        {
            "column": j,
            "name": wording.columns[j].name,
            "rows": [row for row in rows if row[0].column == j],
            "labels": [(k, *wording.labels(j, [k])) for k in wording.seen.get(j, ())],
            "input": _input_type(j, wording),
        }
        for j in wording.card.columns
    ]
    return template("card.html.j2").render(
        wording=wording, fields=fields, data=asdict(wording.card), print_size=_print_size(wording)
    )


def _print_size(wording: Wording) -> float:
    """The size of type, in points, at which the card fills no more than a sheet, if one can."""
    taller = sum(1.3 * line.is_slope + bool(line.given) for line in wording.card.lines)
    rows = len(wording.point_rows()) + taller + 0.8 * len(wording.lookup_rows()) + 13
    return round(min(max(410 / rows, 7), 11), 1)


def _input_type(j: int, wording: Wording) -> str:
    """A date's time of day is asked for wherever it could change the points."""
    if not wording.columns[j].is_date:
        return "text"
    asked = [x for line in wording.card.lines for x in (line, line.given) if x and x.column == j]
    by_day = all(x.test != "<=" and not mark % DAY for x in asked for mark in x.marks)
    return "date" if by_day else "datetime-local"


def _bands(line: Line, wording: Wording) -> list[tuple[str, int]]:
    """A slope's steps with the points that each reaches, so that nobody needs to count them."""
    column = wording.columns[line.column]
    if not line.is_slope:
        return []
    sign, each = "≥" if line.test == ">=" else "≤", line.points[0] if wording.card.is_binary else 1
    return [(sign + value_text(x, column), k * each) for k, x in enumerate(line.marks, start=1)]


FORMATS = {
    "text": as_text,
    "csv": as_csv,
    "json": as_json,
    "markdown": as_markdown,
    "latex": as_latex,
    "html": as_html,
}

"""A study's main table, as Weka's Experimenter has it: means over the folds, with marks."""

import math
from collections import Counter
from collections.abc import Iterator

from weka_bridge.measures.measures import Measure
from weka_bridge.render.comparison import number
from weka_bridge.render.names import unrounded
from weka_bridge.render.study_tables import (
    design_text,
    guards_deeds,
    latex_pieces,
    with_short_names,
)
from weka_bridge.render.tables import Grid
from weka_bridge.study.focus import Focus
from weka_bridge.study.results import Cell, Results, mark


def experimenter_table(results: Results, focus: Focus, format: str) -> str:
    if format == "csv":
        return experimenter_figures(results, focus).render(format)
    if format == "latex":
        return latex_pieces(experimenter_grid(with_short_names(results), focus))
    return experimenter_grid(results, focus).render(format)


def experimenter_figures(results: Results, focus: Focus) -> Grid:
    """For a spreadsheet: unrounded, and with the marks in columns of their own."""
    names = [results.learners[n] for n in _column_order(results, focus)]
    rows = []
    for name, cells, marks in _rows(results, focus):
        rows.append([name])
        for cell, sign in zip(cells, marks, strict=True):
            figures = cell.mean(focus.measure.name), _deviation(cell, focus.measure)
            rows[-1] += map(unrounded, figures)
            rows[-1].append("failed" if cell.error else (sign or "").strip())
    header = ["Dataset", *(name + suffix for name in names for suffix in ("", " sd", " mark"))]
    return Grid(header, rows, title=f"{focus.measure.label}, {design_text(results)}")


def experimenter_grid(results: Results, focus: Focus, condition: int | None = None) -> Grid:
    """Means over folds, the baseline first, with Weka's marks and win/tie/loss row."""
    measure, order = focus.measure, _column_order(results, focus)
    rows, tallies = [], [Counter[str | None]() for _ in order]
    for name, cells, marks in _rows(results, focus, condition):
        rows.append([name])
        for cell, sign, tally in zip(cells, marks, tallies, strict=True):
            tally[sign] += 1
            text = "failed" if cell.error else number(cell.mean(measure.name), measure)
            if not math.isnan(deviation := _deviation(cell, measure)):
                text += f" ({number(deviation, measure)})"
            rows[-1].append(f"{text} {sign or ' '}")
    rows.append(["", "(v/ /*)", *(f"({t['v']}/{t[' ']}/{t['*']})" for t in tallies[1:])])
    notes = [
        f"Mean (standard deviation). v: higher than {results.learners[focus.baseline]}, *: lower, "
        f"by the corrected paired t-test at {focus.alpha:g}. "
        f"{'Higher' if measure.higher_is_better else 'Lower'} is better."
    ]
    cells = [x for (_, c, _), x in results.cells.items() if not x.error and condition in (None, c)]
    if partly := sum(0 < len(cell.defined(measure.name)) < len(cell.errors) for cell in cells):
        notes.append(f"In {partly} cells it is undefined for some folds; the others are averaged.")
    title = f"{measure.label}, {design_text(results)}, Weka {results.study['versions']['Weka']}"
    preface = guards_deeds(results)
    if condition is not None:  # on the page, which has a section for those
        title, preface = f"{measure.label}, {results.conditions[condition]}", []
    return Grid(
        ["Dataset", *(results.learners[n] for n in order)],
        rows,
        title=title,
        notes=notes,
        preface=preface,
    )


def _column_order(results: Results, focus: Focus) -> list[int]:
    return sorted(range(len(results.learners)), key=lambda n: n != focus.baseline)


def _rows(
    results: Results, focus: Focus, condition: int | None = None
) -> Iterator[tuple[str, list[Cell], list[str | None]]]:
    names = results.row_names()
    if condition is not None:
        names = {(d, condition): name for d, name in enumerate(results.datasets)}
    for (d, c), name in names.items():
        cells = [results.cells[d, c, n] for n in _column_order(results, focus)]
        yield name, cells, [mark(cell, cells[0], focus.measure.name, focus.alpha) for cell in cells]


def _deviation(cell: Cell, measure: Measure) -> float:
    values = cell.defined(measure.name)
    return float(values.std(ddof=1)) if len(values) > 1 else math.nan

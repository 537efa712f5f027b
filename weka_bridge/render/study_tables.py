"""A study's tables: the Experimenter's, the ranking, and the failures."""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import combinations
from typing import Any

from weka_bridge.measures.measures import Measure
from weka_bridge.render.comparison import number
from weka_bridge.render.tables import Grid, to_csv
from weka_bridge.study.focus import Focus
from weka_bridge.study.ranking import Ranking
from weka_bridge.study.results import Cell, Results, mark


def design_text(results: Results) -> str:
    study = results.study
    runs = f"{study['runs']} run{'s' * (study['runs'] > 1)} of "
    if study["split"]:
        return f"{runs}a {study['split']:g}% split"
    return f"{runs}{study['folds']}-fold cross-validation"


def experimenter_table(results: Results, focus: Focus, format: str) -> str:
    """In CSV, the marks have columns of their own so that the figures stay numbers."""
    if format != "csv":
        return experimenter_grid(results, focus).render(format)
    names = [results.learners[n] for n in _column_order(results, focus)]
    suffixes = ("", " sd", " mark")
    rows: list[list[Any]] = [["Dataset", *(name + suffix for name in names for suffix in suffixes)]]
    for name, cells, marks in _rows(results, focus):
        rows.append([name])
        for cell, sign in zip(cells, marks, strict=True):
            shown = "failed" if cell.error else (sign or "").strip()
            rows[-1] += [cell.mean(focus.measure.name), _deviation(cell, focus.measure), shown]
    return to_csv(rows)


def experimenter_grid(results: Results, focus: Focus) -> Grid:
    """Means over folds, the baseline first, with Weka's marks and win/tie/loss row."""
    measure, order = focus.measure, _column_order(results, focus)
    rows, tallies = [], [Counter[str | None]() for _ in order]
    for name, cells, marks in _rows(results, focus):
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
    cells = [cell for cell in results.cells.values() if not cell.error]
    if partly := sum(0 < len(cell.defined(measure.name)) < len(cell.errors) for cell in cells):
        notes.append(f"In {partly} cells it is undefined for some folds; the others are averaged.")
    return Grid(
        ["Dataset", *(results.learners[n] for n in order)],
        rows,
        title=f"{measure.label}, {design_text(results)}, Weka {results.study['versions']['Weka']}",
        notes=notes,
    )


def ranking_grid(ranking: Ranking, measure: Measure, scope: str = "") -> Grid:
    places = range(len(ranking.learners))
    rows = [
        [
            ranking.learners[a],
            ", ".join(ranking.learners[b] for b in places[a + 1 :] if ranking.differ(a, b)),
            f"{ranking.mean_ranks[a]:.2f}",
            number(ranking.means[a], measure),
        ]
        for a in places
    ]
    notes = ["Friedman's test needs two data sets and two learners."]
    if ranking.friedman:
        statistic, p_value = ranking.friedman
        notes = [
            f"Friedman's test: chi-squared {statistic:.2f}, p = {p_value:.3g}. Pairs: Wilcoxon's "
            f"signed-rank test with Holm's correction, at {ranking.alpha:g}."
        ]
    notes += [f"Left out of the ranking: {text}." for text in ranking.left_out]
    sets = f"{ranking.n_datasets} data set{'s' * (ranking.n_datasets != 1)}"
    return Grid(
        ["Learner", "Significantly better than", "Mean rank", f"Mean {measure.label}"],
        rows,
        text_columns=2,
        title=f"Ranking over {sets}{scope and ', '}{scope}",
        notes=notes,
    )


def pairs_grid(ranking: Ranking) -> Grid:
    names, p_values = ranking.learners, ranking.p_values
    rows = [
        [names[a], names[b], f"{p_values[a, b]:.3g}"]
        for a, b in combinations(range(len(names)), 2)
        if p_values is not None
    ]
    return Grid(["Learner", "Against", "Holm-corrected p"], rows, text_columns=2)


def failures_grid(results: Results) -> Grid:
    names = results.row_names()
    rows = [
        [
            names[d, c],
            results.learners[n],
            f"{sum(map(bool, cell.errors))} of {len(cell.errors)}",
            cell.error or "",
        ]
        for (d, c, n), cell in results.failures.items()
    ]
    return Grid(["Dataset", "Learner", "Folds", "Reason"], rows, text_columns=4)


def learner_notes(results: Results) -> list[str]:
    """Each distinct note once, with the data sets that it concerns."""
    places: dict[tuple[str, str], dict[str, None]] = {}
    for (d, _, n), cell in results.cells.items():
        for text in cell.notes:
            places.setdefault((results.learners[n], text), {})[results.datasets[d]] = None
    return [f"{name} on {', '.join(sets)}: {text}" for (name, text), sets in places.items()]


def _column_order(results: Results, focus: Focus) -> list[int]:
    return sorted(range(len(results.learners)), key=lambda n: n != focus.baseline)


def _rows(results: Results, focus: Focus) -> Iterator[tuple[str, list[Cell], list[str | None]]]:
    for (d, c), name in results.row_names().items():
        cells = [results.cells[d, c, n] for n in _column_order(results, focus)]
        yield name, cells, [mark(cell, cells[0], focus.measure.name, focus.alpha) for cell in cells]


def _deviation(cell: Cell, measure: Measure) -> float:
    values = cell.defined(measure.name)
    return float(values.std(ddof=1)) if len(values) > 1 else math.nan

"""A study's tables: the Experimenter's, the ranking, and the failures."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import combinations

from weka_bridge.measures.measures import Measure
from weka_bridge.render.comparison import number
from weka_bridge.render.names import counted, distinct, learner_name
from weka_bridge.render.tables import Grid
from weka_bridge.study.focus import Focus
from weka_bridge.study.ranking import Contrast, Ranking, rank
from weka_bridge.study.results import Cell, Results, mark

LATEX_CHARACTERS = 105  # of a table, across a page with margins of an inch


def design_text(results: Results) -> str:
    study = results.study
    runs = f"{study['runs']} run{'s' * (study['runs'] > 1)} of "
    if study["split"]:
        return f"{runs}a {study['split']:g}% split"
    return f"{runs}{study['folds']}-fold cross-validation"


def with_short_names(results: Results) -> Results:
    """For a page, where Java's package names would only take room."""
    names = distinct([learner_name(name) for name in results.learners])
    learners = [
        x | {"name": name} for x, name in zip(results.study["learners"], names, strict=True)
    ]
    return replace(results, study=results.study | {"learners": learners})


def experimenter_table(results: Results, focus: Focus, format: str) -> str:
    if format == "csv":
        return experimenter_figures(results, focus).render(format)
    if format == "latex":
        grid = experimenter_grid(with_short_names(results), focus)
        return "\n".join(
            piece.render(format) for piece in grid.pieces(LATEX_CHARACTERS, repeated=2)
        )
    return experimenter_grid(results, focus).render(format)


def ranking_table(results: Results, focus: Focus, format: str) -> str:
    results = with_short_names(results) if format == "latex" else results
    grid = ranking_grid(results, focus, rank(results, focus))
    return (grid.flat() if format == "csv" else grid).render(format)


def experimenter_figures(results: Results, focus: Focus) -> Grid:
    """For a spreadsheet: unrounded, and with the marks in columns of their own."""
    names = [results.learners[n] for n in _column_order(results, focus)]
    rows = []
    for name, cells, marks in _rows(results, focus):
        rows.append([name])
        for cell, sign in zip(cells, marks, strict=True):
            figures = cell.mean(focus.measure.name), _deviation(cell, focus.measure)
            rows[-1] += ["" if math.isnan(x) else repr(x) for x in figures]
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
    if condition is not None:
        title = f"{measure.label}, {results.conditions[condition]}"
    return Grid(["Dataset", *(results.learners[n] for n in order)], rows, title=title, notes=notes)


def ranking_grid(results: Results, focus: Focus, ranking: Ranking, scope: str = "") -> Grid:
    """Each learner against the baseline. Without a test that could pass, it has no verdicts."""
    measure, baseline = focus.measure, results.learners[focus.baseline]
    contrasts = {x.learner: x for x in ranking.contrasts}

    def column(cell: Callable[[Contrast], str], for_baseline: str = "") -> list[str]:
        return [cell(contrasts[x]) if x in contrasts else for_baseline for x in ranking.learners]

    def signed(value: float) -> str:
        return f"{round(value, measure.decimals) + 0:+.{measure.decimals}f}"

    def interval(x: Contrast) -> str:
        return " to ".join(signed(x.differences.mean() + side * x.margin) for side in (-1, 1))

    tested = any(x.verdict for x in ranking.contrasts)
    columns = {"Learner": ranking.learners}
    if tested:
        columns["Verdict"] = column(lambda x: x.verdict, "baseline")
    columns["Mean rank"] = [f"{value:.2f}" for value in ranking.mean_ranks]
    columns[f"Mean {measure.label}"] = [number(value, measure) for value in ranking.means]
    if contrasts:
        columns["Difference"] = column(lambda x: signed(x.differences.mean()))
    if contrasts and ranking.n_datasets > 1:
        columns[f"{100 * (1 - ranking.alpha):g}% interval"] = column(interval)
        columns["Won"], columns["Lost"] = (
            column(lambda x: str(x.won)),
            column(lambda x: str(x.lost)),
        )
    if tested:
        columns["p"] = column(lambda x: "" if math.isnan(x.p_value) else f"{x.p_value:.2g}")
    return Grid(
        list(columns),
        list(zip(*columns.values(), strict=True)),
        text_columns=1 + tested,
        title=f"Ranking over {counted(ranking.n_datasets, 'data set')}{scope and ', '}{scope}",
        notes=_ranking_notes(ranking, baseline),
    )


def _ranking_notes(ranking: Ranking, baseline: str) -> list[str]:
    notes = [f"Left out of the ranking: {text}." for text in ranking.left_out]
    if not ranking.contrasts:
        lacking = ranking.learners and baseline not in ranking.learners
        return notes + [f"To test against another than {baseline}, use --baseline."] * bool(lacking)
    tests = counted(len(ranking.contrasts), "comparison")
    said = [f"Differences are from the baseline, {baseline}."]
    if ranking.n_datasets < ranking.sets_for_baseline:
        said.append(
            f"No verdicts: with {tests}, Wilcoxon's test cannot reach {ranking.alpha:g} on fewer "
            f"than {ranking.sets_for_baseline} data sets, whatever the results."
        )
    else:
        said.append(
            f"Verdicts: Wilcoxon's signed-rank test at {ranking.alpha:g}, with Holm's correction "
            f"for {tests}."
        )
    if ranking.n_datasets > 1:
        said.append("Each interval is for that learner alone, with no correction for the others.")
    if any(x.verdict == "too many ties" for x in ranking.contrasts):
        said.append(f"With too many ties, no result could reach {ranking.alpha:g}.")
    return said + notes


def pairs_grid(ranking: Ranking) -> Grid:
    assert ranking.friedman and ranking.p_values is not None
    names, (statistic, p_value) = ranking.learners, ranking.friedman
    rows = [
        [names[a], names[b], "differ" * ranking.differ(a, b), f"{ranking.p_values[a, b]:.3g}"]
        for a, b in combinations(range(len(names)), 2)
    ]
    note = (
        f"Friedman's test: chi-squared {statistic:.2f}, p = {p_value:.3g}. Pairs: Wilcoxon's "
        f"signed-rank test at {ranking.alpha:g}, with Holm's correction for {len(rows)} pairs."
    )
    return Grid(["Learner", "Against", "Verdict", "p"], rows, text_columns=3, notes=[note])


def datasets_grid(results: Results) -> Grid:
    study = results.study
    masked = [c for c, condition in enumerate(study["conditions"]) if condition["rate"]]
    header = ["Data set", "Class", "Digest", "Rows", "Features", "Classes", "Missing as published"]
    rows = [
        [
            *(data[key] for key in ("name", "class", "digest")),
            *(f"{count:,}" for count in (data["rows"], data["features"], len(data["labels"]))),
            *(f"{share:.1%}" for share in (data["missing_share"], *(achieved[c] for c in masked))),
        ]
        for data, achieved in zip(study["datasets"], study["achieved_rates"], strict=True)
    ]
    return Grid(
        [*header, *(f"Achieved, {results.conditions[c]}" for c in masked)],
        rows,
        text_columns=3,
        title="Data sets",
        notes=[f"{data['name']}: {text}" for data in study["datasets"] for text in data["notes"]],
    )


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

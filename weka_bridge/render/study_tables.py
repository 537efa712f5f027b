"""A study's tables: the Experimenter's, the ranking, and the failures."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from pycore.notes import TUNING_CHOSE
from weka_bridge.measures.measures import MEASURES, Measure
from weka_bridge.measures.standings import Standing
from weka_bridge.render.comparison import number
from weka_bridge.render.names import amount, counted, distinct, learner_name, quoted, span, spoken
from weka_bridge.render.tables import Grid
from weka_bridge.study.focus import Focus
from weka_bridge.study.ranking import Contrast, Ranking, rank
from weka_bridge.study.results import Cell, Results, mark

LATEX_CHARACTERS = 96  # of a table, across a page with margins of an inch


def design_text(results: Results) -> str:
    study = results.study
    runs = f"{study['runs']} runs of " * (study["runs"] > 1)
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
        return _latex_pieces(experimenter_grid(with_short_names(results), focus))
    return experimenter_grid(results, focus).render(format)


def ranking_table(results: Results, focus: Focus) -> Grid:
    """Across data sets, or on the only one."""
    if "unfilled" in results.study:
        return _imputers_grid(results, focus)
    if len(results.datasets) == 1:
        return standings_grid(results, focus, results.standings(focus.measure, focus.alpha))
    return ranking_grid(results, focus, rank(results, focus))


def _imputers_grid(results: Results, focus: Focus) -> Grid:
    grid = ranking_grid(results, focus, rank(results, focus), f"by {spoken(focus.measure)}")
    unfilled = results.study["unfilled"]
    said = [f"Not ranked, since no imputer comes first: {', '.join(unfilled)}."] * bool(unfilled)
    return replace(grid, header=["Treatment", *grid.header[1:]], notes=[*grid.notes, *said])


def ranking_text(grid: Grid, format: str) -> str:
    if format == "latex":
        names = distinct([learner_name(row[0]) for row in grid.rows])
        grid = replace(grid, rows=[[x, *row[1:]] for x, row in zip(names, grid.rows, strict=True)])
        return _latex_pieces(grid)
    return (grid.flat() if format == "csv" else grid).render(format)


def _latex_pieces(grid: Grid) -> str:
    return "\n".join(piece.render("latex") for piece in grid.pieces(LATEX_CHARACTERS, repeated=2))


def standings_grid(results: Results, focus: Focus, ranked: Sequence[Standing]) -> Grid:
    """On one data set, with the folds' rows pooled: the figures of `compare`."""
    data, measure = results.study["datasets"][0], focus.measure
    by_class = ["sensitivity", "specificity"] if data["positive"] else ["balanced_accuracy"]
    names = ["pct_correct", *by_class, "weighted_roc_area", "brier"]
    others = [MEASURES[name] for name in names if name != measure.name]

    def cells(x: Standing) -> list[str]:
        if x.error:
            return ["failed", *[""] * (len(others) + 2)]
        verdict = {None: "", True: "worse", False: "best" if x is ranked[0] else "may be as good"}
        return [
            verdict[x.is_worse],
            amount(x.estimate.figure, measure),
            span(x.estimate, focus.alpha),
            *(amount(x.scores.get(other.name, math.nan), other) for other in others),
        ]

    first, *rest = (x.label.removesuffix(" %") for x in (measure, *others))
    notes = [
        f"Verdicts are by {spoken(measure)} at {focus.alpha:g}. They allow for the best having "
        "been picked, but its own figure may be a little lucky. A lower Brier score means better "
        "probabilities."
    ]
    if data["positive"]:
        label = data["labels"][data["positive"]["code"]]
        notes.append(f"Sensitivity and specificity are for the class {quoted(label)}.")
    return Grid(
        ["Learner", "Verdict", first, interval_head(focus.alpha), *rest],
        [[x.learner, *cells(x)] for x in ranked],
        text_columns=2,
        title=f"{results.row_names()[0, 0]}, {design_text(results)}, all test rows pooled",
        notes=notes,
        preface=_guards_deeds(results),
    )


def no_figure(measure: Measure) -> str:
    hint = " Rank by another measure with --metric." * (measure.name != "pct_correct")
    return f"No learner gave a figure for {spoken(measure)}.{hint}"


def interval_head(alpha: float) -> str:
    return f"{100 * (1 - alpha):g}% interval"


def signed(value: float, measure: Measure) -> str:
    return f"{round(value, measure.decimals) + 0:+.{measure.decimals}f}"


def unrounded(value: float) -> str:
    return repr(value) if math.isfinite(value) else ""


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
    preface = _guards_deeds(results)
    if condition is not None:  # on the page, which has a section for those
        title, preface = f"{measure.label}, {results.conditions[condition]}", []
    return Grid(
        ["Dataset", *(results.learners[n] for n in order)],
        rows,
        title=title,
        notes=notes,
        preface=preface,
    )


def ranking_grid(results: Results, focus: Focus, ranking: Ranking, scope: str = "") -> Grid:
    """Each learner against the baseline. Without a test that could pass, it has no verdicts."""
    measure, baseline = focus.measure, results.learners[focus.baseline]
    contrasts = {x.learner: x for x in ranking.contrasts}

    def column(cell: Callable[[Contrast], str], for_baseline: str = "") -> list[str]:
        return [cell(contrasts[x]) if x in contrasts else for_baseline for x in ranking.learners]

    def interval(x: Contrast) -> str:
        return " to ".join(
            signed(x.differences.mean() + side * x.margin, measure) for side in (-1, 1)
        )

    tested = any(x.verdict for x in ranking.contrasts)
    columns = {"Learner": ranking.learners}
    if tested:
        columns["Verdict"] = column(lambda x: x.verdict, "baseline")
    columns["Mean rank"] = [f"{value:.2f}" for value in ranking.mean_ranks]
    columns[f"Mean {measure.label}"] = [number(value, measure) for value in ranking.means]
    if contrasts:
        columns["Difference"] = column(lambda x: signed(x.differences.mean(), measure))
    if contrasts and ranking.n_datasets > 1:
        columns[interval_head(ranking.alpha)] = column(interval)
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
    rows = results.row_names()
    for (d, c, n), cell in results.cells.items():
        for text in cell.notes:
            place = rows[d, c] if text.startswith(TUNING_CHOSE) else results.datasets[d]
            places.setdefault((results.learners[n], text), {})[place] = None
    return [f"{name} on {', '.join(sets)}: {text}" for (name, text), sets in places.items()]


def _guards_deeds(results: Results) -> list[str]:
    return [
        f"{data['name']}: {finding['text']}"
        for data in results.study["datasets"]
        for finding in data["findings"] or ()
        if finding["acted"]
    ]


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

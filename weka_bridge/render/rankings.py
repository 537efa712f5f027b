"""The tables that rank a study's learners, across data sets or on the only one."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import combinations

from weka_bridge.measures.measures import MEASURES
from weka_bridge.measures.standings import Standing
from weka_bridge.render.comparison import number
from weka_bridge.render.names import (
    amount,
    counted,
    distinct,
    interval_head,
    learner_name,
    quoted,
    signed,
    span,
    spoken,
)
from weka_bridge.render.study_tables import design_text, guards_deeds, latex_pieces
from weka_bridge.render.tables import Grid
from weka_bridge.study.focus import Focus
from weka_bridge.study.ranking import Contrast, Ranking, rank
from weka_bridge.study.results import Results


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
        return latex_pieces(grid)
    return (grid.flat() if format == "csv" else grid).render(format)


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
        preface=guards_deeds(results),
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

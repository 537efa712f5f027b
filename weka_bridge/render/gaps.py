"""The output of `describe` and of `impute --score`."""

import json
from typing import TYPE_CHECKING, Any

from weka_bridge.measures.gaps import Description
from weka_bridge.render.tables import Grid, to_csv, with_nulls

if TYPE_CHECKING:
    import pandas as pd

NAMES_SHOWN = 6


def render_description(found: Description, format: str) -> str:
    """CSV holds the table of columns alone."""
    if format == "json":
        tables = {"columns": _records(found.columns), "patterns": _records(found.patterns)}
        tables["findings"] = [vars(finding) for finding in found.findings]
        return json.dumps(vars(found) | tables, indent=2)
    if format == "csv":
        return _csv(found.columns)
    return "\n".join(grid.render(format) for grid in description_grids(found))


def description_grids(found: Description) -> list[Grid]:
    grids = [_column_grid(found)]
    if found.missing and len(found.patterns):
        grids.append(_pattern_grid(found))
    if found.hints:
        grids.append(Grid(["Value"], [[hint] for hint in found.hints], 1, "What may be gaps too"))
    if found.findings:
        rows = [["yes" if x.acted else "no", x.text] for x in found.findings]
        title = "What could flatter a learner, and what compare, evaluate, batch and train do"
        grids.append(Grid(["Acted on", "Finding"], rows, 2, title))
    return grids


def render_scores(scores: "pd.DataFrame", format: str) -> str:
    if format == "json":
        return json.dumps(_records(scores), indent=2)
    if format == "csv":
        return _csv(scores)
    rows = []
    for score in _records(scores):
        figures = [
            _figure(score["relative_error"], ".3f"),
            _figure(score["numeric_rmse"], ".3f"),
            _figure(score["nominal_error"], ".1%"),
        ]
        name = score["treatment"] + " *" * score["uses_class"]
        rows.append([name, *([f"failed: {score['error']}"] if score["error"] else figures)])
    notes = [
        "Relative error: squared errors and wrong labels together, as a share of mi's.",
        "Numeric RMSE is in standard deviations of each column.",
    ]
    if scores["uses_class"].any():
        notes.append("* Uses each row's class: not for data that a learner will be tested on.")
    header = ["Treatment", "Relative error", "Numeric RMSE", "Wrong labels"]
    title = "Errors on known cells that were hidden at random; lower is better"
    return Grid(header, rows, title=title, notes=notes).render(format)


def _column_grid(found: Description) -> Grid:
    header = ["Column", "Type", "Distinct", "Missing", "%", "Cramér's V", "p"]
    width = len(header) if found.columns["p_value"].count() else -2
    rows = [
        [
            column["column"] + " *" * column["predicts_class"],
            column["type"] + ("" if column["role"] == "feature" else f", {column['role']}"),
            f"{column['distinct']:,}",
            f"{column['missing']:,}",
            _figure(column["pct_missing"], ".1f"),
            _figure(column["cramers_v"], ".2f"),
            _figure(column["p_value"], ".2g"),
        ][:width]
        for column in _records(found.columns)
    ]
    title = (
        f"{found.name}: {found.rows:,} rows, {found.features:,} features, {found.missing:,} gaps "
        f"({_share(found.missing, found.rows * found.features)} of their cells), "
        f"{found.complete_rows:,} complete rows ({_share(found.complete_rows, found.rows)})"
    )
    return Grid(header[:width], rows, 2, title, _class_notes(found))


def _class_notes(found: Description) -> list[str]:
    if found.class_counts is None:
        return [
            f"The gaps were not tested against {found.class_name!r}, which is not a nominal class "
            "with few labels. Choose a class with -c."
        ]
    notes = [f"Classes: {_some([f'{label} {n:,}' for label, n in found.class_counts.items()])}."]
    tested, telling = found.columns["p_value"].count(), found.columns["predicts_class"].sum()
    if telling:
        notes.append(
            f"* The gaps predict the class in {telling} of {tested} columns tested (5% level, "
            "Bonferroni). Filling them hides that; the treatment indicator keeps it."
        )
    elif tested:
        notes.append("No column's gaps are shown to predict the class (5% level, Bonferroni).")
    return notes


def _pattern_grid(found: Description) -> Grid:
    rows = [
        [_some(missing) or "(nothing)", f"{count:,}", _share(count, found.rows)]
        for missing, count in found.patterns.itertuples(index=False)
    ]
    title = f"Patterns of gaps: the {len(rows):,} most frequent of {found.n_patterns:,}"
    return Grid(["Missing", "Rows", "Share"], rows, title=title)


def _some(names: list[str]) -> str:
    more = len(names) - NAMES_SHOWN
    return ", ".join(names[:NAMES_SHOWN]) + (f" and {more:,} more" if more > 0 else "")


def _share(part: int, whole: int) -> str:
    return f"{part / max(whole, 1):.1%}"


def _figure(value: float | None, form: str) -> str:
    return "" if value is None else format(value, form)


def _records(frame: "pd.DataFrame") -> list[dict[str, Any]]:
    return list(map(with_nulls, frame.to_dict("records")))


def _csv(frame: "pd.DataFrame") -> str:
    return to_csv([list(frame), *(list(record.values()) for record in _records(frame))])

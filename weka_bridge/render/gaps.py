"""The output of `describe` and of `impute --score`."""

import json

from weka_bridge.render.tables import Grid, Record, optional, records_csv, with_nulls

NAMES_SHOWN = 6


def render_description(found: Record, format: str) -> str:
    """`found` has the fields of a `Description`. CSV holds the table of columns alone."""
    if format == "json":
        columns, findings = map(with_nulls, found["columns"]), map(vars, found["findings"])
        return json.dumps(found | {"columns": [*columns], "findings": [*findings]}, indent=2)
    if format == "csv":
        return records_csv(found["columns"])
    return "\n".join(grid.render(format) for grid in description_grids(found))


def description_grids(found: Record) -> list[Grid]:
    grids = [_column_grid(found)]
    if found["missing"] and found["patterns"]:
        grids.append(_pattern_grid(found))
    if found["hints"]:
        grids.append(Grid(["Value"], [[x] for x in found["hints"]], 1, "What may be gaps too"))
    if found["findings"]:
        rows = [["yes" if x.acted else "no", x.text] for x in found["findings"]]
        title = "What could flatter a learner, and what compare, evaluate, batch and train do"
        grids.append(Grid(["Acted on", "Finding"], rows, 2, title))
    return grids


def render_scores(scores: list[Record], format: str) -> str:
    scores = list(map(with_nulls, scores))
    if format == "json":
        return json.dumps(scores, indent=2)
    if format == "csv":
        return records_csv(scores)
    rows = []
    for score in scores:
        figures = [
            optional(score["relative_error"], ".3f"),
            optional(score["numeric_rmse"], ".3f"),
            optional(score["nominal_error"], ".1%"),
        ]
        name = score["treatment"] + " *" * score["uses_class"]
        rows.append([name, *([f"failed: {score['error']}"] if score["error"] else figures)])
    notes = [
        "Relative error: squared errors and wrong labels together, as a share of mi's.",
        "Numeric RMSE is in standard deviations of each column.",
    ]
    if any(score["uses_class"] for score in scores):
        notes.append("* Uses each row's class: not for data that a learner will be tested on.")
    header = ["Treatment", "Relative error", "Numeric RMSE", "Wrong labels"]
    title = "Errors on known cells that were hidden at random; lower is better"
    return Grid(header, rows, title=title, notes=notes).render(format)


def _column_grid(found: Record) -> Grid:
    columns, n_rows = list(map(with_nulls, found["columns"])), found["rows"]
    tested = sum(column["p_value"] is not None for column in columns)
    header = ["Column", "Type", "Distinct", "Missing", "%", "Cramér's V", "p"]
    width = len(header) if tested else -2
    rows = [
        [
            column["column"] + " *" * column["predicts_class"],
            column["type"] + ("" if column["role"] == "feature" else f", {column['role']}"),
            f"{column['distinct']:,}",
            f"{column['missing']:,}",
            optional(column["pct_missing"], ".1f"),
            optional(column["cramers_v"], ".2f"),
            optional(column["p_value"], ".2g"),
        ][:width]
        for column in columns
    ]
    features, missing, complete = found["features"], found["missing"], found["complete_rows"]
    title = (
        f"{found['name']}: {n_rows:,} rows, {features:,} features, {missing:,} gaps "
        f"({_share(missing, n_rows * features)} of their cells), "
        f"{complete:,} complete rows ({_share(complete, n_rows)})"
    )
    return Grid(header[:width], rows, 2, title, _class_notes(found, tested))


def _class_notes(found: Record, tested: int) -> list[str]:
    if (counts := found["class_counts"]) is None:
        return [
            f"The gaps were not tested against {found['class_name']!r}, which is not a nominal "
            "class with few labels. Choose a class with -c."
        ]
    notes = [f"Classes: {_some([f'{label} {n:,}' for label, n in counts.items()])}."]
    if telling := sum(column["predicts_class"] for column in found["columns"]):
        notes.append(
            f"* The gaps predict the class in {telling} of {tested} columns tested (5% level, "
            "Bonferroni). Filling them hides that; the treatment indicator keeps it."
        )
    elif tested:
        notes.append("No column's gaps are shown to predict the class (5% level, Bonferroni).")
    return notes


def _pattern_grid(found: Record) -> Grid:
    rows = [
        [_some(x["missing"]) or "(nothing)", f"{x['rows']:,}", _share(x["rows"], found["rows"])]
        for x in found["patterns"]
    ]
    title = f"Patterns of gaps: the {len(rows):,} most frequent of {found['n_patterns']:,}"
    return Grid(["Missing", "Rows", "Share"], rows, title=title)


def _some(names: list[str]) -> str:
    more = len(names) - NAMES_SHOWN
    return ", ".join(names[:NAMES_SHOWN]) + (f" and {more:,} more" if more > 0 else "")


def _share(part: int, whole: int) -> str:
    return f"{part / max(whole, 1):.1%}"

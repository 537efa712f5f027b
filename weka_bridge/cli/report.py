from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from weka_bridge.cli import console, options

if TYPE_CHECKING:
    from weka_bridge.study.focus import Focus
    from weka_bridge.study.results import Results


def report(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="A folder that batch or compare -o wrote.")
    ],
    learner: Annotated[
        list[str] | None,
        typer.Option("-l", "--learner", metavar="LEARNER", help="Show only these. Repeatable."),
    ] = None,
    metric: options.Metric = None,
    baseline: Annotated[
        str | None, typer.Option(metavar="LEARNER", help="Test the others against this one.")
    ] = None,
    alpha: Annotated[float, typer.Option(help="The significance level.")] = 0.05,
    format: Annotated[
        Literal["table", "csv", "markdown", "latex"],
        typer.Option(help="The form of the printed table."),
    ] = "table",
    summary: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="DATASET LEARNER", help="Only print Weka's summary of this cell."),
    ] = None,
    run: Annotated[int, typer.Option(help="The run that --summary shows.")] = 1,
    predictions: Annotated[
        Path | None, typer.Option(metavar="FILE.csv", help="Only write every row's predictions.")
    ] = None,
) -> None:
    """Write a study's tables, tests and plots again from its stored results."""
    from weka_bridge.api import report as task

    if summary:
        console.result(task.cell_summary(folder, *summary, run))
    if predictions:
        task.export_predictions(folder, predictions, learners=learner or ())
    if not summary and not predictions:
        results = task.report(
            folder, learners=learner or (), metric=metric, baseline=baseline, alpha=alpha
        )
        print_results(results, task.focus_of(results, metric, baseline, alpha), format, folder)


def print_results(results: "Results", focus: "Focus", format: str, folder: Path) -> None:
    """A failed cell makes the exit status 1."""
    from weka_bridge.render import study_tables as tables
    from weka_bridge.render.experimenter import experimenter_table
    from weka_bridge.render.rankings import ranking_table, ranking_text
    from weka_bridge.study.focus import leading, on_fills

    parts = [experimenter_table(*leading(results, focus), format)]
    if format != "csv":
        views = [(results, focus), on_fills(results, focus)]
        for view in filter(None, reversed(views) if focus.fill else views):
            ranking = replace(ranking_table(*view), preface=())  # it stands above
            parts.append(ranking_text(ranking, format))
    console.result("\n".join(parts))
    console.note(*tables.learner_notes(results))
    for dataset, learner, folds, reason in tables.failures_grid(results).rows:
        console.note(f"{learner} failed on {dataset}, in {folds} folds: {reason}")
    console.note(f"The report is {folder / 'report.html'}")
    raise typer.Exit(bool(results.failures))

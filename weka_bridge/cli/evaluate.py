from pathlib import Path
from typing import Annotated, Any

import typer

import weka_bridge
from weka_bridge.cli import console, options


@options.uses_java
@options.reads_data
def evaluate(
    learner: options.LearnerName,
    train: options.Train,
    test: Annotated[
        str | None, typer.Option("-T", "--test", metavar="DATA", help="Test on this file.")
    ] = None,
    folds: options.Folds = 5,
    seed: options.Seed = 1,
    split_percentage: Annotated[
        float | None,
        typer.Option(
            "--split-percentage",
            "-split-percentage",
            metavar="PERCENT",
            help="Train on this share of the rows, such as 66, and test on the rest.",
        ),
    ] = None,
    cost_matrix: Annotated[
        Path | None,
        typer.Option("-m", "--cost-matrix", metavar="FILE", help="Price the errors, as Weka does."),
    ] = None,
    predictions: Annotated[
        str | None,
        typer.Option(
            "-p",
            "--predictions",
            metavar="RANGE",
            help="List the predictions instead, with these attributes (1,3-5) or none (0).",
        ),
    ] = None,
    distribution: Annotated[
        bool,
        typer.Option("--distribution", "-distribution", help="List every class's probability."),
    ] = False,
    graph: Annotated[
        bool, typer.Option("-g", "--graph", help="Only print the tree, in Graphviz's DOT.")
    ] = False,
    time_limit: options.TimeLimit = None,
    jobs: options.Jobs = None,
    **reading: Any,
) -> None:
    """Print one learner's model, then Weka's summary of its evaluation."""
    from weka_bridge.api.evaluate import evaluate
    from weka_bridge.api.evaluation_report import attribute_range
    from weka_bridge.files import read

    data = read(train, **reading)
    if graph:
        console.result(weka_bridge.graph(learner, data))
        return
    attribute_range(predictions or "0", data)  # a wrong range is refused before the work
    with console.progress_bar("Evaluating") as progress:
        report = evaluate(
            learner,
            data,
            test,
            folds=folds,
            seed=seed,
            split_percentage=split_percentage,
            cost_matrix=cost_matrix,
            time_limit=time_limit,
            n_jobs=jobs,
            progress=progress,
        )
    if predictions is None and not distribution:
        console.result(str(report))
    else:
        console.note(report.versions, *report.findings)
        console.result(report.listing(predictions or "0", distribution))

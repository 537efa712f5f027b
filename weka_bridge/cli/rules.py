from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from weka_bridge.cli import console, options


@options.uses_java
@options.reads_data
def rules(
    learner: Annotated[
        str,
        typer.Argument(
            metavar="LEARNER",
            help="scorecard; or ila4, ila, ila4-weighted or jrip, after any treatment.",
        ),
    ],
    train: options.Train,
    format: Annotated[
        Literal["text", "csv", "json", "markdown", "latex", "html"] | None,
        typer.Option(help="By default as the output file ends, or text."),
    ] = None,
    output: Annotated[Path | None, options.output("FILE", "Write the rules here.")] = None,
    limit: Annotated[
        int | None,
        typer.Option(
            "--limit",
            metavar="N",
            min=0,
            help="Only the N strongest; 0 for all. Text on the screen stops at 50.",
        ),
    ] = None,
    by_lines: Annotated[
        bool,
        typer.Option(
            "--by-lines", help="Cross-validate scorecards of 1 to 24 lines, beside blend."
        ),
    ] = False,
    metric: Annotated[
        str | None, typer.Option(metavar="MEASURE", help="For --by-lines; by default auc.")
    ] = None,
    folds: Annotated[
        int | None, typer.Option("-x", "--folds", help="For --by-lines; by default 5.")
    ] = None,
    seed: Annotated[
        int | None, typer.Option("-s", "--seed", help="For --by-lines' folds; by default 1.")
    ] = None,
    **reading: Any,
) -> None:
    """Learn a scorecard or rules from all rows, and write them out."""
    from weka_bridge.api.rules import rules as list_rules

    with console.progress_bar("Learning") as progress:
        text = list_rules(
            learner,
            train,
            format=format,
            output=output,
            limit=limit,
            by_lines=by_lines,
            metric=metric,
            folds=folds,
            seed=seed,
            progress=progress,
            **reading,
        )
    if output:
        console.note(f"Wrote {output}.")
    else:
        console.result(text)

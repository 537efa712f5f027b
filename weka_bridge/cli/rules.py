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
            metavar="LEARNER", help="ila4, ila, ila4-weighted or jrip, after any treatment."
        ),
    ],
    train: options.Train,
    format: Annotated[
        Literal["text", "csv", "json"] | None,
        typer.Option("--format", help="By default as the output file ends, or text."),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", metavar="FILE", help="Write the rules here.")
    ] = None,
    limit: Annotated[
        int | None,
        typer.Option(
            "--limit",
            metavar="N",
            min=0,
            help="Only the N strongest; 0 for all. Text on the screen stops at 50.",
        ),
    ] = None,
    **reading: Any,
) -> None:
    """Learn rules from all rows, and list them with their support and confidence."""
    from weka_bridge.api.rules import rules as list_rules

    text = list_rules(learner, train, format=format, output=output, limit=limit, **reading)
    if output:
        console.note(f"Wrote {output}.")
    else:
        console.result(text)

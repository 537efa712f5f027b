from pathlib import Path
from typing import Annotated, Literal

import typer

import weka_bridge
from weka_bridge.cli import console, options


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
    class_column: options.ClassColumn = None,
    ignore: options.Ignore = None,
    nominal: options.Nominal = None,
    numeric: options.Numeric = None,
    weka_jar: options.WekaJar = None,
    java_home: options.JavaHome = None,
    max_heap: options.MaxHeap = None,
) -> None:
    """Learn rules from all rows, and list them with their support and confidence."""
    weka_bridge.configure_weka(weka_jar, java_home, max_heap)
    from weka_bridge.api.rules import rules as list_rules
    from weka_bridge.files import read

    data = read(train, class_column, ignore or (), nominal=nominal or (), numeric=numeric or ())
    text = list_rules(learner, data, format=format, output=output, limit=limit)
    if output:
        console.note(f"Wrote {output}.")
    else:
        console.result(text)

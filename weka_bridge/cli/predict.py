from pathlib import Path
from typing import Annotated, Literal

import typer

from weka_bridge.cli import console, options
from weka_bridge.errors import UsageError

_FORMATS = ("csv", "json", "arff")


@options.uses_java
def predict(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A file that train wrote.")],
    data: options.Data,
    format: Annotated[
        Literal["csv", "json", "arff"] | None,
        typer.Option("--format", help="By default the ending of -o, or else csv."),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", metavar="FILE", help="Write to this file.")
    ] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Add the rules that fired, or the path taken.")
    ] = False,
    keep: Annotated[
        list[str] | None,
        typer.Option("--keep", metavar="NAME", help="Copy a column, such as an id. Repeatable."),
    ] = None,
) -> None:
    """Give a saved model's class and probabilities for each row."""
    from weka_bridge.api.predict import predictions
    from weka_bridge.files import locate
    from weka_bridge.files.output import check_output, write_text
    from weka_bridge.render.predictions import render

    chosen = format or (output.suffix.lower().lstrip(".") if output else "csv")
    if output:
        check_output(output, [model, locate(data)])
    if chosen not in _FORMATS:
        raise UsageError(f"End {output} with .csv, .json or .arff, or give --format.")
    text = render(predictions(model, data, explain=explain, keep=keep or ()), chosen)
    if output:
        write_text(output, text)
    else:
        console.result(text)

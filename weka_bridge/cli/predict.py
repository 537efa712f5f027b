from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from weka_bridge.cli import console, options

_FORMATS = ("csv", "json", "arff")


@options.uses_java
@options.reads_new_rows
def predict(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A file that train wrote.")],
    data: options.Data,
    format: Annotated[
        Literal["csv", "json", "arff"] | None,
        typer.Option(help="By default the ending of -o, or else csv."),
    ] = None,
    output: Annotated[
        Path | None, options.output("FILE", "Write to this .json file, or data file of any format.")
    ] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Add the rules that fired, or the path taken.")
    ] = False,
    keep: Annotated[
        list[str] | None,
        typer.Option("--keep", metavar="NAME", help="Copy a column, such as an id. Repeatable."),
    ] = None,
    **reading: Any,
) -> None:
    """Give a saved model's class and probabilities for each row."""
    import numpy as np

    from weka_bridge.api.predict import predictions
    from weka_bridge.files import check_target, locate, write
    from weka_bridge.files.data_files import is_delimited
    from weka_bridge.files.output import check_output, write_text
    from weka_bridge.render.predictions import render, without_formulas

    chosen = format or (output.suffix.lower().lstrip(".") if output else "csv")
    if output:
        check_output(output, [model, locate(data)])
        if chosen not in _FORMATS:
            check_target(output, more="Or end it with .json, or give --format.")
    results = predictions(model, data, explain=explain, keep=keep or (), **reading)
    if output is None:
        console.result(render(results, chosen))
    elif chosen in _FORMATS:
        write_text(output, render(results, chosen))
    else:
        results = without_formulas(results) if is_delimited(output) else results
        write(replace(results, weights=np.ones(len(results))), output)

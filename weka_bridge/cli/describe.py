from typing import Annotated

import typer

from weka_bridge.cli import console, options
from weka_bridge.cli.compare import Format


def describe(
    data: options.Data,
    patterns: Annotated[int, typer.Option(min=0, help="How many patterns of gaps to list.")] = 10,
    format: Annotated[Format, typer.Option("--format", help="The form of the tables.")] = "table",
    class_column: options.ClassColumn = None,
    ignore: options.Ignore = None,
    nominal: options.Nominal = None,
    numeric: options.Numeric = None,
) -> None:
    """Show the gaps per column, their patterns, and whether they predict the class."""
    from weka_bridge.api.describe import describe
    from weka_bridge.files import read
    from weka_bridge.render.gaps import render_description

    dataset = read(data, class_column, ignore or (), nominal=nominal or (), numeric=numeric or ())
    console.result(render_description(describe(dataset, patterns=patterns), format))

from functools import partial
from typing import Annotated, Any

import typer

from weka_bridge.cli import console, options
from weka_bridge.reading import GUARDS, READING, ROLES


@partial(options.reads_data, panels=(ROLES, GUARDS, READING))
def describe(
    data: options.Data,
    patterns: Annotated[int, typer.Option(min=0, help="How many patterns of gaps to list.")] = 10,
    format: Annotated[options.Format, typer.Option(help="The form of the tables.")] = "table",
    **reading: Any,
) -> None:
    """Show the gaps per column, their patterns, and whether they predict the class."""
    from weka_bridge.api.describe import describe_record
    from weka_bridge.render.gaps import render_description

    console.result(render_description(describe_record(data, patterns, **reading), format))

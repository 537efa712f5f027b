from pathlib import Path
from typing import Annotated, Any

import typer

from weka_bridge.cli import console, options


@options.reads_unguarded
def convert(
    data: options.Data,
    target: Annotated[
        Path,
        typer.Argument(
            metavar="NEW", help="An .arff, .csv, .tsv, .xlsx or .parquet file; .gz packs."
        ),
    ],
    drop_weights: Annotated[
        bool, typer.Option("--drop-weights", help="Leave instance weights out.")
    ] = False,
    **reading: Any,
) -> None:
    """Write a data set as ARFF, CSV, TSV, Excel or Parquet, with its class last."""
    from weka_bridge import files

    written = files.convert(data, target, drop_weights=drop_weights, **reading)
    shape = f"{len(written):,} rows and {len(written.attributes):,} columns"
    console.note(*written.notes, f"Wrote {shape} to {target}.")

from pathlib import Path
from typing import Annotated, Any

import typer

from weka_bridge.cli import console, options


@options.reads_unguarded
def mask(
    data: options.Data,
    output: Annotated[Path, options.output("FILE", "An .arff or .csv file to write.")],
    rate: Annotated[
        str,
        typer.Option(
            "--rate", "--missing", metavar="RATE", help="The share of known cells: 0.3 or 30%."
        ),
    ],
    mechanism: Annotated[
        str,
        typer.Option(help="mcar: at random; mar: by the driver; mnar: by the cell's own value."),
    ] = "mcar",
    column: Annotated[
        list[str] | None,
        typer.Option("--column", metavar="COLUMN", help="Blank only this column. Repeatable."),
    ] = None,
    driver: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="For mar: the column that sets the chance of a gap."),
    ] = None,
    per_column: Annotated[
        bool, typer.Option("--per-column", help="Meet the rate in each column.")
    ] = False,
    seed: Annotated[int, typer.Option("-s", "--seed", min=0, help="The seed of the blanks.")] = 1,
    **reading: Any,
) -> None:
    """Write a copy with an exact share of the cells blanked. The class is never blanked."""
    from weka_bridge.api.mask import mask

    masked = mask(
        data,
        options.parse_rate(rate),
        mechanism,
        output=output,
        seed=seed,
        per_column=per_column,
        columns=column or (),
        driver=driver,
        **reading,
    )
    how = mechanism.lower() + (f" driven by {masked.driver!r}" if masked.driver else "")
    console.note(
        f"Blanked {masked.blanked:,} cells by {how}: an achieved rate of {masked.rate:.2%}.",
        f"Wrote {output}.",
    )

from pathlib import Path
from typing import Annotated, Any

import typer

from weka_bridge.catalogue.registry import TREATMENTS
from weka_bridge.cli import console, options
from weka_bridge.errors import UsageError


@options.reads_unguarded
def impute(
    data: options.Data,
    output: Annotated[
        Path | None, options.output("FILE", "An .arff or .csv file to write.")
    ] = None,
    treatment: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help=f"One of {', '.join(TREATMENTS)}, with any options. By default iterative.",
        ),
    ] = None,
    multiple: Annotated[
        int | None,
        typer.Option(
            metavar="M",
            help="Draw M completed tables with mice, for intervals and tests. They use every "
            "column, and are written one under another, as R's mice reads them.",
        ),
    ] = None,
    score: Annotated[
        bool, typer.Option("--score", help="Hide known cells, and rank the imputers on them.")
    ] = False,
    format: Annotated[options.Format, typer.Option(help="The form of the ranking.")] = "table",
    seed: Annotated[
        int, typer.Option("-s", "--seed", min=0, help="The seed of --score and of --multiple.")
    ] = 1,
    no_class: Annotated[
        bool,
        typer.Option(
            "--no-class", help="The last column is a feature too.", rich_help_panel="Columns"
        ),
    ] = False,
    **reading: Any,
) -> None:
    """Write a copy with its gaps filled, or find the imputer that fills it best."""
    if multiple is not None:
        if output is None or score:
            raise UsageError("--multiple needs a file to write, named with -o, and no --score.")
        _draw_tables(data, multiple, treatment or "mice", output=output, seed=seed, **reading)
        return
    if output is None and not score:
        raise UsageError("Name a file to write with -o, or rank the imputers with --score.")
    from weka_bridge.api.impute import DEFAULT_TREATMENT, impute

    with console.progress_bar("Filling") as progress:
        result = impute(
            data,
            treatment or DEFAULT_TREATMENT,
            output=output,
            score=score,
            seed=seed,
            has_class=not no_class,
            progress=progress,
            **reading,
        )
    if result.scores is not None:
        from weka_bridge.render.gaps import render_scores

        console.result(render_scores(result.scores.to_dict("records"), format))
    if output is not None:
        done = (
            f"Dropped {result.dropped:,} rows"
            if result.dropped
            else f"Filled {result.filled:,} cells"
        )
        console.note(f"{done} by {result.treatment}.", f"Wrote {output}.")


def _draw_tables(data: Any, m: int, treatment: str, **options: Any) -> None:
    from weka_bridge.api.impute_many import impute_many

    with console.progress_bar("Drawing") as progress:
        impute_many(data, m, treatment, progress=progress, **options)
    console.note(
        f"Wrote {options['output']}: the table as given (.imp is 0), then {m:,} completed ones.",
        "Analyse each apart, and pool the results. Do not test a classifier on them: the class "
        "has shaped the fills.",
    )

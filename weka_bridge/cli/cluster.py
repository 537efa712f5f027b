from pathlib import Path
from typing import Annotated, Any

import typer

from weka_bridge.cli import console, options


@options.uses_java
@options.reads_unguarded
def cluster(
    data: options.Data,
    clusterers: Annotated[
        list[str] | None,
        typer.Option(
            "-l",
            "--clusterer",
            metavar="NAME",
            help="lgrem (the default), mem, grem, menem, nnem, or Weka's em, simplekmeans or a "
            "class name, with any options. Repeatable.",
        ),
    ] = None,
    n_clusters: Annotated[
        int | None,
        typer.Option("-N", "-k", "--clusters", help="How many; by default, chosen by BIC."),
    ] = None,
    seed: Annotated[
        int | None, typer.Option("-s", "--seed", help="The seed of the clusterers' starts.")
    ] = None,
    output: Annotated[
        Path | None, options.output("FILE", "Write the data with each row's cluster.")
    ] = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the clusters: .svg, .pdf or .png.")
    ] = None,
    format: Annotated[
        options.Format, typer.Option(help="Any but table prints the summary alone.")
    ] = "table",
    no_class: Annotated[
        bool,
        typer.Option(
            "--no-class", help="Cluster on a nominal last column too.", rich_help_panel="Columns"
        ),
    ] = False,
    **reading: Any,
) -> None:
    """Cluster rows with gaps, and compare the clusters with the classes."""
    from weka_bridge.api.cluster import cluster

    with console.progress_bar("Clustering") as progress:
        result = cluster(
            data,
            clusterers or "lgrem",
            n_clusters=n_clusters,
            seed=seed,
            output=output,
            plot=plot,
            has_class=not no_class,
            progress=progress,
            **reading,
        )
    console.result(result.render(format))
    console.note(*(f"Wrote {path}." for path in (output, plot) if path))

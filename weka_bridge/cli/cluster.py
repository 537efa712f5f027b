from pathlib import Path
from typing import Annotated

import typer

import weka_bridge
from weka_bridge.cli import console, options
from weka_bridge.cli.compare import Format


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
        Path | None,
        typer.Option(
            "-o", "--output", metavar="FILE", help="Write the data with each row's cluster."
        ),
    ] = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the clusters: .svg, .pdf or .png.")
    ] = None,
    format: Annotated[
        Format, typer.Option("--format", help="Any but table prints the summary alone.")
    ] = "table",
    no_class: Annotated[
        bool,
        typer.Option(
            "--no-class", help="Cluster on a nominal last column too.", rich_help_panel="Columns"
        ),
    ] = False,
    class_column: options.ClassColumn = None,
    ignore: options.Ignore = None,
    nominal: options.Nominal = None,
    numeric: options.Numeric = None,
    weka_jar: options.WekaJar = None,
    java_home: options.JavaHome = None,
    max_heap: options.MaxHeap = None,
) -> None:
    """Cluster rows with gaps, and compare the clusters with the classes."""
    weka_bridge.configure_weka(weka_jar, java_home, max_heap)
    from weka_bridge.api.cluster import cluster
    from weka_bridge.files import read

    dataset = read(data, class_column, ignore or (), nominal=nominal or (), numeric=numeric or ())
    with console.progress_bar("Clustering") as progress:
        result = cluster(
            dataset,
            clusterers or "lgrem",
            n_clusters=n_clusters,
            seed=seed,
            output=output,
            plot=plot,
            class_column=class_column,
            has_class=not no_class,
            progress=progress,
        )
    console.result(result.render(format))
    console.note(*(f"Wrote {path}." for path in (output, plot) if path))

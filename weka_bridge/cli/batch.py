from pathlib import Path
from typing import Annotated

import typer

from weka_bridge.cli import console, options
from weka_bridge.cli.report import print_results


@options.uses_java
def batch(
    study: Annotated[Path, typer.Argument(metavar="STUDY.toml", help="The study file.")],
    output: Annotated[Path, options.output("DIR", "The folder of the results.")],
    jobs: options.Jobs = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run the jobs on this Dask cluster.")
    ] = None,
    time_limit: options.TimeLimit = None,
    as_is: Annotated[
        bool, typer.Option("--as-is", help="No guards: take every data set as Weka would.")
    ] = False,
) -> None:
    """Run a study: data sets x missingness x learners x runs x folds. Run it again to resume."""
    from weka_bridge.api.batch import batch
    from weka_bridge.study.focus import focus_of

    try:
        with console.progress_bar("Running") as progress:
            results = batch(
                study,
                output,
                n_jobs=jobs,
                scheduler=scheduler,
                time_limit=time_limit,
                as_is=as_is,
                progress=progress,
            )
    except KeyboardInterrupt:
        console.note("Stopped. Finished jobs are kept; run the same command to go on.")
        raise
    print_results(results, focus_of(results), "table", output)

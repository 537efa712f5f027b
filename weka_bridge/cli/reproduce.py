from pathlib import Path
from typing import Annotated, Literal

import typer

from weka_bridge.cli import console, options


@options.uses_java
def reproduce(
    paper: Annotated[str, typer.Argument(metavar="PAPER", help="ila4, vdt or lgrem.")],
    quick: Annotated[
        bool, typer.Option("--quick", help="Fewer repeats: under two minutes.")
    ] = False,
    output: Annotated[
        Path | None, options.output("DIR", "Keep the findings and studies here.")
    ] = None,
    format: Annotated[
        Literal["table", "markdown", "latex"], typer.Option(help="The tables' form.")
    ] = "table",
    jobs: options.Jobs = None,
) -> None:
    """Run a paper's experiments: our figures beside its own, and which claims hold."""
    from weka_bridge.api.papers import reproduce

    with console.progress_bar("Reproducing") as progress:
        findings = reproduce(paper, quick=quick, output=output, n_jobs=jobs, progress=progress)
    console.result(findings.render(format))

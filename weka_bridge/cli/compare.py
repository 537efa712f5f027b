import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from weka_bridge.catalogue.registry import DEFAULT_LEARNERS
from weka_bridge.cli import console, options


@options.uses_java
@options.reads_data
def compare(
    data: Annotated[
        list[str],
        typer.Argument(metavar="DATA...", help="Files, folders, or bundled sets such as vote."),
    ],
    learner: Annotated[
        list[str] | None,
        typer.Option(
            "-l",
            "--learner",
            metavar="LEARNER",
            help=f"Repeatable. By default {', '.join(DEFAULT_LEARNERS)}.",
        ),
    ] = None,
    output: Annotated[
        Path | None, options.output("DIR", "Keep the run there, with a report.")
    ] = None,
    folds: options.Folds = 5,
    runs: Annotated[
        int, typer.Option(metavar="N", help="Repeat the folds with N seeds, and average.")
    ] = 1,
    seed: options.Seed = 1,
    format: Annotated[options.Format, typer.Option(help="The form of the table.")] = "table",
    metric: options.Metric = None,
    missing: Annotated[
        str, typer.Option(metavar="RATE", help="First blank this share of the values: 0.3 or 30%.")
    ] = "0",
    mechanism: Annotated[str, typer.Option(help="How to blank: mcar, mar or mnar.")] = "mcar",
    mask_seed: Annotated[int, typer.Option(min=0, help="The seed of the blanks.")] = 1,
    time_limit: options.TimeLimit = None,
    jobs: options.Jobs = None,
    **reading: Any,
) -> None:
    """Cross-validate learners on the same folds, and print one table."""
    from weka_bridge.api.compare import compare_records
    from weka_bridge.render.comparison import early_line, finding_lines, render_comparison

    def early(record: dict[str, Any]) -> None:
        console.meanwhile(early_line(record, metric, len(data) > 1 or Path(data[0]).is_dir()))

    with console.progress_bar("Comparing") as progress:
        records = compare_records(
            data,
            learner or None,
            folds=folds,
            runs=runs,
            seed=seed,
            missing=options.parse_rate(missing),
            mechanism=mechanism,
            mask_seed=mask_seed,
            metric=metric,
            time_limit=time_limit,
            n_jobs=jobs,
            output=output,
            progress=progress,
            early=early if sys.stderr.isatty() else None,
            **reading,
        )
    console.result(render_comparison(records, format))
    if format == "csv":  # the other formats hold the notes themselves
        console.note(*finding_lines(records))
        console.note(*(f"{r['dataset']}, {r['learner']}: {x}" for r in records for x in r["notes"]))
    if output:
        console.note(f"The report is {output / 'report.html'}")
    raise typer.Exit(any(record["error"] for record in records))

from pathlib import Path
from typing import Annotated, Any

import typer

from weka_bridge.cli import console, options


@options.uses_java
@options.reads_data
def train(
    learner: options.LearnerName,
    train: options.Train,
    output: Annotated[
        Path,
        typer.Option(
            "-o",
            "-d",
            "--output",
            metavar="MODEL",
            help="The file to write: NAME.wbm, or NAME.model for Weka itself to open.",
        ),
    ],
    **reading: Any,
) -> None:
    """Learn from all rows, print the model and save it."""
    from weka_bridge.api.train import train as train_and_save

    console.result(train_and_save(learner, train, output, **reading))
    console.note(f"Saved {output}.")

from pathlib import Path
from typing import Annotated

import typer

import weka_bridge
from weka_bridge.cli import console, options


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
            help="The file to write: NAME.wbm, or NAME.model for one of Weka's learners.",
        ),
    ],
    class_column: options.ClassColumn = None,
    ignore: options.Ignore = None,
    nominal: options.Nominal = None,
    numeric: options.Numeric = None,
    weka_jar: options.WekaJar = None,
    java_home: options.JavaHome = None,
    max_heap: options.MaxHeap = None,
) -> None:
    """Learn from all rows, print the model and save it."""
    weka_bridge.configure_weka(weka_jar, java_home, max_heap)
    from weka_bridge.api.train import train as train_and_save
    from weka_bridge.files import read

    data = read(train, class_column, ignore or (), nominal=nominal or (), numeric=numeric or ())
    console.result(train_and_save(learner, data, output))
    console.note(f"Saved {output}.")

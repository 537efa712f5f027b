"""Options that several commands share. Those that Weka has keep its letters."""

from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import weka_bridge
from weka_bridge.errors import UsageError
from weka_bridge.reading import GUARDS, POSITIVE, READING, ROLES, ReadOptions

_DATA_HELP = "An ARFF, CSV, TSV, xlsx or Parquet file, or a bundled set such as vote."

Data = Annotated[str, typer.Argument(metavar="DATA", help=_DATA_HELP)]
Train = Annotated[str, typer.Option("-t", "--train", help=_DATA_HELP, metavar="DATA")]
LearnerName = Annotated[
    str, typer.Argument(metavar="LEARNER", help='Such as ila4, knni+j48 or "j48 -C 0.1".')
]
Folds = Annotated[int, typer.Option("-x", "--folds", help="The number of folds.")]
Seed = Annotated[int, typer.Option("-s", "--seed", help="The seed of the folds, as in Weka.")]
Jobs = Annotated[
    int | None, typer.Option("-j", "--jobs", help="Jobs at once; by default, all cores.")
]
TimeLimit = Annotated[
    float | None,
    typer.Option("--time-limit", help="Stop a fold after this long.", metavar="SECONDS"),
]
Metric = Annotated[
    str | None,
    typer.Option(
        "--metric",
        help="Rank by this measure: accuracy, balanced_accuracy, log_loss, kappa, auc, ...",
        metavar="MEASURE",
    ),
]
Format = Literal["table", "json", "csv", "markdown", "latex"]

Command = Callable[..., None]


def output(metavar: str, help: str) -> Any:
    return typer.Option("-o", "--output", metavar=metavar, help=help)


def reads_data(
    command: Command, panels: tuple[str, ...] = (ROLES, GUARDS, POSITIVE, READING)
) -> Command:
    """Give a command the options of `ReadOptions`. They arrive in its `**reading`."""
    added = []
    for option in fields(ReadOptions):
        facts = option.metadata
        if facts["panel"] in panels:
            kind, help = facts["kind"], facts["help"]
            if kind is list:
                kind, help = list[str], f"{help} Repeatable."
            flags, metavar, panel = facts["flags"], facts["metavar"], facts["panel"]
            added.append(_parameter(option.name, kind, flags, metavar, help, panel))
    return _with_parameters(command, added)


def reads_unguarded(command: Command) -> Command:
    """`reads_data` for a command that tests no learner."""
    return reads_data(command, (ROLES, READING))


def reads_new_rows(command: Command) -> Command:
    """`reads_data` for a command whose model has settled the columns' roles."""
    return reads_data(command, (READING,))


def uses_java(command: Command) -> Command:
    """Give a command the options of `configure_weka`, and apply them before it runs."""
    added = [
        _parameter("weka_jar", Path, ["--weka-jar"], "FILE", "Run this weka.jar instead.", "Weka"),
        _parameter("java_home", Path, ["--java-home"], "FOLDER", "Run this Java instead.", "Weka"),
        _parameter("max_heap", str, ["--max-heap"], "SIZE", "Java's memory, such as 8g.", "Weka"),
    ]

    @wraps(command)
    def configured(**given: Any) -> None:
        weka_bridge.configure_weka(*(given.pop(parameter.name) for parameter in added))
        command(**given)

    return _with_parameters(configured, added)


def _parameter(
    name: str, kind: Any, flags: list[str], metavar: str | None, help: str, panel: str
) -> Parameter:
    option = typer.Option(*flags, help=help, metavar=metavar, rich_help_panel=panel)
    annotation = Annotated[kind | None, option]
    return Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


def _with_parameters(command: Command, added: list[Parameter]) -> Command:
    """Typer makes a command's options from its signature."""
    own = [p for p in signature(command).parameters.values() if p.kind != p.VAR_KEYWORD]
    command.__signature__ = Signature([*own, *added])  # type: ignore[attr-defined]
    return command


def parse_rate(text: str) -> float:
    """A share written as 0.3 or 30%."""
    try:
        return float(text.strip().removesuffix("%")) / (100 if "%" in text else 1)
    except ValueError:
        raise UsageError(f"{text!r} is not a rate. Write it as 0.3 or 30%.") from None

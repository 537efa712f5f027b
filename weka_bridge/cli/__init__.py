"""The `weka-bridge` command. Each subcommand is a module here, and imports its work lazily."""

import gc
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated, Any

import typer

from weka_bridge import __version__
from weka_bridge.cli import console
from weka_bridge.errors import UsageError, reason
from weka_bridge.jvm import runtime
from weka_bridge.run.threads import ONE_THREAD

COMMANDS = {
    "Compare learners": ("compare", "evaluate", "rules", "learners"),
    "Studies": ("batch", "report", "reproduce"),
    "Models": ("train", "predict", "plugin"),
    "Data": ("describe", "convert", "mask", "impute", "cluster"),
}


def _print_version(asked: bool) -> None:
    if asked:
        console.result(f"weka-bridge {__version__}, Weka {runtime.weka_version()}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the versions.")
    ] = False,
) -> None:
    """Learn from data with missing values, beside Weka and on Weka's own folds.

    Start with: weka-bridge compare vote
    """


def build_app(only: str | None = None) -> typer.Typer:
    """Setting up a command takes time, so a call that names one gets only that."""
    app = typer.Typer(
        callback=_root,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for panel, names in COMMANDS.items():
        for name in names:
            if only not in (name, None):
                continue
            command = getattr(import_module(f"{__name__}.{name}"), name)
            if isinstance(command, typer.Typer):
                app.add_typer(command, name=name, rich_help_panel=panel)
            else:
                app.command(name, rich_help_panel=panel)(command)
    return app


def run(args: Sequence[str]) -> int:
    """Run a command and give its exit status. Bad input is one line, never a traceback."""
    named = next((name for names in COMMANDS.values() for name in names if name in args[:1]), None)
    try:
        with console.showing_notes(), console.showing_progress():
            typer.main.get_command(build_app(named)).main(list(args), prog_name="weka-bridge")
    except SystemExit as stop:
        return int(stop.code or 0)
    except Exception as error:
        console.note(f"Error: {reason(error)}")
        return 2 if isinstance(error, UsageError) else 1
    return 1


def main() -> None:
    """The process is ours alone here, so unlike the library this may change it."""
    # OpenMP is left to `one_thread`, since Arrow would take its variable to read on one core.
    os.environ.update({name: n for name, n in ONE_THREAD.items() if "OMP" not in name})
    gc.set_threshold(100_000)  # importing makes many objects and no garbage
    for stop in (signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
        if signal.getsignal(stop) != signal.SIG_IGN:  # as under nohup
            signal.signal(stop, lambda number, _: sys.exit(128 + number))  # drafts are removed
    # With a buffer, which PYTHONUNBUFFERED takes away, a write is whole or an error.
    text: dict[str, Any] = {"encoding": "utf-8", "errors": "backslashreplace"}
    sys.stdout = os.fdopen(sys.stdout.fileno(), "w", closefd=False, **text)
    sys.stderr.reconfigure(**text)  # type: ignore[union-attr]
    status = run(sys.argv[1:])
    try:
        sys.stdout.flush()
        sys.stderr.flush()
    except OSError:
        status = status or 1
    os._exit(status)  # files are closed; unloading Java and the libraries would only take time

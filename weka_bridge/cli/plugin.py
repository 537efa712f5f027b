import sys
from pathlib import Path
from typing import Annotated

import typer

from weka_bridge.cli import console, options

plugin = typer.Typer(help="Put the Python learners into Weka's own menus.", no_args_is_help=True)

WekaHome = Annotated[
    Path | None,
    typer.Option(
        "--weka-home", metavar="FOLDER", help="By default $WEKA_HOME, or else ~/wekafiles."
    ),
]
Python = Annotated[
    str | None,
    typer.Option("--python", metavar="PATH", help="The Python for Weka to start; by default this."),
]


@plugin.command()
def install(weka_home: WekaHome = None, python: Python = None) -> None:
    """Install the Weka package, or bring it up to date. Needs no network."""
    from weka_bridge.plugin import package

    folder = package.install(weka_home, python or sys.executable)
    console.result(
        f"Installed in {folder}.\n"
        "Restart Weka. The learners are in its menus under classifiers > incomplete."
    )


@plugin.command()
def uninstall(weka_home: WekaHome = None) -> None:
    """Remove the Weka package."""
    from weka_bridge.plugin import package

    folder = package.package_folder(weka_home)
    removed = package.uninstall(weka_home)
    console.result(f"Removed {folder}." if removed else f"The plugin is not installed in {folder}.")


@plugin.command()
def status(weka_home: WekaHome = None) -> None:
    """Check that the package is installed and its Python works; exit with 1 if not."""
    from weka_bridge.plugin import package

    found = package.status(weka_home)
    if found.problem:
        console.result(found.problem)
        raise typer.Exit(1)
    console.result(f"Installed in {found.folder}.\nWeka starts {found.python}, which works.")


@plugin.command()
def build(
    output: Annotated[Path, options.output("FILE", "The zip to write.")] = Path("weka-bridge.zip"),
    python: Python = None,
) -> None:
    """Write the package as a zip for Weka's package manager."""
    from weka_bridge.plugin import package

    python = python or sys.executable
    console.result(f"Wrote {package.build(output, python)}, which has Weka start {python}.")

"""Installing, removing and checking the Weka package. None of it needs Java or a network."""

import os
import shutil
import subprocess
import sys
import zipfile
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from weka_bridge import __version__
from weka_bridge.errors import UsageError
from weka_bridge.files.output import PathLike, atomic, check_output
from weka_bridge.plugin.child import GREETING

NAME = "weka-bridge"
JAR = "weka-bridge.jar"
PYTHON_RECORD = "python.txt"
PYTHON_VARIABLE = "WEKA_BRIDGE_PYTHON"

_DESCRIPTION = f"""\
PackageName={NAME}
Version={__version__}
Title=Classifiers that learn from data with missing values
Category=Classification
Author=The weka-bridge project
Maintainer=The weka-bridge project
License=GPL-3.0-or-later
Description=ILA4, VDT, LGREM, WeightedILA4, MixtureEnsemble, Blend and Scorecard. They see \
the gaps as they are, and run in the Python that has weka-bridge installed.
Depends=weka (>=3.9.4)
"""
_MENUS = "weka.classifiers.Classifier=weka.classifiers.incomplete\n"


@dataclass(frozen=True)
class Status:
    """`problem` is None when Weka can run the learners, and otherwise ends with its remedy."""

    folder: Path
    python: str | None
    problem: str | None


def install(weka_home: PathLike | None = None, python: str = sys.executable) -> Path:
    """Put the package into Weka's home, recording which Python to start. Gives its folder."""
    problem = _python_problem(python) if python != sys.executable else None
    if problem:
        raise UsageError(f"{problem} Name a Python that has weka-bridge installed.")
    folder = package_folder(weka_home)
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in _contents(python).items():
        with atomic(folder / name) as draft:
            draft.write_bytes(content)
    _forget_installed_packages(folder)
    return folder


def uninstall(weka_home: PathLike | None = None) -> bool:
    """Remove the package, and say whether it was there."""
    folder = package_folder(weka_home)
    if not folder.is_dir():
        return False
    shutil.rmtree(folder)
    _forget_installed_packages(folder)
    return True


def status(weka_home: PathLike | None = None) -> Status:
    """Check the installed package, and start its Python as Weka would."""
    folder = package_folder(weka_home)
    remedy = "Run `weka-bridge plugin install`."
    if not all((folder / name).is_file() for name in _contents(sys.executable)):
        return Status(folder, None, f"The plugin is not installed in {folder}. {remedy}")
    recorded = (folder / PYTHON_RECORD).read_text(encoding="utf-8").strip()
    python = os.environ.get(PYTHON_VARIABLE) or recorded
    if (folder / JAR).read_bytes() != _jar():
        return Status(folder, python, f"The plugin is of another weka-bridge version. {remedy}")
    if python != recorded:
        remedy = f"Change or unset {PYTHON_VARIABLE}."
    problem = _python_problem(python)
    return Status(folder, python, problem and f"{problem} {remedy}")


def build(output: PathLike = f"{NAME}.zip", python: str = sys.executable) -> Path:
    """Write the package as a zip for Weka's package manager."""
    path = check_output(output)
    with atomic(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        for name, content in _contents(python).items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return path


def package_folder(weka_home: PathLike | None = None) -> Path:
    """Where Weka looks for the package."""
    home = weka_home or os.environ.get("WEKA_HOME") or Path.home() / "wekafiles"
    return Path(home) / "packages" / NAME


def _forget_installed_packages(folder: Path) -> None:
    """Weka's package manager trusts its cached list, and makes it anew if it is absent."""
    (folder.parent / "installedPackageCache.ser").unlink(missing_ok=True)


def _contents(python: str) -> dict[str, bytes]:
    # Not resolved: a virtual environment's Python is a link to one without its packages.
    command = Path(python).absolute() if os.sep in python else python
    return {
        JAR: _jar(),
        PYTHON_RECORD: f"{command}\n".encode(),
        "GenericPropertiesCreator.props": _MENUS.encode(),
        "Description.props": _DESCRIPTION.encode(),
    }


def _jar() -> bytes:
    return (files("weka_bridge.plugin") / JAR).read_bytes()


def _python_problem(python: str) -> str | None:
    probe = "from weka_bridge.plugin import child, service; print(child.GREETING.hex())"
    try:
        done = subprocess.run(
            [python, "-P", "-c", probe], input=b"", capture_output=True, timeout=60
        )
    except (OSError, subprocess.TimeoutExpired):
        return f"Cannot start Python at {python}."
    if done.stdout.strip() != GREETING.hex().encode():
        return f"{python} does not run this version of weka-bridge."
    return None

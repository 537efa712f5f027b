"""The bundled data sets, and the papers' sets that users supply, by name."""

import os
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

SETS = Path(__file__).parent / "sets"


class NotBundled(ValueError):
    """A set that is neither bundled nor in the user's data folder."""


@dataclass(frozen=True)
class Entry:
    title: str
    credit: str
    source: str  # what the bundled copy is made from; empty if there is none
    differs: str = ""  # from the set as published
    original: str = ""  # where to get the published set, if ours differs or is absent


@cache
def manifest() -> dict[str, Entry]:
    entries = tomllib.loads((SETS.parent / "manifest.toml").read_text(encoding="utf-8"))
    return {name: Entry(**fields) for name, fields in entries.items()}


def names() -> list[str]:
    """Every name that `find` knows, bundled or not."""
    return list(manifest())


def user_folder() -> Path:
    from platformdirs import user_data_path

    return Path(os.environ.get("WEKA_BRIDGE_DATA") or user_data_path("weka-bridge"))


def find(name: str) -> Path:
    """The set's ARFF file. The user's copy is taken only where ours differs or is absent."""
    name = name.lower()
    if name not in manifest():
        raise NotBundled(f"No data set is named {name!r}. Choose from: {', '.join(names())}.")
    entry = manifest()[name]
    if entry.original and _users_copy(name).is_file():
        return _users_copy(name)
    if not entry.source:
        raise NotBundled(f"{name} is not bundled. {_how_to_get(name, _users_copy(name))}")
    return SETS / f"{name}.arff"


def caveats(name: str) -> list[str]:
    """What someone who reports figures on this set must know about the copy that `find` gives.

    These go into reports that are passed on, so they hold no path of this machine.
    """
    name = name.lower()
    place = f"{name}.arff in the data folder (WEKA_BRIDGE_DATA)"
    if find(name).parent != SETS:
        return [f"{name} was read from your own {place}."]
    differs = manifest()[name].differs
    return [f"The bundled {name} {differs} {_how_to_get(name, place)}"] if differs else []


def _users_copy(name: str) -> Path:
    return user_folder() / f"{name}.arff"


def _how_to_get(name: str, place: str | Path) -> str:
    return f"Get {manifest()[name].original} as ARFF, and save it as {place}."

"""The form of a study file: TOML, its keys and their types, and the line that an error is on."""

import os
import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from pycore.errors import Refusal
from weka_bridge.errors import REFUSALS, InputError, suggestion
from weka_bridge.files import text_file
from weka_bridge.reading import ReadOptions

MAX_FILE_BYTES = 1_000_000

NUMBER = (int, float)
STUDY_KEYS: dict[str, Any] = {
    "title": str,
    "datasets": list,
    "learners": list,
    "folds": int,
    "split": NUMBER,
    "runs": int,
    "time_limit": NUMBER,
    "metric": str,
    "baseline": str,
    "missing": dict,
}
MISSING_KEYS: dict[str, Any] = {
    "mechanisms": list,
    "rates": list,
    "where": str,
    "per_column": bool,
    "columns": list,
    "driver": str,
}
DATASET_KEYS: dict[str, Any] = {"path": str, "name": str, "class": (str, int)} | {
    option.name: kind if isinstance(kind := option.metadata["kind"], type) else str
    for option in fields(ReadOptions)
    if option.name != "class_column"
}
DATASET_KEYS |= dict.fromkeys(("skip_rows", "group", "positive"), (str, int))
DATASET_KEYS |= {"threshold": NUMBER}
FOR_ALL_DATASETS = ("as_is", "group", "use", "positive", "threshold")  # unless an entry has its own
STUDY_KEYS |= {key: DATASET_KEYS[key] for key in FOR_ALL_DATASETS}
_KINDS = {
    str: "a text in quotes",
    int: "a whole number",
    bool: "true or false",
    dict: "a table, such as [missing]",
    NUMBER: "a number",
    (str, int): "a text in quotes or a number",
}


@dataclass(frozen=True)
class StudyFile:
    path: Path
    text: str  # empty for a study given in Python

    def checked(
        self, given: dict[str, Any], kinds: dict[str, Any], required: tuple[str, ...]
    ) -> dict[str, Any]:
        """Keys known and of their types. A lone value stands for a list of one."""
        settings = {}
        for key, value in given.items():
            with self.about(key):
                if key not in kinds:
                    raise Refusal(f"the key {key!r} {_what_to_do(key, kinds)}")
                if kinds[key] is list:
                    value = list(value) if isinstance(value, list | tuple) else [value]
                elif isinstance(value, os.PathLike):
                    value = os.fspath(value)
                if not isinstance(value, kinds[key]) or (type(value) is bool) != (
                    kinds[key] is bool
                ):
                    raise Refusal(f"{key} must be {_KINDS[kinds[key]]}, not {value!r:.60}.")
            settings[key] = value
        for key in required:
            with self.about(key):
                if not settings.get(key):
                    raise Refusal(f"{key} is missing or empty. Add it, as in {key} = ...")
        return settings

    @contextmanager
    def about(self, word: Any) -> Iterator[None]:
        """Give an error the line on which a key or value stands."""
        try:
            yield
        except InputError:
            raise  # it names a data file, and its own line
        except (*REFUSALS, OSError) as error:
            uncommented = re.sub(r"(?m)^[ \t]*#.*", "", self.text)
            found = re.search(rf"(?<![\w-]){re.escape(str(word))}(?![\w-])", uncommented)
            line = uncommented.count("\n", 0, found.start()) + 1 if found and self.text else None
            raise InputError(self.path, str(error), line) from None


def read_study_file(path: Path) -> tuple[StudyFile, dict[str, Any]]:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(path, f"a study file may have {MAX_FILE_BYTES:,} bytes. Is this one?")
    text = text_file.load(path)[0].decode().replace("\r\n", "\n")
    try:
        settings = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        cause, _, place = str(error).partition(" (at ")
        found = re.match(r"line (\d+)", place)
        raise InputError(
            path,
            f"this is not valid TOML ({cause}). Put names in straight double quotes, lists in "
            "[ ], and write paths with / rather than \\.",
            int(found[1]) if found else text.count("\n") + 1,
        ) from None
    return StudyFile(path, text), settings


def _what_to_do(key: str, kinds: dict[str, Any]) -> str:
    if kinds is MISSING_KEYS and key in STUDY_KEYS:
        return "belongs above [missing]. Move it there."
    if kinds is STUDY_KEYS and key in MISSING_KEYS:
        return "belongs under a line [missing]. Move it there."
    return f"is unknown. {suggestion(str(key), kinds)}"

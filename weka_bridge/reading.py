"""What a user may say about a data file and its columns.

Each field of `ReadOptions` is an option of every command that reads data, a keyword of its Python
function, and a key of a study's data set entry. To add one, add a field.
"""
# ruff: noqa: RUF009  (`_option` only wraps `field`)

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal, get_args

from weka_bridge.errors import UsageError, suggestion

ColumnName = str | int  # a name, a number counting from 1, "first" or "last"

ROLES, READING = "Columns", "Reading"  # a saved model fixes the roles, so `predict` has none


def _option(panel: str, flags: str, kind: Any, metavar: str | None, help: str) -> Any:
    """`kind` is what the command line takes: str, int, bool, a Literal, or list if repeatable."""
    facts = {"panel": panel, "flags": flags.split(), "kind": kind, "metavar": metavar, "help": help}
    return field(default=() if kind is list else None, metadata=facts)


@dataclass(frozen=True)
class ReadOptions:
    """What is not given is worked out from the file, which is refused if it leaves a doubt."""

    class_column: ColumnName | None = _option(
        ROLES,
        "-c --class",
        str,
        "COLUMN",
        "The class: a name, a number from 1, first, or last (the default).",
    )
    ignore: tuple[ColumnName, ...] = _option(
        ROLES, "--ignore", list, "COLUMN", "Leave a column out of learning."
    )
    nominal: tuple[ColumnName, ...] = _option(
        READING, "--nominal", list, "COLUMN", "Read a column as labels."
    )
    numeric: tuple[ColumnName, ...] = _option(
        READING, "--numeric", list, "COLUMN", "Read a column as numbers."
    )
    header: bool | None = _option(
        READING, "--header/--no-header", bool, None, "Whether the first row holds the names."
    )
    decimal: str | None = _option(
        READING, "--decimal", Literal["point", "comma"], None, "The decimal mark."
    )
    date_format: str | None = _option(
        READING, "--date-format", str, "PATTERN", "Such as dd/MM/yyyy."
    )
    sheet: str | None = _option(READING, "--sheet", str, "NAME", "The workbook's sheet.")
    as_is: bool | None = _option(
        READING, "--as-is", bool, None, "Take every value and column as Weka would."
    )

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> "ReadOptions":
        """From a caller's keywords, checked. A lone value stands for a list of one."""
        kinds = {option.name: option.metadata["kind"] for option in fields(cls)}
        checked = {}
        for name, value in given.items():
            if name not in kinds:
                raise UsageError(f"There is no option {name!r}. {suggestion(name, kinds)}")
            if value is not None:
                checked[name] = _checked(name, value, kinds[name])
        return cls(**checked)

    def given(self) -> dict[str, Any]:
        """The options that were set, as keywords for `read`."""
        return {name: value for name, value in vars(self).items() if value not in (None, ())}

    def after(self, earlier: "ReadOptions") -> "ReadOptions":
        """Lists add to the earlier ones; any other option replaces the earlier."""
        merged = earlier.given()
        for name, value in self.given().items():
            is_list = isinstance(value, tuple)
            merged[name] = tuple(dict.fromkeys(merged.get(name, ()) + value)) if is_list else value
        return ReadOptions(**merged)


def _checked(name: str, value: Any, kind: Any) -> Any:
    if kind is list:
        return (
            tuple(value) if isinstance(value, Iterable) and not isinstance(value, str) else (value,)
        )
    if (choices := get_args(kind)) and value not in choices:
        raise UsageError(f"{name} is {' or '.join(choices)}, not {value!r:.60}.")
    if kind is bool and value not in (True, False):
        raise UsageError(f"{name} is true or false, not {value!r:.60}.")
    return value

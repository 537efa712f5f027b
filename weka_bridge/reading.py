"""What a user may say about a data file and its columns.

Each field of `ReadOptions` is an option of every command that reads data, a keyword of its Python
function, and a key of a study's data set entry. To add one, add a field.
"""
# ruff: noqa: RUF009  (`_option` only wraps `field`)

import codecs
import re
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Literal, get_args

from weka_bridge.errors import UsageError, suggestion

ColumnName = str | int  # a name, a number counting from 1, "first" or "last"
Code = tuple[ColumnName | None, str]  # a text in one column, or with None in all

# The panels of --help.
ROLES, GUARDS, POSITIVE, READING = "Columns", "Guards", "The class that matters", "Reading"


def _option(panel: str, flags: str, kind: Any, metavar: str | None, help: str) -> Any:
    """`kind` is what the command line takes: str, float, bool, a Literal, or list if repeatable."""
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
    use: tuple[ColumnName, ...] = _option(
        GUARDS, "--use", list, "COLUMN", "Learn from a column that the guards would leave out."
    )
    group: ColumnName | None = _option(
        GUARDS, "--group", str, "COLUMN", "Keep rows that share a value here in one fold."
    )
    positive: str | None = _option(
        POSITIVE, "--positive", str, "LABEL", "The class that matters; by default the rarer of two."
    )
    threshold: float | None = _option(
        POSITIVE, "--threshold", float, "P", "Predict that class from this probability on."
    )
    nominal: tuple[ColumnName, ...] = _option(
        READING, "--nominal", list, "COLUMN", "Read a column as labels."
    )
    numeric: tuple[ColumnName, ...] = _option(
        READING, "--numeric", list, "COLUMN", "Read a column as numbers."
    )
    gap: tuple[Code, ...] = _option(
        READING, "--gap", list, "[COLUMN=]TEXT", "A text or number that means no value."
    )
    not_gap: tuple[Code, ...] = _option(
        READING, "--not-gap", list, "[COLUMN=]TEXT", "A text such as NA, or a code, that is real."
    )
    header: bool | None = _option(
        READING, "--header/--no-header", bool, None, "Whether the first row holds the names."
    )
    skip_rows: str | None = _option(
        READING, "--skip-rows", str, "LINES", "Lines to leave out: 3 for the first three, or 2-3."
    )
    separator: str | None = _option(
        READING, "--separator", str, "CHARACTER", "What stands between values; or tab, or space."
    )
    encoding: str | None = _option(
        READING, "--encoding", str, "NAME", "For text that is not UTF-8; by default cp1252."
    )
    decimal: str | None = _option(
        READING, "--decimal", Literal["point", "comma"], None, "The decimal mark."
    )
    percent: str | None = _option(
        READING, "--percent", Literal["points", "fraction"], None, "Whether 22% is 22 or 0.22."
    )
    date_format: str | None = _option(
        READING, "--date-format", str, "PATTERN", "Such as dd/MM/yyyy."
    )
    sheet: str | None = _option(READING, "--sheet", str, "NAME", "The workbook's sheet.")
    as_is: bool | None = _option(
        READING, "--as-is", bool, None, "No guards: take every value and column as Weka would."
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
                value = _checked(name, value, kinds[name])
                if kinds[name] is list and name not in _PARSERS:
                    _check_columns(name, value)
                checked[name] = _PARSERS[name](value) if name in _PARSERS else value
        return cls(**checked)

    def given(self) -> dict[str, Any]:
        """The options that were set, as keywords for `read`."""
        values = {option.name: getattr(self, option.name) for option in fields(self)}
        return {name: value for name, value in values.items() if value not in (None, ())}

    def after(self, earlier: "ReadOptions") -> "ReadOptions":
        """Lists add to the earlier ones; any other option replaces the earlier."""
        merged = earlier.given()
        for name, value in self.given().items():
            is_list = isinstance(value, tuple)
            merged[name] = tuple(dict.fromkeys(merged.get(name, ()) + value)) if is_list else value
        for name, opposite in (("gap", self.not_gap), ("not_gap", self.gap)):
            merged[name] = tuple(code for code in merged.get(name, ()) if code not in opposite)
        return ReadOptions(**merged)

    def naming(self, name_of: Callable[[ColumnName], str]) -> "ReadOptions":
        """With each column under its name, which holds in other files too."""

        def named(codes: tuple[Code, ...]) -> tuple[Code, ...]:
            return tuple((None if at is None else name_of(at), text) for at, text in codes)

        nominal, numeric = (tuple(map(name_of, x)) for x in (self.nominal, self.numeric))
        if both := [name for name in nominal if name in numeric]:
            raise UsageError(f"{both[0]!r} cannot be both nominal and numeric. Choose one.")
        if both := [text for _, text in set(named(self.gap)) & set(named(self.not_gap))]:
            raise UsageError(f"{both[0]!r} cannot be both a gap and not one. Choose one.")
        return replace(
            self, nominal=nominal, numeric=numeric, gap=named(self.gap), not_gap=named(self.not_gap)
        )

    def without_roles(self) -> "ReadOptions":
        """Only what is about reading. Whether a new file has names shows in the file itself."""
        kept = {x.name for x in fields(self) if x.metadata["panel"] == READING} - {"header"}
        return ReadOptions(**{name: getattr(self, name) for name in kept})

    def gaps_in(self, name: str) -> set[str]:
        """The declared gaps of a column. What is said of it goes before what is said of all."""
        return {text for text, is_gap in self._codes_in(name).items() if is_gap}

    def not_gaps_in(self, name: str) -> set[str]:
        return {text for text, is_gap in self._codes_in(name).items() if not is_gap}

    def skipped_lines(self) -> list[range]:
        """Counting from 1, as errors do."""
        spans = (part.rpartition("-") for part in (self.skip_rows or "0").split(","))
        return [range(int(first or 1), int(last) + 1) for first, _, last in spans]

    def _codes_in(self, name: str) -> dict[str, bool]:
        return self._codes.get(None, {}) | self._codes.get(name, {})

    @cached_property
    def _codes(self) -> dict[ColumnName | None, dict[str, bool]]:
        by_column: dict[ColumnName | None, dict[str, bool]] = {}
        for codes, is_gap in ((self.gap, True), (self.not_gap, False)):
            for column, text in codes:
                by_column.setdefault(column, {})[text] = is_gap
        return by_column


def _checked(name: str, value: Any, kind: Any) -> Any:
    if kind is list:
        is_several = isinstance(value, Iterable) and not isinstance(value, str | Mapping)
        return tuple(value) if is_several else (value,)
    if (choices := get_args(kind)) and value not in choices:
        raise UsageError(f"{name} is {' or '.join(choices)}, not {value!r:.60}.")
    if kind is bool and value not in (True, False):
        raise UsageError(f"{name} is true or false, not {value!r:.60}.")
    return value


def _check_columns(name: str, columns: tuple[Any, ...]) -> None:
    if wrong := [column for column in columns if not isinstance(column, Hashable)]:
        raise UsageError(f"{name} takes names or numbers of columns, not {wrong[0]!r:.60}.")


def _codes(given: Iterable[Any]) -> tuple[Code, ...]:
    """From TEXT, COLUMN=TEXT, (column, text), or a mapping of columns to their texts."""
    codes: list[tuple[Any, Any]] = []
    for item in given:
        if isinstance(item, Mapping):
            codes += [
                (at, text) for at, texts in item.items() for text in _checked("", texts, list)
            ]
        elif isinstance(item, tuple | list) and len(item) == 2:
            codes.append((item[0], item[1]))
        elif found := re.fullmatch(r"([^=]*\w[^=]*)?=(.*)", str(item)):  # >=90 names no column
            codes.append((found[1], found[2]))
        else:
            codes.append((None, item))
    return tuple((column, str(text).strip()) for column, text in codes)


def _lines(given: Any) -> str:
    text = str(given).replace(" ", "")
    is_list = re.fullmatch(r"\d{1,9}|\d{1,9}-\d{1,9}(,\d{1,9}-\d{1,9})*", text)
    if not is_list or any(int(a) > int(b) for a, b in re.findall(r"(\d+)-(\d+)", text)):
        raise UsageError(
            f"Cannot skip the rows {given!r:.60}. Give a count, such as 3, or ranges of lines "
            "counted from 1, such as 2-3 or 1-1,5-6."
        )
    return text


def _separator(given: Any) -> str:
    separator = {"tab": "\t", "\\t": "\t", "space": " "}.get(str(given).lower(), str(given))
    if len(separator) != 1 or separator in "\"'\\\r\n":
        raise UsageError(f"A separator is one character, tab or space; not {given!r:.60}.")
    return separator


def _encoding(given: Any) -> str:
    try:
        return codecs.lookup(str(given)).name
    except LookupError:
        raise UsageError(f"There is no encoding {given!r:.60}. Name one such as cp1250.") from None


_PARSERS: dict[str, Callable[[Any], Any]] = {
    "gap": _codes,
    "not_gap": _codes,
    "skip_rows": _lines,
    "separator": _separator,
    "encoding": _encoding,
}

"""The declarations above @data."""

import io
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pycore.errors import Refusal
from pycore.matching import parse_number
from weka_bridge.dataset import Attribute
from weka_bridge.errors import InputError
from weka_bridge.files import limits
from weka_bridge.files.arff.tokens import split, unquote
from weka_bridge.files.cells import shorten
from weka_bridge.files.dates import DateFormat

_KEEL_KEYWORDS = ("@input", "@inputs", "@output", "@outputs")


@dataclass(frozen=True)
class Header:
    relation: str
    attributes: tuple[Attribute, ...]
    class_index: int  # the last attribute, unless KEEL's @outputs names another
    data_offset: int  # where the rows start, in bytes
    data_line: int


class _Lines(Iterator[list[str]]):
    """The tokens of each line that has any, and where that line is."""

    def __init__(self, text: bytes, path: Path) -> None:
        self.path = path
        self._stream = io.BytesIO(text)
        self._latest = b""
        self.number = 0

    def __next__(self) -> list[str]:
        for line in self._stream:
            self.number += 1
            if tokens := split(line.decode().rstrip("\n")):
                self._latest = line
                return tokens
        raise StopIteration

    def data_start(self) -> tuple[int, int]:
        """The offset and line of the first row, which Weka allows on the line of @data."""
        rest = self._latest[self._latest.lower().index(b"@data") + len("@data") :]
        if split(rest.decode().rstrip("\n")):
            return self._stream.tell() - len(rest), self.number
        return self._stream.tell(), self.number + 1


def read_header(text: bytes, path: Path) -> Header:
    lines = _Lines(text, path)
    try:
        return _declarations(lines)
    except InputError:
        raise
    except Refusal as error:
        raise InputError(path, str(error), max(lines.number, 1)) from None


def parse_weight(tokens: list[str]) -> float:
    """The number in `{2.5}`."""
    is_braced = len(tokens) == 3 and tokens[0] == "{" and tokens[2] == "}"
    weight = parse_number(unquote(tokens[1])) if is_braced else None
    if weight is None or not 0 <= weight < math.inf:
        raise Refusal(
            f"{shorten(' '.join(tokens))} is not a weight. Write a number from 0 up, as in {{2.5}}."
        )
    return weight


def _declarations(lines: _Lines) -> Header:
    keyword, *rest = next(lines, [""])
    if keyword.lower() != "@relation":
        found = f"this one starts with {shorten(keyword)}" if keyword else "this one is empty"
        raise Refusal(
            f"an ARFF file starts with @relation NAME, but {found}. If it is CSV, name it .csv."
        )
    relation = " ".join(map(unquote, rest))
    attributes: dict[str, Attribute] = {}
    class_index = -1
    for first, *rest in lines:
        keyword = first.lower()
        if keyword == "@attribute":
            attribute = _attribute(rest, lines)
            if attribute.name in attributes:
                raise Refusal(f"two attributes are named {shorten(attribute.name)}. Rename one.")
            attributes[attribute.name] = attribute
            limits.check_shape(lines.path, 0, len(attributes))
            limits.check_labels(lines.path, attribute.name, len(attribute.labels))
        elif keyword == "@data":
            if not attributes:
                raise Refusal("no attribute is declared. Add @attribute lines above @data.")
            return Header(relation, tuple(attributes.values()), class_index, *lines.data_start())
        elif keyword not in _KEEL_KEYWORDS:
            raise Refusal(
                f"@attribute or @data expected, {shorten(first)} found. Start a comment with %."
            )
        elif keyword.startswith("@output") and rest and unquote(rest[-1]) in attributes:
            class_index = list(attributes).index(unquote(rest[-1]))
    raise Refusal("the file ends before its @data line. Is it cut short?")


def _attribute(tokens: list[str], lines: _Lines) -> Attribute:
    if len(tokens) < 2 or tokens[0] in ("{", "}"):
        raise Refusal("@attribute needs a name and a type, as in: @attribute age numeric")
    name, kind, rest = unquote(tokens[0]), unquote(tokens[1]).lower(), tokens[2:]
    if tokens[1] == "{":
        labels, rest = _labels(name, rest, lines)
        return Attribute(name, "nominal", labels, weight=_weight(rest))
    if kind.partition("[")[0] in ("numeric", "real", "integer"):
        return Attribute(name, weight=_weight(rest))
    if kind == "string":
        return Attribute(name, "string", weight=_weight(rest))
    if kind == "date":
        pattern = DateFormat(unquote(rest.pop(0)) if rest and rest[0] != "{" else None).pattern
        return Attribute(name, "date", date_format=pattern, weight=_weight(rest))
    if kind == "relational":
        raise Refusal(
            f"{shorten(name)} is relational (multi-instance), which is not supported. "
            "Flatten it first, as Weka's MultiInstanceToPropositional filter does."
        )
    raise Refusal(
        f"{shorten(name)} has the unknown type {shorten(tokens[1])}. Use numeric, string, date "
        "or a list such as {a,b}, and put a name that holds spaces in quotes."
    )


def _labels(name: str, tokens: list[str], lines: _Lines) -> tuple[tuple[str, ...], list[str]]:
    """The list up to its closing brace, which may be lines away, and the tokens after it."""
    opened, latest = lines.number, tokens
    while "}" not in latest:
        limits.check_labels(lines.path, name, len(tokens))
        latest = next(lines, ["@data"])
        if latest[0].lower() in ("@attribute", "@data"):
            lines.number = opened
            raise Refusal(
                f"the labels of {shorten(name)} lack their closing }}. "
                "Put a label that holds % in quotes."
            )
        tokens += latest
    end = tokens.index("}")
    labels = tuple(map(unquote, tokens[:end]))
    if len(set(labels)) < len(labels):
        twice = Counter(labels).most_common(1)[0][0]
        raise Refusal(
            f"{shorten(name)} declares the label {shorten(twice)} twice. "
            "Remove one, and put labels that hold spaces in quotes."
        )
    return labels, tokens[end + 1 :]


def _weight(tokens: list[str]) -> float:
    """Like Weka, this skips whatever else follows a type, such as a range."""
    return parse_weight(tokens[:3]) if tokens[:1] == ["{"] else 1.0

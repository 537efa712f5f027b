"""The tokens of one column as numbers."""

import math
from collections.abc import Collection
from dataclasses import replace
from functools import cached_property

from pycore.errors import Refusal
from pycore.matching import Labels, parse_number
from weka_bridge.dataset import Attribute
from weka_bridge.files.arff.tokens import unquote
from weka_bridge.files.cells import GAPS, argument, listing, shorten
from weka_bridge.files.dates import DateFormat

_REMEMBERED_NUMBERS = 16  # enough for a column of counts, and little for a very wide file


class ValueReader(dict[str, float]):
    """`reader[token]` is the cell. It is a dict so that a token seen before costs one look-up."""

    def __init__(self, attribute: Attribute, gaps: Collection[str] = ()) -> None:
        self["?"] = math.nan
        self.kind = attribute.kind
        self._attribute, self._gaps = attribute, gaps
        self._strings: dict[str, int] = {}
        self.note = ""  # the first thing that was read more kindly than it was written

    def __missing__(self, token: str) -> float:
        if self.kind == "numeric" and (value := parse_number(token)) is not None:
            if len(self) > _REMEMBERED_NUMBERS:
                return value
        else:
            value = self._meaning(token)
        self[token] = value
        return value

    @property
    def attribute(self) -> Attribute:
        """A string attribute comes with the texts read so far."""
        if self.kind == "string":
            return replace(self._attribute, labels=tuple(self._strings))
        return self._attribute

    @cached_property
    def _labels(self) -> Labels:
        return Labels(self._attribute.labels)

    @cached_property
    def _dates(self) -> DateFormat:
        return DateFormat(self._attribute.date_format)

    def _meaning(self, token: str) -> float:
        if token in ("{", "}"):
            raise Refusal(f"a value expected, {token} found. Put text with braces in quotes.")
        if not token:
            return self._gap(token)
        text = unquote(token)
        if text in self._gaps:
            return math.nan
        if self.kind == "string":
            return self._strings.setdefault(text, len(self._strings))
        if self.kind == "nominal":
            return self._label(text)
        return self._date(text) if self.kind == "date" else self._number(text.strip())

    def _number(self, text: str) -> float:
        number = parse_number(text)
        if number is not None:
            return number
        if text in GAPS:
            return self._gap(text)
        if text[-1] in "dDfF" and (number := parse_number(text[:-1])) is not None:
            return number  # Java's 1.5d and 1.5f
        raise Refusal(
            f"{shorten(self._attribute.name)} is numeric, but holds {shorten(text)}. "
            f"Write a number, or ? for a missing value; or add --gap {argument(text)}."
        )

    def _label(self, text: str) -> float:
        name, labels = self._attribute.name, self._attribute.labels
        if text not in self._labels.exact and text in GAPS:
            return self._gap(text)
        position = self._labels.find(text)
        if position is None:
            raise Refusal(
                f"{shorten(text)} is not a declared label of {shorten(name)} "
                f"({listing(labels) or 'it has none'}). Correct it, add it to the header, or "
                f"if it means no value add --gap {argument(text)}."
            )
        if labels[position] != text:
            self._remark(text, f"the label {shorten(labels[position])}")
        return position

    def _date(self, text: str) -> float:
        if text in GAPS:
            return self._gap(text)
        value, rest = self._dates.parse_start(text)
        if rest:
            self._remark(text, f"a date without its {shorten(rest)}, as Weka does")
        return value

    def _gap(self, text: str) -> float:
        self._remark(text, "missing")
        return math.nan

    def _remark(self, text: str, meaning: str) -> None:
        what = shorten(text) if text else "an empty value"
        self.note = (
            self.note or f"In {shorten(self._attribute.name)}, {what} was read as {meaning}."
        )

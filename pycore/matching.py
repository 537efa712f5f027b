"""The one set of rules by which new rows are matched to the training columns."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pycore.errors import Refusal
from pycore.schema import Floats

_NUMBER = re.compile(
    r"[+-]?(?:(?:\d++\.?\d*+|\.\d++)(?:e[+-]?\d++)?|inf|infinity|nan)", re.I | re.A
)
_TRUTHS = {"true": 1.0, "false": 0.0}


def parse_number(text: str) -> float | None:
    """Stricter than `float`, which also takes 1_000."""
    return float(text) if _NUMBER.fullmatch(text) else None


def loose_key(label: Any) -> str:
    """Equal for labels that differ only in case, spaces, a final dot, or a number's form.

    >>> loose_key("Low.") == loose_key("low"), loose_key(True) == loose_key("1.0")
    (True, True)
    """
    label = label.decode(errors="replace") if isinstance(label, bytes) else label
    number = _number(label)
    if number is not None and abs(number) < 2**53:  # longer ids would round together
        return repr(number)
    text = unicodedata.normalize("NFC", " ".join(str(label).casefold().split()))
    return text.removesuffix(".") or text


class Labels:
    """Finds a label among labels: exactly, as text, or else the only one with its `loose_key`."""

    def __init__(self, labels: Sequence[Any]) -> None:
        self._labels = labels
        self.exact = {str(label): k for k, label in enumerate(labels)}
        self.exact |= {label: k for k, label in enumerate(labels)}

    def find(self, label: Any) -> int | None:
        position = self.exact.get(label, self.exact.get(str(label)))
        return self._loose.get(loose_key(label)) if position is None else position

    def find_all(self, labels: Sequence[Any], declared: Iterable[Any] = ()) -> list[int]:
        """Each one's position, or -1. Whoever has both 'ab' and 'AB' means two things by them."""
        own = {*labels, *declared}
        found = zip(labels, map(self.find, labels), strict=True)
        return [
            -1 if k is None or (self._labels[k] != label and self._labels[k] in own) else k
            for label, k in found
        ]

    @cached_property
    def _loose(self) -> dict[str, int | None]:
        loose: dict[str, int | None] = {}
        for k, label in enumerate(self._labels):
            key = loose_key(label)
            loose[key] = None if key in loose else k
        return loose


def match_names(
    names: Sequence[str], wanted: Sequence[str], needed: Iterable[str] = ()
) -> dict[str, int]:
    """Where each wanted column stands among `names`, if it is there."""
    found = zip(wanted, Labels(names).find_all(wanted), strict=True)
    position = {name: j for name, j in found if j >= 0}
    if absent := [repr(name) for name in needed if name not in position]:
        raise Refusal(
            f"The data lacks the column {', '.join(absent[:8])}{', ...' * (len(absent) > 8)}, "
            "which the training data has. Add it; it may be all missing."
        )
    return position


def match_labels(
    values: Floats, given: Sequence[Any] | None, wanted: Sequence[Any]
) -> tuple[Floats, list[Any]]:
    """The cells as positions among the wanted labels and then the unknown ones; and those.

    `given` holds the labels that `values` point to, or is None if they are numbers.
    """
    if given == wanted:
        return values, []
    labels, codes = _used_labels(values, given)
    meanings = np.array(Labels(wanted).find_all(labels, given or ()), dtype=float)
    unknown = [label for label, k in zip(labels, meanings, strict=True) if k < 0]
    meanings[meanings < 0] = len(wanted) + np.arange(len(unknown))
    return recode(codes, meanings), unknown


def match_numbers(values: Floats, given: Sequence[Any] | None, name: str) -> Floats:
    """The cells of a column that must be numeric. True and false are 1 and 0."""
    if given is None:
        return values
    labels, codes = _used_labels(values, given)
    numbers = list(map(_number, labels))
    if None in numbers:
        stray = labels[numbers.index(None)]
        raise Refusal(f"Column {name!r} must be numeric, but holds {stray!r:.60}.")
    return recode(codes, np.array(numbers, dtype=float))


def recode(codes: Floats, meanings: ArrayLike) -> Floats:
    """Replace each code by its meaning; gaps stay gaps."""
    table = np.append(np.asarray(meanings, dtype=np.float64), np.nan)
    return table[np.fmin(codes, len(table) - 1).astype(np.intp)]


def distinct(values: Floats) -> tuple[list[float], Floats]:
    """The observed values in order, and each cell's position among them."""
    observed = ~np.isnan(values)
    codes = np.full(len(values), np.nan)
    found, codes[observed] = np.unique(values[observed], return_inverse=True)
    return found.tolist(), codes


def _used_labels(values: Floats, labels: Sequence[Any] | None) -> tuple[list[Any], Floats]:
    """Only the labels, or numbers, that some row has, and each row's position among them."""
    used, codes = distinct(values)
    if labels is None:
        return [int(x) if x.is_integer() else x for x in used], codes
    return [labels[int(k)] for k in used], codes


def _number(label: Any) -> float | None:
    text = str(label).strip()
    return _TRUTHS.get(text.lower(), parse_number(text))

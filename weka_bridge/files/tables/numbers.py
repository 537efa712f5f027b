"""Numbers as people and spreadsheets write them: 1.5, 1,5, 1 234,5, $5 and 12%."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from string import ascii_lowercase

import numpy as np

from pycore.schema import Bools, Floats

MARKS = {"point": ".", "comma": ","}

_UNITS = "%$€£¥"
_SPACES = " '\u00a0\u202f\u2019"  # between groups of digits
_LOSES_DIGITS = re.compile("^(0[0-9]|[-+]?[0-9]{16})")
_MINUS = "\u2212"
# Among numbers these can only be gaps; among labels they may be labels.
NO_NUMBER = {"-", "--", ".", "\u2013", "\u2014", "none", "na", "n/a", "n.a.", "null", "missing"}
NO_NUMBER |= {"nan", "-nan", "+nan", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"}
NO_NUMBER |= {f".{letter}" for letter in ascii_lowercase}  # Stata's and SAS's
BOUND = "^[<>≤≥]=? ?"  # a laboratory's <0.5


def _number_regex(mark: str) -> re.Pattern[str]:
    separators = _SPACES + ("," if mark == "." else ".")
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{separators}][0-9]{{3}})+)"
    digits = rf"(?:{whole}(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:e[+-]?[0-9]+)?"
    sign, space, unit = f"[+{_MINUS}-]?", "[ \u00a0\u202f]?", f"[{_UNITS}]"
    amount = f"(?:{unit}{space}{sign})?{digits}(?:{space}{unit})?"
    return re.compile(f"{sign}(?:{amount}|inf|infinity)", re.I | re.A)


_REGEXES = {name: _number_regex(mark) for name, mark in MARKS.items()}


@dataclass(frozen=True)
class Reading:
    """Texts as numbers under one decimal mark."""

    values: Floats  # NaN where the text is no number
    fits: Bools  # a number, or a sign that there is none


def looks_numeric(text: str, decimals: Iterable[str] = MARKS) -> bool:
    return any(_REGEXES[decimal].fullmatch(text) for decimal in decimals)


def read(texts: Sequence[str], decimal: str) -> Reading:
    mark, is_number = MARKS[decimal], _REGEXES[decimal].fullmatch
    if re.fullmatch(f"[-+e0-9{mark}]*", "".join(texts)):  # most have no units or groups
        with suppress(ValueError):
            values = np.array([float(text.replace(mark, ".")) for text in texts])
            return Reading(values, np.ones(len(values), dtype=bool))
    bare = str.maketrans(dict.fromkeys(f"{_SPACES}{_UNITS}+.,") | {mark: ".", _MINUS: "-"})
    values = np.array(
        [float(x.translate(bare).removeprefix("--")) if is_number(x) else np.nan for x in texts]
    )
    return Reading(values, ~np.isnan(values) | [text.lower() in NO_NUMBER for text in texts])


def units(texts: Sequence[str]) -> list[str]:
    """The currency and percent signs among the texts."""
    return list(dict.fromkeys(re.findall(f"[{_UNITS}]", "".join(texts))))


def are_identifiers(texts: Sequence[str]) -> bool:
    """Whether digits would be lost as numbers, as in 007 or a card's sixteen digits."""
    are_whole = all(text.lstrip("+-").isdecimal() for text in texts)
    return are_whole and any(map(_LOSES_DIGITS.match, texts))

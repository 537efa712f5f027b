"""Numbers as people and spreadsheets write them: 1.5, 1,5, 1 234,5, $5 and 12%."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from string import ascii_lowercase

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pycore.matching import parse_number
from pycore.schema import Bools, Floats

MARKS = {"point": ".", "comma": ","}

_FEW_TEXTS = 100  # a call of Arrow costs as much as Python needs for these, which wide files feel
_UNIT = "[%$€£¥]"
_SPACES = " '\u00a0\u202f\u2019"  # between groups of digits
_LOSES_DIGITS = re.compile("^(0[0-9]|[-+]?[0-9]{16})")
_MINUS = "\u2212"
# Among numbers these can only be gaps; among labels they may be labels.
NO_NUMBER = ["-", "--", ".", "\u2013", "\u2014", "none", "na", "n/a", "n.a.", "null", "missing"]
NO_NUMBER += ["nan", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"]
NO_NUMBER += [f".{letter}" for letter in ascii_lowercase]  # Stata's and SAS's
BOUND = "^[<>≤≥]=? ?"  # a laboratory's <0.5


def _pattern(mark: str) -> str:
    """A regular expression that both Python and Arrow understand."""
    separators = _SPACES + ("," if mark == "." else ".")
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{separators}][0-9]{{3}})+)"
    digits = rf"(?:{whole}(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:e[+-]?[0-9]+)?"
    sign, space = f"[+{_MINUS}-]?", "[ \u00a0\u202f]?"
    amount = f"(?:{_UNIT}{space}{sign})?{digits}(?:{space}{_UNIT})?"
    return f"(?i)^{sign}(?:{amount}|inf|infinity)$"


_PATTERNS = {name: _pattern(mark) for name, mark in MARKS.items()}
_REGEXES = {name: re.compile(pattern) for name, pattern in _PATTERNS.items()}


@dataclass(frozen=True)
class Reading:
    """Texts as numbers under one decimal mark."""

    values: Floats  # NaN where the text is no number
    fits: Bools  # a number, or a sign that there is none
    is_plain: bool = False  # as a program would write them, and so without units


def looks_numeric(text: str, decimals: Iterable[str] = MARKS) -> bool:
    return any(_REGEXES[decimal].match(text) for decimal in decimals)


def read(texts: pa.Array, decimal: str) -> Reading:
    first = texts[:_FEW_TEXTS].to_pylist()
    starts_plain = all(text is None or parse_number(text) is not None for text in first)
    if starts_plain and (decimal == "point" or not pc.any(pc.match_substring(texts, ".")).as_py()):
        with suppress(pa.ArrowInvalid):  # most numbers are written as a program would write them
            values = texts.cast(pa.float64()).to_numpy(zero_copy_only=False)
            return Reading(values, np.ones(len(values), dtype=bool), is_plain=True)
    if len(texts) > _FEW_TEXTS:
        is_number = pc.match_substring_regex(texts, _PATTERNS[decimal]).fill_null(False)
        where = is_number.to_numpy(zero_copy_only=False)
        is_blank = pc.is_in(pc.utf8_lower(texts), pa.array(NO_NUMBER)).to_numpy(
            zero_copy_only=False
        )
    else:
        where = np.array([looks_numeric(text or "", [decimal]) for text in first], bool)
        is_blank = np.array([(text or "").lower() in NO_NUMBER for text in first], bool)
    values = np.full(len(texts), np.nan)
    if where.any():
        other_mark = "," if decimal == "point" else "."
        bare = pc.replace_substring_regex(
            texts.filter(where), f"[{_SPACES}{other_mark}+]|{_UNIT}", ""
        )
        bare = pc.replace_substring(pc.replace_substring(bare, ",", "."), _MINUS, "-")
        values[where] = pc.replace_substring(bare, "--", "").cast(pa.float64()).to_numpy()
    return Reading(values, where | is_blank)


def units(texts: pa.Array) -> list[str]:
    """The currency and percent signs among the texts."""
    marked = texts.filter(pc.match_substring_regex(texts, _UNIT))
    return pc.unique(pc.replace_substring_regex(marked, f"[^{_UNIT[1:]}", "")).to_pylist()


def are_identifiers(texts: pa.Array) -> bool:
    """Whether digits would be lost as numbers, as in 007 or a card's sixteen digits."""
    if len(texts) <= _FEW_TEXTS and not any(map(_LOSES_DIGITS.match, texts.to_pylist())):
        return False
    are_whole = pc.all(pc.ascii_is_decimal(pc.ascii_ltrim(texts, "+-"))).as_py()
    return bool(
        are_whole and pc.any(pc.match_substring_regex(texts, _LOSES_DIGITS.pattern)).as_py()
    )

"""Numbers as people and spreadsheets write them: 1.5, 1,5, 1 234,5, $5 and 12%."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from string import ascii_lowercase

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pycore.schema import Bools, Floats

MARKS = {"point": ".", "comma": ","}

_FEW_TEXTS = 100  # Arrow compiles a pattern anew for each column, which wide files feel
_UNIT = "[%$€£¥]"
_SPACES = " '\u00a0\u202f\u2019"  # between groups of digits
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
    if decimal == "point" or not pc.any(pc.match_substring(texts, ".")).as_py():
        with suppress(pa.ArrowInvalid):  # most numbers are written as a program would write them
            texts[:20].cast(pa.float64())  # Arrow is slow to fail on a whole column
            values = texts.cast(pa.float64()).to_numpy(zero_copy_only=False)
            return Reading(values, np.ones(len(values), dtype=bool), is_plain=True)
    if len(texts) > _FEW_TEXTS:
        is_number = pc.match_substring_regex(texts, _PATTERNS[decimal]).fill_null(False)
        where = is_number.to_numpy(zero_copy_only=False)
    else:
        where = np.array([looks_numeric(text or "", [decimal]) for text in texts.to_pylist()], bool)
    values = np.full(len(texts), np.nan)
    if where.any():
        other_mark = "," if decimal == "point" else "."
        bare = pc.replace_substring_regex(
            texts.filter(where), f"[{_SPACES}{other_mark}+]|{_UNIT}", ""
        )
        bare = pc.replace_substring(pc.replace_substring(bare, ",", "."), _MINUS, "-")
        values[where] = pc.replace_substring(bare, "--", "").cast(pa.float64()).to_numpy()
    is_blank = pc.is_in(pc.utf8_lower(texts), pa.array(NO_NUMBER))
    return Reading(values, where | is_blank.to_numpy(zero_copy_only=False))


def units(texts: pa.Array) -> list[str]:
    """The currency and percent signs among the texts."""
    marked = texts.filter(pc.match_substring_regex(texts, _UNIT))
    return pc.unique(pc.replace_substring_regex(marked, f"[^{_UNIT[1:]}", "")).to_pylist()


def without_bounds(texts: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(texts, BOUND, "")


def are_identifiers(texts: pa.Array) -> bool:
    """Whether digits would be lost as numbers, as in 007 or a card's sixteen digits."""
    is_whole = pc.all(pc.ascii_is_decimal(texts)).as_py()
    if not is_whole:
        return False
    lengths = pc.binary_length(texts).to_numpy()
    has_zero = pc.starts_with(texts, "0").to_numpy(zero_copy_only=False)
    return bool(((has_zero & (lengths > 1)) | (lengths > 15)).any())

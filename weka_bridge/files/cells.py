"""What a cell's text means, and a cell as text: the rules that all formats share."""

import math
import re
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from pycore.schema import Floats
from weka_bridge.dataset import Attribute
from weka_bridge.files.dates import DEFAULT_PATTERN, EXACT_PATTERN, DateFormat

GAPS = {"", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "<null>", "<NA>"}
_NUMBER = re.compile(
    r"[+-]?(?:(?:\d++\.?\d*+|\.\d++)(?:e[+-]?\d++)?|inf|infinity|nan)", re.I | re.A
)


def is_gap(text: str) -> bool:
    """Whether the text stands for a missing value, unless it is a declared label."""
    return text in GAPS


def parse_number(text: str) -> float | None:
    """Stricter than `float`, which also takes 1_000."""
    return float(text) if _NUMBER.fullmatch(text) else None


def number_text(value: float) -> str:
    """The shortest text that gives the number back, in a form that Java reads too."""
    if math.isinf(value):
        return "Infinity" if value > 0 else "-Infinity"
    return repr(float(value)).removesuffix(".0")


def shorten(text: str) -> str:
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listing(texts: Iterable[str], most: int = 8) -> str:
    """The first few texts, quoted, for a note or an error."""
    texts = list(texts)
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(map(shorten, texts[:most])) + more


def brief_notes(notes: list[str], most: int = 5) -> list[str]:
    """Notes on single columns, of which a wide file could have thousands."""
    rest = [f"There are {len(notes) - most:,} more such notes."] if len(notes) > most + 1 else []
    return notes[:most] + rest if rest else notes


class Labels:
    """Finds a text among labels: exactly, or else the only one equal in case or as a number."""

    def __init__(self, labels: Sequence[str]) -> None:
        self.exact = {label: k for k, label in enumerate(labels)}

    def find(self, text: str) -> int | None:
        return self.exact[text] if text in self.exact else self._loose.get(loose_key(text))

    @cached_property
    def _loose(self) -> dict[str, int | None]:
        loose: dict[str, int | None] = {}
        for label, k in self.exact.items():
            key = loose_key(label)
            loose[key] = None if key in loose else k
        return loose


def loose_key(text: str) -> str:
    """Equal for texts that differ only in case, in spaces, or in how a number is written."""
    number = parse_number(text.strip())
    is_exact = number is not None and abs(number) < 2**53  # longer ids would round together
    return repr(number) if is_exact else " ".join(text.casefold().split())


def recode(codes: Floats, meanings: ArrayLike) -> Floats:
    """Replace each code by its meaning; gaps stay gaps."""
    table = np.append(np.asarray(meanings, dtype=np.float64), np.nan)
    return table[np.nan_to_num(codes, nan=-1).astype(np.intp)]


def distinct(values: Floats) -> tuple[list[float], Floats]:
    """The observed values in order, and each cell's position among them."""
    observed = ~np.isnan(values)
    codes = np.full(len(values), np.nan)
    found, codes[observed] = np.unique(values[observed], return_inverse=True)
    return found.tolist(), codes


def date_pattern(values: Floats) -> str:
    """The shortest ISO pattern that loses nothing of these dates."""
    observed = values[~np.isnan(values)]
    if not (observed % 86_400_000).any():
        return "yyyy-MM-dd"
    return EXACT_PATTERN if (observed % 1000).any() else DEFAULT_PATTERN


def as_labels(attribute: Attribute, values: Floats) -> tuple[Sequence[str], Floats]:
    """Any column as distinct texts and each cell's position among them."""
    if attribute.kind in ("nominal", "string"):
        return attribute.labels, values
    found, codes = distinct(values)
    text = DateFormat(attribute.date_format).format if attribute.kind == "date" else number_text
    return list(map(text, found)), codes

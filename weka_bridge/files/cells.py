"""What a cell's text means, and a cell as text: the rules that all formats share."""

import math
import re
from collections.abc import Iterable, Sequence

import numpy as np

from pycore.matching import distinct
from pycore.schema import Floats
from weka_bridge.dataset import Attribute
from weka_bridge.files.dates import DAY_PATTERN, DEFAULT_PATTERN, EXACT_PATTERN, DateFormat

# These stand for a missing value, unless they are declared labels.
GAPS = {"", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "<null>", "<NA>"}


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


def argument(text: str) -> str:
    """The text as it can be typed after an option, in any shell."""
    return text if re.fullmatch(r"[\w.=+/-]+", text) else f'"{text[:60]}"'


def date_pattern(values: Floats) -> str:
    """The shortest ISO pattern that loses nothing of these dates."""
    observed = values[~np.isnan(values)]
    if not (observed % 86_400_000).any():
        return DAY_PATTERN
    return EXACT_PATTERN if (observed % 1000).any() else DEFAULT_PATTERN


def as_labels(attribute: Attribute, values: Floats) -> tuple[Sequence[str], Floats]:
    """Any column as distinct texts and each cell's position among them."""
    if attribute.kind in ("nominal", "string"):
        return attribute.labels, values
    found, codes = distinct(values)
    text = DateFormat(attribute.date_format).format if attribute.kind == "date" else number_text
    return list(map(text, found)), codes

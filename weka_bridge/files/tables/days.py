"""Dates as spreadsheets and people write them."""

import re
from contextlib import suppress
from itertools import product

import numpy as np
import pyarrow as pa

from pycore.schema import Floats
from weka_bridge.files.dates import DateFormat
from weka_bridge.files.tables.text_column import TextColumn

_DAYS = ["yyyy-MM-dd", "yyyy/MM/dd", "dd.MM.yy", "dd/MM/yy", "MM/dd/yy", "dd-MM-yy", "MM-dd-yy"]
_DAYS += ["d MMM yy", "d-MMM-yy", "MMM d, yy"]  # yy also reads a year of four digits
_TIMES = ["", " HH:mm", " HH:mm:ss", " hh:mm a", " hh:mm:ss a", "'T'HH:mm:ssX", " HH:mm:ssX"]
_DATE_START = re.compile(
    r"\d{4}[-/]\d\d?[-/]\d|\d\d?([-/.])\d\d?\1\d{4}|\d\d?/\d\d?/\d\d|\d\d?[ -][a-z]{3,}[ -]\d\d"
    r"|[a-z]{3,} \d\d?, \d{4}",
    re.I,
)


def read_dates(column: TextColumn, pattern: str | None) -> tuple[Floats, str | None] | None:
    """The distinct texts as dates, and the pattern that was needed; the given one goes first."""
    texts = column.distinct
    if not texts:
        return None
    if pattern and (values := _parse_all(texts, pattern)) is not None:
        return values, pattern
    if not _DATE_START.match(texts[0]):
        return None
    for zone in (None, "UTC"):
        with suppress(pa.ArrowInvalid):
            moments = pa.array(texts).cast(pa.timestamp("us", zone))
            return (moments.cast(pa.int64()).to_numpy() // 1000).astype(np.float64), None
    return _usual_dates(column)


def _usual_dates(column: TextColumn) -> tuple[Floats, str] | None:
    """Dates in the one usual pattern that fits them all."""
    texts = column.distinct
    patterns = ["".join(pair) for pair in product(_DAYS, _TIMES)]
    starts = [pattern for pattern in patterns if _parse_all(texts[:1], pattern) is not None]
    fitting = {p: values for p in starts if (values := _parse_all(texts, p)) is not None}
    if not fitting:
        if starts:
            fits = max(([DateFormat(p).fits(t) for t in texts] for p in starts), key=sum)
            raise column.error(
                ~np.array(fits),
                "is not a date like the others. Correct it; or if it means no value, name it "
                "with --gap; or if the column holds labels, name that with --nominal.",
            )
        return None
    values, *others = fitting.values()
    if others and (differs := values != others[0]).any():
        choices = " or ".join(f'--date-format "{pattern}"' for pattern in fitting)
        raise column.error(
            differs,
            f"is ambiguous: the day or the month may come first. Say which: {choices}.",
        )
    return values, next(iter(fitting))


def _parse_all(texts: list[str], pattern: str) -> Floats | None:
    dates = DateFormat(pattern)
    try:
        return np.array([dates.parse(text) for text in texts], dtype=np.float64)
    except ValueError:
        return None

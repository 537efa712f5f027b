"""Deciding whether a column of texts is numeric, dates, nominal or free text."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np
import pyarrow as pa

from pycore.schema import Floats
from weka_bridge.dataset import Attribute
from weka_bridge.files.cells import date_pattern, listing, loose_key, recode, shorten
from weka_bridge.files.dates import DateFormat
from weka_bridge.files.tables import numbers
from weka_bridge.files.tables.text_column import TextColumn

Typed = tuple[Attribute, Floats]

_DAYS = ["yyyy-MM-dd", "yyyy/MM/dd", "dd.MM.yy", "dd/MM/yy", "MM/dd/yy", "dd-MM-yy", "MM-dd-yy"]
_DAYS += ["d MMM yy", "d-MMM-yy", "MMM d, yy"]  # yy also reads a year of four digits
_TIMES = ["", " HH:mm", " HH:mm:ss", " hh:mm a", " hh:mm:ss a", "'T'HH:mm:ssX", " HH:mm:ssX"]
_DATE_START = re.compile(
    r"\d{4}[-/]\d\d?[-/]\d|\d\d?([-/.])\d\d?\1\d{4}|\d\d?/\d\d?/\d\d|\d\d?[ -][a-z]{3,}[ -]\d\d"
    r"|[a-z]{3,} \d\d?, \d{4}",
    re.I,
)
_FEW_STRAYS, _MANY_CODES = 5, 12
_FEWEST_IDENTIFIERS = 30


def decimal_mark(columns: Sequence[TextColumn], separator: str) -> str:
    """The mark that the numeric columns agree on. 1,234 alone proves nothing."""
    numeric = [column for column in columns if column.decimals]
    proofs = {min(c.decimals): c for c in reversed(numeric) if len(c.decimals) == 1}
    if len(proofs) == 2:
        raise proofs["comma"].error(
            ~proofs["comma"].readings["point"].fits,
            f"has a decimal comma, but {shorten(proofs['point'].name)} has points. Use one mark "
            "throughout, or if these are labels, name the column with --nominal.",
        )
    if proofs:
        return min(proofs)
    for column in numeric:
        if column.holds(",") or (separator == ";" and column.holds(".")):
            point, comma = (reading.values for reading in column.readings.values())
            if (differs := (point != comma) & ~np.isnan(point)).any():
                raise column.error(
                    differs,
                    "is ambiguous: its mark may start decimals or group thousands. Say which "
                    "with: weka-bridge convert FILE NEW.arff --decimal point (or comma).",
                )
    return "point"


def as_numeric(column: TextColumn, decimal: str, notes: list[str]) -> Typed:
    if decimal == "point" and column.plain is not None:
        return Attribute(column.name), column.plain
    reading = column.readings[decimal]
    if not reading.fits.all():
        raise column.error(
            ~reading.fits,
            "is not a number. Correct it or leave the cell empty; or if the column holds "
            "labels, name it with --nominal.",
        )
    units = numbers.units(column.distinct)
    if len(units) > 1:
        differs = np.array([units[1] in text for text in column.distinct.to_pylist()])
        raise column.error(differs, f"is in another unit than {units[0]}. Use one throughout.")
    if units:
        notes.append(f"{shorten(column.name)} was read as numbers without their {units[0]}.")
    if (is_blank := np.isnan(reading.values)).any():
        notes.append(f"In {shorten(column.name)}, {column.first(is_blank)[0]} was read as missing.")
    return Attribute(column.name), recode(column.codes, reading.values)


def as_nominal(column: TextColumn) -> Typed:
    labels, codes = column.labels()
    return Attribute(column.name, "nominal", labels), codes


def as_string(column: TextColumn) -> Typed:
    return Attribute(column.name, "string", tuple(column.distinct.to_pylist())), column.codes


def as_is(column: TextColumn) -> Typed:
    """For a column that is not learnt from, and so is no reason to refuse a file."""
    if column.plain is None or numbers.are_identifiers(column.texts):
        return as_string(column)
    return Attribute(column.name), column.plain


def as_dates(column: TextColumn, pattern: str | None) -> Typed | None:
    """The column as dates if it is dates, in the given pattern before any other."""
    values = _parse_all(column.distinct, pattern) if pattern else None
    if values is None and len(column.distinct) and _DATE_START.match(column.distinct[0].as_py()):
        values = _iso_dates(column.distinct)
        values = _usual_dates(column) if values is None else values
    if values is None:
        return None
    attribute = Attribute(column.name, "date", date_format=date_pattern(values))
    return attribute, recode(column.codes, values)


def guess(column: TextColumn, decimal: str, date_format: str | None, notes: list[str]) -> Typed:
    """A column that is mostly numbers, but not all, is refused rather than made nominal."""
    if date_format and (dates := as_dates(column, date_format)):
        return dates
    if decimal in column.decimals and not _are_labels(column, decimal):
        return as_numeric(column, decimal, notes)
    if dates := as_dates(column, None):
        return dates
    reading = column.readings[decimal]
    found = reading.values[np.isfinite(reading.values)]
    is_number = recode(column.codes, reading.fits.astype(float))
    if len(found) and not reading.fits.all() and np.nanmean(is_number) >= 0.5:
        if column.decimals or (_are_measures(found) and (~reading.fits).sum() <= _FEW_STRAYS):
            return as_numeric(column, decimal, notes)
        text, line = column.first(~reading.fits)
        notes.append(f"{shorten(column.name)} is not numeric, since line {line} holds {text}.")
    return _one_spelling_of_booleans(*as_nominal(column))


def is_free_text(attribute: Attribute, codes: Floats) -> bool:
    """Names, ids and comments: nearly every row has a label of its own."""
    return len(attribute.labels) >= max(_FEWEST_IDENTIFIERS, 0.9 * (~np.isnan(codes)).sum())


def near_twins(attribute: Attribute) -> list[str]:
    """A note on labels that differ only in case or spaces, which is often a slip."""
    seen: dict[str, str] = {}
    for label in attribute.labels:
        if (twin := seen.setdefault(loose_key(label), label)) != label:
            return [f"In {shorten(attribute.name)}, {listing([twin, label])} are different labels."]
    return []


def _are_measures(found: Floats) -> bool:
    """Whether distinct numbers are too many or too fine to be the codes of labels."""
    return len(found) > _MANY_CODES or bool((found % 1 > 0).any())


def _are_labels(column: TextColumn, decimal: str) -> bool:
    """Whether a column that reads as numbers would lose something: 007, or None beside 1 and 2."""
    if column.plain is not None:
        return numbers.are_identifiers(column.texts)
    values = column.readings[decimal].values
    has_none = column.holds("None") or column.holds("none")
    return has_none and not _are_measures(values[np.isfinite(values)])


def _one_spelling_of_booleans(attribute: Attribute, codes: Floats) -> Typed:
    """A spreadsheet turns the true that it touches into TRUE."""
    if not all(label.lower() in ("true", "false") for label in attribute.labels):
        return attribute, codes
    spelling: dict[str, str] = {}
    merged = [spelling.setdefault(label.lower(), label) for label in attribute.labels]
    labels = tuple(spelling.values())
    return replace(attribute, labels=labels), recode(codes, list(map(labels.index, merged)))


def _iso_dates(texts: pa.Array) -> Floats | None:
    for zone in (None, "UTC"):
        try:
            microseconds = texts.cast(pa.timestamp("us", zone)).cast(pa.int64()).to_numpy()
        except pa.ArrowInvalid:
            continue
        return (microseconds // 1000).astype(np.float64)
    return None


def _usual_dates(column: TextColumn) -> Floats | None:
    """Dates in the one usual pattern that fits them all."""
    texts = column.distinct
    patterns = ["".join(pair) for pair in product(_DAYS, _TIMES)]
    starts = [pattern for pattern in patterns if _parse_all(texts[:1], pattern) is not None]
    fitting = {p: values for p in starts if (values := _parse_all(texts, p)) is not None}
    if not fitting:
        if starts:
            fits = max(
                ([DateFormat(p).fits(t) for t in texts.to_pylist()] for p in starts), key=sum
            )
            raise column.error(
                ~np.array(fits),
                "is not a date like the others. Correct it or leave the cell empty; or if the "
                "column holds labels, name it with --nominal.",
            )
        return None
    values, *others = fitting.values()
    if others and (differs := values != others[0]).any():
        choices = " or ".join(map(repr, fitting))
        raise column.error(
            differs,
            "is ambiguous: the day or the month may come first. Say which with: "
            f"weka-bridge convert FILE NEW.arff --date-format {choices}.",
        )
    return values


def _parse_all(texts: pa.Array, pattern: str) -> Floats | None:
    dates = DateFormat(pattern)
    try:
        return np.array([dates.parse(text) for text in texts.to_pylist()], dtype=np.float64)
    except ValueError:
        return None

"""Deciding whether a column of texts is numeric, dates, nominal or free text."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress

import numpy as np

from pycore.matching import loose_key, parse_number
from pycore.schema import Bools, Floats
from weka_bridge.dataset import Attribute
from weka_bridge.files.cells import argument, date_pattern, listing, shorten
from weka_bridge.files.tables import numbers
from weka_bridge.files.tables.days import read_dates
from weka_bridge.files.tables.text_column import TextColumn

Typed = tuple[Attribute, Floats]  # with a value for each distinct text

_FEW_STRAYS, _MANY_CODES = 5, 12
_PICKS = "1?[0-9](,1?[0-9])*"  # the boxes that someone ticked, such as 1,3
_SPACE = re.compile(r"[^\S\t\r\n]")


def proven_mark(
    columns: Sequence[TextColumn], separator: str, has_points: bool, *, are_numbers: bool
) -> str | None:
    """The mark that the numeric columns prove. 1,234 alone proves nothing.

    Nor does 1,3, which may list two answers, unless it is known that the columns `are_numbers`.
    """
    proofs = [column for column in columns if len(column.decimals) == 1]
    commas = [column for column in proofs if column.decimals == {"comma"}]
    if not commas:
        return "point" if proofs or has_points else None
    has_dots = any(len(x.decimals) == 2 and x.matches(r"\.").any() for x in columns)
    clear = [x for x in commas if are_numbers or not _may_be_picks(x, has_dots or separator == ",")]
    has_points |= has_dots and separator == ","  # programs write 1.752 there, never for thousands
    if has_points or len(commas) < len(proofs):
        if clear:
            cause = "has a decimal comma, but other columns have points. If those group thousands,"
            remedy = (
                f"add --decimal comma; if these are labels, --nominal {argument(clear[0].name)}."
            )
            raise clear[0].error(~clear[0].reading("point").fits, f"{cause} {remedy}")
        return "point"
    if not clear:
        cause = "may be a number or a list of answers. For numbers add --decimal comma, and for"
        remedy = " ".join(f"--nominal {argument(column.name)}" for column in commas[:8])
        raise commas[0].error(~commas[0].reading("point").fits, f"{cause} lists {remedy}.")
    return "comma"


def unproven_mark(columns: Sequence[TextColumn], separator: str, usual: str | None = None) -> str:
    """The point; but where a number depends on the mark, the `usual` one, or else a refusal."""
    pattern = "[,.]" if separator == ";" else ","
    for column in (column for column in columns if len(column.decimals) == 2):
        point, comma = (column.reading(decimal).values for decimal in numbers.MARKS)
        differs = (point != comma) & ~np.isnan(point)
        if differs.any() and (differs := differs & column.matches(pattern)).any():
            if usual:
                return usual
            cause = "is ambiguous: its mark may start decimals or group thousands."
            raise column.error(
                differs, f"{cause} Say which with --decimal point or --decimal comma."
            )
    return "point"


@dataclass
class Typist:
    """Gives columns their kinds, and gathers what it decided."""

    decimal: str
    percent: str
    date_format: str | None
    notes: list[str] = field(default_factory=list)
    found: dict[str, str] = field(default_factory=dict)  # options by which to read a sequel

    def guess(self, column: TextColumn) -> Typed:
        if self.date_format and (dates := self.as_dates(column)):
            return dates
        if self.decimal in column.decimals and not _are_labels(column, self.decimal):
            return self.as_numeric(column)
        if dates := self.as_dates(column):
            return dates
        self._check_strays(column)
        return as_nominal(column)

    def as_numeric(self, column: TextColumn) -> Typed:
        reading, name = column.reading(self.decimal), shorten(column.name)
        if not reading.fits.all():
            raise _stray_error(column, ~reading.fits)
        values, units = reading.values, numbers.units(column.distinct)
        if len(units) > 1:
            cause = f"is in another unit than {units[0]}. Use one throughout."
            raise column.error(column.matches(re.escape(units[1])), cause)
        if units == ["%"]:
            self.found["percent"] = self.percent
        if units == ["%"] and self.percent == "fraction":
            values = np.where(
                column.matches("%"), [float(f"{x / 100:.15g}") for x in values], values
            )
        elif units:
            self.notes.append(f"{name} was read as numbers without their {units[0]}.")
        if column.takes_bounds and (are_bounds := column.matches(numbers.BOUND)).any():
            self.notes.append(f"In {name}, {column.first(are_bounds)[0]} was read as its bound.")
        if (is_blank := np.isnan(values)).any():
            self.notes.append(f"In {name}, {column.first(is_blank)[0]} was read as missing.")
        return Attribute(column.name), values

    def as_dates(self, column: TextColumn) -> Typed | None:
        if not (dates := read_dates(column, self.date_format)):
            return None
        values, pattern = dates
        if pattern:
            self.found.setdefault("date_format", pattern)
        return Attribute(column.name, "date", date_format=date_pattern(values)), values

    def _check_strays(self, column: TextColumn) -> None:
        """Measurements with a few words among them are refused rather than made labels."""
        reading = max(map(column.reading, numbers.MARKS), key=lambda reading: reading.fits.sum())
        found, strays = reading.values[np.isfinite(reading.values)], ~reading.fits
        if not len(found) or not strays.any() or column.is_all(_PICKS):
            return
        are_most = np.nanmean(column.spread(reading.fits)) >= 0.5
        are_few = strays.sum() <= max(_FEW_STRAYS, len(found) / 20)
        are_bounds = column.matches(numbers.BOUND + "[-+.,0-9]+$")[strays].all()
        stand_out = are_bounds or (are_few and (are_most or len(found) > 2 * strays.sum()))
        if stand_out and _are_measures(found):
            raise _stray_error(column, strays)
        if are_most:
            text, line = column.first(strays)
            self.notes.append(
                f"{shorten(column.name)} is not numeric, since line {line} holds {text}. "
                "If that means no value, name it with --gap."
            )


def as_nominal(column: TextColumn) -> Typed:
    """Texts that look the same are one label. Labels that are all numbers go in their order."""
    texts = [unicodedata.normalize("NFC", text) for text in column.distinct]
    are_truths = all(text.lower() in ("true", "false") for text in texts)  # Excel makes it TRUE
    keys = [text.lower() if are_truths else _SPACE.sub(" ", text) for text in texts]
    spelling = dict(zip(reversed(keys), reversed(texts), strict=True))  # the first of each
    order = list(dict.fromkeys(keys))
    if all(parse_number(key) is not None for key in order):
        order.sort(key=float)
    position = {key: k for k, key in enumerate(order)}
    labels, codes = tuple(map(spelling.__getitem__, order)), list(map(position.get, keys))
    return Attribute(column.name, "nominal", labels), np.array(codes, float)


def as_string(column: TextColumn) -> Typed:
    texts = tuple(column.distinct)
    return Attribute(column.name, "string", texts), np.arange(float(len(texts)))


def as_unlearnt(column: TextColumn) -> Typed:
    """For a column that is not learnt from, and so is no reason to refuse a file."""
    are_plain = column.is_all("[-+]?[.0-9]+([eE][-+]?[0-9]+)?")
    if not are_plain or "point" not in column.decimals or numbers.are_identifiers(column.distinct):
        return as_string(column)
    return Attribute(column.name), column.reading("point").values


def near_twins(attribute: Attribute) -> list[str]:
    """A note on labels that differ only in case or spaces, which is often a slip."""
    seen: dict[str, str] = {}
    for label in attribute.labels:
        if (twin := seen.setdefault(loose_key(label), label)) != label:
            return [f"In {shorten(attribute.name)}, {listing([twin, label])} are different labels."]
    return []


def _stray_error(column: TextColumn, strays: Bools) -> Exception:
    name, line = argument(column.name), column.first(strays)[1]
    if column.matches(numbers.BOUND)[strays.argmax()] and not column.takes_bounds:
        cause = f"is a bound. To take the bound as the value, add --numeric {name}"
    else:
        texts = list(compress(column.distinct, strays))[:8]
        codes = " ".join(f"--gap {argument('=' * ('=' in text) + text)}" for text in texts)
        cause = (
            f"is not a number. If it means no value, add {codes}; "
            f"if the line is no data, --skip-rows {line}-{line}"
        )
    return column.error(strays, f"{cause}; if the column holds labels, --nominal {name}.")


def _are_measures(found: Floats) -> bool:
    """Whether distinct numbers are too many or too fine to be the codes of labels."""
    return len(found) > _MANY_CODES or bool((found % 1 > 0).any())


def _are_labels(column: TextColumn, decimal: str) -> bool:
    """Whether a column that reads as numbers would lose something: 007, or None beside 1 and 2."""
    values = column.reading(decimal).values
    if not (is_blank := np.isnan(values)).any():
        return numbers.are_identifiers(column.distinct)
    if column.matches("^[Nn]one$").any() and not _are_measures(values[np.isfinite(values)]):
        return True
    return numbers.are_identifiers(list(compress(column.distinct, ~is_blank)))


def _may_be_picks(column: TextColumn, is_suspect: bool) -> bool:
    """Whether each cell could list answers. Where commas are usual, that takes many in order."""
    if not column.is_all(_PICKS):
        return False
    picks = [list(map(int, text.split(","))) for text in column.distinct]
    if is_suspect:
        return all(len(x) == len(set(x)) for x in picks)
    lists = [k for k, picked in enumerate(picks) if len(picked) > 1]
    are_many = len(lists) > 2 and np.isin(column.codes, lists).sum() >= 10
    return bool(are_many) and all(x == sorted(set(x)) for x in picks)

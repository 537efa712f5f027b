"""From rows of text to named columns: without totals, repeated names or margins."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pycore.schema import Bools, Ints
from weka_bridge.errors import InputError
from weka_bridge.files import limits
from weka_bridge.files.cells import shorten
from weka_bridge.files.tables import numbers
from weka_bridge.files.tables.top import Row, Top

_BATCH_CELLS = 1 << 18
_SUMS, _MEANS = ("total", "totals", "grand total", "sum"), ("mean", "average")


@dataclass(frozen=True)
class TextTable:
    names: list[str]
    columns: list[pa.Array]  # dictionaries of texts, or floats where that was plain from the start
    lines: Ints  # each row's line in the file
    has_names: bool
    has_row_names: bool  # the first column has no name, as pandas and R write their index
    notes: list[str]
    separator: str = ","
    pointed: Sequence[str] = ()  # the floats that prove the decimal point
    has_na_in_floats: bool = False
    quotes_labels: bool = False  # as R does, so that a bare NA is a gap
    percent: str | None = None  # how a workbook's percentages were written out, if it has any


def gather(rows: Iterable[Row], top: Top, path: Path) -> tuple[list[pa.Array], Ints]:
    """Rows as columns, and their lines. Only cells without a name may be absent or extra."""
    width = len(top.names)
    named = _filled_width(top.names)
    batches, cells, lines = [], [], []
    for line, row in rows:
        if line < top.first_line:
            continue
        if len(row) != width:
            filled = _filled_width(row)
            if not filled and len(row) == 1:
                continue
            if filled > width or (filled and len(row) < named):
                raise _ragged(path, line, named, max(filled, min(len(row), named)))
            row = [*row, *[""] * (width - len(row))][:width]
        cells += row
        lines.append(line)
        if len(cells) > _BATCH_CELLS:
            limits.check_shape(path, len(lines), width)
            batches.append(pa.array(cells, pa.string()))
            cells = []
    flat = pa.concat_arrays([*batches, pa.array(cells, pa.string())])
    columns = [flat.take(np.arange(j, len(flat), width)).dictionary_encode() for j in range(width)]
    return columns, np.array(lines, dtype=np.intp)


def tidy(columns: Sequence[pa.Array], lines: Ints, top: Top, path: Path) -> TextTable:
    """Drop repeats of the names, totals, and blank columns without a name."""
    pairs = zip(top.names, columns, strict=True)
    named = [(name, column) for name, column in pairs if name or not _holds(column, "").all()]
    names, columns = [name for name, _ in named], [column for _, column in named]
    notes, kept = list(top.notes), np.ones(len(lines), dtype=bool)
    if (
        top.has_names
        and len(names) > 1
        and not all(map(numbers.looks_numeric, filter(None, names)))
    ):
        repeats = kept.copy()
        for name, column in named:
            if repeats.any():
                repeats &= _holds(column, name)
        if repeats.any():
            notes.append(
                f"Line {lines[repeats][0]} of {path.name} repeats the names; it was skipped."
            )
            kept = ~repeats
    if len(lines) > 1 and _ends_in_totals(columns):
        notes.append(f"Line {lines[-1]} of {path.name} holds totals; it was skipped.")
        kept[-1] = False
    if not kept.all():
        columns, lines = [_only(column, kept) for column in columns], lines[kept]
    has_row_names = not names[0]
    names = [name or f"column{j + 1}" for j, name in enumerate(names)]
    twice, count = Counter(names).most_common(1)[0]
    if count > 1:
        cause = f"two columns are named {shorten(twice)}. Rename one, or if this is data, add"
        raise InputError(path, f"{cause} --no-header.", top.line)
    return TextTable(names, list(columns), lines, top.has_names, has_row_names, notes)


def _holds(column: pa.Array, text: str) -> Bools:
    if column.type == pa.float64():
        return np.zeros(len(column), dtype=bool)
    is_equal = pc.equal(pc.utf8_trim_whitespace(column.dictionary), text)
    return is_equal.to_numpy(zero_copy_only=False)[column.indices.to_numpy()]


def _only(column: pa.Array, rows: Bools) -> pa.Array:
    column = column.filter(rows)
    return column if column.type == pa.float64() else column.dictionary_decode().dictionary_encode()


def _ends_in_totals(columns: Sequence[pa.Array]) -> bool:
    """Whether the last row has a word such as Total, which no other has, and numbers to match."""
    last = {j: str(x).strip() for j, c in enumerate(columns) if (x := c[-1].as_py()) is not None}
    words = {j: x for j, x in last.items() if x and not numbers.looks_numeric(x)}
    if len(words) != 1:
        return False
    ((at, word),) = words.items()
    key = word.lower().rstrip(":")
    if key not in (_SUMS + _MEANS if at == 0 else _SUMS) or _holds(columns[at], word).sum() > 1:
        return False
    agree = [_sums_up(columns[j]) for j, text in last.items() if text and j != at]
    return any(agree) and (key in _SUMS or all(agree)) if agree else key in _SUMS and at == 0


def _sums_up(column: pa.Array) -> bool:
    for mark in numbers.MARKS:
        values = numbers.read(pc.utf8_trim_whitespace(column.cast(pa.string())), mark).values
        above = values[:-1][np.isfinite(values[:-1])]
        if len(above) and np.isclose(values[-1], [above.sum(), above.mean()], rtol=0.01).any():
            return True
    return False


def _ragged(path: Path, line: int, expected: int, found: int) -> InputError:
    remedy = (
        "Leave a missing value empty between its separators"
        if found < expected
        else "Give each column a name, and put a value that holds the separator in double quotes"
    )
    options = f"leave the line out with --skip-rows {line}-{line}, or name another --separator"
    return InputError(
        path, f"{expected} values expected, {found} found. {remedy}; {options}.", line
    )


def _filled_width(row: list[str]) -> int:
    return next((j + 1 for j in reversed(range(len(row))) if row[j].strip()), 0)

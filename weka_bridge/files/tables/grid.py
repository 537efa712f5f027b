"""From rows of text to named columns: without blank rows and columns, or totals."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pycore.schema import Ints
from weka_bridge.errors import InputError
from weka_bridge.files import limits
from weka_bridge.files.cells import shorten
from weka_bridge.files.tables.top import Row, Top

_BATCH_CELLS = 1 << 18
_TOTALS = ("total", "totals", "grand total", "sum", "mean", "average")


@dataclass(frozen=True)
class TextTable:
    names: list[str]
    columns: list[pa.Array]  # of strings, without spaces around them
    lines: Ints  # each row's line in the file
    has_row_names: bool  # the first column has no name, as pandas and R write their index
    notes: list[str]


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
            if not filled:
                continue
            if filled > width or len(row) < named:
                raise InputError(path, _ragged(named, max(filled, min(len(row), named))), line)
            row = [*row, *[""] * (width - len(row))][:width]
        cells += row
        lines.append(line)
        if len(cells) > _BATCH_CELLS:
            limits.check_shape(path, len(lines), width)
            batches.append(pa.array(cells, pa.string()))
            cells = []
    flat = pa.concat_arrays([*batches, pa.array(cells, pa.string())])
    columns = [flat.take(np.arange(j, len(flat), width)) for j in range(width)]
    return columns, np.array(lines, dtype=np.intp)


def tidy(columns: Sequence[pa.Array], lines: Ints, top: Top, path: Path) -> TextTable:
    """Drop blank rows, repeats of the header, and blank columns without a name."""
    notes = list(top.notes)
    named = [
        (name, column)
        for name, column in zip(top.names, map(pc.utf8_trim_whitespace, columns), strict=True)
        if name or pc.any(pc.not_equal(column, "")).as_py()
    ]
    blank = _rows_equal_to([("", column) for _, column in named])
    repeats = _rows_equal_to(named) if len(named) > 1 else blank[:0]
    if len(repeats):
        notes.append(f"Line {lines[repeats[0]]} of {path.name} repeats the header; it was skipped.")
    if len(blank) or len(repeats):
        kept = np.delete(np.arange(len(lines)), np.concatenate([blank, repeats]))
        named, lines = [(name, column.take(kept)) for name, column in named], lines[kept]
    if _ends_in_totals([column for _, column in named]):
        notes.append(f"Line {lines[-1]} of {path.name} looks like totals; it was skipped.")
        named, lines = [(name, column[:-1]) for name, column in named], lines[:-1]
    names = [name or f"column{j + 1}" for j, (name, _) in enumerate(named)]
    twice, count = Counter(names).most_common(1)[0]
    if count > 1:
        cause = f"two columns are named {shorten(twice)}. Rename one."
        raise InputError(path, cause, top.names_line)
    return TextTable(names, [column for _, column in named], lines, not named[0][0], notes)


def _rows_equal_to(cells: Sequence[tuple[str, pa.Array]]) -> Ints:
    rows = np.arange(len(cells[0][1]))
    for text, column in cells:
        if len(rows):
            candidates = column if len(rows) == len(column) else column.take(rows)
            rows = rows[pc.equal(candidates, text).to_numpy(zero_copy_only=False)]
    return rows


def _ends_in_totals(columns: list[pa.Array]) -> bool:
    """Whether the last row has empty cells, and starts with a word that no other row has."""
    last = [column[-1].as_py() for column in columns if len(column)]
    if "" not in last:
        return False
    j, word = next((j, text) for j, text in enumerate(last) if text)
    return (
        word.lower().rstrip(":") in _TOTALS
        and columns[j].index(word).as_py() == len(columns[j]) - 1
    )


def _ragged(expected: int, found: int) -> str:
    remedy = (
        "Leave a missing value empty between its separators, and remove notes below the table."
        if found < expected
        else "Give each column a name, and put a value that holds the separator in double quotes."
    )
    return f"{expected} values expected, {found} found. {remedy}"


def _filled_width(row: list[str]) -> int:
    return next((j + 1 for j in reversed(range(len(row))) if row[j].strip()), 0)

"""From rows of text to named columns: without totals, repeated names or margins."""

from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from operator import getitem
from pathlib import Path

import numpy as np

from pycore.matching import recode
from pycore.schema import Bools, Floats, Ints
from weka_bridge.errors import InputError
from weka_bridge.files import limits
from weka_bridge.files.cells import shorten
from weka_bridge.files.tables import numbers
from weka_bridge.files.tables.text_column import encode, numbering
from weka_bridge.files.tables.top import Row, Top

_SUMS, _MEANS = ("total", "totals", "grand total", "sum"), ("mean", "average")


@dataclass(frozen=True)
class Body:
    """A table's rows. Cells are positions among their column's texts, or else plain numbers."""

    values: Floats  # (rows, columns)
    texts: list[list[str] | None]  # None for a column that was plain numbers from the start
    lines: Ints  # each row's line in the file

    def holds(self, j: int, text: str) -> Bools:
        return np.isin(
            self.values[:, j], [k for k, x in enumerate(self.texts[j] or ()) if x == text]
        )

    def last(self, j: int) -> str:
        texts, cell = self.texts[j], self.values[-1, j]
        return texts[int(cell)] if texts else "" if np.isnan(cell) else str(cell)

    def only_rows(self, kept: Bools) -> "Body":
        """Without the texts that only the other rows had."""
        values, texts = np.asfortranarray(self.values[kept]), list(self.texts)
        for j, old in enumerate(self.texts):
            if old:
                texts[j], values[:, j] = encode(map(old.__getitem__, values[:, j].astype(int)))
        return Body(values, texts, self.lines[kept])


@dataclass(frozen=True)
class TextTable:
    names: list[str]
    body: Body
    has_names: bool
    has_row_names: bool  # the first column has no name, as pandas and R write their index
    notes: list[str]
    separator: str = ","
    pointed: Sequence[str] = ()  # the floats that prove the decimal point
    has_na_in_floats: bool = False
    quotes_labels: bool = False  # as R does, so that a bare NA is a gap
    percent: str | None = None  # how a workbook's percentages were written out, if it has any


def gather(rows: Iterable[Row], top: Top, path: Path) -> Body:
    """Only cells without a name may be absent or extra."""
    width = len(top.names)
    named = _filled_width(top.names)
    positions, cells, lines = [numbering() for _ in top.names], array("i"), array("q")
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
        cells.extend(map(getitem, positions, map(str.strip, row)))
        lines.append(line)
        limits.check_shape(path, len(lines), width)
    values = np.reshape(cells, (len(lines), width)).astype(float, order="F")
    return Body(values, list(map(list, positions)), np.array(lines))


def tidy(body: Body, top: Top, path: Path) -> TextTable:
    """Drop repeats of the names, totals, and blank columns without a name."""
    names, notes, lines = top.names, list(top.notes), body.lines
    are_used = [bool(name) or not body.holds(j, "").all() for j, name in enumerate(names)]
    if not all(are_used):
        names, texts = list(compress(names, are_used)), list(compress(body.texts, are_used))
        body = Body(body.values[:, are_used], texts, lines)
    are_words = not all(map(numbers.looks_numeric, filter(None, names)))
    skipped = np.full(len(lines), top.has_names and len(names) > 1 and are_words)
    for j, name in enumerate(names):
        if skipped.any():
            skipped &= body.holds(j, name)
    if skipped.any():
        notes.append(f"Line {lines[skipped][0]} of {path.name} repeats the names; it was skipped.")
    # New rows keep one empty row at their end, but below the totals it needs no answer.
    end = len(lines) - (len(lines) > 1 and not any(map(body.last, range(len(names)))))
    if end > 1 and _ends_in_totals(replace(body, values=body.values[:end], lines=lines[:end])):
        notes.append(f"Line {lines[end - 1]} of {path.name} holds totals; it was skipped.")
        skipped[end - 1 :] = True
    body = body.only_rows(~skipped) if skipped.any() else body
    has_row_names = not names[0]
    names = [name or f"column{j + 1}" for j, name in enumerate(names)]
    twice, count = Counter(names).most_common(1)[0]
    if count > 1:
        cause = f"two columns are named {shorten(twice)}. Rename one, or if this is data, add"
        raise InputError(path, f"{cause} --no-header.", top.line)
    return TextTable(names, body, top.has_names, has_row_names, notes)


def _ends_in_totals(body: Body) -> bool:
    """Whether the last row has a word such as Total, which no other has, and numbers to match."""
    last = list(map(body.last, range(len(body.texts))))
    words = {j: x for j, x in enumerate(last) if x and not numbers.looks_numeric(x)}
    if len(words) != 1:
        return False
    ((at, word),) = words.items()
    key = word.lower().rstrip(":")
    if key not in (_SUMS + _MEANS if at == 0 else _SUMS) or body.holds(at, word).sum() > 1:
        return False
    agree = [
        _sums_up(body.values[:, j], body.texts[j])
        for j, text in enumerate(last)
        if text and j != at
    ]
    return any(agree) and (key in _SUMS or all(agree)) if agree else key in _SUMS and at == 0


def _sums_up(cells: Floats, texts: list[str] | None) -> bool:
    for mark in numbers.MARKS:
        values = recode(cells, numbers.read(texts, mark).values) if texts else cells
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

"""Where a table starts: past a title, with or without names, past a row of units."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from weka_bridge.errors import InputError
from weka_bridge.files import limits
from weka_bridge.files.cells import is_gap
from weka_bridge.files.tables.numbers import looks_numeric

Row = tuple[int, list[str]]  # the line that a row starts on, and its cells

_SAMPLE_ROWS, _SAMPLE_CELLS = 200, 200_000


@dataclass(frozen=True)
class Top:
    names: list[str]  # "" where there is none
    names_line: int
    first_line: int  # no row of data lies above it
    notes: list[str]


def sample(rows: Iterable[Row]) -> list[Row]:
    """The first rows that are not blank."""
    found, cells = [], 0
    for line, row in rows:
        if any(map(str.strip, row)):
            found.append((line, list(map(str.strip, row))))
            cells += len(row)
            if len(found) == _SAMPLE_ROWS or (cells > _SAMPLE_CELLS and len(found) > 3):
                break
    return found


def find_top(rows: list[Row], path: Path, header: bool | None) -> Top:
    """Find the names in a sample of rows."""
    if not rows:
        raise InputError(path, "the file is empty. It needs a row of names, then the data.")
    limits.check_shape(path, 0, max(len(row) for _, row in rows))
    start = _title_length(rows)
    line, first = rows[start]
    notes = [f"What stands above line {line} of {path.name} was skipped."] if start else []
    if header is None:
        header = not _looks_like_data(first, [row for _, row in rows[start + 1 :]])
        if not header:
            notes.append(
                f"Line {line} of {path.name} looks like data, so the columns were named column1, "
                "column2 and so on. If it holds names, convert the file with --header."
            )
    if not header:
        return Top([f"column{j + 1}" for j in range(len(first))], line, line, notes)
    below = rows[start + 1 :]
    if below and _looks_like_units(below[0][1], [row for _, row in below[1:]]):
        notes.append(f"Line {below[0][0]} of {path.name} looks like units; it was skipped.")
        below = below[1:]
    return Top(first, line, below[0][0] if below else rows[-1][0] + 1, notes)


def _title_length(rows: list[Row]) -> int:
    """How many rows stand above the table: far narrower than it, comments, or set apart."""
    counts = [sum(map(bool, row)) for _, row in rows]
    # The width that two rows reach: one row with too many cells must not unseat the header.
    width = sorted(counts)[-2:][0] if len(counts) > 3 else max(counts)
    for k, (line, row) in enumerate(rows[:-1]):
        is_apart = rows[k + 1][0] > line + 1 and counts[k] < counts[k + 1] and bool(row[0])
        is_comment = row[0].startswith(("# ", "%", "##")) and counts[k] != width
        if not (2 * counts[k] <= width or is_apart or is_comment):
            return k
    return 0


def _looks_like_data(first: list[str], others: list[list[str]]) -> bool:
    """Whether the first row fits in with the rows below, as names would not."""
    others = [row for row in others if len(row) == len(first) and row != first]
    has_numbers, recurs = False, []
    for cell, column in zip(first, zip(*others, strict=True), strict=False):
        observed = [text for text in column if not is_gap(text)]
        if _are_numbers(observed):
            if not (looks_numeric(cell) or is_gap(cell)):
                return False
            has_numbers = True
        elif 0 < 2 * len(set(observed)) <= len(observed) + 1:
            recurs.append(cell in observed or is_gap(cell))
    if recurs:
        return 2 * sum(recurs) > len(recurs)
    numbers = [cell for cell in first if looks_numeric(cell)]
    return has_numbers and len(numbers) >= max(1, len(first) - 2) and not _are_headings(numbers)


def _are_headings(numbers: list[str]) -> bool:
    """Years, or the 0, 1, 2 that pandas names the columns of a bare array with."""
    are_years = all(len(text) == 4 and "1900" <= text <= "2100" for text in numbers)
    return len(numbers) > 1 and (are_years or numbers == list(map(str, range(len(numbers)))))


def _looks_like_units(row: list[str], others: list[list[str]]) -> bool:
    """Whether a row has words above the numbers, and no labels above the other columns."""
    has_unit = False
    for cell, column in zip(row, zip(*others, strict=False), strict=False):
        if _are_numbers(column) and not looks_numeric(cell):
            has_unit |= not is_gap(cell)
        elif cell not in ("", "-") and not cell.startswith(("(", "[")):
            return False
    return has_unit


def _are_numbers(column: Iterable[str]) -> bool:
    observed = [text for text in set(column) if not is_gap(text)]
    return bool(observed) and all(map(looks_numeric, observed))

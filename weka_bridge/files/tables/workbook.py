"""Excel workbooks, through openpyxl, which the `xlsx` extra installs."""

import re
import warnings
import zipfile
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from datetime import datetime
from decimal import Decimal
from itertools import islice
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from weka_bridge.dataset import Attribute, Dataset
from weka_bridge.errors import InputError, UsageError, suggestion
from weka_bridge.files import limits
from weka_bridge.files.cells import as_labels, listing, number_text, shorten
from weka_bridge.files.tables import grid
from weka_bridge.files.tables.top import find_top, sample
from weka_bridge.reading import ReadOptions

_MOST_ROWS, _MOST_COLUMNS, _LONGEST_TEXT = 1_048_575, 16_384, 32_767  # Excel's own limits
_FORMULA = re.compile(rb"(<c [^<>]*+>)<f\b(?:[^<>]*/>|[^<]*+</f>)(?:<v>([^<]*+))?")
_MERGED = re.compile(rb'<mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_PERCENT = re.compile(r"[0#?] ?%")
_Range = tuple[int, int, int, int]  # left, top, right and bottom, counting from 1
_NOT_IN_XML = re.compile("[\0-\x08\x0b-\x1f\ufffe\uffff]")


def read_grid(path: Path, options: ReadOptions, known: Sequence[str]) -> grid.TextTable:
    openpyxl = _openpyxl()
    try:
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
            limits.check_size(path, size, limits.MAX_WORKBOOK_BYTES)
        with warnings.catch_warnings(action="ignore"), path.open("rb") as file:
            book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
            with closing(book):
                sheet, notes = _chosen_sheet(book, options.sheet, path)
                with sheet._get_source() as source:  # openpyxl's quick reader hides the following
                    merged = _merged_ranges(xml := source.read(), path)
                _check_formulas(xml, getattr(book.calculation, "fullCalcOnLoad", False), path)
                rows, has_percent = _rows(sheet, options, path)
    except (InputError, UsageError, MemoryError):
        raise
    except Exception as error:  # a damaged archive can raise nearly anything
        cause = f"this is not a readable workbook ({error}). Save it again as .xlsx or CSV."
        raise InputError(path, cause) from None
    # A title that is merged across the table must still look like one.
    _spread(rows, [(left, top, left, bottom) for left, top, _, bottom in merged])
    top = find_top(sample(rows.items()), path, options, known, may_name_rows=False)
    _spread(rows, [cells for cells in merged if cells[1] >= top.first_line])
    body = grid.gather(rows.items(), top, path)
    table = grid.tidy(body, replace(top, notes=notes + top.notes), path)
    return replace(table, percent=(options.percent or "fraction") if has_percent else None)


def write(data: Dataset, path: Path) -> None:
    """Texts stay texts, even those that look like formulas."""
    openpyxl = _openpyxl()
    _check_fit(data)
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("data")

    def cell(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        text = openpyxl.cell.WriteOnlyCell(sheet, value)
        text.data_type = "s"
        return text

    sheet.append([cell(attribute.name) for attribute in data.attributes])
    for row in zip(*map(_cells, data.attributes, data.values.T), strict=True):
        is_blank = all(value is None for value in row)
        sheet.append(["?"] * len(row) if is_blank else list(map(cell, row)))
    book.save(path)


def _openpyxl() -> ModuleType:
    try:
        import openpyxl
    except ImportError:
        raise UsageError(
            "Excel files need the xlsx extra: in the project, pip install '.[xlsx]'. Or use CSV."
        ) from None
    return openpyxl


def _chosen_sheet(book: Any, name: str | None, path: Path) -> tuple[Any, list[str]]:
    """The named sheet, or else the first visible one that holds a table."""
    sheets = {s.title: s for s in book.worksheets if name or s.sheet_state == "visible"}
    for sheet in sheets.values():
        sheet.reset_dimensions()  # the stated ones are often wrong
    if name is not None:
        if name not in sheets:
            raise UsageError(f"{path} has no sheet {name!r}. {suggestion(name, sheets)}")
        return sheets[name], []
    for title, sheet in sheets.items():
        rows = islice(sheet.iter_rows(values_only=True), _MOST_ROWS)
        wide = (row for row in rows if len(row) > 1 and row.count(None) < len(row))
        if len(sheets) == 1 or len(list(islice(wide, 2))) == 2:
            others = listing(other for other in sheets if other != title)
            note = f"Read the sheet {shorten(title)}, not {others}. Choose with --sheet."
            return sheet, [note] if others else []
    raise InputError(path, "no sheet holds a table. Name one with --sheet NAME.")


def _check_formulas(xml: bytes, awaits_computing: bool, path: Path) -> None:
    """Programs that write formulas leave out their results, or put 0 for every one."""
    results = {b"text" if b't="str"' in cell and not x else x for cell, x in _FORMULA.findall(xml)}
    if b"" in results or (awaits_computing and results == {b"0"}):
        cause = "it has formulas without results. Open it in a spreadsheet and save it."
        raise InputError(path, cause)


def _merged_ranges(xml: bytes, path: Path) -> list[_Range]:
    ranges = [_openpyxl().utils.range_boundaries(x.decode()) for x in _MERGED.findall(xml)]
    limits.check_shape(path, sum(bottom - top for _, top, _, bottom in ranges), 1)
    return ranges


def _spread(rows: dict[int, list[str]], ranges: list[_Range]) -> None:
    """Each of the merged cells has their value."""
    for left, top, right, bottom in ranges:
        value = rows.get(top, [])[left - 1 : left]
        for row in filter(None, map(rows.get, range(top, bottom + 1) if value else ())):
            row[left - 1 : right] = value * len(row[left - 1 : right])


def _rows(sheet: Any, options: ReadOptions, path: Path) -> tuple[dict[int, list[str]], bool]:
    """The rows up to the last with a value, all of one width; and if any has a percentage."""
    found: dict[int, list[str]] = {}
    width, has_percent, skipped = 0, False, options.skipped_lines()
    for line, cells in enumerate(sheet.iter_rows(), 1):
        limits.check_shape(path, line, 1)
        row = [_text(cell, options) for cell in cells]
        if any(row):
            has_percent = has_percent or any(map(_is_percentage, cells))
            found[line], width = row, max(width, len(row))
            limits.check_shape(path, line - next(iter(found)) + 1, width)
    lines = (n for n in range(min(found, default=1), max(found, default=0) + 1))
    kept = (line for line in lines if not any(line in span for span in skipped))
    return {line: (found.get(line, []) + [""] * width)[:width] for line in kept}, has_percent


def _text(cell: Any, options: ReadOptions) -> str:
    if type(value := cell.value) not in (int, float):
        return "" if value is None else str(value).upper() if type(value) is bool else str(value)
    text = number_text(value) if isinstance(value, float) else str(value)
    if options.percent == "points" and _is_percentage(cell):
        text = f"{Decimal(text).scaleb(2):f}%"
    return text.replace(".", ",") if options.decimal == "comma" else text


def _is_percentage(cell: Any) -> bool:
    """A % in quotes is only a suffix."""
    return type(cell.value) in (int, float) and bool(_PERCENT.search(cell.number_format))


def _cells(attribute: Attribute, values: np.ndarray) -> list[Any]:
    """Whatever Excel would round is written as text."""
    texts, codes = as_labels(attribute, values)
    cells: list[Any] = list(texts)
    if attribute.kind == "numeric":
        numbers = list(map(float, texts))
        cells = [
            x if np.isfinite(x) and float(f"{x:.16g}") == x else text
            for x, text in zip(numbers, texts, strict=True)
        ]
    elif attribute.kind == "date":
        moments = np.unique(values[~np.isnan(values)]).astype("datetime64[ms]").tolist()
        cells = [m if m >= datetime(1900, 3, 1) else str(m) for m in moments]
    return [None if np.isnan(code) else cells[int(code)] for code in codes]


def _check_fit(data: Dataset) -> None:
    if len(data) > _MOST_ROWS or len(data.attributes) > _MOST_COLUMNS:
        raise InputError(data.source, "too large for an Excel sheet. Write CSV or ARFF.")
    for attribute in data.attributes:
        for text in (attribute.name, *attribute.labels):
            if len(text) > _LONGEST_TEXT or _NOT_IN_XML.search(text):
                cause = f"an Excel cell cannot hold {shorten(text)}. Write CSV or ARFF."
                raise InputError(data.source, cause)

"""Excel workbooks, through openpyxl, which the `xlsx` extra installs."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from weka_bridge.dataset import Attribute, Dataset
from weka_bridge.errors import InputError, UsageError, suggestion
from weka_bridge.files import limits
from weka_bridge.files.cells import as_labels, listing, number_text, shorten
from weka_bridge.files.tables import grid
from weka_bridge.files.tables.grid import TextTable
from weka_bridge.files.tables.top import Row, find_top, sample
from weka_bridge.reading import ReadOptions

_MOST_ROWS, _MOST_COLUMNS, _LONGEST_TEXT = 1_048_575, 16_384, 32_767  # Excel's own limits
_UNCOMPUTED = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")
_NOT_IN_XML = re.compile("[\0-\x08\x0b-\x1f\ufffe\uffff]")


def read_grid(path: Path, options: ReadOptions) -> TextTable:
    openpyxl = _openpyxl()
    try:
        _check_archive(path)
        with warnings.catch_warnings(action="ignore"), path.open("rb") as file:
            book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
            with closing(book):
                rows, notes = _chosen_rows(book, options.sheet, path)
    except (InputError, UsageError, MemoryError):
        raise
    except Exception as error:  # a damaged archive can raise nearly anything
        cause = f"this is not a readable workbook ({error}). Save it again as .xlsx or CSV."
        raise InputError(path, cause) from None
    width = max((len(row) for _, row in rows), default=0)
    limits.check_shape(path, len(rows), width)
    for _, row in rows:
        row += [""] * (width - len(row))
    top = find_top(sample(rows), path, options.header)
    columns, lines = grid.gather(rows, top, path)
    return grid.tidy(columns, lines, replace(top, notes=notes + top.notes), path)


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


def _check_archive(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        size = sum(member.file_size for member in archive.infolist())
        limits.check_size(path, size, limits.MAX_WORKBOOK_BYTES)
        sheets = (name for name in archive.namelist() if name.startswith("xl/worksheets/"))
        if any(_has_uncomputed(archive.read(name)) for name in sheets):
            raise InputError(
                path, "it has formulas without results. Open it in a spreadsheet and save it."
            )


def _has_uncomputed(xml: bytes) -> bool:
    """A formula whose result is the empty text is stored alike, but marked as text."""
    cells = (xml[xml.rfind(b"<c ", 0, m.start()) : m.start()] for m in _UNCOMPUTED.finditer(xml))
    return any(b't="str"' not in cell for cell in cells)


def _chosen_rows(book: Any, name: str | None, path: Path) -> tuple[list[Row], list[str]]:
    """The named sheet, or else the first visible one that holds a table."""
    sheets = {s.title: s for s in book.worksheets if name or s.sheet_state == "visible"}
    if name is not None:
        if name not in sheets:
            raise UsageError(f"{path} has no sheet {name!r}. {suggestion(name, sheets)}")
        return list(_rows(sheets[name], path)), []
    for title, sheet in sheets.items():
        rows = list(_rows(sheet, path))
        if sum(len(row) > 1 for _, row in rows) > 1 or len(sheets) == 1:
            others = listing(other for other in sheets if other != title)
            note = f"Read the sheet {shorten(title)}, not {others}; convert has --sheet."
            return rows, [note] if others else []
    raise InputError(path, "no sheet holds a table. Convert the file with --sheet NAME.")


def _rows(sheet: Any, path: Path) -> Iterator[Row]:
    sheet.reset_dimensions()  # the stated ones are often wrong
    widest = count = 0
    for line, cells in enumerate(sheet.iter_rows(values_only=True), 1):
        limits.check_shape(path, line, 1)
        if cells.count(None) < len(cells):
            widest, count = max(widest, len(cells)), count + 1
            limits.check_shape(path, count, widest)
            yield line, list(map(_text, cells))


def _text(value: Any) -> str:
    if isinstance(value, float):
        return number_text(value)
    if isinstance(value, bool):
        return str(value).upper()
    return "" if value is None else str(value)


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

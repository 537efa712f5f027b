"""A report's tables as the sheets of one Excel workbook, with figures as numbers."""

import io
import re
import zipfile
from collections.abc import Mapping
from typing import Any

from openpyxl import Workbook
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter

from weka_bridge.render import SIGNATURE
from weka_bridge.render.tables import Grid, one_line

WIDEST = 48  # characters
_FIGURE = re.compile(r"[-+]?\d[\d,]*(?:\.(\d+))?(e[-+]\d+)?(%?)")


def workbook(sheets: Mapping[str, Grid]) -> bytes:
    """Each table starts at A1, so that programs can read it; its title and notes follow it."""
    book = Workbook()
    book.remove(book.active)
    for name, table in sheets.items():
        sheet, grid = book.create_sheet(name), table.flat()
        for r, row in enumerate([grid.header, *grid.rows], start=1):
            for j, text in enumerate(row):
                _fill(sheet.cell(r, j + 1), text, may_be_number=r > 1 and j >= grid.text_columns)
        for j, head in enumerate(sheet[1]):
            head.font = Font(bold=True)
            side = "left" if j < grid.text_columns else "right"
            head.alignment = Alignment(horizontal=side, wrap_text=True)
            longest = max([12, *(len(row[j]) for row in grid.rows if j < len(row))])
            sheet.column_dimensions[get_column_letter(j + 1)].width = min(longest + 2, WIDEST)
        for r, text in enumerate(
            filter(None, [grid.title, *grid.preface, *grid.notes]), start=len(grid.rows) + 3
        ):
            _fill(sheet.cell(r, 1), text, may_be_number=False)
        sheet.freeze_panes = "B2"
    buffer = io.BytesIO()
    book.save(buffer)
    with zipfile.ZipFile(buffer, "a") as archive:
        archive.comment = SIGNATURE.encode()  # which is lost when a spreadsheet saves it
    return buffer.getvalue()


def _fill(cell: Any, text: str, may_be_number: bool) -> None:
    if may_be_number and (figure := _FIGURE.fullmatch(text)):
        decimals, exponent, percent = figure.groups(default="")
        cell.value = float(text.replace(",", "").replace("%", "e-2"))
        if not exponent:
            cell.number_format = f"{0:.{len(decimals)}f}{percent}"
    elif text:
        cell.value = one_line(text)
        cell.data_type = "s"  # even if it looks like a formula

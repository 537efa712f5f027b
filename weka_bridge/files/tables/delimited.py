"""CSV and TSV: Python's `csv` reads any such file, and Arrow the regular ones, much faster."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from pycore.schema import Ints
from weka_bridge.errors import InputError
from weka_bridge.files import limits, text_file
from weka_bridge.files.tables import grid
from weka_bridge.files.tables.grid import TextTable
from weka_bridge.files.tables.top import Row, Top, find_top, sample

_SEPARATORS = "\t;,|"  # of those that fit equally, the first is least likely part of a value
_SINGLE_QUOTED = re.compile(rb"(?:^|,)'(?:[^'\\\n]|\\.)*+'(?:,|\r?$)", re.M)
_DOUBLE_QUOTED = re.compile(rb'(?:^|[,;\t|]) *"', re.M)
_ARFF = re.compile(rb"^@relation ", re.I | re.M)
_END = "\ufffe"  # a last line of our own, which an unclosed quote would swallow


def read_grid(path: Path, header: bool | None) -> tuple[TextTable, str]:
    """The file's columns, and the separator between them."""
    text, notes = text_file.load(path)
    if _ARFF.search(text, endpos=1 << 16):
        raise InputError(path, "this is an ARFF file. Give it the ending .arff.")
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_LINE_BYTES))
    quote = _quote(text)
    separator = max(_SEPARATORS, key=lambda candidate: _fit(_rows(text, candidate, quote, path)))
    top = find_top(sample(_rows(text, separator, quote, path)), path, header)
    n_lines = text_file.count_lines(text) - top.first_line + 1
    limits.check_shape(path, n_lines, len(top.names))
    suits_arrow = quote == '"' and len(top.names) <= limits.ARROW_COLUMNS
    regular = _regular(text, separator, top, n_lines) if suits_arrow else None
    columns, lines = regular or grid.gather(_rows(text, separator, quote, path), top, path)
    return grid.tidy(columns, lines, replace(top, notes=notes + top.notes), path), separator


def _quote(text: bytes) -> str:
    """Weka writes CSV with single quotes and backslashes."""
    is_wekas = b"'" in text and _SINGLE_QUOTED.search(text) and not _DOUBLE_QUOTED.search(text)
    return "'" if is_wekas else '"'


def _rows(text: bytes, separator: str, quote: str, path: Path) -> Iterator[Row]:
    stream = io.TextIOWrapper(io.BytesIO(text), encoding="utf-8", newline="")
    reader = csv.reader(
        chain(stream, [_END]),
        delimiter=separator,
        quotechar=quote,
        escapechar="\\" if quote == "'" else None,
        skipinitialspace=True,
    )
    line = 1
    try:
        for row in reader:
            if row == [_END]:
                return
            if row and row[-1].endswith(_END):
                break
            yield line, row
            line = reader.line_num + 1
    except csv.Error:  # a value past the size limit
        pass
    raise InputError(path, f"a quote is never closed. Add the closing {quote}.", line)


def _fit(rows: Iterator[Row]) -> tuple[int, int]:
    """How many of the first rows a separator splits into the same number of cells."""
    try:
        widths = Counter(len(row) for _, row in sample(islice(rows, 10_000)) if len(row) > 1)
    except InputError:
        return 1, 0
    return max(widths.values(), default=0), widths.total()


def _regular(
    text: bytes, separator: str, top: Top, n_lines: int
) -> tuple[list[pa.Array], Ints] | None:
    """The columns and lines, if each line is one whole row."""
    if b'"' in text and (text.count(b'"') % 2 or f'{separator} "'.encode() in text):
        return None
    names = list(map(str, range(len(top.names))))
    try:
        table = arrow_csv.read_csv(
            pa.py_buffer(text),
            arrow_csv.ReadOptions(
                column_names=names,
                skip_rows=top.first_line - 1,
                block_size=max(1 << 20, len(names) << 10),
            ),
            arrow_csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    if len(table) != n_lines:
        return None
    return [c.combine_chunks() for c in table.columns], top.first_line + np.arange(n_lines)

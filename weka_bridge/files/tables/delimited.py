"""CSV and TSV: Python's `csv` reads any such file, and Arrow the regular ones, much faster."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path

import clevercsv
import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from pycore.matching import parse_number
from pycore.schema import Ints
from weka_bridge.errors import InputError
from weka_bridge.files import limits, text_file
from weka_bridge.files.cells import GAPS
from weka_bridge.files.tables import grid, numbers
from weka_bridge.files.tables.text_column import QUOTED_NA
from weka_bridge.files.tables.top import Row, Top, find_top, sample
from weka_bridge.reading import ReadOptions

_SAMPLE_BYTES, _SAMPLE_LINES = 1 << 16, 60
_ARFF = re.compile(rb"^@relation ", re.I | re.M)
_END = "\ufffe"  # a last line of our own, which an unclosed quote would swallow
_TEXTS = pa.dictionary(pa.int32(), pa.string())


def read_grid(path: Path, options: ReadOptions, known: Sequence[str]) -> grid.TextTable:
    text, notes = text_file.load(path, options.encoding)
    if _ARFF.search(text, endpos=_SAMPLE_BYTES):
        raise InputError(path, "this is an ARFF file. Give it the ending .arff.")
    text = text_file.without_lines(text, options.skipped_lines())
    separator, quote = _dialect(text, path, options)
    text = _without_empty_end(text, separator, notes, keeps_one=bool(known))
    rows = sample(_rows(text, separator, quote, path))
    # Between commas, a cell too many may be half a number; R's row names are in quotes.
    may_name_rows = separator != "," or text.startswith(b'"')
    top = find_top(rows, path, options, known, may_name_rows)
    n_lines = text_file.count_lines(text) - top.first_line + 1
    limits.check_shape(path, n_lines, len(top.names))

    quotes_labels = _quotes_labels(text, (n_lines + top.has_names) * len(top.names))
    if quotes_labels:
        edge = re.escape(separator.encode()) + rb"\r\n "
        text = re.sub(rb'"NA"(?<![^%b]"NA")(?![^%b])' % (edge, edge), QUOTED_NA.encode(), text)
    needs_texts = known or options.nominal or options.not_gap or options.date_format
    floats = {} if needs_texts or options.decimal == "comma" else _measurements(rows, top)
    regular = _regular(text, separator, top, n_lines, floats) if quote == '"' else None
    columns, lines = regular or grid.gather(_rows(text, separator, quote, path), top, path)
    table = grid.tidy(columns, lines, replace(top, notes=notes + top.notes), path)
    return replace(table, separator=separator, na_is_gap=quotes_labels or any(floats.values()))


def _dialect(text: bytes, path: Path, options: ReadOptions) -> tuple[str, str]:
    """The separator and the quote. Weka's is the single one, and may first show far down."""
    lines = text[:_SAMPLE_BYTES].decode(errors="ignore").strip().splitlines()[:_SAMPLE_LINES]
    last = "".join(lines[-1:])
    has_words = path.suffix.lower() in (".csv", ".tsv") and not re.search(r'[\d"]', last)
    separators = ",;\t|" if has_words or re.search("[,;\t|]", last) else ",;\t| "
    if (at := text.find(b"'")) > sum(map(len, lines)):
        line = text[text.rfind(b"\n", 0, at) + 1 : at + _SAMPLE_BYTES].partition(b"\n")[0]
        lines.append(line.decode(errors="ignore").strip())
    found = clevercsv.Detector().detect("\n".join(lines) or " ", options.separator or separators)
    separator = options.separator or (found and found.delimiter) or ","
    return separator, "'" if found and found.quotechar == "'" else '"'


def _without_empty_end(text: bytes, separator: str, notes: list[str], *, keeps_one: bool) -> bytes:
    """Spreadsheets save rows of bare separators below the table.

    Among rows to predict a lone one is kept, since it may be a row that needs its answer.
    """
    end, count = len(text), 0
    while end:
        start = text.rfind(b"\n", 0, end - 1) + 1
        if text[start:end].replace(b'""', b"").strip(f"{separator} \t\r\n".encode()):
            break
        end, count = start, count + (separator.encode() in text[start:end])
    if count == 1 and keeps_one:
        return text
    if count:
        notes.append(f"Empty rows below the table were left out: {count:,}. Write ? to keep one.")
    return text[:end]


def _quotes_labels(text: bytes, n_cells: int) -> bool:
    """Whether quotes tell labels from gaps, as in R's files. If all is quoted they tell nothing."""
    has_quoted_codes = b'"' in text and re.search(rb'"[A-Z]{2}"', text)
    return bool(has_quoted_codes) and text.count(b'"') < 2 * n_cells


def _rows(text: bytes, separator: str, quote: str, path: Path) -> Iterator[Row]:
    """An empty line is no row."""
    stream = io.TextIOWrapper(io.BytesIO(text), encoding="utf-8", newline="")
    reader = csv.reader(
        chain(stream, [_END]),
        delimiter=separator,
        quotechar=quote,
        escapechar="\\" if quote == "'" else None,
        skipinitialspace=True,
    )
    line, limit = 1, csv.field_size_limit(limits.MAX_LINE_BYTES)
    try:
        for row in reader:
            if row == [_END]:
                return
            if row and row[-1].endswith(_END):
                break
            if row:
                yield line, row
            line = reader.line_num + 1
    except csv.Error:  # a value past the size limit
        pass
    finally:
        csv.field_size_limit(limit)
    raise InputError(path, f"a quote is never closed. Add the closing {quote}.", line)


def _measurements(rows: list[Row], top: Top) -> dict[int, bool]:
    """The columns that start as numbers with a decimal point, and whether they hold NA."""
    body = [row for line, row in rows if line >= top.first_line and len(row) == len(top.names)]
    columns = enumerate(map(set, zip(*body, strict=True)))
    return {j: "NA" in texts for j, texts in columns if top.names[j] and _have_points(texts - GAPS)}


def _have_points(texts: set[str]) -> bool:
    is_proven = any("." in text and not numbers.looks_numeric(text, ["comma"]) for text in texts)
    return is_proven and None not in map(parse_number, texts)


def _regular(
    text: bytes, separator: str, top: Top, n_lines: int, floats: dict[int, bool]
) -> tuple[list[pa.Array], Ints] | None:
    """The columns and lines, if each line is one whole row. `floats` are not kept as text."""
    is_odd = b'"' in text and (text.count(b'"') % 2 or f'{separator} "'.encode() in text)
    is_aligned = separator == " " and (b"  " in text or b"\n " in text)
    if is_odd or is_aligned or len(top.names) > limits.ARROW_COLUMNS or not separator.isascii():
        return None
    names = list(map(str, range(len(top.names))))
    gaps = GAPS if any(floats.values()) else GAPS - {"NA"}  # an unexpected NA must be seen
    for numeric in [floats, {}] if floats else [{}]:
        types = {name: pa.float64() if j in numeric else _TEXTS for j, name in enumerate(names)}
        with suppress(pa.ArrowInvalid):
            table = arrow_csv.read_csv(
                pa.py_buffer(text),
                arrow_csv.ReadOptions(
                    column_names=names,
                    skip_rows=top.first_line - 1,
                    block_size=max(1 << 20, len(names) << 10),
                ),
                arrow_csv.ParseOptions(delimiter=separator),
                arrow_csv.ConvertOptions(column_types=types, null_values=list(gaps)),
            )
            if len(table) == n_lines:
                lines = top.first_line + np.arange(n_lines)
                return [column.combine_chunks() for column in table.columns], lines
    return None

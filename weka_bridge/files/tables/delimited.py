"""CSV and TSV: Python's `csv` reads any such file, and Arrow the regular ones, much faster."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from pycore.matching import parse_number
from weka_bridge.errors import InputError
from weka_bridge.files import limits, text_file
from weka_bridge.files.arrow_cells import TEXTS, cells_of
from weka_bridge.files.cells import GAPS
from weka_bridge.files.tables import grid, numbers
from weka_bridge.files.tables.text_column import QUOTED_NA
from weka_bridge.files.tables.top import Row, Top, find_top, sample
from weka_bridge.reading import ReadOptions

_SAMPLE_BYTES, _SAMPLE_LINES = 1 << 16, 40
_ARFF = re.compile(rb"^@relation ", re.I | re.M)
_WEKAS_ESCAPES = re.compile(rb"""\\['"%\\]""")
_END = "\ufffe"  # a last line of our own, which an unclosed quote would swallow


@dataclass
class _Plain:
    """The columns that start as plain numbers. Arrow tries to read them without keeping texts."""

    pointed: list[int] = field(default_factory=list)  # these prove the decimal point
    whole: list[int] = field(default_factory=list)
    has_na: bool = False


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
    plain = _plain(rows, top, _may_be_plain(top.names, options, known))
    regular = (
        _regular(text, separator, top, n_lines, plain) if quote == '"' and n_lines > 0 else None
    )
    body = regular or grid.gather(_rows(text, separator, quote, path), top, path)
    return replace(
        grid.tidy(body, replace(top, notes=notes + top.notes), path),
        separator=separator,
        quotes_labels=quotes_labels,
        has_na_in_floats=plain.has_na,
        pointed=[top.names[j] for j in plain.pointed if body.texts[j] is None],
    )


def _dialect(text: bytes, path: Path, options: ReadOptions) -> tuple[str, str]:
    """The separator and the quote. Weka's is the single one, and may first show far down."""
    lines = text[:_SAMPLE_BYTES].decode(errors="ignore").strip(" \r\n").splitlines()[:_SAMPLE_LINES]
    last = re.sub('"[^"]*"', '""', "".join(lines[-1:]))
    has_words = path.suffix.lower() in (".csv", ".tsv") and not re.search(r'[\d"]', last)
    may_be_spaced = lines and " " in lines[0] and not (has_words or re.search("[,;\t|]", last))
    separators = ",;\t| " if may_be_spaced else ",;\t|"
    if (at := text.find(b"'")) > sum(map(len, lines)):
        line = text[text.rfind(b"\n", 0, at) + 1 : at + _SAMPLE_BYTES].partition(b"\n")[0]
        lines.append(line.decode(errors="ignore").strip())
    shown = "\n".join(re.sub(" +", " ", line.strip(" ")) for line in lines)  # aligned columns
    if "'" not in shown and (options.separator or set(shown) & set(separators) <= {","}):
        return options.separator or ",", '"'  # there is nothing to choose from
    import clevercsv

    found = clevercsv.Detector().detect(shown or " ", options.separator or separators)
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
        escapechar="\\" if quote == "'" and _WEKAS_ESCAPES.search(text) else None,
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


def _may_be_plain(names: list[str], options: ReadOptions, known: Sequence[str]) -> set[str]:
    """The columns whose texts no option needs. Of new rows, those known to be numbers."""
    if options.decimal == "comma" or any(text in GAPS for _, text in options.not_gap):
        return set()
    if known:
        return set(map(str, options.numeric))
    return set() if options.nominal or options.date_format else set(names) - {""}


def _plain(rows: list[Row], top: Top, among: set[str]) -> _Plain:
    body = [row for line, row in rows if line >= top.first_line and len(row) == len(top.names)]
    plain = _Plain()
    for j, cells in enumerate(map(set, zip(*body, strict=True))):
        texts = cells - GAPS
        if top.names[j] not in among or not texts or None in map(parse_number, texts):
            continue
        plain.has_na |= "NA" in cells
        if any("." in text and not numbers.looks_numeric(text, ["comma"]) for text in texts):
            plain.pointed.append(j)
        elif all(text.lstrip("-").isdecimal() for text in texts):
            plain.whole.append(j)
    return plain


def _regular(
    text: bytes, separator: str, top: Top, n_lines: int, plain: _Plain
) -> grid.Body | None:
    """None unless each line is one whole row."""
    has_quotes = b'"' in text
    is_odd = has_quotes and (text.count(b'"') % 2 or f'{separator} "'.encode() in text)
    is_aligned = separator == " " and (b"  " in text or b"\n " in text)
    if is_odd or is_aligned or not separator.isascii():
        return None
    names = list(map(str, range(len(top.names))))
    gaps = GAPS if plain.has_na else GAPS - {"NA"}  # an unexpected NA must be seen
    whole = [] if plain.whole and _has_leading_zeros(text, separator) else plain.whole
    types = dict.fromkeys(plain.pointed, pa.float64())
    # A 1.234 further down is in doubt, unless commas separate.
    types |= dict.fromkeys(whole, pa.float64() if separator == "," else pa.int64())
    for numeric in [types, {}] if types else [{}]:
        with suppress(pa.ArrowInvalid):
            table = arrow_csv.read_csv(
                pa.py_buffer(text),
                arrow_csv.ReadOptions(
                    column_names=names,
                    skip_rows=top.first_line - 1,
                    block_size=max(1 << 20, len(names) << 10),
                ),
                arrow_csv.ParseOptions(delimiter=separator, quote_char=has_quotes and '"'),
                arrow_csv.ConvertOptions(
                    column_types={name: numeric.get(j, TEXTS) for j, name in enumerate(names)},
                    null_values=list(gaps),
                    check_utf8=False,
                ),
            )
            if len(table) != n_lines:
                return None
            values, found = cells_of(table)
            if not (numeric and any((abs(values[:, j]) >= 1e15).any() for j in whole)):
                texts = [found.get(j) and [*map(str.strip, found[j])] for j in range(len(names))]
                return grid.Body(values, texts, top.first_line + np.arange(n_lines))
    return None


def _has_leading_zeros(text: bytes, separator: str) -> bool:
    """Whether any cell may start as 007 or 0x7 does. NumPy is many times as fast as `re` here."""
    chars = np.frombuffer(text, dtype=np.uint8)
    for at in range(0, len(chars), _SAMPLE_BYTES):
        piece = chars[at : at + _SAMPLE_BYTES + 2]
        are_edges = (piece[:-2] <= ord(",")) | (piece[:-2] == ord(separator))
        go_on = (piece[2:] - ord("0") < 10) | (piece[2:] | 32 == ord("x"))
        if (are_edges & (piece[1:-1] == ord("0")) & go_on).any():
            return True
    return bool(re.match(rb"0\d", text))

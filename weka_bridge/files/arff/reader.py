"""An ARFF file as a Dataset."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from pycore.schema import Floats
from weka_bridge.dataset import Dataset
from weka_bridge.files import limits, text_file
from weka_bridge.files.arff.header import Header, read_header
from weka_bridge.files.arff.rows import read_rows
from weka_bridge.files.arff.values import ValueReader
from weka_bridge.files.cells import brief_notes
from weka_bridge.reading import ReadOptions

BULK_BYTES = 1 << 19  # below this, importing Arrow costs more than it saves
BLOCK_BYTES = 1 << 22
_BLOCK_CELLS = 1 << 23
_SPARSE_START = re.compile(rb"(?:\s++|%.*+)*+\{")


def read_arff(path: Path, name: str, options: ReadOptions) -> Dataset:
    text, notes = text_file.load(path, options.encoding)
    if b"\r" in text:
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    header = read_header(text, path)
    readers = [ValueReader(a, options.gaps_in(a.name)) for a in header.attributes]
    values, weights = _read_data(text, header, readers, path, bool(options.as_is))
    attributes = tuple(reader.attribute for reader in readers)
    for j, attribute in enumerate(attributes):
        if attribute.kind in ("nominal", "string") and not attribute.labels:
            values[:, j] = np.nan  # a sparse row's zero would be the first label
    notes += brief_notes([reader.note for reader in readers if reader.note])
    return Dataset(
        name,
        header.relation,
        attributes,
        values,
        weights,
        class_index=header.class_index,
        path=path,
        notes=tuple(notes),
        is_sparse=bool(_SPARSE_START.match(text, header.data_offset)),
    )


def _read_data(
    text: bytes, header: Header, readers: Sequence[ValueReader], path: Path, as_weka: bool
) -> tuple[Floats, Floats]:
    size = len(text) - header.data_offset
    most_rows = text_file.count_lines(text, header.data_offset)
    limits.check_shape(path, most_rows, len(readers))
    values, weights = np.empty((most_rows, len(readers)), order="F"), np.empty(most_rows)
    # Sparse rows are short on disk and long in memory.
    step = min(BLOCK_BYTES, size * _BLOCK_CELLS // max(values.size, 1))
    n_rows, line = 0, header.data_line
    for block in _blocks(text, header.data_offset, step):
        rows = None
        if size >= BULK_BYTES:
            from weka_bridge.files.arff.bulk import read_block

            rows = read_block(block, readers)
        cells, block_weights = rows or read_rows(block, readers, path, line, as_weka)
        filled = slice(n_rows, n_rows + len(cells))
        values[filled], weights[filled] = cells, block_weights
        n_rows, line = filled.stop, line + text_file.count_lines(block)
    return np.asfortranarray(values[:n_rows]), weights[:n_rows]


def _blocks(text: bytes, start: int, step: int) -> Iterator[bytes]:
    """Whole lines, about `step` bytes at a time."""
    while start < len(text):
        end = text.find(b"\n", start + step) + 1 or len(text)
        yield text[start:end]
        start = end

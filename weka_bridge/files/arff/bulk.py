"""Regular blocks of data lines, through Arrow's CSV reader.

Arrow only splits lines and parses plain numbers; each distinct other token gets its meaning
from the same `ValueReader` as in `rows`. A block with anything irregular is left to `rows`,
which also words the errors.
"""

import codecs
import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from pyarrow import csv

from pycore.matching import parse_number, recode
from pycore.schema import Floats, Ints
from weka_bridge.files import limits
from weka_bridge.files.arff.header import parse_weight
from weka_bridge.files.arff.tokens import is_value, split
from weka_bridge.files.arff.values import ValueReader
from weka_bridge.files.arrow_cells import TEXTS, cells_of

_COMMENT_LINE = re.compile(rb"\n%.*")
_HIDDEN_COMMA = "\0"  # never in the text itself
_ROW_END = -1  # stands in for a sparse row's closing brace, as an index


def read_block(block: bytes, readers: Sequence[ValueReader]) -> tuple[Floats, Floats] | None:
    """The cells and weights, or None if the block is not regular."""
    block = (_COMMENT_LINE.sub(b"", b"\n" + block) if b"%" in block else block).strip()
    try:
        if block.startswith(b"{"):
            return _sparse(block, readers)
        if len(readers) > limits.ARROW_COLUMNS:
            return None
        try:
            return _dense(block, readers)
        except ValueError:
            return _dense(_hide_quoted_commas(block), readers)
    except ValueError:  # Arrow's parse errors are ValueErrors too
        return None


def _dense(block: bytes, readers: Sequence[ValueReader]) -> tuple[Floats, Floats]:
    types = [pa.float64() if reader.kind == "numeric" else TEXTS for reader in readers]
    is_weighted = b"}" in block and b"}\n" in block + b"\n"
    if is_weighted:
        block = (block + b"\n").replace(b"\n", b",{1}\n").replace(b"},{1}\n", b"}\n")
    values, texts = _parse(block, [*types, TEXTS] if is_weighted else types, ",")
    weights = np.ones(len(values))
    if is_weighted:
        weights = recode(values[:, -1], [parse_weight(split(x)) for x in texts.pop(len(readers))])
    # Check all tokens before reading any, since a string attribute remembers what it reads.
    tokens = {j: _tokens(column) for j, column in texts.items()}
    for j, distinct in tokens.items():
        values[:, j] = recode(values[:, j], [readers[j][token] for token in distinct])
    return values[:, : len(readers)], weights


def _sparse(block: bytes, readers: Sequence[ValueReader]) -> tuple[Floats, Floats]:
    """Each pair of an index and a value becomes a line of its own."""
    n_rows = block.count(b"\n") + 1
    is_regular = block.count(b"}\n{") + 1 == n_rows == block.count(b"{") == block.count(b"}")
    if not (is_regular and block.endswith(b"}")):
        raise ValueError
    pairs = block.replace(b"{", b"").replace(b"}", b"\n%d 0" % _ROW_END)
    pairs = pairs.replace(b", ", b",").replace(b",", b"\n")
    cells, texts = _parse(pairs, [pa.int64(), TEXTS], " ")
    if not (cells[:, 0] < len(readers)).all():
        raise ValueError
    indices, codes = cells.astype(np.intp).T
    is_pair = indices >= 0
    rows, indices = np.cumsum(~is_pair)[is_pair], indices[is_pair]
    is_ordered = (np.diff(rows * len(readers) + indices) > 0).all()
    if (~is_pair).sum() != n_rows or not is_ordered:
        raise ValueError
    values = np.zeros((n_rows, len(readers)), order="F")
    values[rows, indices] = _sparse_cells(indices, codes[is_pair], _tokens(texts[1]), readers)
    return values, np.ones(n_rows)


def _sparse_cells(
    indices: Ints, codes: Ints, tokens: list[str], readers: Sequence[ValueReader]
) -> Floats:
    """Read each distinct pair once, in the file's order. Numeric attributes share their work."""
    is_numeric = np.array([reader.kind == "numeric" for reader in readers])
    asked = np.where(is_numeric[indices], is_numeric.argmax(), indices)
    pairs = pa.array(asked * len(tokens) + codes).dictionary_encode()
    cells = [
        _plain_number(tokens[k]) if is_numeric[j] else readers[j][tokens[k]]
        for j, k in (divmod(pair, len(tokens)) for pair in pairs.dictionary.to_pylist())
    ]
    return np.array(cells, dtype=np.float64)[pairs.indices.to_numpy()]


def _plain_number(token: str) -> float:
    number = np.nan if token == "?" else parse_number(token)
    if number is None:
        raise ValueError
    return number


def _parse(
    block: bytes, types: list[pa.DataType], delimiter: str
) -> tuple[Floats, dict[int, list[str]]]:
    if block.startswith(codecs.BOM_UTF8):  # Arrow would drop it from the first value
        raise ValueError
    names = list(map(str, range(len(types))))
    table = csv.read_csv(
        pa.py_buffer(block),
        csv.ReadOptions(column_names=names, block_size=max(1 << 20, len(types) << 10)),
        csv.ParseOptions(delimiter=delimiter, quote_char=False),
        csv.ConvertOptions(
            column_types=dict(zip(names, types, strict=True)), null_values=["?", " ?", " ? "]
        ),
    )
    return cells_of(table)


def _tokens(texts: list[str]) -> list[str]:
    tokens = [text.strip(" \t").replace(_HIDDEN_COMMA, ",") for text in texts]
    if not all(map(is_value, tokens)):
        raise ValueError
    return tokens


def _hide_quoted_commas(block: bytes) -> bytes:
    """A rough guess at what is quoted will do: `_tokens` checks what comes of it."""
    chars = np.frombuffer(block, dtype=np.uint8).copy()
    is_quote = chars == ord(max(b"'", b'"', key=block.count))
    is_quote[1:] &= chars[:-1] != ord("\\")
    chars[np.logical_xor.accumulate(is_quote) & (chars == ord(","))] = ord(_HIDDEN_COMMA)
    return chars.tobytes()

"""Data lines of every form, one at a time: dense, sparse, weighted, oddly spaced."""

import re
from array import array
from collections.abc import Sequence
from operator import getitem
from pathlib import Path

import numpy as np

from pycore.errors import Refusal
from pycore.schema import Floats
from weka_bridge.errors import InputError
from weka_bridge.files.arff.header import parse_weight
from weka_bridge.files.arff.tokens import split, unquote
from weka_bridge.files.arff.values import ValueReader
from weka_bridge.files.cells import shorten

_NOT_PLAIN = re.compile(r"""[\x00- '"%{}]""")


def read_rows(
    block: bytes, readers: Sequence[ValueReader], path: Path, first_line: int, as_weka: bool
) -> tuple[Floats, Floats]:
    """The cells, of shape (rows, attributes), and the weights.

    With `as_weka`, a doubled comma in a row that is too long counts as one.
    """
    cells, weights = array("d"), array("d")
    for number, line in enumerate(block.decode().split("\n"), first_line):
        try:
            tokens = _tokens(line)
            if not tokens:
                continue
            if as_weka and len(tokens) - tokens.count("") == len(readers):
                tokens = list(filter(None, tokens))
            is_sparse = tokens[0] == "{"
            row, rest = _sparse(tokens, readers) if is_sparse else _dense(tokens, readers)
            weights.append(parse_weight(rest) if rest else 1.0)
            cells.extend(row)
        except Refusal as error:
            raise InputError(path, str(error), number) from None
    return np.frombuffer(cells).reshape(-1, len(readers)), np.frombuffer(weights)


def _tokens(line: str) -> list[str]:
    tokens = split(line, keep_empty=True) if _NOT_PLAIN.search(line) else line.split(",")
    while tokens and not tokens[-1]:
        tokens.pop()
    return tokens


def _dense(tokens: list[str], readers: Sequence[ValueReader]) -> tuple[array, list[str]]:
    found = len(tokens) - 3 if tokens[-1] == "}" and tokens[-3:-2] == ["{"] else len(tokens)
    if found != len(readers):
        if found < len(readers):
            remedy = "Write ? for a missing value, and keep a row on one line."
        elif "" in tokens:
            remedy = "An empty value is a gap. If a comma is doubled, remove one or add --as-is."
        else:
            remedy = "Put a value that holds spaces or commas in quotes."
        raise Refusal(f"{len(readers)} values expected, {found} found. {remedy}")
    return array("d", map(getitem, readers, tokens)), tokens[found:]


def _sparse(tokens: list[str], readers: Sequence[ValueReader]) -> tuple[array, list[str]]:
    tokens = list(filter(None, tokens))
    end = tokens.index("}") if "}" in tokens else 0
    if end % 2 == 0:
        raise Refusal("a sparse row is pairs of an index and a value, as in {0 1.5, 3 yes}.")
    row = array("d", [0]) * len(readers)
    seen = set()
    for index, token in zip(map(unquote, tokens[1:end:2]), tokens[2:end:2], strict=True):
        j = int(index) if index.isdecimal() and len(index) < 10 else len(readers)
        if j >= len(readers):
            raise Refusal(f"{shorten(index)} is not an index from 0 to {len(readers) - 1}.")
        if j in seen:
            raise Refusal(f"the index {j} comes twice in this row. Remove one.")
        seen.add(j)
        row[j] = readers[j][token]
    return row, tokens[end + 1 :]

"""A Dataset's rows as lines of text, for the ARFF and CSV writers."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from pycore.schema import Floats
from weka_bridge.dataset import Attribute, Dataset
from weka_bridge.files.cells import as_labels, number_text

BULK_CELLS = 300_000  # below this, importing Arrow costs more than it saves
_BATCH_CELLS = 1 << 22


class _Column(NamedTuple):
    """Numbers, or positions in `texts`, whose last is the gap's."""

    cells: np.ndarray
    texts: np.ndarray | None = None


def row_texts(
    data: Dataset, quote: Callable[[str], str], gap: str, separator: str
) -> Iterator[tuple[Floats, list[str]]]:
    """Batches of rows: their weights and their lines."""
    pairs = zip(data.attributes, data.values.T, strict=True)
    columns = [_column(attribute, values, quote, gap) for attribute, values in pairs]
    join = _join_in_bulk if data.values.size >= BULK_CELLS else _join
    step = max(1, _BATCH_CELLS // len(columns))
    for start in range(0, len(data), step):
        rows = slice(start, start + step)
        batch = [_Column(cells[rows], texts) for cells, texts in columns]
        yield data.weights[rows], join(batch, gap, separator)


def _column(attribute: Attribute, values: Floats, quote: Callable[[str], str], gap: str) -> _Column:
    if attribute.kind == "numeric" and not np.isinf(values).any():  # Java cannot read Arrow's "inf"
        return _Column(values)
    labels, codes = as_labels(attribute, values)
    texts = np.array([*map(quote, labels), gap], dtype=object)
    return _Column(np.fmin(codes, len(labels)).astype(np.int32), texts)


def _join(columns: list[_Column], gap: str, separator: str) -> list[str]:
    def written(cells: np.ndarray, texts: np.ndarray | None) -> list[str]:
        if texts is not None:
            return texts[cells].tolist()
        return [gap if math.isnan(number) else number_text(number) for number in cells.tolist()]

    return list(map(separator.join, zip(*(written(*column) for column in columns), strict=True)))


def _join_in_bulk(columns: list[_Column], gap: str, separator: str) -> list[str]:
    import pyarrow as pa
    import pyarrow.compute as pc

    def written(cells: np.ndarray, texts: np.ndarray | None) -> pa.Array:
        if texts is None:
            return pa.array(cells, from_pandas=True).cast(pa.string())
        if len(texts) > len(cells):  # a string column: convert only this batch's texts
            return pa.array(texts[cells], pa.string())
        return pa.array(texts, pa.string()).take(cells)

    return pc.binary_join_element_wise(
        *(written(*column) for column in columns),
        separator,
        null_handling="replace",
        null_replacement=gap,
    ).to_pylist()

"""A saved model's predictions as CSV, JSON or ARFF."""

from dataclasses import replace
from typing import Any

import numpy as np

from pycore.schema import Floats
from weka_bridge.dataset import Attribute, Dataset
from weka_bridge.files.arff.writer import dumps
from weka_bridge.render.tables import one_line, records_json, spreadsheet_safe, to_csv


def render(predictions: Dataset, format: str) -> str:
    if format == "arff":
        return dumps(predictions)
    names = [attribute.name for attribute in predictions.attributes]
    columns = [
        _cells(attribute, predictions.values[:, j], on_one_line=format == "csv")
        for j, attribute in enumerate(predictions.attributes)
    ]
    rows = zip(*columns, strict=True)
    if format == "csv":
        return to_csv([list(map(one_line, names)), *rows])
    return records_json(dict(zip(names, row, strict=True)) for row in rows)


def without_formulas(predictions: Dataset) -> Dataset:
    """For the writer of data files, which keeps every text as it is."""
    attributes = tuple(
        replace(a, name=spreadsheet_safe(a.name), labels=tuple(map(spreadsheet_safe, a.labels)))
        for a in predictions.attributes
    )
    return replace(predictions, attributes=attributes)


def _cells(attribute: Attribute, values: Floats, *, on_one_line: bool) -> list[Any]:
    """None stands for a gap."""
    known = np.isfinite(values)
    cells = np.full(len(values), None)
    if attribute.kind in ("nominal", "string"):
        texts = list(map(_joined, attribute.labels)) if on_one_line else attribute.labels
        cells[known] = np.array(texts, dtype=object)[values[known].astype(np.intp)]
    elif attribute.kind == "date":
        cells[known] = np.datetime_as_string(values[known].astype("datetime64[ms]"), "auto")
    elif attribute.name.startswith("probability_"):
        cells[known] = values[known]
    else:
        cells[known] = [int(x) if x.is_integer() else x for x in values[known].tolist()]
    return cells.tolist()


def _joined(text: str) -> str:
    first, *rest = text.split("\n")
    return one_line(" | ".join([first, *map(str.strip, rest)]))

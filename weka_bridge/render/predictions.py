"""A saved model's predictions as CSV, JSON or ARFF."""

import csv
import io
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
        _cells(attribute, predictions.values[:, j], for_csv=format == "csv")
        for j, attribute in enumerate(predictions.attributes)
    ]
    rows = zip(*columns, strict=True)
    if format != "csv":
        return records_json(dict(zip(names, row, strict=True)) for row in rows)
    buffer = io.StringIO()  # each label has been made safe once, which spares a look at every cell
    csv.writer(buffer, lineterminator="\n").writerows(rows)
    return to_csv([list(map(one_line, names))]) + buffer.getvalue()


def without_formulas(predictions: Dataset) -> Dataset:
    """For the writer of data files, which keeps every text as it is."""
    attributes = tuple(
        replace(a, name=spreadsheet_safe(a.name), labels=tuple(map(spreadsheet_safe, a.labels)))
        for a in predictions.attributes
    )
    return replace(predictions, attributes=attributes)


def _cells(attribute: Attribute, values: Floats, *, for_csv: bool) -> list[Any]:
    """None stands for a gap."""
    known = np.isfinite(values)
    cells = np.full(len(values), None)
    if attribute.kind in ("nominal", "string"):
        texts = list(map(_csv_text, attribute.labels)) if for_csv else attribute.labels
        cells[known] = np.array(texts, dtype=object)[values[known].astype(np.intp)]
    elif attribute.kind == "date":
        cells[known] = np.datetime_as_string(values[known].astype("datetime64[ms]"), "auto")
    elif attribute.name.startswith("probability_"):
        cells[known] = values[known]
    else:
        cells[known] = [int(x) if x.is_integer() else x for x in values[known].tolist()]
    return cells.tolist()


def _csv_text(text: str) -> str:
    first, *rest = text.split("\n")
    return spreadsheet_safe(one_line(" | ".join([first, *map(str.strip, rest)])))

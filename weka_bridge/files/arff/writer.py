"""A Dataset as ARFF that Weka, and our reader, read back unchanged."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pycore.matching import distinct
from pycore.schema import Floats
from weka_bridge.dataset import Attribute, Dataset
from weka_bridge.files.arff.tokens import portable
from weka_bridge.files.cells import date_pattern, number_text
from weka_bridge.files.dates import DateFormat
from weka_bridge.files.lines import row_texts


def dumps(dataset: Dataset) -> str:
    return "".join(pieces(dataset))


def pieces(dataset: Dataset) -> Iterator[str]:
    """The file's text: the header, then the rows a batch at a time."""
    attributes = tuple(map(_with_exact_dates, dataset.attributes, dataset.values.T))
    dataset = replace(dataset, attributes=attributes)
    declarations = "".join(map(_declaration, dataset.attributes))
    yield f"@relation {portable(dataset.relation)}\n\n{declarations}\n@data\n"
    for weights, lines in row_texts(dataset, portable, "?", ","):
        for i in np.flatnonzero(weights != 1):
            lines[i] += f",{{{number_text(weights[i])}}}"
        yield "\n".join(lines) + "\n"


def _with_exact_dates(attribute: Attribute, values: Floats) -> Attribute:
    """The declared pattern stays unless it would lose part of a date."""
    if attribute.kind != "date":
        return attribute
    declared, shortest = DateFormat(attribute.date_format), date_pattern(values)
    is_exact = declared.pattern == shortest or declared.keeps(distinct(values)[0])
    return replace(attribute, date_format=declared.pattern if is_exact else shortest)


def _declaration(attribute: Attribute) -> str:
    kind: str = attribute.kind
    if kind == "nominal":
        kind = "{" + ",".join(map(portable, attribute.labels)) + "}"
    elif kind == "date":
        kind = f"date {portable(attribute.date_format or '')}"
    weight = "" if attribute.weight == 1 else f" {{{number_text(attribute.weight)}}}"
    return f"@attribute {portable(attribute.name)} {kind}{weight}\n"

"""A Dataset as CSV or TSV. Values are written exactly, and a gap as an empty cell."""

import re
from collections.abc import Iterator
from dataclasses import replace

from weka_bridge.dataset import Dataset
from weka_bridge.files.cells import GAPS, date_pattern, listing
from weka_bridge.files.lines import row_texts

_NEEDS_QUOTES = re.compile(r"""[,;|\t\r\n"]|^['\s]|\s$|^NA$""")


def pieces(data: Dataset, separator: str, gap: str = "") -> Iterator[str]:
    """The file's text: the names, then the rows a batch at a time."""
    yield separator.join(_quote(attribute.name) for attribute in data.attributes) + "\n"
    attributes = tuple(
        replace(a, date_format=date_pattern(values)) if a.kind == "date" else a
        for a, values in zip(data.attributes, data.values.T, strict=True)
    )
    data = replace(data, attributes=attributes)  # CSV cannot declare a pattern, so dates are ISO
    blank = separator * (len(data.attributes) - 1)
    all_missing = separator.join("?" * len(data.attributes))  # a blank row would be skipped
    for _, lines in row_texts(data, _quote, gap, separator):
        yield "\n".join(all_missing if line == blank else line for line in lines) + "\n"


def losses(data: Dataset) -> list[str]:
    """A note on labels that only ARFF can tell from gaps or from their trimmed selves."""
    labels = {label: None for attribute in data.attributes for label in attribute.labels}
    odd = [label for label in labels if (label in GAPS and label != "NA") or label != label.strip()]
    note = f"The labels {listing(odd)} are kept, but need --not-gap or ARFF to be read back."
    return [note] if odd else []


def _quote(text: str) -> str:
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text

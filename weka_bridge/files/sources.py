"""Several data sets at once, each under a name of its own."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from weka_bridge.dataset import Dataset
from weka_bridge.errors import UsageError
from weka_bridge.files import expand, read


def read_all(data: Any, **reading: Any) -> list[Dataset]:
    """One source or a list of them; a folder stands for its data files."""
    sources = expand(data)
    if not sources:
        raise UsageError("Name at least one data set.")
    return with_distinct_names([read(x, **reading) for x in sources])


def with_distinct_names(datasets: Sequence[Dataset]) -> list[Dataset]:
    """Files of one name get their folder's name too, or else a number. None are merged."""
    counts = Counter(data.name for data in datasets)
    names = [
        f"{data.path.resolve().parent.name}/{data.path.name}"
        if counts[data.name] > 1 and data.path
        else data.name
        for data in datasets
    ]
    counts = Counter(names)
    return [
        replace(data, name=f"{data.name} #{number}" if counts[name] > 1 else name)
        for number, (data, name) in enumerate(zip(datasets, names, strict=True), start=1)
    ]

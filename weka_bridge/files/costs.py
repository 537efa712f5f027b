"""Weka's cost files: what it costs to take each class for each other."""

import csv
import math
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from pycore.errors import Refusal
from pycore.matching import parse_number
from pycore.schema import Floats
from weka_bridge.dataset import Dataset
from weka_bridge.errors import InputError, UsageError
from weka_bridge.files import text_file
from weka_bridge.files.data_files import declares_columns


def read_costs(source: Any, labels: Sequence[str], train: Dataset) -> Floats:
    """From a file, or from rows that may be keyed by class, in the order of `labels`.

    Rows are actual classes, and columns predicted ones.
    """
    k, is_file = len(labels), isinstance(source, str | os.PathLike)
    needed = f"{k} rows of {k} costs, in the order {_listed(labels)}"
    if is_file:
        names, costs = _from_file(Path(source), k, f"Write a line '{k} {k}', then {needed}.")
    else:
        names, costs = _from_rows(source, k, needed)

    def refusal(cause: str) -> Refusal:
        return InputError(source, cause) if is_file else UsageError(f"The cost matrix: {cause}")

    if names is not None:
        if sorted(names) != sorted(labels):
            raise refusal(f"it names {_listed(names)}, but the classes are {_listed(labels)}.")
        order = [names.index(label) for label in labels]
        return costs[np.ix_(order, order)]
    is_even = len({*costs.diagonal()}) == 1 and len({*costs[~np.eye(k, dtype=bool)]}) <= 1
    if not is_even and _has_no_order(train):
        some = sorted(labels)[:8]
        remedy = (
            f"Write Weka's matrix with the classes for its first line, as in: {', '.join(some)}"
            if is_file
            else f"Give a dict with a row for each of {_listed(some)}."
        )
        raise refusal(f"{train.source} declares no order of its classes. {remedy}")
    return costs


def _has_no_order(data: Dataset) -> bool:
    """Whether the order of the rows, which is Weka's choice, and the alphabet's disagree."""
    if data.options.as_is or data.path is None or declares_columns(data.path):
        return False
    labels = data.class_attribute.labels
    numbers = [x for x in map(parse_number, labels) if x is not None]
    keys: list[Any] = numbers if len(numbers) == len(labels) else [x.casefold() for x in labels]
    return keys != sorted(keys)


def _listed(labels: Sequence[str]) -> str:
    return ", ".join(map(repr, labels[:8]))


def _from_rows(source: Any, k: int, needed: str) -> tuple[list[str] | None, Floats]:
    names = None
    if hasattr(source, "columns") and list(source.index) != list(range(k)):  # a labelled DataFrame
        names, source = list(map(str, source.index)), source.reindex(columns=source.index)
    elif isinstance(source, Mapping):
        names, source = list(map(str, source)), list(source.values())
    try:
        costs = np.array(source, dtype=float)
    except (TypeError, ValueError):  # ragged rows, or words
        costs = np.zeros(0)
    if costs.shape != (k, k) or not np.isfinite(costs).all():
        raise UsageError(f"The cost matrix needs {needed}.")
    return names, costs


def _from_file(path: Path, k: int, remedy: str) -> tuple[list[str] | None, Floats]:
    """The classes, with commas between them, may stand in place of the size."""
    if not path.is_file():
        raise InputError(path, f"there is no such cost file. {remedy}")
    names = None
    rows: dict[int, list[float]] = {}  # by line
    for number, line in enumerate(text_file.load(path)[0].decode().splitlines(), start=1):
        if not rows and "," in line and not re.match(r"\s*(%|\d+\s+\d)", line):
            names = [x.strip() for x in next(csv.reader([line[:100_000]], skipinitialspace=True))]
            rows[number] = [k, k]
            continue
        for word in line.partition("%")[0].split():
            is_number = re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", word)
            if not is_number or not math.isfinite(float(word)):
                raise InputError(path, f"{word!r:.60} is not a number. {remedy}", number)
            rows.setdefault(number, []).append(float(word))
    if not rows:
        raise InputError(path, f"it holds no costs. {remedy}")
    (start, size), *body = rows.items()
    if len(size) == 3 and size[0] != size[1] and all(len(row) == 3 for row in rows.values()):
        return None, _from_triples(path, rows, k, remedy)
    if size != [k, k]:
        raise InputError(path, f"this is not the size that {k} classes need. {remedy}", start)
    for number, row in body:
        if len(row) != k:
            raise InputError(path, f"this row has {len(row)} costs, not {k}. {remedy}", number)
    if len(body) != k:
        raise InputError(path, f"it has {len(body)} rows of costs, not {k}. {remedy}")
    return names, np.array([row for _, row in body])


def _from_triples(path: Path, rows: dict[int, list[float]], k: int, remedy: str) -> Floats:
    """Weka's old format: actual class, predicted class, cost. Errors that it omits cost 1."""
    costs = 1 - np.eye(k)
    for number, (actual, predicted, cost) in rows.items():
        if actual == predicted or actual not in range(k) or predicted not in range(k):
            cause = f"this does not name two classes, counted from 0, and a cost. {remedy}"
            raise InputError(path, cause, number)
        costs[int(actual), int(predicted)] = cost
    return costs

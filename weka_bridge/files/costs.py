"""Weka's cost files: what it costs to take each class for each other."""

import math
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from pycore.schema import Floats
from weka_bridge.errors import InputError, UsageError
from weka_bridge.files import text_file


def read_costs(source: Any, labels: Sequence[str]) -> Floats:
    """From a file or from nested lists. Rows are actual classes, and columns predicted ones."""
    k = len(labels)
    needed = f"{k} rows of {k} costs, in the order {', '.join(map(repr, labels[:8]))}"
    if isinstance(source, str | os.PathLike):
        return _from_file(Path(source), k, f"Write a line '{k} {k}', then {needed}.")
    try:
        costs = np.array(source, dtype=float)
    except (TypeError, ValueError):  # ragged rows, or words
        costs = np.zeros(0)
    if costs.shape != (k, k) or not np.isfinite(costs).all():
        raise UsageError(f"The cost matrix needs {needed}.")
    return costs


def _from_file(path: Path, k: int, remedy: str) -> Floats:
    if not path.is_file():
        raise InputError(path, f"there is no such cost file. {remedy}")
    rows: dict[int, list[float]] = {}  # by line
    for number, line in enumerate(text_file.load(path)[0].decode().splitlines(), start=1):
        for word in line.partition("%")[0].split():
            is_number = re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", word)
            if not is_number or not math.isfinite(float(word)):
                raise InputError(path, f"{word!r:.60} is not a number. {remedy}", number)
            rows.setdefault(number, []).append(float(word))
    if not rows:
        raise InputError(path, f"it holds no costs. {remedy}")
    (start, size), *body = rows.items()
    if len(size) == 3 and size[0] != size[1] and all(len(row) == 3 for row in rows.values()):
        return _from_triples(path, rows, k, remedy)
    if size != [k, k]:
        raise InputError(path, f"this is not the size that {k} classes need. {remedy}", start)
    for number, row in body:
        if len(row) != k:
            raise InputError(path, f"this row has {len(row)} costs, not {k}. {remedy}", number)
    if len(body) != k:
        raise InputError(path, f"it has {len(body)} rows of costs, not {k}. {remedy}")
    return np.array([row for _, row in body])


def _from_triples(path: Path, rows: dict[int, list[float]], k: int, remedy: str) -> Floats:
    """Weka's old format: actual class, predicted class, cost. Errors that it omits cost 1."""
    costs = 1 - np.eye(k)
    for number, (actual, predicted, cost) in rows.items():
        if actual == predicted or actual not in range(k) or predicted not in range(k):
            cause = f"this does not name two classes, counted from 0, and a cost. {remedy}"
            raise InputError(path, cause, number)
        costs[int(actual), int(predicted)] = cost
    return costs

"""A data set's gaps: by column, by pattern, and against the class."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from weka_bridge import files
from weka_bridge.dataset import Dataset
from weka_bridge.errors import UsageError
from weka_bridge.files.cells import argument, number_text
from weka_bridge.gap_codes import doubtful_codes
from weka_bridge.measures.gaps import Description, class_association, common_patterns
from weka_bridge.measures.guards import guarded
from weka_bridge.progress import note
from weka_bridge.render.tables import Record

LEVEL = 0.05  # for all columns together, by Bonferroni's correction
MAX_TESTED_CLASSES = 100
_UNKNOWN = re.compile(r"unk(nown)?|missing|refused|n/?a|not known|don.t know|-+|-9+|99+", re.I)


def describe(data: files.Source, *, patterns: int = 10, **reading: Any) -> Description:
    """Count the gaps, list their most frequent `patterns`, and test them against the class.

    Every row counts once, whatever its weight. `findings` says what the guards would do in an
    evaluation, and what they doubt. `hints` names values that may be gaps in disguise.

    >>> describe("vote").missing
    392
    """
    import pandas as pd

    found = describe_record(data, patterns, **reading)
    found["columns"] = pd.DataFrame(found["columns"])
    found["patterns"] = pd.DataFrame(found["patterns"], columns=["missing", "rows"])
    return Description(**found)


def describe_record(data: files.Source, patterns: int, **reading: Any) -> Record:
    """`describe` as a dict, with lists of dicts for its tables. It needs no pandas."""
    if patterns < 0:
        raise UsageError(f"The number of patterns cannot be {patterns}. Give 0 or more.")
    dataset = files.read(data, **reading).with_gaps()
    note(*dataset.notes)
    gaps = np.isnan(dataset.values[:, dataset.features])
    tests, class_counts = np.full((2, len(dataset.attributes)), np.nan), None
    attribute = dataset.class_attribute
    findings = guarded(dataset, doubts=True).findings if attribute.kind == "nominal" else ()
    if attribute.kind == "nominal" and len(attribute.labels) <= MAX_TESTED_CLASSES:
        codes = dataset.target().codes
        sizes = np.bincount(codes[codes >= 0], minlength=len(attribute.labels))
        class_counts = dict(zip(attribute.labels, sizes.tolist(), strict=True))
        tests[:, dataset.features] = class_association(gaps, codes)
    common, n_patterns = common_patterns(gaps, patterns)
    names = [dataset.attributes[j].name for j in dataset.features]
    return {
        "name": dataset.name,
        "rows": len(dataset),
        "features": len(names),
        "missing": int(gaps.sum()),
        "complete_rows": int((~gaps.any(axis=1)).sum()),
        "class_name": attribute.name,
        "class_counts": class_counts,
        "n_patterns": n_patterns,
        "columns": list(_columns(dataset, *tests.tolist())),
        "patterns": [{"missing": [names[j] for j in gone], "rows": rows} for gone, rows in common],
        "findings": findings,
        "hints": tuple(hint for j in dataset.features for hint in _hints(dataset, j)),
    }


def _hints(dataset: Dataset, j: int) -> Iterator[str]:
    """Values that may mean "no value", which only the user can know."""
    attribute, cells = dataset.attributes[j], dataset.values[:, j]
    name, labels = attribute.name, attribute.labels
    doubts: dict[str, float] = {x: k for k, x in enumerate(labels) if _UNKNOWN.fullmatch(x)}
    if attribute.kind == "numeric":
        doubts = {number_text(value): value for value in doubtful_codes(cells)}
    for text, value in doubts.items():
        if (count := (cells == value).sum()) and text not in dataset.options.not_gaps_in(name):
            option = f"--gap {argument(f'{name}={text}')}"
            yield f"{name!r} is {text} in {count:,} rows. If that means no value, add {option}"


def _columns(dataset: Dataset, strengths: list[float], p_values: list[float]) -> Iterator[Record]:
    roles = dict.fromkeys(dataset.features, "feature") | {dataset.class_position: "class"}
    n_tests = int(np.isfinite(p_values).sum())
    for j, (attribute, cells) in enumerate(zip(dataset.attributes, dataset.values.T, strict=True)):
        known = cells[~np.isnan(cells)]
        yield {
            "column": attribute.name,
            "type": attribute.kind,
            "role": roles.get(j, "left out"),
            "distinct": len(np.unique(known)),
            "missing": (missing := len(cells) - len(known)),
            "pct_missing": missing / len(cells) * 100 if len(cells) else np.nan,
            "cramers_v": strengths[j],
            "p_value": p_values[j],
            "predicts_class": p_values[j] * n_tests < LEVEL,
        }

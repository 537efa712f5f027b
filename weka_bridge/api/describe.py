"""A data set's gaps: by column, by pattern, and against the class."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from weka_bridge import files
from weka_bridge.dataset import Dataset
from weka_bridge.errors import UsageError
from weka_bridge.files.cells import argument, number_text
from weka_bridge.gap_codes import doubtful_codes
from weka_bridge.measures.gaps import Description, class_association, common_patterns
from weka_bridge.measures.guards import guarded
from weka_bridge.progress import note

LEVEL = 0.05  # for all columns together, by Bonferroni's correction
MAX_TESTED_CLASSES = 100
_UNKNOWN = re.compile(r"unk(nown)?|missing|refused|n/?a|not known|don.t know|-+|-9+|99+", re.I)


def describe(
    data: files.Source,
    *,
    patterns: int = 10,
    **reading: Any,
) -> Description:
    """Count the gaps, list their most frequent `patterns`, and test them against the class.

    Every row counts once, whatever its weight. `findings` says what the guards would do in an
    evaluation, and what they doubt. `hints` names values that may be gaps in disguise.

    >>> describe("vote").missing
    392
    """
    if patterns < 0:
        raise UsageError(f"The number of patterns cannot be {patterns}. Give 0 or more.")
    dataset = files.read(data, **reading).with_gaps()
    note(*dataset.notes)
    gaps = np.isnan(dataset.values[:, dataset.features])
    columns, class_counts = _columns(dataset), None
    attribute = dataset.class_attribute
    findings = guarded(dataset, doubts=True).findings if attribute.kind == "nominal" else ()
    if attribute.kind == "nominal" and len(attribute.labels) <= MAX_TESTED_CLASSES:
        codes = dataset.target().codes
        sizes = np.bincount(codes[codes >= 0], minlength=len(attribute.labels))
        class_counts = dict(zip(attribute.labels, sizes.tolist(), strict=True))
        strengths, p_values = class_association(gaps, codes)
        columns.loc[dataset.features, "cramers_v"] = strengths
        columns.loc[dataset.features, "p_value"] = p_values
    columns["predicts_class"] = columns["p_value"] * columns["p_value"].count() < LEVEL

    common, n_patterns = common_patterns(gaps, patterns)
    names = [dataset.attributes[j].name for j in dataset.features]
    listed = [([names[j] for j in missing], rows) for missing, rows in common]
    return Description(
        name=dataset.name,
        rows=len(dataset),
        features=len(names),
        missing=int(gaps.sum()),
        complete_rows=int((~gaps.any(axis=1)).sum()),
        class_name=attribute.name,
        class_counts=class_counts,
        n_patterns=n_patterns,
        columns=columns,
        patterns=pd.DataFrame(listed, columns=["missing", "rows"]),
        findings=findings,
        hints=tuple(hint for j in dataset.features for hint in _hints(dataset, j)),
    )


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


def _columns(dataset: Dataset) -> pd.DataFrame:
    cells = pd.DataFrame(dataset.values)
    roles = np.full(len(dataset.attributes), "left out", dtype=object)
    roles[dataset.features], roles[dataset.class_position] = "feature", "class"
    return pd.DataFrame(
        {
            "column": [attribute.name for attribute in dataset.attributes],
            "type": [attribute.kind for attribute in dataset.attributes],
            "role": roles,
            "distinct": cells.nunique(),
            "missing": cells.isna().sum(),
            "pct_missing": cells.isna().mean() * 100,
            "cramers_v": np.nan,
            "p_value": np.nan,
        }
    )

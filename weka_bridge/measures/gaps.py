"""Where a table's gaps are: their patterns, and whether they go with the class."""

from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import chdtrc

from pycore.schema import Bools, Floats, Ints
from weka_bridge.dataset import Finding
from weka_bridge.shown import Shown

if TYPE_CHECKING:
    import pandas as pd

MIN_EXPECTED = 5  # below it, the chi-squared distribution is no guide
SHUFFLES = 19_999


@dataclass(frozen=True, eq=False)
class Description(Shown):
    """`columns` lists every column. The totals and `patterns` cover the features alone.

    `class_counts` is None when the class is not nominal, or has too many labels to test against.
    """

    name: str
    rows: int
    features: int
    missing: int
    complete_rows: int
    class_name: str
    class_counts: dict[str, int] | None
    n_patterns: int
    columns: "pd.DataFrame"
    patterns: "pd.DataFrame"
    findings: tuple[Finding, ...] = ()  # of the guards, with their doubts
    hints: tuple[str, ...] = ()  # values that may be gaps in disguise


def common_patterns(gaps: Bools, limit: int) -> tuple[list[tuple[Ints, int]], int]:
    """The most frequent sets of missing columns with their rows, and the number of all sets."""
    marked = np.hstack([gaps, np.ones((len(gaps), 1), dtype=bool)])  # never an empty key
    packed = np.ascontiguousarray(np.packbits(marked, axis=1))
    keys = packed.view(f"V{packed.shape[1]}").ravel()
    _, first, counts = np.unique(keys, return_index=True, return_counts=True)
    order = np.lexsort((first, gaps[first].sum(axis=1), -counts))[:limit]
    return [(np.flatnonzero(gaps[first[i]]), int(counts[i])) for i in order], len(counts)


def class_association(gaps: Bools, codes: Ints) -> tuple[Floats, Floats]:
    """Cramér's V and Pearson's p-value for each column's gaps against the class.

    Both are NaN where there is nothing to test. With few gaps or a small class, the p-value comes
    from seeded shuffles of the gaps among the rows.
    """
    gaps = gaps[codes >= 0]
    _, codes, sizes = np.unique(codes[codes >= 0], return_inverse=True, return_counts=True)
    n = len(codes)

    def statistic(counts: Ints, total: int) -> Floats:
        expected = sizes * total / n
        return ((counts - expected) ** 2 / expected).sum(axis=-1) / (1 - total / n)

    @cache
    def by_chance(total: int) -> Floats:
        random = np.random.default_rng(0)
        return statistic(random.multivariate_hypergeometric(sizes, total, SHUFFLES), total)

    strengths, p_values = np.full((2, gaps.shape[1]), np.nan)
    for j, total in enumerate(gaps.sum(axis=0).tolist()):
        if len(sizes) < 2 or total in (0, n):
            continue
        observed = statistic(np.bincount(codes[gaps[:, j]], minlength=len(sizes)), total)
        strengths[j] = np.sqrt(observed / n)
        if sizes.min() * min(total, n - total) / n >= MIN_EXPECTED:
            p_values[j] = chdtrc(len(sizes) - 1, observed)
        else:
            p_values[j] = (1 + (by_chance(total) >= observed - 1e-9).sum()) / (SHUFFLES + 1)
    return strengths, p_values

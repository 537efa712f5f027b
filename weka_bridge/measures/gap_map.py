"""A small picture of where a table's gaps are, which a study can keep in place of the table."""

from dataclasses import dataclass

import numpy as np

from pycore.schema import Table, Target

MAX_COLUMNS, MAX_BANDS = 24, 300


@dataclass(frozen=True)
class GapMap:
    """The rows are sorted by class and then by their gaps, and cut into bands of equal size."""

    columns: list[str]  # those with the most gaps, most first
    missing: list[int]  # in each of them
    bands: list[list[int]]  # for each of them, the percentage missing in each band
    columns_with_gaps: int
    complete_rows: int
    class_rows: list[int]  # of each class; the rows without one come last

    @classmethod
    def of(cls, table: Table, target: Target) -> "GapMap":
        gaps = np.isnan(table.values)
        counts = gaps.sum(axis=0)
        shown = np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts), MAX_COLUMNS)]
        classes = np.where(target.codes < 0, target.n_classes, target.codes)
        ordered = gaps[:, shown][np.lexsort([*gaps[:, shown[::-1]].T, classes])]
        edges = np.linspace(0, len(table), min(len(table), MAX_BANDS) + 1).round().astype(int)
        bands = [band.mean(axis=0) for band in np.split(ordered, edges[1:-1])]
        return cls(
            [table.columns[j].name for j in shown],
            counts[shown].tolist(),
            np.ceil(100 * np.array(bands).T).astype(int).tolist(),
            int(np.count_nonzero(counts)),
            int((~gaps.any(axis=1)).sum()),
            np.bincount(classes, minlength=target.n_classes + 1).tolist(),
        )

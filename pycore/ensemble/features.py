"""Any table as well-behaved numbers, for the models that need distances or Gaussians."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtrc, ndtri

from pycore.schema import Bools, Floats, Ints, Table

MAX_LABELS = 100  # a column with more keeps only those that are common; the rest count as gaps
MAX_KNOTS = 256
MAX_WIDTH = 2000
FALSE_DISCOVERIES = 0.15  # the share of chance findings allowed among informative gaps
FEW_GAPS, FEW_GAPS_SHARE = 30, 0.05  # a column with fewer than both: its gaps are no evidence
SAME_GAPS = 0.9  # the correlation from which two columns' gaps are one event

Reals = NDArray[np.floating[Any]]  # in single precision where that is enough: it halves the time


class Scale(NamedTuple):
    """Maps a numeric column to the mean of its standard score and its normal score.

    That tames skew and outliers, yet keeps most of what is linear. It is flat beyond the ends.
    """

    unit: float  # the largest magnitude: dividing by it first keeps sums from overflowing
    knots: Floats
    scores: Floats

    @classmethod
    def fit(cls, observed: Floats) -> "Scale":
        unit = float(abs(observed).max())
        knots, counts = np.unique(observed / unit, return_counts=True)
        shares = counts / counts.sum()

        def standard(values: Floats) -> Floats:
            values = values - shares @ values
            return values / (np.sqrt(shares @ values**2) or 1)

        normal = ndtri(shares.cumsum() - shares / 2)
        scores = standard(standard(knots).clip(-5, 5) + standard(normal))
        kept = np.linspace(0, len(knots) - 1, min(len(knots), MAX_KNOTS)).round().astype(np.intp)
        return cls(unit, knots[kept], scores[kept])

    def apply(self, cells: Floats) -> Floats:
        return np.interp(cells.clip(-self.unit, self.unit) / self.unit, self.knots, self.scores)


@dataclass(frozen=True, eq=False)
class Features:
    """Rows in each form that some model needs."""

    table: Table
    vectors: Floats  # (rows, width): scaled numbers, then centred labels; a gap is NaN
    labels: Bools  # (rows, labels): the label that each nominal column has, if any
    gaps: Bools  # (rows, columns with gaps in training)
    encoder: "Encoder"

    def __len__(self) -> int:
        return len(self.table)

    @property
    def numbers(self) -> Floats:
        return self.vectors[:, : len(self.encoder.scales)]

    def take(self, rows: Ints | Bools | slice) -> "Features":
        parts = self.vectors[rows], self.labels[rows], self.gaps[rows]
        return Features(self.table.take(rows), *parts, self.encoder)


@dataclass(frozen=True, eq=False)
class Encoder:
    """What turns a table into `Features`. It never sees the classes."""

    numeric: Ints  # the positions of the numeric columns that vary
    scales: tuple[Scale, ...]
    label_columns: Ints  # (labels,) ascending
    label_values: Ints  # (labels,)
    label_shares: Floats  # (labels,)
    gappy: Ints  # the positions of the columns that have both gaps and values
    is_whole: bool  # whether every column fitted within MAX_WIDTH

    @classmethod
    def fit(cls, table: Table, rng: np.random.Generator) -> "Encoder":
        labels: list[tuple[int, int, float]] = []
        scales, gappy, width = {}, [], 0
        for j in rng.permutation(len(table.columns)).tolist():
            if width >= MAX_WIDTH:
                break
            observed = table.values[~np.isnan(table.values[:, j]), j]
            if 0 < len(observed) < len(table):
                gappy.append(j)
                width += 1
            if not len(observed) or observed.min() == observed.max():
                continue
            if table.nominal[j]:
                counts = np.bincount(observed.astype(np.intp))
                kept = np.flatnonzero(counts)
                if len(kept) > MAX_LABELS:
                    kept = np.flatnonzero(counts * MAX_LABELS >= len(observed))
                shares = counts[kept] / counts[kept].sum()
                labels += zip([j] * len(kept), kept, shares, strict=True)
                width += len(kept)
            else:
                scales[j] = Scale.fit(observed)
                width += 1
        columns, values, shares = np.array(sorted(labels)).reshape(-1, 3).T
        return cls(
            numeric=np.array(sorted(scales), np.intp),
            scales=tuple(scales[j] for j in sorted(scales)),
            label_columns=columns.astype(np.intp),
            label_values=values.astype(np.intp),
            label_shares=shares.copy(),
            gappy=np.array(sorted(gappy), np.intp),
            is_whole=width < MAX_WIDTH,
        )

    def label_groups(self) -> tuple[Ints, Ints]:
        """Where each nominal column's labels start, and how many it has."""
        _, starts, sizes = np.unique(self.label_columns, return_index=True, return_counts=True)
        return starts, sizes

    def label_spreads(self) -> Floats:
        """What sets any two labels 2 apart in `vectors`; 0 leaves out the second of a pair."""
        starts, sizes = self.label_groups()
        spreads = np.full(len(self.label_columns), np.sqrt(2))
        spreads[starts[sizes == 2]], spreads[starts[sizes == 2] + 1] = 2, 0
        return spreads

    def sources(self) -> Ints:
        """The table's column behind each column of `vectors`."""
        return np.concatenate([self.numeric, self.label_columns[self.label_spreads() > 0]])

    def encode(self, table: Table) -> Features:
        cells, (starts, sizes), spreads = table.values, self.label_groups(), self.label_spreads()
        labels = cells[:, self.label_columns] == self.label_values
        known = np.logical_or.reduceat(labels, starts, axis=1).repeat(sizes, axis=1)
        centred = np.where(known, (labels - self.label_shares) * spreads, np.nan)
        numbers = [s.apply(cells[:, j]) for j, s in zip(self.numeric, self.scales, strict=True)]
        vectors = np.column_stack([*numbers, centred[:, spreads > 0]])
        return Features(table, vectors, labels, np.isnan(cells[:, self.gappy]), self)


def relevance(vectors: Floats, sources: Ints, weighed: Floats) -> Floats:
    """For each column, the root of the share of its source's variance that the class explains.

    `weighed`, of shape (rows, classes), has each row's weight in the column of its class.
    """
    observed, values = weighed.T @ ~np.isnan(vectors) + 1e-12, np.nan_to_num(vectors)
    sums = weighed.T @ values
    overall = sums.sum(axis=0) ** 2 / observed.sum(axis=0)
    between = np.bincount(sources, (sums**2 / observed).sum(axis=0) - overall)
    total = np.bincount(sources, weighed.sum(axis=1) @ values**2 - overall)
    return np.sqrt(between.clip(1e-12) / total.clip(1e-6))[sources]


def common_gaps(gaps: Bools) -> Bools:
    """Which columns have enough gaps to learn from. What a few suggest fails when many come."""
    return gaps.sum(axis=0) >= min(FEW_GAPS, FEW_GAPS_SHARE * len(gaps))


def distinct_gaps(gaps: Bools, among: Bools) -> Bools:
    """`among`, less each column whose gaps are nearly those of an earlier one."""
    distinct = among.copy()
    if among.sum() > 1:
        alike = np.abs(np.corrcoef(gaps[:, among].T)) > SAME_GAPS
        distinct[among] = ~np.tril(alike, -1).any(axis=1)
    return distinct


def informative_gaps(features: Features, weighed: Floats) -> Bools:
    """Which columns of `features.gaps` go with the class, other columns or other gaps.

    Gaps that fell at random only add noise, so they must pass Benjamini and Hochberg's test.
    """
    gaps, n_gaps = features.gaps, features.gaps.sum(axis=0)
    testable = common_gaps(gaps) & (np.minimum(n_gaps, len(gaps) - n_gaps) >= 3)
    if not testable.any():
        return testable
    gaps, columns = gaps[:, testable], features.encoder.gappy[testable]
    gaps = (gaps - gaps.mean(axis=0)) / gaps.std(axis=0)
    classes = weighed[:, weighed.any(axis=0)] > 0
    by_class = ((classes.T @ gaps) ** 2 / classes.sum(axis=0)[:, None]).sum(axis=0)
    others = np.hstack([np.nan_to_num(features.vectors), gaps])
    by_other = (gaps.T @ others) ** 2 / ((others**2).sum(axis=0) + 1e-9)
    by_other[columns[:, None] == np.concatenate([features.encoder.sources(), columns])] = 0
    p_values = 2 * np.fmin(
        chdtrc(classes.shape[1] - 1, by_class), chdtrc(1, by_other.max(axis=1)) * others.shape[1]
    )
    ranked = np.sort(p_values)
    passing = ranked[ranked <= FALSE_DISCOVERIES * np.arange(1, len(ranked) + 1) / len(ranked)]
    testable[testable] = p_values <= passing.max(initial=-1)
    return testable

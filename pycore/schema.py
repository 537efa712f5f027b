"""The one form in which every learner sees data: a float matrix and what its columns mean."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]


class ModelSize(NamedTuple):
    amount: float
    unit: str  # plural: "rules", "nodes"


@dataclass(frozen=True)
class Column:
    """A feature or a class: nominal when it has `labels`, numeric when they are None."""

    name: str
    labels: tuple[Any, ...] | None = None
    is_date: bool = False  # its numbers are milliseconds since 1970, UTC
    weight: float = 1.0  # an ARFF attribute weight, which some of Weka's learners use

    @property
    def is_nominal(self) -> bool:
        return self.labels is not None


@dataclass(frozen=True, eq=False)
class Table:
    """Rows of features. A nominal cell holds its label's position; a gap is NaN.

    `values` has shape (rows, columns) and may be shared: copy it before writing.
    """

    columns: tuple[Column, ...]
    values: Floats

    def __len__(self) -> int:
        return len(self.values)

    def __reduce__(self) -> tuple[Any, ...]:
        return Table, (self.columns, self.values)  # another thread may be filling the caches below

    @cached_property
    def nominal(self) -> Bools:
        """Which columns are nominal."""
        return np.array([column.is_nominal for column in self.columns], dtype=bool)

    @cached_property
    def levels(self) -> Ints:
        """Each column's number of labels; 0 for a numeric one."""
        return np.array([len(column.labels or ()) for column in self.columns], dtype=np.intp)

    def take(self, rows: Ints | Bools | slice) -> "Table":
        return Table(self.columns, self.values[rows])

    def select(self, positions: Sequence[int] | Ints) -> "Table":
        return Table(tuple(self.columns[j] for j in positions), self.values[:, positions])

    def with_values(self, values: Floats) -> "Table":
        return Table(self.columns, values)


@dataclass(frozen=True)
class FileLayout:
    """How a file wrote its rows. Weka's RandomForest needs it: it takes seeds from a row's text."""

    columns_after_class: int = 0
    date_formats: tuple[tuple[str, str], ...] = ()  # a column's name and its pattern
    is_sparse: bool = False


@dataclass(frozen=True, eq=False)
class Target:
    """Each row's class, as a position in `labels` (-1 when missing), and its weight."""

    name: str
    labels: tuple[Any, ...]
    codes: Ints
    weights: Floats
    layout: FileLayout = FileLayout()
    groups: Ints | None = None  # rows with one number, such as a patient's, are never split up
    positive: int | None = None  # the class that a printed model should speak of

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def n_classes(self) -> int:
        """The declared classes, some of which may have no row."""
        return len(self.labels)

    @property
    def is_weighted(self) -> bool:
        return bool((self.weights != 1).any())

    def take(self, rows: Ints | Bools | slice) -> "Target":
        groups = None if self.groups is None else self.groups[rows]
        return replace(self, codes=self.codes[rows], weights=self.weights[rows], groups=groups)

    def class_weights(self) -> Floats:
        """The total weight of each class."""
        known = self.codes >= 0
        totals = np.bincount(self.codes[known], self.weights[known], minlength=self.n_classes)
        return totals.astype(np.float64)

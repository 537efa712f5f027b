"""A table as the mixtures see it: numbers scaled to [0, 1], labels, and row weights."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from pycore.errors import Refusal
from pycore.mixture.categorical import NominalRows
from pycore.mixture.gaussian import NumericRows, observed_means
from pycore.scaling import UnitScale
from pycore.schema import Column, Floats, Ints, Table
from pycore.stored import Stored
from pycore.strays import stray_limits, without_strays

MOST_COLUMNS = 40  # numeric ones; with more, data is wide
MAX_NUMERIC_FEATURES = 1_000
MAX_STORED_NUMBERS = 50_000_000


class Rows:
    """`numbers` and `codes` have shape (rows, features), with NaN for gaps."""

    def __init__(self, numbers: Floats, codes: Floats, levels: Ints, weights: Floats) -> None:
        self.numeric = NumericRows(numbers)
        self.nominal = NominalRows(codes, levels)
        self.numbers, self.codes, self.weights = self.numeric.values, codes, weights
        self.total = float(weights.sum())
        self.width = numbers.shape[1]

    def __len__(self) -> int:
        return len(self.weights)

    def take(self, rows: Ints) -> "Rows":
        return Rows(self.numbers[rows], self.codes[rows], self.nominal.levels, self.weights[rows])

    def with_numbers(self, numbers: Floats) -> "Rows":
        if numbers is self.numbers:
            return self
        return Rows(numbers, self.codes, self.nominal.levels, self.weights)

    @cached_property
    def means(self) -> Floats:
        return observed_means(self.numbers, self.weights[None], 0.0)[0]

    @cached_property
    def mean_filled(self) -> Floats:
        return np.where(self.numeric.gaps, self.means, self.numbers)

    def sample(self, size: int, rng: np.random.Generator) -> Ints:
        """The positions of about `size` random rows, among which every feature is observed."""
        drawn = rng.choice(len(self), min(size, len(self)), replace=False)
        return np.union1d(drawn, self.numeric.gaps.argmin(axis=0))

    @cached_property
    def distinct(self) -> Ints:
        """The first of each set of equal rows."""
        cells = np.hstack([self.mean_filled, np.fmax(self.codes, -1), np.zeros((len(self), 1))])
        whole_rows = np.ascontiguousarray(cells).view(f"V{cells[0].nbytes}")
        return np.sort(np.unique(whole_rows, return_index=True)[1])


@dataclass(frozen=True, eq=False)
class Scaling:
    """The positions of the columns that vary in training; the others are dropped."""

    numeric: Ints
    nominal: Ints
    unit: UnitScale  # of the numeric ones
    limits: Floats  # (2, numeric ones): a value past them is a stray, and counts as a gap

    stored = Stored(upgrades={2: lambda old: old | {"limits": np.array([[-np.inf], [np.inf]])}})

    @classmethod
    def learn(cls, table: Table, n_components: int) -> Self:
        """Refuses a table on which `n_components` components would not fit in memory."""
        varies = np.fmax.reduce(table.values) / 2 > np.fmin.reduce(table.values) / 2
        numeric = np.flatnonzero(varies & ~table.nominal)
        nominal = np.flatnonzero(varies & table.nominal)
        if len(numeric) > MAX_NUMERIC_FEATURES:
            raise Refusal(
                f"Full covariances take at most {MAX_NUMERIC_FEATURES:,} numeric columns, and the "
                f"data has {len(numeric):,}. Select fewer, or project them first."
            )
        size = n_components * (len(numeric) ** 2 + int(table.levels[nominal].sum()))
        if size > MAX_STORED_NUMBERS:
            raise Refusal(
                f"{n_components:,} mixture components would hold {size:,} numbers, and the limit "
                f"is {MAX_STORED_NUMBERS:,}. Leave out identifiers (--ignore), or use fewer "
                "columns, classes or components."
            )
        numbers = table.select(numeric)
        limits = stray_limits(numbers)
        unit = UnitScale.fit(numbers.with_values(without_strays(numbers.values, limits)))
        return cls(numeric, nominal, unit, limits)

    def notes(self, columns: tuple[Column, ...]) -> list[str]:
        strays = self.numeric[np.flatnonzero(np.isfinite(self.limits).any(axis=0))]
        names = listed([columns[j].name for j in strays])
        return [f"Values far from all others count as gaps in {names}."] if names else []

    def scale(self, table: Table) -> Floats:
        return self.unit.apply(without_strays(table.values[:, self.numeric], self.limits))

    def unscale(self, numbers: Floats) -> Floats:
        largest = np.finfo(float).max
        with np.errstate(over="ignore"):
            return self.unit.undo(numbers).clip(-largest, largest)

    def rows(self, table: Table, weights: Floats | None = None) -> Rows:
        weights = np.ones(len(table)) if weights is None else weights
        codes = table.values[:, self.nominal]
        return Rows(self.scale(table), codes, table.levels[self.nominal], weights)

    def log_stretch(self, rows: Rows) -> Floats:
        """How far each row's scaled log-density lies above that in the user's units."""
        return ~rows.numeric.gaps @ (np.log(self.unit.half_range) + np.log(2))


def listed(names: list[str]) -> str:
    """The first few names, for a note."""
    return ", ".join(map(repr, names[:5])) + f" and {len(names) - 5:,} more" * (len(names) > 5)

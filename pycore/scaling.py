"""Numeric columns to the range 0 to 1, and back."""

from dataclasses import dataclass

import numpy as np

from pycore.schema import Floats, Table
from pycore.strays import stray_limits, without_strays

FAR = 1e100  # new values are held within this many ranges, so that their squares stay finite


@dataclass(frozen=True, eq=False)
class UnitScale:
    """Each column's training range. Nominal codes stay as they are; a constant becomes 0."""

    low: Floats
    half_range: Floats  # the whole could overflow

    @classmethod
    def fit(cls, table: Table) -> "UnitScale":
        low = np.nan_to_num(np.fmin.reduce(table.values))
        high = np.nan_to_num(np.fmax.reduce(table.values))
        return cls(
            np.where(table.nominal, 0, low), np.where(table.nominal, 0.5, high / 2 - low / 2)
        )

    @classmethod
    def fit_without_strays(cls, table: Table) -> "UnitScale":
        return cls.fit(table.with_values(without_strays(table.values, stray_limits(table))))

    def apply(self, values: Floats) -> Floats:
        with np.errstate(over="ignore"):
            scaled = (values / 2 - self.low / 2) / np.where(
                self.half_range, self.half_range, np.inf
            )
        return scaled.clip(-FAR, FAR)

    def scaled(self, table: Table) -> Table:
        return table.with_values(self.apply(table.values))

    def undo(self, scaled: Floats) -> Floats:
        return (self.low / 2 + scaled * self.half_range) * 2

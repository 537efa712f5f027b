"""A range of numbers or dates, as a rule shows it."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd

from pycore.schema import Column


@dataclass(frozen=True)
class Interval:
    """The values above `low`, up to and including `high`. None is an open end.

    The ends are floats, or timestamps (in UTC) for a date column.
    """

    low: Any = None
    high: Any = None
    includes_low: bool = False  # only in JRip's rules, which say `x >= low`

    def __contains__(self, value: Any) -> bool:
        if pd.isna(value) or (self.high is not None and value > self.high):
            return False
        return bool(
            self.low is None or value > self.low or (self.includes_low and value == self.low)
        )

    def __str__(self) -> str:
        low = "-inf" if self.low is None else _format_bound(self.low)
        high = "inf)" if self.high is None else f"{_format_bound(self.high)}]"
        return f"{'[' if self.includes_low else '('}{low}, {high}"

    def as_condition(self, name: str) -> str:
        """The interval as a comparison, such as `2 < x <= 5`."""
        equal = "=" if self.includes_low else ""
        if self.high is None:
            return (
                f"{name} is known"
                if self.low is None
                else f"{name} >{equal} {_format_bound(self.low)}"
            )
        low = "" if self.low is None else f"{_format_bound(self.low)} <{equal} "
        return f"{low}{name} <= {_format_bound(self.high)}"


def in_units(number: float, column: Column) -> Any:
    """A cell of a numeric column as the user knows it: a date's is a timestamp."""
    return pd.Timestamp(np.datetime64(round(number * 1000), "us")) if column.is_date else number


def _format_bound(bound: Any) -> str:
    """The shortest text that reads back as exactly this number or time."""
    if isinstance(bound, datetime):
        return bound.isoformat().removesuffix("T00:00:00")
    return repr(bound).removesuffix(".0")

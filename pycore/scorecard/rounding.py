"""Round numbers, in decimal arithmetic: the float that is compared is the one that is printed."""

import math
from decimal import Decimal

import numpy as np

DAY = 86_400_000  # in milliseconds, the unit of dates


def exact(number: float) -> Decimal:
    """The number as it is printed."""
    return Decimal(repr(float(number)))


def decimals(number: float) -> int:
    """How many digits follow its point."""
    return max(-int(exact(number).normalize().as_tuple().exponent), 0)


def roundest(low: float, high: float, is_date: bool = False) -> float:
    """The roundest number above `low` and at most `high`; of several, the one nearest midway.

    >>> roundest(37.2, 44.0), roundest(0.1, 0.3), roundest(2, 3)
    (40.0, 0.2, 3.0)
    """
    if is_date:
        for unit in "YMDhms":
            before = np.datetime64(int(low + high) // 2, "ms").astype(f"datetime64[{unit}]")
            for time in (before + np.arange(2)).astype("datetime64[ms]").astype(float).tolist():
                if low < time <= high:
                    return float(time)
    middle = (exact(low) + exact(high)) / 2
    power = (exact(high) - exact(low)).adjusted()
    for size in (1000, 100, 50, 20, 10, 5, 2, 1):
        step = Decimal(size).scaleb(power)
        nearest = math.floor(middle / step + Decimal("0.5"))
        if low < (number := float(nearest * step)) <= high:
            return number
    return high

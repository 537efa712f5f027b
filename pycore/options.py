"""Checks of estimators' options. A wrong one is a ValueError, which commands print as one line."""

from numbers import Integral
from typing import Any

from sklearn.utils import check_scalar

from pycore.errors import Refusal


def check_number(value: Any, name: str, kind: type, **bounds: float) -> Any:
    """scikit-learn's `check_scalar`, which would raise a TypeError for 2.5 neighbours."""
    if not isinstance(value, kind):
        wanted = "a whole number" if kind is Integral else "a number"
        raise Refusal(f"{name} must be {wanted}, not {value!r}.")
    return check_scalar(value, name, kind, **bounds)


def check_seed(random_state: Any) -> None:
    if not isinstance(random_state, Integral | None) or (random_state or 0) < 0:
        raise Refusal(f"random_state must be a whole number from 0 up, not {random_state!r}.")

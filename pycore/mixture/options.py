"""Checks of the options that the mixture estimators share."""

from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from pycore.errors import Refusal
from pycore.mixture.starts import PASSES

MAX_DONORS = 2_000
SMALLEST = {"n_components": 1, "max_components": 1, "n_init": 1, "max_iter": 0, "max_donors": 1}
OPTIONAL = ("n_components", "max_donors")


def check_options(estimator: BaseEstimator) -> None:
    for name, value in estimator.get_params().items():
        if name in SMALLEST and not (value is None and name in OPTIONAL):
            fits = isinstance(value, Integral) and int(value) >= SMALLEST[name]
            wanted = f"a whole number, {SMALLEST[name]} or more"
        elif name == "tol":
            fits, wanted = isinstance(value, Real) and float(value) >= 0, "zero or more"
        elif name == "init":
            fits, wanted = value in tuple(PASSES), " or ".join(map(repr, PASSES))
        elif name == "repair_variance":
            fits, wanted = isinstance(value, bool | np.bool_), "True or False"
        elif name == "random_state":
            kinds = (Integral, type(None), np.random.RandomState, np.random.Generator)
            fits, wanted = isinstance(value, kinds), "a whole number or None"
        else:
            continue
        if not fits:
            raise Refusal(f"{name} must be {wanted}, not {value!r}.")


def draw_seed(random_state: Any) -> int:
    """One number from which a fit derives each of its generators."""
    if isinstance(random_state, Integral):
        return int(random_state) % 2**64
    return int(np.random.default_rng(random_state).integers(2**63))

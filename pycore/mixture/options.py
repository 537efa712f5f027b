"""The options that the mixture estimators share."""

from numbers import Integral
from typing import Any

import numpy as np

from pycore.options import COUNT, FLAG, OptionRule, OptionRules, number, or_none, whole

MAX_DONORS = 2_000
_SEEDS = Integral | np.random.RandomState | np.random.Generator | None
SHARED_RULES = OptionRules(
    max_components=COUNT,
    n_init=COUNT,
    tol=number(0),
    max_iter=whole(0),
    repair_variance=FLAG,
    max_donors=or_none(COUNT),
    random_state=OptionRule("a whole number or None", lambda x: isinstance(x, _SEEDS)),
)


def draw_seed(random_state: Any) -> int:
    """One number from which a fit derives each of its generators."""
    if isinstance(random_state, Integral):
        return int(random_state) % 2**64
    return int(np.random.default_rng(random_state).integers(2**63))

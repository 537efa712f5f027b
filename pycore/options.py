"""What estimators' options may be. A class lists them in `option_rules`, and fitting checks it."""

from collections.abc import Callable
from math import inf
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from pycore.errors import Refusal


class OptionRule(NamedTuple):
    wanted: str  # what follows "must be"
    allows: Callable[[Any], bool]


class OptionRules(dict[str, OptionRule]):
    """By the option's name."""


def number(least: float, most: float = inf, kind: Any = Real) -> OptionRule:
    span = f"from {least:,} up" if most == inf else f"from {least:,} to {most:,}"
    name = "a whole number" if kind is Integral else "a number"
    return OptionRule(f"{name} {span}", lambda x: isinstance(x, kind) and least <= x <= most)


def whole(least: int, most: float = inf) -> OptionRule:
    return number(least, most, Integral)


def one_of(*words: str) -> OptionRule:
    return OptionRule(" or ".join(map(repr, words)), lambda x: isinstance(x, str) and x in words)


def or_none(rule: OptionRule) -> OptionRule:
    return OptionRule(f"{rule.wanted}, or None", lambda x: x is None or rule.allows(x))


COUNT = whole(1)
POSITIVE = OptionRule("a number above 0", lambda x: isinstance(x, Real) and 0 < float(x) < inf)
FLAG = OptionRule("True or False", lambda x: isinstance(x, bool | np.bool_))
SEED = or_none(whole(0))
SHORT_SEED = or_none(whole(0, 2**32 - 1))  # for scikit-learn


def check_options(estimator: Any) -> None:
    """Refuse the first option that breaks a rule of the estimator's class or its bases."""
    for kind in type(estimator).__mro__:
        for name, (wanted, allows) in vars(kind).get("option_rules", {}).items():
            if not allows(value := getattr(estimator, name)):
                raise Refusal(f"{name} must be {wanted}, not {value!r}.")

"""Finding a learner's wrong options before a study starts."""

import warnings
from typing import Any

import numpy as np

from pycore.schema import Column, Table, Target
from weka_bridge.catalogue.learner import Learner
from weka_bridge.catalogue.notation import is_weka


def try_options(learner: Learner) -> None:
    """Weka parses its options; ours check theirs when they fit, so they fit a toy table."""
    for part in filter(is_weka, learner.parts):
        part.untrained()
    if " " in learner.name and not learner.uses_weka and hasattr(learner.estimator, "fit_table"):
        _fit_toy(learner.estimator)


def _fit_toy(estimator: Any) -> None:
    from sklearn.base import clone

    codes = np.arange(60) % 2
    values = np.random.default_rng(0).normal(size=(60, 2)) + 4 * codes[:, None]
    with warnings.catch_warnings(action="ignore"):
        clone(estimator).fit_table(
            Table((Column("a"), Column("b")), values), Target("c", ("p", "q"), codes, np.ones(60))
        )

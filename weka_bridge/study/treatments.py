"""The imputers that stand before a study's learners: who can share one, and how well it fills.

The fills are scored here, so the true values of blanked cells are in no job.
"""

from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from pycore.schema import Table
from weka_bridge.catalogue.learner import Learner
from weka_bridge.catalogue.notation import leading_treatment
from weka_bridge.dataset import Dataset
from weka_bridge.measures.measures import FILL_MEASURES
from weka_bridge.run.design import Fold
from weka_bridge.run.job import Job
from weka_bridge.study.fingerprint import code_key


@dataclass(frozen=True, eq=False)
class Stages:
    """A learner that starts with an imputer. A tuned one runs whole, and has no `rest`."""

    name: str  # the imputer's, in tables of fill error
    first: Learner  # one object for all learners with an equal imputer
    hands_back: Callable[[Any, Job], Any]  # the rows that `first` has treated
    rest: Learner | None = None


def stages_of(learners: Sequence[Learner]) -> dict[int, Stages]:
    """For the learners that start with an imputer, by their positions."""
    # A learner that is still only a name has none. To build it would hold up Java's start.
    built = {n: x for n, x in enumerate(learners) if not isinstance(x.source, str)}
    if not built:
        return {}
    from weka_bridge.run.treating import filled_rows, imputer_alone, imputers_of, kept_rows

    alone: dict[str, Learner] = {}
    stages = {}
    for n, learner in built.items():
        imputers = imputers_of(learner.estimator)
        keys = set(map(code_key, imputers))
        if len(keys) > 1:
            stages[n] = Stages(learner.name, learner, filled_rows)
        elif keys:
            if (key := keys.pop()) not in alone:
                name = leading_treatment(learner.name) or _name_of(imputers[0])
                is_taken = any(other.name == name for other in alone.values())
                alone[key] = imputer_alone(learner.name if is_taken else name, imputers[0])
            stages[n] = Stages(alone[key].name, learner, filled_rows)
            if hasattr(learner.estimator, "treatment"):
                rest = Learner(learner.name, learner.estimator.estimator)
                stages[n] = Stages(alone[key].name, alone[key], kept_rows, rest)
    return stages


def _name_of(imputer: Any) -> str:
    text = " ".join(repr(imputer).split()).removesuffix("()")
    return type(imputer).__name__ if len(text) > 60 or " at 0x" in text else text


@dataclass(frozen=True, eq=False)
class Hidden:
    """A data set as it was before its cells were blanked. Only scoring imports scikit-learn."""

    data: Dataset

    def fill_scores(self, fold: Fold, filled: Table) -> dict[str, float]:
        from pycore.impute import MI
        from pycore.impute.scoring import FillScore

        usable = (fold.target.codes >= 0) & (fold.target.weights > 0)
        means = MI().fit_table(fold.train.take(usable), fold.target.take(usable))
        losses = (
            [self._yardstick.losses(fold.test, table.values, fold.truth.rows)]
            for table in (filled, means.treat_new(fold.test))
        )
        scores = zip(FILL_MEASURES, astuple(FillScore.of(*losses)), strict=True)
        return {name: figure for name, figure in scores if np.isfinite(figure)}

    @cached_property
    def _yardstick(self) -> Any:
        from pycore.impute.scoring import Yardstick

        return Yardstick.of(self.data.table())

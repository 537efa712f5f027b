"""Learners that were tested on the same folds of one data set, best first."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pycore.schema import Floats
from weka_bridge.measures.certainty import Estimate, estimate, worse_than_best
from weka_bridge.measures.measures import MEASURES, Measure
from weka_bridge.measures.scores import Run, score_runs
from weka_bridge.run.outcome import Outcome


@dataclass(frozen=True, eq=False)
class Standing:
    learner: str
    runs: Sequence[Run]
    estimate: Estimate  # of the ranked measure
    is_worse: bool | None  # than the best; None without a figure

    @property
    def error(self) -> str | None:
        return next((x.error for run in self.runs for _, x in run if x.error), None)

    @property
    def confusion(self) -> Floats:
        return self._scored[0]

    @property
    def scores(self) -> dict[str, float]:
        return self._scored[1]

    @cached_property
    def _scored(self) -> tuple[Floats, dict[str, float]]:
        return score_runs(self.runs)

    def estimate_of(self, name: str) -> Estimate:
        is_ranked = name == self.estimate.measure.name
        return self.estimate if is_ranked else estimate(self.runs, MEASURES[name])

    def lead_over_guessing(self, code: int, alpha: float) -> tuple[float, float, float]:
        """In accuracy, over always guessing this class: the lead and its interval."""
        certain = np.arange(len(self.runs[0][0][0].labels)) == code
        guesses = [
            [(truth, Outcome(np.tile(1.0 * certain, (len(truth.rows), 1)))) for truth, _ in run]
            for run in self.runs
        ]
        return self.estimate_of("pct_correct").minus(
            estimate(guesses, MEASURES["pct_correct"]), alpha
        )


def standings(runs: Mapping[str, Sequence[Run]], measure: Measure, alpha: float) -> list[Standing]:
    estimates = [estimate(of_learner, measure) for of_learner in runs.values()]
    marks = worse_than_best(estimates, alpha)
    sign = -1 if measure.higher_is_better else 1
    found = map(Standing, runs, runs.values(), estimates, marks)
    return sorted(found, key=lambda x: np.nan_to_num(sign * x.estimate.figure, nan=np.inf))

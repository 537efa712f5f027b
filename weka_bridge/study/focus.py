"""Which measure a study's report compares, and against which learner."""

from dataclasses import dataclass

from weka_bridge.catalogue.notation import position_in_study
from weka_bridge.errors import UsageError
from weka_bridge.measures.measures import Measure, find_measure
from weka_bridge.measures.significance import ALPHA
from weka_bridge.study.results import Results


@dataclass(frozen=True)
class Focus:
    """What a report compares, and against which learner."""

    measure: Measure
    baseline: int
    alpha: float


def focus_of(
    results: Results, metric: str | None = None, baseline: str | None = None, alpha: float = ALPHA
) -> Focus:
    """By default, as the study file asks."""
    if not 0 < alpha < 1:
        raise UsageError(f"A significance level lies between 0 and 1, such as 0.05; not {alpha}.")
    base = position_in_study(baseline or results.study["baseline"], results.learners, "learner")
    return Focus(find_measure(metric or results.study["metric"]), base, alpha)

"""Which measure a study's report compares, and against which learner."""

from dataclasses import dataclass

from weka_bridge.catalogue.notation import position_in_study
from weka_bridge.errors import UsageError
from weka_bridge.measures.measures import (
    FILL_MEASURES,
    MEASURES,
    STUDY_MEASURES,
    Measure,
    find_measure,
)
from weka_bridge.measures.significance import ALPHA
from weka_bridge.study.definition import NO_FILLS
from weka_bridge.study.results import Results


@dataclass(frozen=True)
class Focus:
    """What a report compares, and against which learner."""

    measure: Measure
    baseline: int
    alpha: float
    fill: Measure | None = None  # if asked for, it leads the tables, and `measure` is accuracy


def focus_of(
    results: Results, metric: str | None = None, baseline: str | None = None, alpha: float = ALPHA
) -> Focus:
    """By default, as the study file asks."""
    if not 0 < alpha < 1:
        raise UsageError(f"A significance level lies between 0 and 1, such as 0.05; not {alpha}.")
    base = position_in_study(baseline or results.study["baseline"], results.learners, "learner")
    measure = find_measure(metric or results.study["metric"], STUDY_MEASURES)
    if measure.name not in FILL_MEASURES:
        return Focus(measure, base, alpha)
    if results.of_imputers() is None:
        raise UsageError(NO_FILLS.format(measure.name))
    return Focus(MEASURES["pct_correct"], base, alpha, measure)


def on_fills(results: Results, focus: Focus) -> tuple[Results, Focus] | None:
    """The imputers in place of the learners. The baseline's is the baseline, or else the first."""
    if (imputers := results.of_imputers()) is None:
        return None
    name = results.study["learners"][focus.baseline]["imputer"]
    base = imputers.learners.index(name) if name else 0
    return imputers, Focus(focus.fill or FILL_MEASURES["fill_error"], base, focus.alpha)


def leading(results: Results, focus: Focus) -> tuple[Results, Focus]:
    """What the main table shows."""
    return (focus.fill and on_fills(results, focus)) or (results, focus)

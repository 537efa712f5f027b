"""All that is kept of a job: what its learner said about the test rows, and their truth."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from pycore.schema import Floats, Ints
from weka_bridge.dataset import Positive


@dataclass(frozen=True, eq=False)
class Truth:
    """One split's test rows, as no learner sees them."""

    labels: tuple[str, ...]
    rows: Ints  # positions in the data set
    actual: Ints  # -1 for a missing class
    weights: Floats
    gaps: Ints  # missing features per row
    train_class_weights: Floats
    n_train: int
    groups: Ints | None = None  # rows with one number count as one case, as a patient's do
    positive: Positive | None = None
    as_is: bool = False  # measure as Weka does, even where that is wrong


@dataclass(frozen=True, eq=False)
class Outcome:
    """What one job gave: probabilities of shape (test rows, classes), or an error."""

    probabilities: Floats | None = None
    error: str | None = None
    fit_seconds: float = 0.0
    predict_seconds: float = 0.0
    fit_cpu_seconds: float = 0.0
    predict_cpu_seconds: float = 0.0
    model_size: float | None = None
    model_unit: str | None = None
    statistics: dict[str, float] = field(default_factory=dict)
    notes: Sequence[str] = ()
    model_text: str | None = None
    handed_back: Any = None  # what the job asked for; it is not stored


def stopped_at(time_limit: float | None) -> str:
    """The error of a job that ran for too long."""
    return f"Stopped at the time limit of {time_limit:g} s."

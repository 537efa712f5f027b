"""One learner on one split: the unit of work, wherever it runs."""

import time
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pycore.compiling import seconds_compiling
from pycore.errors import Refusal
from pycore.schema import Floats, Table, Target
from weka_bridge.catalogue.learner import Learner
from weka_bridge.dataset import Positive
from weka_bridge.errors import reason
from weka_bridge.jvm import runtime
from weka_bridge.run.outcome import Outcome
from weka_bridge.run.threads import one_thread


@dataclass(frozen=True, eq=False)
class Job:
    """It holds its own data, so a worker needs no disk; and it holds no test row's class."""

    learner: Learner
    train: Table
    target: Target
    test: Table
    describe_model: bool = False
    hands_back: Callable[[Any, "Job"], Any] | None = None  # given the fitted model, off the clock
    positive: Positive | None = None  # the class that a described model speaks of


def run_job(job: Job) -> Outcome:
    """Fit and predict. A learner's failure is a result, not an exception."""
    try:
        job.learner.load()
        with nullcontext() if job.learner.is_weka else one_thread("openmp"):
            return _fit_and_predict(job)
    except Exception as error:
        return Outcome(error=reason(error, is_ours=job.learner.is_ours))


def fit_model(model: Any, table: Table, target: Target, positive: Positive | None) -> None:
    """The model is told which class matters, and keeps any threshold for it."""
    model.fit_table(table, replace(target, positive=positive.code) if positive else target)
    if positive and positive.threshold:
        model.threshold_ = positive.code, positive.threshold


def _fit_and_predict(job: Job) -> Outcome:
    model = job.learner.new_model()
    if job.learner.uses_weka:
        runtime.start()  # before the clock
    began = _clocks()
    fit_model(model, job.train, job.target, job.positive)
    fitted = _clocks()
    probabilities = model.distribution(job.test)
    predicted = _clocks()
    if not np.isfinite(probabilities).all():
        raise Refusal("The learner gave a probability that is not a number.")
    notes = list(model.notes())
    if job.target.is_weighted and not model.uses_weights():
        notes.append("It ignores instance weights in training; the evaluation counts them.")
    if not probabilities.any(axis=1).all():
        notes.append("It left test rows unclassified. As in Weka, they lower accuracy, not kappa.")
    size = model.size()
    fit, predict = np.maximum([fitted - began, predicted - fitted], 0).tolist()
    return Outcome(
        np.ascontiguousarray(probabilities, dtype=np.float64),
        fit_seconds=fit[0],
        fit_cpu_seconds=fit[1],
        predict_seconds=predict[0],
        predict_cpu_seconds=predict[1],
        model_size=float(size.amount) if size else None,
        model_unit=size.unit if size else None,
        statistics={name: float(value) for name, value in model.statistics(job.test).items()},
        notes=notes,
        model_text=model.describe() if job.describe_model else None,
        handed_back=job.hands_back(model, job) if job.hands_back else None,
    )


def _clocks() -> Floats:
    """Wall and CPU time, less what this thread has spent loading or compiling kernels."""
    return np.array([time.perf_counter(), time.thread_time()]) - seconds_compiling()

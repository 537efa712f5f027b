"""Running a study's folds so that each imputer is fitted once a fold, and scoring its fills.

The imputer is a job, and each learner behind it is then a job on the rows that it hands back.
The fills are scored here, so the true values of blanked cells are in no job.
"""

from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import astuple, dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from pycore.schema import Table
from weka_bridge.catalogue.learner import Learner
from weka_bridge.catalogue.notation import leading_treatment
from weka_bridge.dataset import Dataset
from weka_bridge.measures.measures import FILL_MEASURES
from weka_bridge.measures.scores import TIMES
from weka_bridge.run.design import Fold
from weka_bridge.run.job import Job
from weka_bridge.run.outcome import Outcome, stopped_at
from weka_bridge.study.fingerprint import learner_key

if TYPE_CHECKING:  # a study of Weka's learners alone needs no scikit-learn
    from pycore.impute.scoring import Losses, Yardstick

Runner = Callable[[Iterator[tuple[Any, Job] | None]], Generator[tuple[Any, Outcome], None, None]]


@dataclass(frozen=True, eq=False)
class Stages:
    """A learner that starts with an imputer. A tuned one runs whole, and has no stages."""

    name: str  # the imputer's, in tables of fill error
    imputer: Learner | None = None  # one object for all learners with an equal imputer
    rest: Learner | None = None


def stages_of(learners: Sequence[Learner]) -> dict[Learner, Stages]:
    """For the learners that start with an imputer."""
    alone: dict[str, Learner] = {}
    stages = {}
    for learner in (learner for learner in learners if not learner.is_weka):
        from weka_bridge.run.treating import imputer_alone, imputers_of

        imputers = imputers_of(learner.estimator)
        keys = {learner_key(Learner("", imputer)) for imputer in imputers}
        if len(keys) > 1:
            stages[learner] = Stages(learner.name)
        elif keys:
            if (key := keys.pop()) not in alone:
                name = leading_treatment(learner.name) or _name_of(imputers[0])
                is_taken = any(other.name == name for other in alone.values())
                alone[key] = imputer_alone(learner.name if is_taken else name, imputers[0])
            stages[learner] = Stages(alone[key].name)
            if hasattr(learner.estimator, "treatment"):
                rest = Learner(learner.name, learner.estimator.estimator)
                stages[learner] = Stages(alone[key].name, alone[key], rest)
    return stages


def _name_of(imputer: Any) -> str:
    text = " ".join(repr(imputer).split()).removesuffix("()")
    return type(imputer).__name__ if len(text) > 60 or " at 0x" in text else text


@dataclass(frozen=True, eq=False)
class Hidden:
    """A data set as it was before its cells were blanked."""

    data: Dataset

    @cached_property
    def yardstick(self) -> "Yardstick":
        from pycore.impute.scoring import Yardstick

        return Yardstick.of(self.data.table())


@dataclass(frozen=True, eq=False)
class FoldWork:
    fold: Fold
    learners: list[tuple[str, Learner]]  # those still to run, with their jobs' keys
    hidden: Hidden | None  # if test cells were blanked

    def fill_scores(self, filled: Table) -> dict[str, float]:
        from pycore.impute.scoring import FillScore

        if self.hidden is None:
            return {}
        score = FillScore.of([self._losses(filled)], [self._losses_of_means])
        pairs = zip(FILL_MEASURES, astuple(score), strict=True)
        return {name: figure for name, figure in pairs if np.isfinite(figure)}

    def _losses(self, filled: Table) -> "Losses":
        assert self.hidden
        return self.hidden.yardstick.losses(self.fold.test, filled.values, self.fold.truth.rows)

    @cached_property
    def _losses_of_means(self) -> "Losses":
        from pycore.impute import MI

        train, target = self.fold.train, self.fold.target
        usable = (target.codes >= 0) & (target.weights > 0)
        means = MI().fit_table(train.take(usable), target.take(usable))
        return self._losses(means.treat_new(self.fold.test))


Finished = Iterator[tuple[str, Outcome]]
Then = Callable[[Outcome], Finished]  # a job's tag says what follows from its outcome


class Sharing:
    """Gives each learner the outcome that it would have had alone, the imputer's time included."""

    def __init__(self, learners: Sequence[Learner], time_limit: float | None) -> None:
        self._stages, self._time_limit = stages_of(learners), time_limit
        self._ready: deque[tuple[Then, Job]] = deque()
        self._imputers_running = 0

    def run(
        self, folds: Iterator[FoldWork | None], runner: Runner
    ) -> Generator[tuple[str, Outcome], None, None]:
        with closing(runner(self._jobs(folds))) as outcomes:
            for then, outcome in outcomes:
                yield from then(outcome)

    def _jobs(self, folds: Iterator[FoldWork | None]) -> Iterator[tuple[Then, Job] | None]:
        while True:
            if self._ready:
                yield self._ready.popleft()
            elif isinstance(work := next(folds, False), FoldWork):
                self._start(work)
            elif work is None or self._imputers_running:
                yield None
            else:
                return

    def _start(self, work: FoldWork) -> None:
        behind: dict[Learner, list[tuple[str, Learner]]] = {}
        for key, learner in work.learners:
            stages, job = self._stages.get(learner), work.fold.job(learner)
            if stages and stages.imputer and stages.rest:
                behind.setdefault(stages.imputer, []).append((key, stages.rest))
                continue
            if stages and work.hidden:
                from weka_bridge.run.treating import with_fills

                job = with_fills(job)
            self._ready.append((partial(_after_whole, work, key), job))
        for imputer, learners in behind.items():
            from weka_bridge.run.treating import treating

            then = partial(self._after_imputer, work, learners)
            self._ready.appendleft((then, treating(work.fold.job(imputer))))
            self._imputers_running += 1

    def _after_imputer(
        self, work: FoldWork, learners: list[tuple[str, Learner]], outcome: Outcome
    ) -> Finished:
        self._imputers_running -= 1
        if outcome.error:
            yield from ((key, outcome) for key, _ in learners)
            return
        rows = outcome.handed_back
        first = replace(outcome, statistics=work.fill_scores(rows.test), handed_back=None)
        for key, learner in learners:
            self._ready.append((partial(self._after_learner, key, first), Job(learner, *rows)))

    def _after_learner(self, key: str, first: Outcome, outcome: Outcome) -> Finished:
        times: dict[str, Any] = {x: getattr(first, x) + getattr(outcome, x) for x in TIMES}
        notes, statistics = [*first.notes, *outcome.notes], first.statistics | outcome.statistics
        if outcome.error:
            yield key, outcome
        elif times["fit_seconds"] + times["predict_seconds"] > (self._time_limit or np.inf):
            yield key, Outcome(error=stopped_at(self._time_limit))
        else:
            yield key, replace(outcome, notes=notes, statistics=statistics, **times)


def _after_whole(work: FoldWork, key: str, outcome: Outcome) -> Finished:
    if outcome.handed_back is not None:
        statistics = outcome.statistics | work.fill_scores(outcome.handed_back)
        outcome = replace(outcome, statistics=statistics)
    yield key, outcome

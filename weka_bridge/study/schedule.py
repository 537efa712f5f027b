"""Which of a study's jobs runs next, and whose outcome a finished job is.

An imputer is a job, and each learner behind it is then a job on the rows that it hands back. Each
gets the outcome that it would have had alone, the imputer's time included.
"""

import math
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

from weka_bridge.catalogue.learner import Learner
from weka_bridge.measures.scores import TIMES
from weka_bridge.run.design import Fold
from weka_bridge.run.job import Job
from weka_bridge.run.outcome import Outcome, Truth, stopped_at
from weka_bridge.study.definition import Place, Study
from weka_bridge.study.treatments import Hidden

MAX_HELD_CELLS = 20_000_000  # in all of a data set's folds; past it they are made one at a time

Runner = Callable[[Iterator[tuple[Any, Job] | None]], Generator[tuple[Any, Outcome], None, None]]
Finished = tuple[Place, Truth, Outcome]
Team = tuple[tuple[int, int], ...]  # the data set and learner of each who waits for one job


@dataclass(frozen=True, eq=False)
class _Task:
    """A job, and the places whose outcomes rest on it."""

    job: Job
    places: list[Place]
    fold: Fold
    hidden: Hidden | None  # if test cells were blanked
    imputers_outcome: Outcome | None = None  # if the job has the rows that one handed back

    @property
    def team(self) -> Team:
        return tuple((place.dataset, place.learner) for place in self.places)


class Schedule:
    """The jobs go fold by fold; or, given the number of `cores`, the learners take turns.

    Then every learner runs the first fold, the quickest runs all its others, and so on. So a slow
    learner holds up no other's result.
    """

    def __init__(
        self,
        study: Study,
        places: Collection[Place],
        cores: int | None = None,
        skips_failed: bool = False,
    ) -> None:
        self._study, self._cores, self._skips_failed = study, cores, skips_failed
        self._batches = self._batches_of(places)
        self._ready: deque[_Task] = deque()
        self._held: dict[Team, list[_Task]] = {}  # until the team's turn
        self._first_seconds: dict[tuple[int, int], float] = {}
        self._failed: set[tuple[int, int]] = set()

    def run(self, runner: Runner) -> Generator[Finished, None, None]:
        with closing(runner(self._jobs())) as outcomes:
            for task, outcome in outcomes:
                yield from self._finish(task, outcome)

    def _jobs(self) -> Iterator[tuple[_Task, Job] | None]:
        while True:
            if self._ready:
                task = self._ready.popleft()
                if not task.job.learner.is_weka:
                    self._load_learners()
                if not (self._skips_failed and self._failed.issuperset(task.team)):
                    yield task, task.job
            elif not (self._next_turn() if self._held else self._next_batch()):
                yield None

    def _load_learners(self) -> None:
        """All before any runs: a first fit imports too, and two threads' imports can deadlock."""
        for learner in self._study.learners:
            learner.load()

    def _next_turn(self) -> bool:
        def seconds(team: Team) -> float:
            return sum(self._first_seconds.get(member, math.inf) for member in team)

        quickest = min(self._held, key=seconds)
        if seconds(quickest) == math.inf and len(self._held) >= max(self._cores or 0, 2):
            return False  # their first folds keep every core busy
        self._ready += self._held.pop(quickest)
        return True

    def _next_batch(self) -> bool:
        by_team = defaultdict(list)
        for task in next(self._batches, ()):
            by_team[task.team].append(task)
        self._ready += [first for first, *_ in by_team.values()]
        self._held = {team: others for team, (_, *others) in by_team.items() if others}
        return bool(by_team)

    def _batches_of(self, places: Collection[Place]) -> Iterator[list[_Task]]:
        """The tasks of one fold; or of a whole data set, where learners take turns."""
        study = self._study
        # The largest data first, so that no core idles at the end while a long job finishes.
        in_order = sorted(places, key=lambda x: (-study.datasets[x.dataset].values.size, x))
        for d, of_dataset in groupby(in_order, key=lambda place: place.dataset):
            by_fold = self._tasks_by_fold(d, of_dataset)
            cells = study.datasets[d].values.size * study.folds * study.runs
            if self._cores and cells <= MAX_HELD_CELLS:
                yield [task for tasks in by_fold for task in tasks]
            else:
                yield from by_fold

    def _tasks_by_fold(self, d: int, places: Iterator[Place]) -> Iterator[list[_Task]]:
        study, hidden = self._study, Hidden(self._study.datasets[d])
        for (c, run), of_run in groupby(places, key=lambda place: (place.condition, place.run)):
            wanted = {k: list(group) for k, group in groupby(of_run, key=lambda place: place.fold)}
            to_score = hidden if study.maskings[c].blanks_test_rows else None
            for number, fold in enumerate(study.folds_of(d, c, run), start=1):
                if number in wanted:
                    yield self._tasks(fold, wanted[number], to_score)

    def _tasks(self, fold: Fold, places: list[Place], hidden: Hidden | None) -> list[_Task]:
        waiting: dict[Learner, list[Place]] = defaultdict(list)
        for place in places:
            stages = self._study.stages.get(place.learner)
            waiting[stages.first if stages else self._study.learners[place.learner]].append(place)
        tasks = []
        for learner, team in waiting.items():
            job, stages = fold.job(learner), self._study.stages.get(team[0].learner)
            if stages and (stages.rest or hidden):
                job = replace(job, hands_back=stages.hands_back)
            tasks.append(_Task(job, team, fold, hidden))
        # Java can start and work while the others' libraries load.
        return sorted(tasks, key=lambda task: not task.job.learner.is_weka)

    def _finish(self, task: _Task, outcome: Outcome) -> Iterator[Finished]:
        if task.imputers_outcome:
            outcome = _joined(task.imputers_outcome, outcome, self._study.time_limit)
        rows, outcome = outcome.handed_back, replace(outcome, handed_back=None)
        if rows and task.hidden:
            fills = task.hidden.fill_scores(task.fold, rows.test)
            outcome = replace(outcome, statistics=outcome.statistics | fills)
        for place, member in zip(task.places, task.team, strict=True):
            if rows and (rest := self._study.stages[place.learner].rest):
                self._ready.appendleft(_Task(Job(rest, *rows), [place], task.fold, None, outcome))
                continue
            self._first_seconds.setdefault(member, outcome.fit_seconds + outcome.predict_seconds)
            if outcome.error:
                self._failed.add(member)
            yield place, task.fold.truth, outcome


def _joined(first: Outcome, then: Outcome, time_limit: float | None) -> Outcome:
    if then.error:
        return then
    times: dict[str, Any] = {name: getattr(first, name) + getattr(then, name) for name in TIMES}
    if time_limit and times["fit_seconds"] + times["predict_seconds"] > time_limit:
        return Outcome(error=stopped_at(time_limit))
    notes, statistics = [*first.notes, *then.notes], first.statistics | then.statistics
    return replace(then, notes=notes, statistics=statistics, **times)

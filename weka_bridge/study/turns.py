"""The order of a comparison's jobs, in which a slow learner holds up no other's result."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from weka_bridge.catalogue.learner import Learner
from weka_bridge.measures.scores import Run
from weka_bridge.run.outcome import Outcome, Truth
from weka_bridge.study.definition import Study
from weka_bridge.study.plan import work_for
from weka_bridge.study.treatments import FoldWork, stages_of

MAX_HELD_CELLS = 20_000_000  # in all of a data set's folds; past it they are made one at a time

Place = tuple[int, int, int, int, int, str]  # data set, condition, run, fold, learner and job key
Ready = Callable[[int, int, list[Run]], None]  # a data set, a learner, and all its runs


class Turns:
    """Every learner runs the first fold. Then the quickest runs all its others, and so on."""

    def __init__(self, study: Study, ready: Ready, cores: int, *, skips_failed: bool) -> None:
        self._study, self._ready, self._skips_failed = study, ready, skips_failed
        self._cores, self._stages = max(cores, 2), stages_of(study.learners)
        self._places: dict[str, list[Place]] = defaultdict(list)
        self._truths: dict[str, Truth] = {}
        self._done: dict[tuple[int, Learner], dict[Place, tuple[Truth, Outcome]]] = defaultdict(
            dict
        )
        self._failed: set[tuple[int, Learner]] = set()
        self.achieved_rates = [0.0] * len(study.datasets)

    def work(self, places: Sequence[Place]) -> Iterator[FoldWork | None]:
        """None says that the next fold depends on an outcome still to come."""
        for place in places:
            self._places[place[-1]].append(place)
        for d, of_dataset in groupby(places, key=lambda place: place[0]):
            folds = self._noted(d, work_for(self._study, list(of_dataset)))
            cells = self._study.datasets[d].values.size * self._study.folds * self._study.runs
            for work in self._in_turns(d, list(folds)) if cells <= MAX_HELD_CELLS else folds:
                if work is None:
                    yield None
                    continue
                learners = [x for x in work.learners if (d, x[1]) not in self._failed]
                # Java can start and work while the others' libraries load.
                yield replace(work, learners=sorted(learners, key=lambda x: not x[1].is_weka))

    def record(self, key: str, outcome: Outcome) -> None:
        if not self._places[key]:  # a job that came after the comparison
            return
        d, *_, n, _ = place = self._places[key].pop(0)  # equal jobs share a key: the earliest
        done = self._done[d, self._study.learners[n]]
        done[place] = self._truths[key], outcome
        if outcome.error and self._skips_failed:
            self._failed.add((d, self._study.learners[n]))
        if len(done) == self._study.runs * self._study.folds:
            self._ready(d, n, self.runs(d, n))

    def runs(self, dataset: int, learner: int) -> list[Run]:
        done = self._done[dataset, self._study.learners[learner]]
        by_run = groupby(sorted(done), key=lambda place: place[2])
        return [[done[place] for place in places] for _, places in by_run]

    def _noted(self, d: int, folds: Iterator[FoldWork]) -> Iterator[FoldWork]:
        for work in folds:
            self._truths |= {key: work.fold.truth for key, _ in work.learners}
            self.achieved_rates[d] = work.fold.achieved_rate  # the same in every run
            yield work

    def _in_turns(self, d: int, folds: list[FoldWork]) -> Iterator[FoldWork | None]:
        yield folds[0]
        teams: dict[Learner, set[Learner]] = defaultdict(set)  # those behind one imputer share it
        for learner in self._study.learners:
            stages = self._stages.get(learner)
            teams[(stages and stages.imputer) or learner].add(learner)
        timed = {learner for _, learner in folds[0].learners}
        while teams:
            seconds = {leader: self._seconds(d, team & timed) for leader, team in teams.items()}
            if min(seconds.values()) == math.inf and len(teams) >= self._cores:
                yield None  # their first folds keep every core busy
                continue
            team = teams.pop(min(seconds, key=seconds.__getitem__))
            for work in folds[1:]:
                yield replace(work, learners=[x for x in work.learners if x[1] in team])

    def _seconds(self, d: int, team: set[Learner]) -> float:
        firsts = (next(iter(self._done[d, learner].values()), None) for learner in team)
        return sum(x[1].fit_seconds + x[1].predict_seconds if x else math.inf for x in firsts)

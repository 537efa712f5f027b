"""Check the intervals and the test against the best on made-up data whose truth is known.

    python scripts/simulate_certainty.py [--tables 150]

The folds and the statistics are those of `compare`. The learners are small ones, from steady to
erratic, so that thousands of tables take minutes.
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import expit, ndtri
from sklearn.tree import DecisionTreeClassifier

from pycore.schema import Floats, Ints
from weka_bridge.dataset import Positive
from weka_bridge.measures.certainty import estimate, worse_than_best
from weka_bridge.measures.measures import MEASURES
from weka_bridge.measures.scores import Run, score
from weka_bridge.render.tables import Grid
from weka_bridge.run.outcome import Outcome, Truth
from weka_bridge.run.splits import cross_validation

Learner = Callable[[Floats, Ints, Floats], Floats]  # gives the chance of class 1
SHOWN = ("pct_correct", "kappa", "weighted_roc_area", "sensitivity", "brier")
COLUMNS, FRESH_CASES = 5, 3_000


def linear(x: Floats, y: Ints, new: Floats) -> Floats:
    means = np.array([x[y == c].mean(axis=0) for c in (0, 1)])
    slopes = np.linalg.solve(np.atleast_2d(np.cov((x - means[y]).T)), means[1] - means[0])
    return expit((new - means.mean(axis=0)) @ slopes + np.log(y.mean() / (1 - y.mean())))


def naive_bayes(x: Floats, y: Ints, new: Floats) -> Floats:
    def fit(rows: Floats) -> Floats:
        spread = rows.std(axis=0) + 0.01
        terms = ((new - rows.mean(axis=0)) / spread) ** 2 / 2 + np.log(spread)
        return np.log(len(rows)) - terms.sum(axis=1)

    return expit(fit(x[y == 1]) - fit(x[y == 0]))


def neighbours(k: int) -> Learner:
    return lambda x, y, new: y[np.argpartition(cdist(new, x), k, axis=1)[:, :k]].mean(axis=1)


def tree(x: Floats, y: Ints, new: Floats) -> Floats:
    return (
        DecisionTreeClassifier(min_samples_leaf=5, random_state=0)
        .fit(x, y)
        .predict_proba(new)[:, 1]
    )


def on_columns(*columns: int) -> Learner:
    return lambda x, y, new: linear(x[:, columns], y, new[:, columns])


LEARNERS = (linear, naive_bayes, neighbours(1), neighbours(15), tree)


@dataclass(frozen=True)
class World:
    """Two normal classes. `best` is the accuracy that could be reached if they were even."""

    name: str
    best: float = 0.5
    cases: int = 200
    share: float = 0.5  # of class 1
    visits: int = 1  # the most rows that a case has
    is_weighted: bool = False
    runs: int = 1

    def draw(self, rng: np.random.Generator, cases: int) -> tuple[Floats, Ints, Floats, Ints]:
        y = (rng.random(cases) < self.share).astype(int)
        y[:6] = 0, 0, 0, 1, 1, 1  # so that every fold trains on both
        x = rng.normal(size=(cases, COLUMNS))
        x[:, :2] += y[:, None] * np.sqrt(2) * ndtri(self.best)
        groups = np.arange(cases).repeat(rng.integers(1, self.visits + 1, cases))
        x = x[groups] + 0.3 * (self.visits > 1) * rng.normal(size=(len(groups), COLUMNS))
        weights = rng.lognormal(0, 0.8 * self.is_weighted, len(groups))
        return x, y[groups], weights, groups


WORLDS = (
    World("Noise"),
    World("Noise, 60 rows", cases=60),
    World("Noise, 5 runs", runs=5),
    World("Noise, 60 patients", cases=60, visits=7),
    World("Noise, weights", is_weighted=True),
    World("Weak signal", 0.65),
    World("Strong signal", 0.9),
    World("Strong signal, 5 runs", 0.9, runs=5),
    World("Signal, 60 patients", 0.8, cases=60, visits=7),
    World("Signal, a 10% class", 0.8, cases=400, share=0.1),
)


def tested(chances: Floats, rows: Ints, data: tuple, n_train: int) -> tuple[Truth, Outcome]:
    _, y, weights, groups = data
    known = rows, y[rows], weights[rows], 0 * rows, np.ones(2), n_train, groups[rows], Positive(1)
    return Truth(("0", "1"), *known), Outcome(np.column_stack([1 - chances, chances]))


def validated(learners: tuple[Learner, ...], data: tuple, world: World) -> list[list[Run]]:
    x, y, _, groups = data
    together = groups if world.visits > 1 else None
    designs = [cross_validation(y, 5, seed, together) for seed in range(1, world.runs + 1)]
    return [
        [
            [tested(f(x[s.train], y[s.train], x[s.test]), s.test, data, len(s.train)) for s in run]
            for run in designs
        ]
        for f in learners
    ]


def simulate(world: World, tables: int) -> list[str]:
    """The truth is what the model from all rows scores on fresh ones."""
    rng = np.random.default_rng(1)
    covered = np.zeros((tables, len(SHOWN), len(LEARNERS)))
    marked = np.zeros((tables, len(SHOWN)))
    for table in range(tables):
        data, fresh = world.draw(rng, world.cases), world.draw(rng, FRESH_CASES)
        every, (x, y, *_) = np.arange(len(fresh[1])), data
        truths = [score([tested(f(x, y, fresh[0]), every, fresh, len(y))])[1] for f in LEARNERS]
        results = validated(LEARNERS, data, world)
        for m, name in enumerate(SHOWN):
            estimates = [estimate(runs, MEASURES[name]) for runs in results]
            marked[table, m] = any(worse_than_best(estimates))
            for n, (low, high) in enumerate(found.interval() for found in estimates):
                covered[table, m, n] = low <= truths[n][name] <= high
    # Only on noise are the learners equal, and only by measures that ignore how sure they are.
    alarms = [f"{share:.1%}" if world.best == 0.5 else "" for share in marked.mean(axis=0)[[0, 2]]]
    return [world.name, *(f"{share:.1%}" for share in covered.mean(axis=(0, 2))), *alarms]


def found_leads(rivals: int, best: float, tables: int) -> str:
    """How often a learner that is five points behind the best, on 2,000 rows, is marked."""
    rng, found = np.random.default_rng(2), 0
    learners = (on_columns(0, 1), *(on_columns(0, 2 + n) for n in range(rivals)))
    for _ in range(tables):
        y, x = rng.integers(2, size=2000), rng.normal(size=(2000, 2 + rivals))
        alone = 2 * ndtri(best - 0.05)
        x[:, :2] += y[:, None] * [alone, np.sqrt((2 * ndtri(best)) ** 2 - alone**2)]
        results = validated(learners, (x, y, np.ones(2000), np.arange(2000)), World("lead"))
        found += bool(worse_than_best([estimate(r, MEASURES["pct_correct"]) for r in results])[1])
    return f"{found / tables:.0%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--tables", type=int, default=150, help="for each row of the results")
    tables = parser.parse_args().tables
    header = ["Data", *(MEASURES[name].label for name in SHOWN), "Marks: accuracy", "Marks: ROC"]
    title = "How often an interval holds the truth, and how often a table of equals has a mark"
    print(Grid(header, [simulate(w, tables) for w in WORLDS], title=title).render("markdown"))
    rows = [
        [f"{best:.0%} against {best - 0.05:.0%}", *(found_leads(n, best, tables) for n in (1, 7))]
        for best in (0.65, 0.8, 0.95)
    ]
    title = "How often a true lead of five points on 2,000 rows is found"
    print(Grid(["Accuracy", "2 learners", "8 learners"], rows, title=title).render("markdown"))


if __name__ == "__main__":
    main()

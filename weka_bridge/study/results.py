"""A study's per-fold figures, derived from its stored predictions."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, product
from typing import TYPE_CHECKING, Any

import numpy as np

from pycore.notes import distinct_notes
from pycore.schema import Floats
from weka_bridge.catalogue.notation import position_in_study
from weka_bridge.measures.measures import STUDY_MEASURES, Measure
from weka_bridge.measures.predictions import decide
from weka_bridge.measures.scores import Run, score
from weka_bridge.measures.significance import ALPHA, corrected_t_test
from weka_bridge.measures.standings import Standing, standings
from weka_bridge.shown import Shown
from weka_bridge.study.importance import Shuffles
from weka_bridge.study.store import Store, StoredFold

if TYPE_CHECKING:
    import pandas as pd

COLUMNS = ("run", "fold", "n_train", "n_test", *STUDY_MEASURES)
_POSITION = {name: j for j, name in enumerate(COLUMNS)}


@dataclass(frozen=True, eq=False)
class Cell:
    """One learner on one data set under one condition."""

    figures: Floats  # (runs x folds, COLUMNS); a failed fold's measures are NaN
    errors: list[str | None]
    notes: list[str]
    by_gaps: Floats  # weights right, tested, and tested squared, by a row's number of gaps
    tested_rows: Floats  # in each fold; the column n_test is their weight, as in Weka
    # Where rows have groups: the sum, over the groups, of the product of their weights in each two
    # kinds of row. The kinds are the wrong rows by their number of gaps, and then the right ones.
    within_groups: Any = None

    @classmethod
    def of(cls, folds: Iterable[StoredFold], n_features: int) -> "Cell":
        figures, errors, tested_rows, noted, grouped = [], [], [], [], []
        by_gaps = np.zeros((3, n_features + 1))
        for run, fold, truth, outcome in folds:
            tested = truth.weights * (truth.actual >= 0)
            scores = {"run": run, "fold": fold, "n_train": truth.n_train, "n_test": tested.sum()}
            if not outcome.error:
                scores |= score([(truth, outcome)])[1]
                right = decide(np.asarray(outcome.probabilities), truth.positive) == truth.actual
                for total, w in zip(by_gaps, (tested * right, tested, tested**2), strict=True):
                    total += np.bincount(truth.gaps, w, n_features + 1)
                if truth.groups is not None:
                    grouped.append((tested, truth.groups, truth.gaps + right * (n_features + 1)))
            figures.append(np.array([scores.get(name, np.nan) for name in COLUMNS]))
            errors.append(outcome.error)
            tested_rows.append(np.count_nonzero(tested))
            noted.append(outcome.notes)
        cell = cls(np.array(figures), errors, distinct_notes(noted), by_gaps, np.array(tested_rows))
        if not grouped:
            return cell
        from scipy.sparse import csr_array

        weights, groups, kinds = map(np.concatenate, zip(*grouped, strict=True))
        by_group = csr_array((weights, (groups, kinds)), (groups.max() + 1, 2 * n_features + 2))
        return replace(cell, within_groups=by_group.T @ by_group)

    def __getitem__(self, column: str) -> Floats:
        return self.figures[:, _POSITION[column]]

    @property
    def error(self) -> str | None:
        """One failed fold fails the cell: a mean of the rest would flatter the learner."""
        return next(filter(None, self.errors), None)

    def defined(self, measure: str) -> Floats:
        values = self[measure]
        return values[np.isfinite(values) & (self.error is None)]

    def mean(self, measure: str) -> float:
        values = self.defined(measure)
        return float(values.mean()) if len(values) else np.nan

    @property
    def test_to_train(self) -> float:
        """In rows. Weka divides the test rows' weight, so its marks change with its scale."""
        return float(self.tested_rows.sum() / self["n_train"].sum())


@dataclass(frozen=True, eq=False, repr=False)
class Results(Shown):
    """`cells` is keyed by positions: (data set, condition, learner)."""

    study: dict[str, Any]  # the description that the store holds
    cells: dict[tuple[int, int, int], Cell]
    # Only for a study of one data set, and under its first condition:
    predictions: Sequence[Sequence[Run]] = ()  # each learner's runs
    shuffles: Shuffles | None = None

    @property
    def datasets(self) -> list[str]:
        return [data["name"] for data in self.study["datasets"]]

    @property
    def learners(self) -> list[str]:
        return [learner["name"] for learner in self.study["learners"]]

    @property
    def conditions(self) -> list[str]:
        return [condition_name(condition) for condition in self.study["conditions"]]

    @property
    def failures(self) -> dict[tuple[int, int, int], Cell]:
        return {place: cell for place, cell in self.cells.items() if cell.error}

    def only(self, learners: Iterable[str]) -> "Results":
        """The same study with fewer learners. If its baseline goes, the first takes its place."""
        kept = list(dict.fromkeys(position_in_study(x, self.learners, "learner") for x in learners))
        names, baseline = [self.learners[n] for n in kept], self.study["baseline"]
        study = self.study | {
            "learners": [self.study["learners"][n] for n in kept],
            "baseline": baseline if baseline in names else names[0],
            "not_shown": [name for name in self.learners if name not in names],
        }
        cells = {(d, c, n): self.cells[d, c, kept[n]] for d, c, n in places(study)}
        shuffles = None
        if self.shuffles and self.shuffles.learner in kept:
            shuffles = replace(self.shuffles, learner=kept.index(self.shuffles.learner))
        predictions = [self.predictions[n] for n in kept if self.predictions]
        return Results(study, cells, predictions, shuffles)

    def of_imputers(self) -> "Results | None":
        """With a column for each imputer, under the conditions that blank test cells; if any.

        An imputer's fills are the same whichever learner follows it.
        """
        behind: dict[str, list[int]] = {}
        for n, learner in enumerate(self.study["learners"]):
            if learner.get("imputer"):
                behind.setdefault(learner["imputer"], []).append(n)
        conditions = self.study["conditions"]
        kept = [c for c, x in enumerate(conditions) if x["rate"] and x["where"] != "train"]
        if not behind or not kept:
            return None
        study = self.study | {
            "learners": [{"name": name} for name in behind],
            "conditions": [conditions[c] for c in kept],
            "unfilled": [x["name"] for x in self.study["learners"] if not x["imputer"]],
        }
        columns = list(behind.values())
        cells = {
            (d, c, n): min(
                (self.cells[d, kept[c], k] for k in columns[n]), key=lambda x: bool(x.error)
            )
            for d, c, n in places(study)
        }
        return Results(study, cells)

    def standings(self, measure: Measure, alpha: float = ALPHA) -> list[Standing]:
        return standings(dict(zip(self.learners, self.predictions, strict=True)), measure, alpha)

    def row_names(self) -> dict[tuple[int, int], str]:
        """A name for each (data set, condition): the Experimenter's idea of a data set."""
        return {
            (d, c): f"{name} ({condition_name(condition)})" if condition["rate"] else name
            for (d, name), (c, condition) in product(
                enumerate(self.datasets), enumerate(self.study["conditions"])
            )
        }

    def means(self, measure: str = "pct_correct") -> Floats:
        """Of shape (data sets, conditions, learners); NaN for a failed cell."""
        shape = len(self.datasets), len(self.conditions), len(self.learners)
        return np.reshape([self.cells[place].mean(measure) for place in sorted(self.cells)], shape)

    def to_frame(self) -> "pd.DataFrame":
        """One row for each fold, with every measure."""
        import pandas as pd

        rows = []
        for (d, c, n), cell in self.cells.items():
            condition = self.study["conditions"][c]
            mechanism = condition["mechanism"] if condition["rate"] else "none"
            keys = [self.datasets[d], mechanism, condition["rate"], self.learners[n]]
            rows += [[*keys, *x, error] for x, error in zip(cell.figures, cell.errors, strict=True)]
        names = ["dataset", "mechanism", "rate", "learner", *COLUMNS, "error"]
        return pd.DataFrame(rows, columns=names).astype({"run": int, "fold": int, "n_train": int})

    def __repr__(self) -> str:
        sizes = f"{len(self.datasets)} data sets, {len(self.learners)} learners"
        return f"<Results of {self.study['title']!r}: {sizes}, {len(self.failures)} failed cells>"


def condition_name(condition: dict[str, Any]) -> str:
    if not condition["rate"]:
        return "as published"
    return f"{condition['mechanism'].upper()} {100 * condition['rate']:.10g}%"


def mark(cell: Cell, base: Cell, measure: str, alpha: float = ALPHA) -> str | None:
    """Weka's mark: v for significantly higher than the base, * for lower; None without a test."""
    differences = cell[measure] - base[measure]
    paired = np.isfinite(differences)
    if cell.error or base.error or not paired.any():
        return None
    if corrected_t_test(differences[paired], base.test_to_train) > alpha:
        return " "
    return "v" if differences[paired].mean() > 0 else "*"


def load_results(stored: Store) -> Results:
    study = stored.description
    features = [data["features"] for data in study["datasets"]]
    cells = {place: Cell.of(stored.folds(place), features[place[0]]) for place in places(study)}
    if len(features) > 1:
        return Results(study, cells)
    predictions = [runs_of(stored.folds((0, 0, n))) for n in range(len(study["learners"]))]
    return Results(study, cells, predictions, load_shuffles(stored))


def load_shuffles(stored: Store) -> Shuffles | None:
    about = stored.description["shuffles"]
    return about and Shuffles(**about, folds=runs_of(stored.shuffled_folds())[0])


def runs_of(folds: Iterable[StoredFold]) -> list[Run]:
    return [[fold[2:] for fold in run] for _, run in groupby(folds, key=lambda fold: fold[0])]


def places(study: dict[str, Any]) -> Iterator[tuple[int, int, int]]:
    d, c, n = (range(len(study[key])) for key in ("datasets", "conditions", "learners"))
    return product(d, c, n)

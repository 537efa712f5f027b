"""The scorecard as an estimator: the blend teaches, the search chooses, and the card predicts."""

from typing import Any

import numpy as np

from pycore.base import ModelSize, TableClassifier
from pycore.ensemble.blend import Blend
from pycore.errors import Refusal
from pycore.options import SEED, OptionRule, OptionRules, whole
from pycore.schema import Column, Floats, Table, Target
from pycore.scorecard.bins import Bins
from pycore.scorecard.card import Card
from pycore.scorecard.logit import Lesson
from pycore.scorecard.points import to_card
from pycore.scorecard.search import find_draft
from pycore.scorecard.wording import Wording
from pycore.stored import Stored

TRUTH_SHARE = 0.3  # of what the card is taught; the rest is the blend's opinion
MAX_CLASSES = 100
MAX_CELLS = 100_000  # rows x scored classes


def teach(table: Table, target: Target, seed: int) -> Floats:
    """The blend's probabilities for each row, from members that did not see it; or NaN."""
    return Blend(random_state=seed).fit_held_out(table, target)


class Scorecard(TableClassifier):
    """A few lines of whole points. Add them up, and look up the chance.

    A line is a threshold, a set of labels, a slope in round steps, or a gap, and says what a
    missing value scores. The probabilities are exactly those of the card that `describe` prints.
    It is taught by `Blend`, of which nothing is kept.

    Parameters
    ----------
    max_lines : int
        The most lines that the card may have.
    positive : label or None
        Of two classes, the one that the points count for; by default the rarer.
    random_state : int
        The teacher's seed.

    Attributes
    ----------
    card_ : the lines and the scale, as plain data.

    Examples
    --------
    >>> X = [[age] for age in range(20, 80)]
    >>> model = Scorecard().fit(X, ["ill" if age >= 60 else "well" for (age,) in X])
    >>> model.predict([[30], [70]]).tolist()
    ['well', 'ill']
    """

    option_rules = OptionRules(
        max_lines=whole(1, 100),
        positive=OptionRule("a class's label", lambda x: x is None or np.isscalar(x)),
        random_state=SEED,
    )
    stored = Stored("card_ notes_")

    def __init__(self, max_lines: int = 12, positive: Any = None, random_state: int = 0) -> None:
        self.max_lines = max_lines
        self.positive = positive
        self.random_state = random_state

    def _fit(self, table: Table, target: Target) -> None:
        self.notes_: list[str] = []
        classes = self._order_classes(target)
        self.card_ = Card((), classes, (0,), 1)
        if len(classes) == 1:
            return
        scored = list(self.card_.scored)
        if len(table) > (most := MAX_CELLS // len(scored)):
            rows = np.random.default_rng(self.random_state).permutation(len(table))[:most]
            table, target = table.take(rows), target.take(rows)
            self.notes_.append(f"Scorecard learnt from a random {most:,} rows, to save time.")

        truth = target.codes[:, None] == scored
        opinions = self._teach(table, target)[:, scored]
        chances = np.where(np.isnan(opinions), truth, opinions + TRUTH_SHARE * (truth - opinions))
        weights = target.weights / target.weights.max()
        lesson = Lesson(np.ascontiguousarray(chances.T), (weights / weights.mean()).clip(1e-6))

        if not table.columns:  # the card is its start alone, which an empty column leads to
            table = Table((Column(""),), np.full((len(table), 1), np.nan))
        bins = [Bins.of(table, j) for j in range(len(table.columns))]
        self.card_ = to_card(find_draft(bins, lesson, self.max_lines), table.values, classes)

    def _order_classes(self, target: Target) -> tuple[int, ...]:
        """The classes that have rows. Of two, the positive one is last."""
        weights, names = target.class_weights(), list(map(str, target.labels))
        present = np.flatnonzero(weights).tolist()
        if len(present) > MAX_CLASSES:
            raise Refusal(
                f"{len(present):,} classes are too many for a scorecard (the limit is "
                f"{MAX_CLASSES}). Check that the class is not an identifier or a measurement."
            )
        if self.positive is not None and str(self.positive) not in names:
            raise Refusal(f"positive must be {' or '.join(names)}, not {self.positive!r}.")
        if len(present) == 2:
            named = target.positive if self.positive is None else names.index(str(self.positive))
            present.sort(key=lambda k: (k == named, -weights[k], names[k].casefold(), names[k]))
        return tuple(present)

    def _teach(self, table: Table, target: Target) -> Floats:
        return teach(table, target, self.random_state)

    def _distribution(self, table: Table) -> Floats:
        result = np.zeros((len(table), len(self.class_labels_)))
        result[:, self.card_.classes] = self.card_.chances(self.card_.totals(table.values))
        return result

    def wording(self, threshold: tuple[int, float] | None = None) -> Wording:
        """The card in words. `threshold` is the `threshold_` of a model that wraps this one."""
        seen = {
            j: np.setdiff1d(range(len(column.labels)), self.unseen_labels_.get(j, [])).tolist()
            for j, column in enumerate(self.columns_)
            if column.labels
        }
        names = self.columns_, self.class_name_, self.class_labels_
        return Wording(self.card_, *names, seen, getattr(self, "threshold_", threshold))

    def describe(self) -> str:
        """The card, from which a person can score any row."""
        return self.wording().text()

    def explain(self, X: Any) -> list[str]:
        """For each row, its total and chance, and each line's points."""
        return self.wording().explanations(self._hide_unseen(self._read_new(X)).values)

    def size(self) -> ModelSize:
        return ModelSize(len(self.card_.lines), "lines")

    def notes(self) -> list[str]:
        return self.notes_

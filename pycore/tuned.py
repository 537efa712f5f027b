"""Choosing among classifiers by a cross-validation inside the training rows."""

from typing import Any

import numpy as np
from sklearn.utils.metaestimators import available_if

from pycore.base import TableClassifier
from pycore.errors import Refusal
from pycore.folds import inner_folds
from pycore.foreign import as_table_classifier
from pycore.notes import TUNING_CHOSE
from pycore.options import SEED, OptionRules, whole
from pycore.schema import Floats, Ints, Table, Target
from pycore.stored import Stored
from pycore.wrapping import Wrapping


class Tuned(Wrapping):
    """The most accurate of several classifiers. A tie goes to the better probabilities.

    Parameters
    ----------
    candidates : dict
        From a name, such as "n_neighbors=5", to an unfitted classifier.
    folds : int
        The number of inner folds. They keep a subject's rows, and copies of a row, together.
    random_state : int
        The seed of those folds.

    Examples
    --------
    >>> from pycore import NearestNeighbours
    >>> candidates = {f"k={k}": NearestNeighbours(k) for k in (15, 1)}
    >>> Tuned(candidates).fit(np.arange(20)[:, None], list("p" * 15 + "q" * 5)).choice_
    'k=1'
    """

    accepts_infinity = True  # the candidates decide for themselves
    option_rules = OptionRules(folds=whole(2), random_state=SEED)
    stored = Stored("choice_ estimator_")

    def __init__(self, candidates: dict[str, Any], folds: int = 5, random_state: int = 0) -> None:
        self.candidates = candidates
        self.folds = folds
        self.random_state = random_state

    @property
    def estimator(self) -> Any:
        """The first candidate, which stands for all before one is chosen."""
        return next(iter(self.candidates.values()))

    def _fit(self, table: Table, target: Target) -> None:
        if not self.candidates:
            raise Refusal("There are no candidates to choose among. Give one or more.")
        folds = inner_folds(table, target, self.folds, np.random.default_rng(self.random_state))
        self.choice_ = min(
            self.candidates, key=lambda name: self._errors(name, table, target, folds)
        )
        self.estimator_: Any = self._fitted(self.choice_, table, target)

    def _fitted(self, name: str, table: Table, target: Target) -> TableClassifier:
        try:
            return as_table_classifier(self.candidates[name]).fit_table(table, target)
        except Refusal as error:
            raise Refusal(f"With {name}: {error}") from None

    def _errors(self, name: str, table: Table, target: Target, folds: Ints) -> tuple[float, float]:
        """The weight of the rows that it gets wrong, and its squared error."""
        chances = np.zeros((len(table), target.n_classes))
        for held in (folds == fold for fold in np.unique(folds)):
            if not held.all():
                model = self._fitted(name, table.take(~held), target.take(~held))
                chances[held] = model.distribution(table.take(held))
        wrong = target.weights @ (chances.argmax(axis=1) != target.codes)
        chances[np.arange(len(table)), target.codes] -= 1
        return round(wrong / target.weights.sum(), 12), target.weights @ (chances**2).sum(axis=1)

    def _hide_unseen(self, table: Table) -> Table:
        return table  # the chosen one has its own way

    def _distribution(self, table: Table) -> Floats:
        return self.estimator_.distribution(table)

    def describe(self) -> str:
        return f"{TUNING_CHOSE}{self.choice_}.\n\n{self.estimator_.describe()}"

    def notes(self) -> list[str]:
        return [f"{TUNING_CHOSE}{self.choice_}.", *self.estimator_.notes()]

    def statistics(self, table: Table) -> dict[str, float]:
        return self.estimator_.statistics(table)

    @available_if(lambda self: hasattr(self.estimator, "explain"))
    def explain(self, X: Any) -> list[str]:
        return self.estimator_.explain(self._read_new(X))

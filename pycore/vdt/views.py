"""Training a base classifier on a view, and asking it about new rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pycore.base import TableClassifier
from pycore.foreign import as_table_classifier
from pycore.neighbours.search import Neighbourhood
from pycore.options import COUNT, OptionRule, OptionRules, or_none
from pycore.scaling import UnitScale
from pycore.schema import Bools, Floats, Ints, Table, Target
from pycore.stored import Stored


@dataclass(frozen=True, eq=False)
class View:
    """Features, and what was learnt from training rows that observe them all.

    Nearest neighbours need only `rows`; any other base learner leaves a `classifier`.
    """

    features: Ints
    rows: Ints | None = None
    classifier: TableClassifier | None = None


class ViewClassifier(TableClassifier):
    """A classifier made of views. They share one copy of the training rows."""

    estimator: Any
    n_neighbors: int

    option_rules = OptionRules(
        n_neighbors=COUNT,
        estimator=or_none(OptionRule("a classifier", lambda x: hasattr(x, "predict"))),
    )
    stored = Stored("scale_ training_")

    def uses_weights(self) -> bool:
        return self.estimator is None or as_table_classifier(self.estimator).uses_weights()

    def _start_views(self, table: Table, target: Target) -> Table:
        """Get ready to train views, and return the rows as `_for_views` does."""
        self.scale_ = UnitScale.fit_without_strays(table) if self.estimator is None else None
        table = self._for_views(table)
        self.training_ = Neighbourhood.of(table, target) if self.estimator is None else None
        return table

    def _for_views(self, table: Table) -> Table:
        """Rows as the base classifier takes them: scaled, if it is the nearest neighbours."""
        return table if self.scale_ is None else self.scale_.scaled(table)

    def _train_view(self, table: Table, target: Target, rows: Ints, features: Ints) -> View:
        if self.estimator is None:
            return View(features, rows)
        classifier = as_table_classifier(self.estimator)
        classifier.fit_table(table.select(features).take(rows), target.take(rows))
        return View(features, classifier=classifier)

    def _consult(self, view: View, table: Table, rows: Ints) -> tuple[Bools, Floats]:
        """Which of the rows observe the view, and the class probabilities of those that do."""
        cells = table.values[rows[:, None], view.features]
        if view.classifier is not None:
            seen = view.classifier._hide_unseen(Table(view.classifier.columns_, cells))
            known = np.logical_not(np.isnan(seen.values).any(axis=1))
            return known, view.classifier.distribution(seen.take(known))
        assert self.training_ is not None and view.rows is not None
        known = np.logical_not(np.isnan(cells).any(axis=1))
        neighbours = self.training_.within(view.rows, view.features)
        return known, neighbours.distribution(cells[known], self.n_neighbors)

"""scikit-learn's random forest."""

from typing import Any

import numpy as np

from pycore.base import ModelSize, TableClassifier
from pycore.foreign import one_hot
from pycore.options import COUNT, SHORT_SEED, OptionRules
from pycore.schema import Floats, Table, Target
from pycore.stored import Stored, added
from pycore.trees.arrays import Tree, Trees

LARGEST = 1e30  # scikit-learn adds cells up in single precision
RESOLUTION = 1e-7  # it does not split between values that are closer


class Forest(TableClassifier):
    """scikit-learn's RandomForestClassifier. Each split learns which way gaps go.

    A nominal column becomes a 0/1 column per label. A numeric one whose values scikit-learn
    would blur, in single precision, becomes their ranks.

    Parameters
    ----------
    n_estimators : int
        The number of trees.
    min_samples_leaf : int
        The fewest rows in a leaf.
    random_state : int
        The seed of the samples of rows and columns.

    Examples
    --------
    >>> Forest().fit([[0], [1], [8], [9]] * 3, ["p", "p", "q", "q"] * 3).predict([[7]]).tolist()
    ['q']
    """

    option_rules = OptionRules(n_estimators=COUNT, min_samples_leaf=COUNT, random_state=SHORT_SEED)
    stored = Stored("present_ trees_ rank_cuts_", {2: added(rank_cuts_={})})

    def __init__(
        self, n_estimators: int = 100, min_samples_leaf: int = 1, random_state: int = 0
    ) -> None:
        self.n_estimators = n_estimators
        self.min_samples_leaf = min_samples_leaf
        self.random_state = random_state

    def _fit(self, table: Table, target: Target) -> None:
        from sklearn.ensemble import RandomForestClassifier

        self.rank_cuts_ = {}
        for j in np.flatnonzero(~table.nominal).tolist():
            values = np.unique(table.values[~np.isnan(table.values[:, j]), j])
            if 10 * (np.diff(_single(values)) <= RESOLUTION).sum() > len(values):
                self.rank_cuts_[j] = values[:-1] / 2 + values[1:] / 2
        forest = RandomForestClassifier(**self.get_params())
        weights = target.weights if target.is_weighted else None
        forest.fit(self._cells(table), target.codes, weights)
        self.present_ = forest.classes_
        self.trees_ = Trees.join(_export(member.tree_) for member in forest.estimators_)

    def _cells(self, table: Table) -> Any:
        values = table.values.copy()
        for j, cuts in self.rank_cuts_.items():
            values[:, j] = np.where(np.isnan(values[:, j]), np.nan, cuts.searchsorted(values[:, j]))
        cells = _single(one_hot(table.with_values(values)))
        return cells if cells.size else np.zeros((len(table), 1))  # scikit-learn needs a column

    def _distribution(self, table: Table) -> Floats:
        result = np.zeros((len(table), len(self.class_labels_)))
        result[:, self.present_] = self.trees_.total(self._cells(table)) / len(self.trees_)
        return result

    def size(self) -> ModelSize:
        return ModelSize(len(self.trees_.joined.nodes), "nodes")

    def describe(self) -> str:
        return f"scikit-learn's random forest: {len(self.trees_)} trees, {self.size().amount} nodes"


def _single(cells: Floats) -> Any:
    return cells.clip(-LARGEST, LARGEST).astype(np.float32)


def _export(tree: Any) -> Tree:
    return Tree.from_columns(
        is_leaf=tree.children_left < 0,
        column=tree.feature,
        left=tree.children_left,
        right=tree.children_right,
        cut=tree.threshold,
        gap_goes_left=tree.missing_go_to_left,
        values=tree.value[:, 0],
    )

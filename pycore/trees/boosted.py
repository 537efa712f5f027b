"""scikit-learn's histogram gradient boosting."""

from typing import Any

import numpy as np
import sklearn
from scipy.special import softmax

from pycore.base import ModelSize, TableClassifier
from pycore.errors import Refusal
from pycore.labels import common_labels
from pycore.options import COUNT, POSITIVE, SHORT_SEED, OptionRules, or_none, whole
from pycore.schema import Floats, Table, Target
from pycore.stored import Stored
from pycore.trees._kernels import AT_MOST
from pycore.trees.arrays import MAX_LABELS, Tree, Trees

MAX_CLASSES = 1000  # each has trees of its own
CHECKED_ROWS = 100  # on which the copied trees must predict as scikit-learn does


class BoostedTrees(TableClassifier):
    """scikit-learn's HistGradientBoostingClassifier. Each split learns which way gaps go.

    Nominal columns are split by sets of labels. Past a column's 255 most common labels, the
    rest count as missing.

    Parameters
    ----------
    max_iter : int
        The number of rounds. With over 10,000 rows, it stops once a tenth of them that is held
        out no longer gains.
    learning_rate : float
        The factor on each tree's values.
    max_leaf_nodes : int
        The most leaves in a tree.
    min_samples_leaf : int
        The fewest rows in a leaf.
    random_state : int
        The seed of the samples that large data sets are binned and stopped by.

    Examples
    --------
    >>> BoostedTrees().fit([[0], [np.nan]] * 20, ["p", "q"] * 20).predict([[np.nan]]).tolist()
    ['q']
    """

    option_rules = OptionRules(
        max_iter=COUNT,
        learning_rate=POSITIVE,
        max_leaf_nodes=or_none(whole(2)),
        min_samples_leaf=COUNT,
        random_state=SHORT_SEED,
    )
    stored = Stored("present_ used_columns_ label_numbers_ baseline_ trees_")

    def __init__(
        self,
        max_iter: int = 100,
        learning_rate: float = 0.1,
        max_leaf_nodes: int = 31,
        min_samples_leaf: int = 20,
        random_state: int = 0,
    ) -> None:
        self.max_iter = max_iter
        self.learning_rate = learning_rate
        self.max_leaf_nodes = max_leaf_nodes
        self.min_samples_leaf = min_samples_leaf
        self.random_state = random_state

    def _fit(self, table: Table, target: Target) -> None:
        from sklearn.ensemble import HistGradientBoostingClassifier

        self.present_, class_sizes = np.unique(target.codes, return_counts=True)
        if len(class_sizes) > MAX_CLASSES:
            raise Refusal(
                f"{len(class_sizes):,} classes are too many to boost trees for (the limit is "
                f"{MAX_CLASSES:,}). Check that the class is not an identifier or a measurement."
            )
        # scikit-learn moves nominal columns to the front and renumbers their labels. Doing both
        # here leaves it nothing to change, so its trees refer to the cells as given.
        used = ~np.isnan(table.values).all(axis=0)
        nominal = np.flatnonzero(used & table.nominal)
        self.used_columns_ = np.concatenate([nominal, np.flatnonzero(used & ~table.nominal)])
        self.label_numbers_ = [_number_labels(table.values[:, j], table.levels[j]) for j in nominal]
        cells = self._cells(table)
        booster = HistGradientBoostingClassifier(
            categorical_features=np.arange(cells.shape[1]) < len(nominal),
            early_stopping="auto" if class_sizes.min() > 1 else False,  # it splits each class
            **self.get_params(),
        )
        booster.fit(cells, target.codes, target.weights if target.is_weighted else None)
        if not self._copy_trees(booster, table.take(slice(CHECKED_ROWS))):
            raise Refusal(
                f"scikit-learn {sklearn.__version__} keeps its boosted trees in a form that this "
                "release cannot read. Upgrade weka-bridge, or install scikit-learn 1.9."
            )

    def _copy_trees(self, booster: Any, rows: Table) -> bool:
        """Whether it worked. With `_export`, it is all that reads scikit-learn's private parts."""
        theirs = booster.predict_proba(self._cells(rows))
        try:
            self.baseline_ = booster._baseline_prediction[0]
            self.trees_ = [
                Trees.join(map(_export, of_class))
                for of_class in zip(*booster._predictors, strict=True)
            ]
            ours = self._distribution(rows)[:, self.present_]
        except (AttributeError, LookupError, TypeError, ValueError):  # a missing field is the last
            return False
        return len(self.present_) == 1 or np.allclose(ours, theirs, atol=1e-6)

    def _cells(self, table: Table) -> Floats:
        cells = table.values[:, self.used_columns_]
        for column, numbers in zip(cells.T, self.label_numbers_, strict=False):
            column[:] = numbers[np.nan_to_num(column, nan=-1).astype(np.intp)]
        return cells if cells.size else np.zeros((len(table), 1))  # scikit-learn needs a column

    def _distribution(self, table: Table) -> Floats:
        cells = self._cells(table)
        scores = self.baseline_ + np.hstack([trees.total(cells) for trees in self.trees_])
        if len(self.present_) == 2:  # one score, for the second class
            scores = np.hstack([np.zeros_like(scores), scores])
        result = np.zeros((len(table), len(self.class_labels_)))
        result[:, self.present_] = softmax(scores, axis=1)
        return result

    @property
    def n_iter_(self) -> int:
        """The rounds that were run."""
        return len(self.trees_[0])

    def size(self) -> ModelSize:
        return ModelSize(sum(len(trees.joined.nodes) for trees in self.trees_), "nodes")

    def notes(self) -> list[str]:
        if len(self.present_) == 1 or any(len(t.joined.nodes) > len(t) for t in self.trees_):
            return []
        return [
            "The boosted trees made no split, so every row gets the most common class. A leaf "
            f"needs {self.min_samples_leaf} rows; on a small table, lower min_samples_leaf."
        ]

    def describe(self) -> str:
        rounds, nodes = self.n_iter_, self.size().amount
        return f"scikit-learn's histogram gradient boosting: {rounds} rounds, {nodes} nodes"


def _number_labels(cells: Floats, n_labels: int) -> Floats:
    """For each label its number among those kept, or NaN; and a last NaN, for gaps."""
    numbers = np.full(n_labels + 1, np.nan)
    kept = common_labels(cells, MAX_LABELS)
    numbers[kept] = np.arange(len(kept))
    return numbers


def _export(predictor: Any) -> Tree:
    nodes = predictor.nodes
    bits = predictor.raw_left_cat_bitsets[:, :, None] >> np.arange(32, dtype=np.uint32) & 1
    return Tree.from_columns(
        is_leaf=nodes["is_leaf"] > 0,
        column=nodes["feature_idx"],
        left=nodes["left"],
        right=nodes["right"],
        cut=nodes["num_threshold"],
        gap_goes_left=nodes["missing_go_to_left"],
        values=nodes["value"][:, None],
        test=np.where(nodes["is_categorical"], nodes["bitset_idx"].astype(np.intp), AT_MOST),
        label_sets=bits.reshape(-1, 256)[:, :MAX_LABELS] > 0,
    )

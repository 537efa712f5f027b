"""The multi-granulation ensemble, rebuilt from its summary in the VDT paper."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from pycore.base import ModelSize
from pycore.options import COUNT, SHORT_SEED, OptionRules
from pycore.schema import Bools, Floats, Ints, Table, Target
from pycore.stored import Stored
from pycore.vdt.views import View, ViewClassifier

MAX_SCORED_ROWS = 1000  # enough to weigh a member


@dataclass(frozen=True, eq=False)
class PatternGroup:
    view: View
    accuracy: float  # on rows left out of its bag


class MGEI(ViewClassifier):
    """A bagged group of classifiers for each common pattern of gaps.

    A group learns from the rows that observe its pattern's features. A new row is voted on by the
    classifiers whose features it observes, each weighted by its accuracy. A row that suits no
    pattern is voted on by groups that have one feature each.

    Parameters
    ----------
    estimator : classifier, optional
        The base classifier; by default the nearest neighbours.
    n_neighbors : int
        How many rows vote in the default base classifier.
    n_estimators : int
        Classifiers in each group.
    max_patterns : int
        How many patterns may get a group, the most frequent first.
    min_rows : int
        The fewest rows that a group may learn from.
    random_state : int
        Seeds the bags.

    Examples
    --------
    >>> X = [[0, 0], [None, 0], [1, 1], [None, 1]] * 10
    >>> MGEI().fit(X, ["p", "p", "q", "q"] * 10).predict([[1, None], [None, 0]]).tolist()
    ['q', 'p']
    """

    option_rules = OptionRules(
        n_estimators=COUNT, max_patterns=COUNT, min_rows=COUNT, random_state=SHORT_SEED
    )
    stored = Stored("members_ reserves_ prior_")

    def __init__(
        self,
        estimator: Any = None,
        n_neighbors: int = 3,
        n_estimators: int = 5,
        max_patterns: int = 30,
        min_rows: int = 10,
        random_state: int = 0,
    ) -> None:
        self.estimator = estimator
        self.n_neighbors = n_neighbors
        self.n_estimators = n_estimators
        self.max_patterns = max_patterns
        self.min_rows = min_rows
        self.random_state = random_state

    def _fit(self, table: Table, target: Target) -> None:
        table, random = self._start_views(table, target), check_random_state(self.random_state)
        observed = ~np.isnan(table.values)

        def group(features: Ints) -> list[PatternGroup]:
            rows = np.flatnonzero(observed[:, features].all(axis=1))
            size = self.n_estimators if len(features) and len(rows) >= self.min_rows else 0
            return [self._bag(table, target, rows, features, random) for _ in range(size)]

        patterns = _common_patterns(observed, self.max_patterns)
        singles = np.arange(len(table.columns))[:, None]
        self.members_ = [member for features in patterns for member in group(features)]
        self.reserves_ = [member for features in singles for member in group(features)]
        self.prior_ = target.class_weights() / target.weights.sum()

    def _bag(
        self,
        table: Table,
        target: Target,
        rows: Ints,
        features: Ints,
        random: np.random.RandomState,
    ) -> PatternGroup:
        drawn = np.sort(random.choice(rows, len(rows)))
        view = self._train_view(table, target, drawn, features)
        left_out = random.permutation(np.setdiff1d(rows, drawn))[:MAX_SCORED_ROWS]
        known, probabilities = self._consult(view, table, left_out)
        right = probabilities.argmax(axis=1) == target.codes[left_out[known]]
        weights = target.weights[left_out[known]] / target.weights.mean()
        return PatternGroup(view, float((weights @ right + 1) / (weights.sum() + 2)))

    def _distribution(self, table: Table) -> Floats:
        table = self._for_views(table)
        votes = np.zeros((len(table), len(self.prior_)))
        for members in (self.members_, self.reserves_):
            rows = np.flatnonzero(~votes.any(axis=1))
            for member in members if len(rows) else ():
                known, probabilities = self._consult(member.view, table, rows)
                votes[rows[known]] += member.accuracy * probabilities
        votes[~votes.any(axis=1)] = self.prior_
        return votes / votes.sum(axis=1, keepdims=True)

    def describe(self) -> str:
        lines = ["Multi-granulation ensemble: each group's mean out-of-bag accuracy and features"]
        for title, members in [("Patterns", self.members_), ("Single features", self.reserves_)]:
            lines += ["", title]
            for start in range(0, len(members), self.n_estimators):
                group = members[start : start + self.n_estimators]
                names = ", ".join(self.columns_[j].name for j in group[0].view.features)
                lines.append(f"{np.mean([member.accuracy for member in group]):7.1%}  {names}")
        return "\n".join(lines)

    def size(self) -> ModelSize:
        return ModelSize(len(self.members_) + len(self.reserves_), "classifiers")


def _common_patterns(observed: Bools, limit: int) -> list[Ints]:
    """The observed features of the most frequent patterns; in a tie, the fewer the better."""
    patterns, counts = np.unique(observed, axis=0, return_counts=True)
    order = np.lexsort((patterns.sum(axis=1), -counts))[:limit]
    return [np.flatnonzero(pattern) for pattern in patterns[order]]

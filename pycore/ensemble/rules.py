"""Members that add up weighted rules: those of ILA4, and the leaves of boosted trees."""

from dataclasses import dataclass

import numpy as np

from pycore.base import TableClassifier
from pycore.ensemble.features import Features
from pycore.ensemble.pooling import FLOOR, Fitted, Sample
from pycore.ila.weighted import WeightedILA4
from pycore.schema import Floats, Target
from pycore.stored import Stored, added
from pycore.trees.boosted import BoostedTrees

MAX_RULE_ROWS = 5000
RULE_BUDGET = 3  # millions of steps
MAX_BOOSTED_CLASSES = 30  # each has trees of its own


@dataclass(frozen=True, eq=False)
class Rules:
    model: TableClassifier
    floor: float = FLOOR

    stored = Stored(upgrades={2: added(floor=1e-4)})

    @classmethod
    def fit(cls, model: TableClassifier, sample: Sample) -> "Rules":
        labels = tuple(range(sample.weighed.shape[1]))
        target = Target("class", labels, sample.codes, sample.weights)
        return cls(model.fit_table(sample.features.table, target))

    def scores(self, features: Features) -> Floats:
        return np.log(self.model.distribution(features.table) + self.floor)


def fit_rules(sample: Sample) -> Fitted:
    """The rules are not judged on held-out rows, since each fold would need its own search."""
    rules = Rules.fit(WeightedILA4(budget=RULE_BUDGET), sample.take(slice(MAX_RULE_ROWS)))
    return Fitted(rules, None)


def suits_boosting(sample: Sample) -> bool:
    """Boosting earns its time only on data that is large enough to spare the judged rows."""
    return sample.n_judged < len(sample) and sample.weighed.shape[1] <= MAX_BOOSTED_CLASSES


def fit_boosted(sample: Sample) -> Fitted:
    trees = Rules.fit(BoostedTrees(max_iter=200), sample.take(slice(sample.n_judged, None)))
    return Fitted(trees, trees.scores(sample.features.take(slice(sample.n_judged))))

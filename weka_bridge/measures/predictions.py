"""The test rows of one or more folds, pooled: all that measures need."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass

import numpy as np

from pycore.deciding import best_class
from pycore.schema import Floats, Ints
from weka_bridge.dataset import Positive
from weka_bridge.run.outcome import Outcome, Truth


@dataclass(frozen=True, eq=False)
class Predictions:
    """Test rows of one or more folds, each with its own fold's class priors."""

    labels: tuple[str, ...]
    actual: Ints
    weights: Floats
    probabilities: Floats
    priors: Floats
    positive: Positive | None = None
    as_is: bool = False

    @classmethod
    def pool(cls, folds: Sequence[tuple[Truth, Outcome]]) -> "Predictions":
        def priors(truth: Truth) -> Floats:
            smoothed = truth.train_class_weights + 1
            return np.broadcast_to(smoothed / smoothed.sum(), (len(truth.rows), len(smoothed)))

        return cls(
            folds[0][0].labels,
            np.concatenate([truth.actual for truth, _ in folds]),
            np.concatenate([truth.weights for truth, _ in folds]),
            np.concatenate([np.asarray(outcome.probabilities) for _, outcome in folds]),
            np.concatenate([priors(truth) for truth, _ in folds]),
            folds[0][0].positive,
            folds[0][0].as_is,
        )

    @property
    def predicted(self) -> Ints:
        return decide(self.probabilities, self.positive)


def decide(probabilities: Floats, positive: Positive | None = None) -> Ints:
    """Each row's class; -1, unclassified, where all probabilities are zero."""
    best = best_class(probabilities, *(astuple(positive) if positive else ()))
    return np.where(probabilities.max(axis=1) > 0, best, -1)

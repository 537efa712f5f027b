"""How often each value occurs in each class: the values' frequencies, and naive Bayes."""

from dataclasses import dataclass

import numpy as np

from pycore.ila import _kernels
from pycore.ila._kernels import Items
from pycore.ila.bitsets import ItemSpace
from pycore.schema import Floats, Target


@dataclass(frozen=True, eq=False)
class ValueCounts:
    """Training weight by item and class, of shape (items, classes), and by class alone."""

    by_item: Floats
    by_class: Floats

    @classmethod
    def fit(cls, cells: Items, space: ItemSpace, target: Target) -> "ValueCounts":
        n = target.n_classes
        slots = (cells + 1) * n + target.codes  # the first n are the gaps'
        totals = np.bincount(
            slots.ravel(), np.tile(target.weights, len(cells)), (len(space) + 1) * n
        )
        return cls(totals[n:].reshape(-1, n).astype(np.float64), target.class_weights())

    def frequencies(self, space: ItemSpace) -> Floats:
        """Each item's share of its attribute's observed values."""
        totals = self.by_item.sum(axis=1)
        observed = np.bincount(space.attribute, totals)[space.attribute]
        return np.divide(totals, observed, out=np.zeros_like(totals), where=totals > 0)


class NaiveBayes:
    """Class probabilities from a row's observed values, with add-one smoothing."""

    def __init__(self, counts: ValueCounts, space: ItemSpace) -> None:
        self.prior = (counts.by_class + 1) / (counts.by_class + 1).sum()
        # A class without rows keeps its prior: smoothing alone must not make it the likeliest.
        self.seen = counts.by_class > 0
        smoothed = counts.by_item[:, self.seen] + 1
        observed = np.zeros((len(space.first), smoothed.shape[1]))
        np.add.at(observed, space.attribute, smoothed)
        likelihood = np.log(smoothed / observed[space.attribute])
        # Measured against the first class, which saves a sum. The last row is a gap's.
        self.evidence = np.zeros((len(space) + 1, smoothed.shape[1] - 1))
        self.evidence[:-1] = likelihood[:, 1:] - likelihood[:, :1]

    def probabilities(self, cells: Items) -> Floats:
        """In the shape (classes, rows)."""
        result = self.prior[:, None].repeat(cells.shape[1], axis=1)
        scores = np.log(self.prior[self.seen, None]).repeat(cells.shape[1], axis=1)
        _kernels.add_evidence(cells, self.evidence, scores[1:])
        odds = np.exp(scores - scores.max(axis=0))
        result[self.seen] = odds * (self.prior[self.seen].sum() / odds.sum(axis=0))
        return result

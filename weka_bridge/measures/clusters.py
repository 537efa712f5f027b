"""One clusterer's result, and how its clusters line up with the classes."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from pycore.mixture.paper_sets import errors_by_class, match_clusters
from pycore.schema import Floats, Ints, Target
from weka_bridge.shown import Shown


@dataclass(frozen=True, eq=False)
class Clustering(Shown):
    """`labels` holds each row's cluster, or -1. All counts are sums of instance weights."""

    name: str
    model: Any
    labels: Ints
    weights: Floats
    target: Target | None
    log_likelihood: float | None  # the mean over the rows
    fit_seconds: float

    @property
    def n_clusters(self) -> int:
        return int(self.model.n_components_)

    @cached_property
    def has_whole_weights(self) -> bool:
        return not (self.weights % 1).any()

    @property
    def sizes(self) -> Floats:
        clustered = self.labels >= 0
        sizes = np.bincount(self.labels[clustered], self.weights[clustered], self.n_clusters)
        return sizes.astype(np.float64)

    @cached_property
    def counts(self) -> Floats:
        """Classes by clusters, over the rows that have both."""
        if self.target is None:
            return np.zeros((0, self.n_clusters))
        scored = (self.labels >= 0) & (self.target.codes >= 0)
        counts = np.zeros((self.target.n_classes, self.n_clusters))
        np.add.at(counts, (self.target.codes[scored], self.labels[scored]), self.weights[scored])
        return counts

    @cached_property
    def matched_classes(self) -> Ints:
        """Each cluster's class, or -1."""
        return match_clusters(self.counts)

    @property
    def incorrect(self) -> float:
        is_match = self.matched_classes == np.arange(len(self.counts))[:, None]
        return float(self.counts[~is_match].sum())

    @property
    def pct_incorrect(self) -> float:
        """As in Weka, rows without a class count in the whole but never as errors."""
        return self.incorrect / float(self.weights.sum()) * 100

    def record(self) -> dict[str, Any]:
        """The figures of the summary table; those that need classes are None without any."""
        scored = bool(self.counts.any())
        return {
            "clusterer": self.name,
            "clusters": self.n_clusters,
            "pct_incorrect": self.pct_incorrect if scored else None,
            "mean_class_error": float(errors_by_class(self.counts).mean()) if scored else None,
            "adjusted_rand": adjusted_rand(self.counts) if scored else None,
            "log_likelihood": self.log_likelihood,
            "fit_seconds": self.fit_seconds,
        }


def adjusted_rand(counts: Floats) -> float | None:
    """Hubert and Arabie's index from a table of counts, which scikit-learn's cannot weight."""

    def pairs(sizes: Floats) -> float:
        return float((sizes * (sizes - 1)).sum() / 2)

    if counts[counts > 0].min() < 1 or counts.sum() < 2:
        return None  # less than one row has no pairs to count
    by_class, by_cluster = pairs(counts.sum(axis=1)), pairs(counts.sum(axis=0))
    expected = by_class * by_cluster / pairs(counts.sum())
    room = (by_class + by_cluster) / 2 - expected
    return (pairs(counts) - expected) / room if room else 1.0

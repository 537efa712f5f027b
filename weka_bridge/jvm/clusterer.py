"""Weka's clusterers, behind the interface of ours."""

from dataclasses import replace
from typing import Any, Self

import numpy as np

from pycore.schema import Floats, Table
from weka_bridge.jvm.calls import WekaError, long_call, using_java
from weka_bridge.jvm.runtime import java_class
from weka_bridge.jvm.schemes import new_scheme
from weka_bridge.jvm.transfer import attribute_of, fill, header


class WekaClusterer:
    """A clusterer class of Weka's, with options as on its command line.

    `n_components` and `random_state` become -N and -S where the class has them, unless `options`
    sets those itself.
    """

    def __init__(self, class_name: str, options: str = "") -> None:
        self.class_name, self.options = class_name, options
        self.n_components: int | None = None
        self.random_state: int | None = None
        self._untrained()  # a wrong name or option is refused before any work

    def _untrained(self) -> Any:
        with using_java():
            model = new_scheme(self.class_name, self.options, "weka.clusterers.Clusterer")
            given = self.options.split()
            requestable = java_class("weka.clusterers.NumberOfClustersRequestable")
            if self.n_components and "-N" not in given and isinstance(model, requestable):
                model.setNumClusters(self.n_components)
            seedable = isinstance(model, java_class("weka.core.Randomizable"))
            if self.random_state is not None and "-S" not in given and seedable:
                model.setSeed(self.random_state)
            return model

    def fit_table(self, table: Table, weights: Floats) -> Self:
        """Sets `labels_`, in which -1 is a row that Weka leaves unclustered."""
        self.model_ = model = self._untrained()
        self.is_weighted_ = bool((weights != 1).any())
        with using_java():
            long_call(model, "buildClusterer", self._instances(table, weights))
            self.n_components_ = int(model.numberOfClusters())
            # Anew, as a clusterer may have changed the rows that it was given.
            self.labels_ = np.array(list(map(self._cluster_of, self._instances(table, weights))))
        return self

    def _cluster_of(self, row: Any) -> int:
        try:
            with using_java():
                return int(self.model_.clusterInstance(row))
        except WekaError:  # Weka's way to say that a row is noise
            return -1

    def log_likelihoods(self, table: Table) -> Floats | None:
        """Each row's log-density, if the clusterer has a density."""
        if not isinstance(self.model_, java_class("weka.clusterers.DensityBasedClusterer")):
            return None
        with using_java():
            rows = self._instances(table, np.ones(len(table)))
            return np.array([self.model_.logDensityForInstance(row) for row in rows])

    def describe(self) -> str:
        with using_java():
            return str(self.model_.toString())

    def notes(self) -> list[str]:
        uses_weights = isinstance(self.model_, java_class("weka.core.WeightedInstancesHandler"))
        ignores = self.is_weighted_ and not uses_weights
        return ["Instance weights do not count in its training."] if ignores else []

    def _instances(self, table: Table, weights: Floats) -> Any:
        # Weka's clusterers refuse attribute weights.
        columns = tuple(replace(column, weight=1.0) for column in table.columns)
        return fill(header(tuple(map(attribute_of, columns))), table.values, weights)

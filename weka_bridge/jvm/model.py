"""Training and asking one of Weka's classifiers. This needs neither scikit-learn nor pandas."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from pycore.schema import Column, Floats, Ints, ModelSize, Table, Target
from weka_bridge.jvm.calls import WekaError, long_call, using_java
from weka_bridge.jvm.names import SHORT_NAMES, class_and_options
from weka_bridge.jvm.runtime import java_class
from weka_bridge.jvm.schemes import new_scheme
from weka_bridge.jvm.transfer import acceptable, attribute_of, fill, header, with_class


class WekaModel:
    """The Java side of `WekaClassifier`, and of `BareWekaModel`."""

    columns_: tuple[Column, ...]
    class_name_: str
    class_labels_: tuple[Any, ...]

    def __init__(self, scheme: str = "j48", options: str | Sequence[str] = "") -> None:
        self.scheme = scheme
        self.options = options

    def untrained(self) -> Any:
        """A new Java classifier. Raises if Weka knows neither the class nor an option."""
        with using_java():
            return _template(*self._class_and_options()).getObject()

    def _class_and_options(self) -> tuple[str, str]:
        name, options = class_and_options(self.scheme)
        more = self.options
        if not isinstance(more, str):
            more = str(java_class("weka.core.Utils").joinOptions(list(map(str, more))))
        return name, f"{options} {more}".strip()

    def _fit(self, table: Table, target: Target) -> None:
        model, self.layout_ = self.untrained(), target.layout
        with using_java():
            self.header_ = self._header(model)
            long_call(model, "buildClassifier", self._rows(table, target.codes, target.weights))
        self.model_ = model

    def _rows(self, table: Table, codes: Ints, weights: Floats) -> Any:
        values = with_class(table, codes, int(self.header_.classIndex()))
        return fill(self.header_, values, weights, self.layout_.is_sparse)

    def _header(self, model: Any) -> Any:
        """The attributes, laid out as in their file."""
        patterns = dict(self.layout_.date_formats)
        attributes = [
            replace(a, kind="date", date_format=patterns[a.name]) if a.name in patterns else a
            for a in map(attribute_of, self.columns_)
        ]
        position = max(len(attributes) - self.layout_.columns_after_class, 0)
        attributes.insert(position, attribute_of(Column(self.class_name_, self.class_labels_)))
        return header(acceptable(attributes, model), position)

    def _distribution(self, table: Table) -> Floats:
        with using_java():
            rows = self._rows(table, np.full(len(table), -1), np.ones(len(table)))
            if isinstance(self.model_, java_class("weka.core.BatchPredictor")):
                chances = np.array(long_call(self.model_, "distributionsForInstances", rows))
            else:
                chances = np.array([self.model_.distributionForInstance(row) for row in rows])
        return np.nan_to_num(chances)  # Weka counts a row of NaNs as unclassified

    @using_java()
    def to_dot(self) -> str:
        """A tree in Graphviz's DOT language."""
        drawable = java_class("weka.core.Drawable")
        if not isinstance(self.model_, drawable) or self.model_.graphType() != drawable.TREE:
            raise WekaError(f"{self.scheme} has no graph. Use a tree, such as j48.")
        return str(self.model_.graph())

    def describe(self) -> str:
        with using_java():
            return str(self.model_.toString())

    @using_java()
    def uses_weights(self) -> bool:
        model = self.model_ if hasattr(self, "model_") else self.untrained()
        return isinstance(model, java_class("weka.core.WeightedInstancesHandler"))

    @using_java()
    def size(self) -> ModelSize | None:
        model, name = self.model_, class_and_options(self.scheme)[0]
        if name == SHORT_NAMES["randomforest"]:
            return ModelSize(int(model.getNumIterations()), "trees")
        if name == SHORT_NAMES["logistic"]:
            return ModelSize(np.array(model.coefficients()).size, "coefficients")
        if name == SHORT_NAMES["naivebayes"]:
            return ModelSize(len(self.class_labels_) * len(self.columns_) + 1, "estimators")
        if isinstance(model, java_class("weka.core.AdditionalMeasureProducer")):
            measures = set(
                map(str, java_class("java.util.Collections").list(model.enumerateMeasures()))
            )
            for measure, unit in (("measureTreeSize", "nodes"), ("measureNumRules", "rules")):
                if measure in measures:
                    return ModelSize(float(model.getMeasure(measure)), unit)
        return None


class BareWekaModel(WekaModel):
    """Just what a job asks of a model, so that Weka can work while scikit-learn still loads."""

    def fit_table(self, table: Table, target: Target) -> None:
        self.columns_, self.class_name_, self.class_labels_ = (
            table.columns,
            target.name,
            target.labels,
        )
        self._fit(table, target)

    def distribution(self, table: Table) -> Floats:
        return self._distribution(table) if len(table) else np.empty((0, len(self.class_labels_)))

    def notes(self) -> list[str]:
        return []

    def statistics(self, table: Table) -> dict[str, float]:
        return {}


@lru_cache(maxsize=64)
def _template(class_name: str, options: str) -> Any:
    """Copying a classifier, as Weka's evaluation does, is cheaper than parsing its options."""
    scheme = new_scheme(class_name, options, "weka.classifiers.Classifier")
    return java_class("weka.core.SerializedObject")(scheme)

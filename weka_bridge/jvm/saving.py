"""Weka's own .model files. They are written here, and only ever opened by Weka."""

from pathlib import Path
from typing import Any

from weka_bridge.dataset import Dataset
from weka_bridge.files.output import atomic
from weka_bridge.jvm.calls import using_java
from weka_bridge.jvm.runtime import java_class
from weka_bridge.jvm.transfer import acceptable, fill, header


def train_for_weka(classifier: Any, data: Dataset) -> tuple[Any, Any]:
    """Train a Java classifier so that Weka can apply it to the very file it learnt from.

    Gives the model and that file's header. Weka wants every column there, in its place and of
    its type, so columns that are left out of learning go to a filter in front of the model.
    """
    every = list(range(len(data.attributes)))
    kept = sorted([*data.features, data.class_position])
    with using_java():
        attributes = acceptable((data.attributes[j] for j in kept), classifier)
        empty = header(attributes, kept.index(data.class_position), data.relation)
        classifier.buildClassifier(fill(empty, data.values[:, kept], data.weights, data.is_sparse))
        whole = header(data.attributes, data.class_position, data.relation)
        return classifier if kept == every else _behind_filter(classifier, whole, kept), whole


def write_weka_model(model: Any, header: Any, path: Path) -> None:
    with using_java(), atomic(path) as draft:
        objects = java_class("java.lang.Object")[:]([model, header])
        java_class("weka.core.SerializationHelper").writeAll(str(draft), objects)


def _behind_filter(trained: Any, header: Any, kept: list[int]) -> Any:
    keep = java_class("weka.filters.unsupervised.attribute.Remove")()
    keep.setAttributeIndices(",".join(str(j + 1) for j in kept))
    keep.setInvertSelection(True)
    # The wrapper would reseed and resample for its classifier, so it is built round a stand-in.
    wrapper = java_class("weka.classifiers.meta.FilteredClassifier")()
    wrapper.setFilter(keep)
    wrapper.setClassifier(java_class("weka.classifiers.rules.ZeroR")())
    wrapper.buildClassifier(header)
    wrapper.setClassifier(trained)
    return wrapper

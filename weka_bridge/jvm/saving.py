"""Weka's own .model files. They are written here, and only ever opened by Weka."""

from pathlib import Path
from typing import Any

import jpype
import numpy as np

from weka_bridge.dataset import Dataset
from weka_bridge.files import write
from weka_bridge.files.output import atomic
from weka_bridge.jvm.calls import using_java
from weka_bridge.jvm.installation import weka_command
from weka_bridge.jvm.runtime import java_class
from weka_bridge.jvm.transfer import header
from weka_bridge.progress import note


def write_for_file(classifier: Any, data: Dataset, path: Path) -> None:
    """Write a trained Java classifier so that Weka can apply it to `data`, and say how.

    Weka wants every column of the file, in its place and of its type, so columns that were left
    out of learning go to a filter in front of the model. If Weka would not read that file as we
    did, the rows go to `rows_beside(path)`.
    """
    kept = sorted([*data.features, data.class_position])
    with using_java():
        whole = header(data.attributes, data.class_position, data.relation)
        is_all = len(kept) == len(data.attributes)
        model = classifier if is_all else _behind_filter(classifier, whole, kept)
        if data.positive and data.positive.threshold:
            model = _behind_threshold(model, whole, data.positive.code, data.positive.threshold)
            note("To keep the threshold, the model gives Weka classes without their probabilities.")
        write_weka_model(model, whole, path)
        name, rows = model.getClass().getName(), data.path
        if not _weka_reads_alike(data, whole, kept):
            write(data, rows := rows_beside(path))
            note(f"Wrote the training rows to {rows}, with the header that the model expects.")
    texts = (text for attribute in data.attributes for text in (attribute.name, *attribute.labels))
    if max("".join(texts), default="") > "\xff":
        note("For Weka on Windows to read these labels, set fileEncoding=utf-8 in its RunWeka.ini.")
    words = ["weka.Run", name, "-l", path, "-T", rows, "-p", "0"]
    if data.class_position != len(data.attributes) - 1:
        words += ["-c", data.class_position + 1]
    if any(attribute.kind == "date" for attribute in data.attributes):
        words.insert(0, "-Duser.timezone=UTC")
    note(f"This is Weka's own .model, for Weka to open: {weka_command(*words)}")


def rows_beside(model: Path) -> Path:
    return model.with_name(f"{model.name}.arff")


def write_weka_model(model: Any, header: Any, path: Path) -> None:
    with using_java(), atomic(path) as draft:
        objects = java_class("java.lang.Object")[:]([model, header])
        java_class("weka.core.SerializationHelper").writeAll(str(draft), objects)


def _weka_reads_alike(data: Dataset, whole: Any, kept: list[int]) -> bool:
    """In whatever encoding: Weka's Windows launcher takes all files for Windows-1252."""
    if data.path is None or data.path.suffix != ".arff":
        return False
    ascii_only = java_class("java.nio.charset.StandardCharsets").US_ASCII
    try:
        file = java_class("java.io.File")(str(data.path.resolve())).toPath()
        with java_class("java.nio.file.Files").newBufferedReader(file, ascii_only) as reader:
            theirs = java_class("weka.core.Instances")(reader)
        theirs.setClassIndex(data.class_position)
    except jpype.JException:
        return False
    return theirs.equalHeaders(whole) and all(
        np.array_equal(theirs.attributeToDoubleArray(j), data.values[:, j], equal_nan=True)
        for j in kept
    )


def _behind_threshold(trained: Any, header: Any, code: int, threshold: float) -> Any:
    """Weka has no threshold, but it can choose the class of least expected cost."""
    k, slight = header.numClasses(), 1e-9
    costs = slight * (1 - np.eye(k))  # so that among the other classes the likeliest is chosen
    costs[code], costs[:, code] = 1 - threshold + 2 * slight, threshold
    costs[code, code] = 0
    matrix = java_class("weka.classifiers.CostMatrix")(k)
    for (actual, predicted), cost in np.ndenumerate(costs):
        matrix.setElement(int(actual), int(predicted), float(cost))
    wrapper = java_class("weka.classifiers.meta.CostSensitiveClassifier")()
    wrapper.setCostMatrix(matrix)
    wrapper.setMinimizeExpectedCost(True)
    wrapper.setClassifier(trained)
    return wrapper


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

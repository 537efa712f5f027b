"""Tables to Weka's `Instances`, in a fixed number of calls whatever the number of rows."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any

import jpype
import numpy as np

from pycore.schema import Column, Floats, Ints, Table, Target
from weka_bridge.dataset import Attribute
from weka_bridge.files.dates import DEFAULT_PATTERN
from weka_bridge.jvm.calls import as_interface
from weka_bridge.jvm.runtime import java_class


def to_instances(table: Table, target: Target | None = None) -> Any:
    """The rows with their gaps and weights; the class, if given, comes last."""
    attributes = tuple(map(attribute_of, table.columns))
    if target is None:
        return fill(header(attributes), table.values, np.ones(len(table)))
    empty = header((*attributes, attribute_of(Column(target.name, target.labels))), len(attributes))
    return fill(empty, with_class(table, target.codes, len(attributes)), target.weights)


def with_class(table: Table, codes: Ints, position: int) -> Floats:
    return np.insert(table.values, position, np.where(codes < 0, np.nan, codes), axis=1)


def attribute_of(column: Column) -> Attribute:
    if column.labels is None:
        return Attribute(column.name, weight=column.weight)
    return Attribute(column.name, "nominal", tuple(map(str, column.labels)), weight=column.weight)


def acceptable(attributes: Iterable[Attribute], model: Any) -> tuple[Attribute, ...]:
    """Dates as numbers and weights as 1, for a learner that would refuse them."""
    dates = java_class("weka.core.Capabilities$Capability").DATE_ATTRIBUTES
    takes_weights = isinstance(model, java_class("weka.core.WeightedAttributesHandler"))

    def adapted(attribute: Attribute) -> Attribute:
        if attribute.kind == "date" and not model.getCapabilities().handles(dates):
            attribute = replace(attribute, kind="numeric")
        is_fine = takes_weights or attribute.weight == 1
        return attribute if is_fine else replace(attribute, weight=1.0)

    return tuple(map(adapted, attributes))


@lru_cache(maxsize=32)
def header(attributes: tuple[Attribute, ...], class_index: int = -1, relation: str = "data") -> Any:
    """`Instances` without rows; with a `class_index` of -1, without a class."""
    made = java_class("java.util.ArrayList")()
    taken: set[str] = set()
    for attribute in attributes:
        while attribute.name in taken:  # a feature may be called "class", as a nameless y is
            attribute = replace(attribute, name=f"{attribute.name}_")
        taken.add(attribute.name)
        made.add(_java_attribute(attribute))
    instances = java_class("weka.core.Instances")(relation, made, 0)
    instances.setClassIndex(class_index)
    return instances


def fill(empty: Any, values: Floats, weights: Floats, is_sparse: bool = False) -> Any:
    """A copy of a header, holding these rows."""
    instances = java_class("weka.core.Instances")(empty, len(values))
    if len(values):
        rows = jpype.JArray.of(np.ascontiguousarray(values))
        row_at = (
            _row_maker(is_sparse)
            .bindTo(jpype.JArray.of(np.ascontiguousarray(weights)))
            .bindTo(rows)
        )
        made = jpype.JArray(java_class("java.lang.Object"))(len(values))
        java_class("java.util.Arrays").setAll(
            made, as_interface("java.util.function.IntFunction", row_at)
        )
        instances.addAll(java_class("java.util.Arrays").asList(made))
    return instances


@cache
def _row_maker(is_sparse: bool) -> Any:
    """The Java function (weights, rows, i) -> new DenseInstance(weights[i], rows[i]).

    It lets Java run the loop. A call per row from Python would wait for the GIL each time.
    """
    handles = java_class("java.lang.invoke.MethodHandles")
    signature = java_class("java.lang.invoke.MethodType").methodType
    row = java_class("weka.core.SparseInstance" if is_sparse else "weka.core.DenseInstance").class_
    vector, matrix = jpype.JDouble[:].class_, jpype.JDouble[:, :].class_
    void = java_class("java.lang.Void").TYPE
    make = handles.publicLookup().findConstructor(
        row, signature(void, jpype.JDouble.class_, vector)
    )
    make = handles.collectArguments(make, 1, handles.arrayElementGetter(matrix))
    make = handles.collectArguments(make, 0, handles.arrayElementGetter(vector))
    wanted = signature(row, vector, matrix, jpype.JInt.class_)
    return handles.permuteArguments(make, wanted, 0, 2, 1, 2)


def _java_attribute(attribute: Attribute) -> Any:
    new = java_class("weka.core.Attribute")
    if attribute.kind == "nominal":
        labels = java_class("java.lang.String")[:](list(attribute.labels))
        made = new(attribute.name, java_class("java.util.Arrays").asList(labels))
    elif attribute.kind == "date":
        made = new(attribute.name, attribute.date_format or DEFAULT_PATTERN)
    else:
        made = new(attribute.name, attribute.kind == "string")
    if attribute.weight != 1:
        made.setWeight(attribute.weight)
    return made

"""Changing what columns are: another kind, or another data set's attributes."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from pycore.schema import Floats
from weka_bridge.dataset import Attribute, Dataset
from weka_bridge.errors import InputError, UsageError
from weka_bridge.files.cells import (
    Labels,
    as_labels,
    distinct,
    is_gap,
    listing,
    parse_number,
    recode,
    shorten,
)
from weka_bridge.files.dates import DateFormat

_MOST_CLASS_CODES = 100


def retype(
    data: Dataset, columns: Iterable[str | int], kind: Literal["nominal", "numeric"]
) -> Dataset:
    """The same data with these columns nominal, or numeric."""
    changing = {j for j in map(data.position, columns) if data.attributes[j].kind != kind}
    if not changing:
        return data
    attributes, values = list(data.attributes), data.values.copy(order="K")
    for j in changing:
        old = attributes[j]
        attributes[j] = Attribute(old.name, kind, weight=old.weight)
        if kind == "nominal":
            labels, values[:, j] = as_labels(old, values[:, j])
            attributes[j] = replace(attributes[j], labels=tuple(labels))
        else:
            values[:, j] = _as_numbers(data, j, attributes[j])
    return replace(data, attributes=tuple(attributes), values=values)


def with_class_labels(data: Dataset) -> Dataset:
    """Where no type is declared, a class of a few small whole numbers is nominal."""
    if data.class_attribute.kind != "numeric":
        return data
    found = np.array(distinct(data.values[:, data.class_position])[0])
    are_few = len(found) <= min(_MOST_CLASS_CODES, max(10, len(data) // 2))
    are_small = ((found == found.round()) & (np.abs(found) < 10_000)).all()
    return retype(data, [data.class_attribute.name], "nominal") if are_few and are_small else data


def arranged(data: Dataset) -> Dataset:
    """Without the ignored columns, and with the class last."""
    order = sorted(range(len(data.attributes)), key=lambda j: j == data.class_index)
    kept = [j for j in order if j not in data.ignored]
    if not kept:
        raise UsageError("Every column is ignored. Keep at least one.")
    attributes = tuple(data.attributes[j] for j in kept)
    return replace(
        data, attributes=attributes, values=data.values[:, kept], class_index=-1, ignored=()
    )


def match(data: Dataset, reference: Dataset) -> Dataset:
    """`data` in the attributes of `reference`, matched by name and label."""
    position = match_names([attribute.name for attribute in data.attributes], reference)
    needed = (reference.attributes[j].name for j in reference.features)
    if absent := [name for name in needed if name not in position]:
        raise InputError(
            data.source,
            f"it lacks the column {listing(absent)}, which the training data has. "
            "Add it; it may be all missing.",
        )
    attributes, notes = list(reference.attributes), list(data.notes)
    values = np.full((len(data), len(attributes)), np.nan, order="F")
    features = set(reference.features)
    for k, wanted in enumerate(reference.attributes):
        if wanted.name not in position:
            continue
        j = position[wanted.name]
        is_class = wanted is reference.class_attribute
        if not is_class and k not in features:  # not learnt from, so it need not agree
            attributes[k] = replace(data.attributes[j], name=wanted.name)
            values[:, k] = data.values[:, j]
        elif wanted.kind != "nominal":
            values[:, k] = _as_numbers(data, j, wanted)
        else:
            values[:, k], unknown = _as_codes(data, j, wanted)
            if unknown and is_class:
                attributes[k] = replace(wanted, labels=(*wanted.labels, *unknown))
                notes.append(f"Classes that the training data lacks: {listing(unknown)}.")
            elif unknown:
                values[values[:, k] >= len(wanted.labels), k] = np.nan
                notes.append(
                    f"In {shorten(wanted.name)}, labels that the training data lacks "
                    f"count as missing: {listing(unknown)}."
                )
    return replace(
        data,
        attributes=tuple(attributes),
        values=values,
        class_index=reference.class_index,
        ignored=reference.ignored,
        notes=tuple(notes),
    )


def match_names(names: list[str], reference: Dataset) -> dict[str, int]:
    """Where each of the reference's columns stands among `names`, whatever its letter case."""
    wanted = [attribute.name for attribute in reference.attributes]
    return {name: j for name, j in zip(wanted, _find_all(wanted, names), strict=True) if j >= 0}


def _find_all(texts: list[str], among: Sequence[str], declared: Iterable[str] = ()) -> list[int]:
    """Each text's position, or -1. Whoever has both 'ab' and 'AB' means two things by them."""
    known, own = Labels(among), {*texts, *declared}
    found = zip(texts, map(known.find, texts), strict=True)
    return [-1 if k is None or (among[k] != text and among[k] in own) else k for text, k in found]


def _used_labels(data: Dataset, j: int) -> tuple[list[str], Floats]:
    """Only the labels that some row has, and each row's position among them."""
    labels, codes = as_labels(data.attributes[j], data.values[:, j])
    used, codes = distinct(codes)
    return [labels[int(k)] for k in used], codes


def _as_codes(data: Dataset, j: int, wanted: Attribute) -> tuple[Floats, list[str]]:
    """Positions among the wanted labels followed by the unknown ones, and the unknown ones."""
    labels, codes = _used_labels(data, j)
    attribute = data.attributes[j]
    meanings = np.array(_find_all(labels, wanted.labels, attribute.labels), dtype=float)
    unknown = [label for label, k in zip(labels, meanings, strict=True) if k < 0]
    meanings[meanings < 0] = len(wanted.labels) + np.arange(len(unknown))
    return recode(codes, meanings), unknown


def _as_numbers(data: Dataset, j: int, wanted: Attribute) -> Floats:
    if data.attributes[j].kind in ("numeric", "date"):
        return data.values[:, j]
    labels, codes = _used_labels(data, j)
    dates = DateFormat(wanted.date_format) if wanted.kind == "date" else None

    def number(text: str) -> float:
        value = np.nan if is_gap(text) else dates.parse(text) if dates else parse_number(text)
        if value is None:
            raise ValueError(f"{shorten(text)} is not a number.")
        return value

    try:
        return recode(codes, [number(label.strip()) for label in labels])
    except ValueError as error:
        cause = f"{shorten(wanted.name)} must be {wanted.kind}, but {error} Correct it, or write ?."
        raise InputError(data.source, cause) from None

"""Changing what columns are: another kind, or another data set's attributes."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import compress
from typing import Literal

import numpy as np

from pycore.errors import Refusal
from pycore.matching import distinct, match_labels, match_names, match_numbers, parse_number, recode
from pycore.schema import Floats
from weka_bridge.dataset import Attribute, Dataset
from weka_bridge.errors import InputError, UsageError
from weka_bridge.files.cells import GAPS, as_labels, listing, shorten
from weka_bridge.files.dates import DAY_PATTERN, DateFormat
from weka_bridge.reading import ReadOptions

UNKNOWN_LABELS = "labels that the training data lacks count as missing"
_MOST_CLASS_CODES = 100
_FEWEST_IDENTIFIERS = 30


def without_gaps(data: Dataset, options: ReadOptions) -> Dataset:
    """With the declared gaps blank, and gone from the labels. Numbers and dates match by value."""
    if not options.gap:
        return data
    attributes, values = list(data.attributes), data.values.copy(order="K")
    for j, attribute in enumerate(data.attributes):
        texts = options.gaps_in(attribute.name)
        codes = [x for x in map(parse_number, texts) if x is not None]
        if attribute.kind == "numeric":
            values[np.isin(values[:, j], codes), j] = np.nan
        elif attribute.kind == "date":
            forms = map(DateFormat, (attribute.date_format, DAY_PATTERN))
            dates = [form.parse(text) for form in forms for text in texts if form.fits(text)]
            values[np.isin(values[:, j], dates), j] = np.nan
        elif texts and attribute.labels:
            is_real = [not (x in texts or parse_number(x) in codes) for x in attribute.labels]
            values[:, j] = recode(values[:, j], np.where(is_real, np.cumsum(is_real) - 1, np.nan))
            attributes[j] = replace(attribute, labels=tuple(compress(attribute.labels, is_real)))
    return replace(data, attributes=tuple(attributes), values=values)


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


def with_free_text(data: Dataset, among: Iterable[int]) -> Dataset:
    """Names, ids and comments are strings: nearly every row has a label of its own."""
    attributes = list(data.attributes)
    for j in among:
        count = len(attributes[j].labels)
        is_free = (
            count >= _FEWEST_IDENTIFIERS and count >= 0.9 * np.isfinite(data.values[:, j]).sum()
        )
        if is_free and j != data.class_index:
            attributes[j] = replace(attributes[j], kind="string")
    return replace(data, attributes=tuple(attributes))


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


def match(data: Dataset, reference: Dataset, options: ReadOptions) -> Dataset:
    """`data` in the attributes of `reference`, matched by name and label."""
    names, wanted = ([a.name for a in each.attributes] for each in (data, reference))
    learnt = {k for k in reference.features if wanted[k] not in options.ignore}
    try:
        position = match_names(names, wanted, needed=[wanted[k] for k in sorted(learnt)])
    except Refusal as error:
        more = "" if set(names) & set(wanted) else " If the file has no names, add --no-header."
        raise InputError(data.source, f"{error} It has {listing(names, 5)}.{more}") from None
    own = list(data.attributes)
    for name, j in position.items():
        own[j] = replace(own[j], name=name)
    data = without_gaps(replace(data, attributes=tuple(own)), options)

    attributes, notes = list(reference.attributes), list(data.notes)
    values = np.full((len(data), len(attributes)), np.nan, order="F")
    features = set(reference.features)
    for k, like in enumerate(reference.attributes):
        if like.name not in position or (k in features and k not in learnt):
            continue
        j = position[like.name]
        if k != reference.class_index and k not in features:  # so it need not agree
            attributes[k], values[:, k] = data.attributes[j], data.values[:, j]
        elif like.kind != "nominal":
            values[:, k] = _as_numbers(data, j, like)
        else:
            given, codes = as_labels(data.attributes[j], data.values[:, j])
            values[:, k], unknown = match_labels(codes, given, like.labels)
            notes += _respellings(like, given, codes, values[:, k])
            if unknown and k == reference.class_index:
                attributes[k] = replace(like, labels=(*like.labels, *unknown))
                notes.append(f"Classes that the training data lacks: {listing(unknown)}.")
            elif unknown:
                values[values[:, k] >= len(like.labels), k] = np.nan
                notes.append(f"In {shorten(like.name)}, {UNKNOWN_LABELS}: {listing(unknown)}.")
    return replace(
        data,
        attributes=tuple(attributes),
        values=values,
        class_index=reference.class_index,
        ignored=reference.ignored,
        notes=tuple(notes),
        options=options,
    ).with_gaps()


def _respellings(
    like: Attribute, given: Sequence[str], codes: Floats, matched: Floats
) -> list[str]:
    """A note on the first label that was matched to another word than itself."""
    is_known = matched < len(like.labels)
    used, rows = np.unique(codes[is_known], return_index=True)
    for code, k in zip(used, matched[is_known][rows], strict=True):
        text, label = given[int(code)], like.labels[int(k)]
        if text != label and None in (parse_number(text), parse_number(label)):
            return [f"In {shorten(like.name)}, {shorten(text)} was read as {shorten(label)}."]
    return []


def _as_numbers(data: Dataset, j: int, wanted: Attribute) -> Floats:
    if data.attributes[j].kind in ("numeric", "date"):
        return data.values[:, j]
    used, codes = distinct(data.values[:, j])
    labels = [data.attributes[j].labels[int(k)].strip() for k in used]
    try:
        if wanted.kind == "date":
            parse = DateFormat(wanted.date_format).parse
            return recode(codes, [np.nan if text in GAPS else parse(text) for text in labels])
        return match_numbers(codes, ["nan" if x in GAPS else x for x in labels], wanted.name)
    except Refusal as error:
        remedy = (
            f"Correct it in {shorten(wanted.name)}, or if it means no value, name it with --gap."
        )
        raise InputError(data.source, f"{error} {remedy}") from None

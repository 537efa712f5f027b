"""A CSV, TSV or Excel file as a Dataset, with notes on what had to be decided."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from weka_bridge.dataset import Attribute, Dataset
from weka_bridge.files import limits
from weka_bridge.files.cells import brief_notes, listing, shorten
from weka_bridge.files.columns import match_names, with_class_labels
from weka_bridge.files.tables import delimited, kinds, workbook
from weka_bridge.files.tables.grid import TextTable
from weka_bridge.files.tables.kinds import Typed
from weka_bridge.files.tables.text_column import TextColumn
from weka_bridge.reading import ReadOptions


def read_table(path: Path, name: str, options: ReadOptions) -> Dataset:
    grid, separator = _grid(path, options)
    data = _blank(grid, path, name)
    data = data if options.class_column is None else data.with_class(options.class_column)
    class_index = data.class_index
    nominal, numeric, ignored = (
        set(map(data.position, names))
        for names in (options.nominal, options.numeric, options.ignore)
    )
    columns = [
        TextColumn(name, texts, grid.lines, path)
        for name, texts in zip(grid.names, grid.columns, strict=True)
    ]
    measured = [c for j, c in enumerate(columns) if j not in nominal and j not in ignored]
    decimal = options.decimal or kinds.decimal_mark(measured, separator)
    remarks: list[str] = []

    def typed(j: int, column: TextColumn) -> Typed:
        if j in nominal:
            return kinds.as_nominal(column)
        if j in numeric:
            return kinds.as_numeric(column, decimal, remarks)
        if j == 0 and grid.has_row_names and class_index:
            remarks.append("The first column has no name, so it was taken for row names.")
            return kinds.as_string(column)
        if j in ignored:
            return kinds.as_is(column)
        attribute, values = kinds.guess(column, decimal, options.date_format, remarks)
        if j != class_index and kinds.is_free_text(attribute, values):
            return replace(attribute, kind="string"), values
        remarks.extend(kinds.near_twins(attribute))
        return attribute, values

    data = _filled(data, [typed(j, column) for j, column in enumerate(columns)])
    data = data if class_index in numeric else with_class_labels(data)
    notes = [*grid.notes, _summary(data, path, decimal), *brief_notes(remarks)]
    return replace(data, notes=tuple(notes))


def read_table_like(path: Path, name: str, reference: Dataset) -> Dataset:
    """Columns that the reference learns from get its kinds; nothing is guessed."""
    is_nameless = all(a.name == f"column{j + 1}" for j, a in enumerate(reference.attributes))
    grid, separator = _grid(path, ReadOptions(header=not is_nameless))
    if is_nameless and match_names(grid.columns[0][:1].to_pylist(), reference):
        grid, separator = _grid(path, ReadOptions(header=True))
    position = match_names(grid.names, reference)
    learnt = [reference.class_attribute, *(reference.attributes[j] for j in reference.features)]
    likes = [Attribute(name, "string") for name in grid.names]
    for attribute in learnt:
        if attribute.name in position:
            likes[position[attribute.name]] = attribute
    pairs = [
        (TextColumn(name, texts, grid.lines, path, like.labels), like)
        for name, texts, like in zip(grid.names, grid.columns, likes, strict=True)
    ]
    decimal = kinds.decimal_mark([c for c, like in pairs if like.kind == "numeric"], separator)
    remarks: list[str] = []

    def typed(column: TextColumn, like: Attribute) -> Typed:
        if like.kind == "numeric":
            return kinds.as_numeric(column, decimal, remarks)
        if like.kind == "date":
            return kinds.as_dates(column, like.date_format) or kinds.as_is(column)
        return kinds.as_string(column)

    data = _filled(_blank(grid, path, name), [typed(*pair) for pair in pairs])
    return replace(data, notes=(*grid.notes, *brief_notes(remarks)))


def _grid(path: Path, options: ReadOptions) -> tuple[TextTable, str]:
    if path.suffix.lower() == ".xlsx":
        return workbook.read_grid(path, options), ""
    return delimited.read_grid(path, options.header)


def _blank(grid: TextTable, path: Path, name: str) -> Dataset:
    """The names and the shape, by which columns can be looked up before they have kinds."""
    values = np.empty((len(grid.lines), len(grid.names)), order="F")
    attributes = tuple(map(Attribute, grid.names))
    return Dataset(name, name, attributes, values, np.ones(len(values)), path=path)


def _filled(blank: Dataset, columns: Sequence[Typed]) -> Dataset:
    for j, (attribute, values) in enumerate(columns):
        if attribute.kind == "nominal":
            limits.check_labels(blank.source, attribute.name, len(attribute.labels))
        blank.values[:, j] = values
    return replace(blank, attributes=tuple(attribute for attribute, _ in columns))


def _summary(data: Dataset, path: Path, decimal: str) -> str:
    parts = [f"the class is {shorten(data.class_attribute.name)}"]
    for kind in ("nominal", "date"):
        if names := [attribute.name for attribute in data.attributes if attribute.kind == kind]:
            parts.append(f"{kind}: {listing(names, 20)}")
    if decimal == "comma":
        parts.append("the decimal mark is a comma")
    return f"In {path.name}, {'; '.join(parts)}. Change this with -c, --nominal or --numeric."

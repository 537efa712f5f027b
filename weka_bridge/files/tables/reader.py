"""A CSV, TSV or Excel file as a Dataset, with notes on what had to be decided."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from pycore.matching import match_names
from weka_bridge.dataset import Attribute, Dataset
from weka_bridge.errors import InputError
from weka_bridge.files.cells import GAPS, brief_notes, listing, shorten
from weka_bridge.files.columns import with_class_labels, with_free_text
from weka_bridge.files.tables import delimited, kinds, numbers, workbook
from weka_bridge.files.tables.grid import TextTable
from weka_bridge.files.tables.kinds import Typed, Typist
from weka_bridge.files.tables.text_column import QUOTED_NA, TextColumn
from weka_bridge.reading import ReadOptions


def read_table(path: Path, name: str, options: ReadOptions) -> Dataset:
    grid = _grid(path, options, ())
    data = _untyped(grid, path, name)
    data = data if options.class_column is None else data.with_class(options.class_column)
    options = options.naming(data.name_of)
    ignored = {data.name_of(x) for x in (*options.ignore, options.group) if x is not None}
    columns = _text_columns(grid, path, options, {})
    measured = [c for c in columns.values() if c.name not in (*options.nominal, *ignored)]
    has_points = not ignored.issuperset(grid.pointed)
    decimal = (
        options.decimal
        or kinds.proven_mark(measured, grid.separator, has_points, are_numbers=False)
        or kinds.unproven_mark(measured, grid.separator)
    )
    typist = Typist(decimal, options.percent or grid.percent or "points", options.date_format)
    guessed = []

    def typed(j: int, column: TextColumn) -> Typed:
        if column.name in options.nominal:
            return kinds.as_nominal(column)
        if column.name in options.numeric:
            return typist.as_numeric(column)
        if j == 0 and grid.has_row_names and data.class_index:
            typist.notes.append("The first column has no name, so it was taken for row names.")
            return kinds.as_string(column)
        if column.name in ignored:
            return kinds.as_unlearnt(column)
        guessed.append(j)
        return typist.guess(column)

    data = _with_kinds(data, columns, typed)
    data = with_free_text(data, guessed)
    data = data if data.class_attribute.name in options.numeric else with_class_labels(data)
    nominal = [j for j in guessed if data.attributes[j].kind == "nominal"]
    remarks = typist.notes + [x for j in nominal for x in kinds.near_twins(data.attributes[j])]
    notes = [*grid.notes, _summary(data, path, decimal), *brief_notes(remarks)]
    if with_na := [columns[j].name for j in nominal if columns[j].lost_na]:
        notes.append(f"In {listing(with_na)}, NA is a gap. If it is a label, add --not-gap NA.")
    found = {"percent": grid.percent, "decimal": "comma" if decimal == "comma" else None}
    return replace(data, notes=tuple(notes), options=ReadOptions.of(found | typist.found))


def read_table_like(
    path: Path, name: str, reference: Dataset, options: ReadOptions, decimal: str | None
) -> Dataset:
    """Columns that the reference learns from get its kinds; nothing is guessed.

    `decimal` overrules the file, and the one in `options` only settles a doubt.
    """
    known = [attribute.name for attribute in reference.attributes]
    learnt = [reference.attributes[j] for j in (reference.class_position, *reference.features)]
    likes = {like.name: like for like in learnt if like.name not in options.ignore}
    numeric = tuple(name for name, like in likes.items() if like.kind == "numeric")
    grid = _grid(path, replace(options, decimal=decimal, numeric=numeric), known)
    if grid.percent and not options.percent:
        cause = "it has percentages, and the training data does not tell if 22% was 22 or 0.22."
        raise InputError(path, f"{cause} Say which with --percent points or --percent fraction.")
    names = list(grid.names)
    for wanted, j in match_names(names, known).items():
        names[j] = wanted
    if not grid.has_names and len(names) == len(known):
        names = known
    elif not grid.has_names and len(names) == len(known) - 1 == len(reference.features):
        names = [known[j] for j in reference.features]
    notes = list(grid.notes)
    if not grid.has_names and names != grid.names:
        notes.append(f"{path.name} has no names, so its columns were matched by position.")
    grid = replace(grid, names=names)
    columns = _text_columns(grid, path, options, likes)
    kind_of = {name: like.kind for name, like in likes.items()}
    measured = [column for column in columns.values() if kind_of.get(column.name) == "numeric"]
    decimal = (
        decimal
        or kinds.proven_mark(measured, grid.separator, bool(grid.pointed), are_numbers=True)
        or kinds.unproven_mark(measured, grid.separator, options.decimal)
    )
    typist = Typist(decimal, options.percent or "points", options.date_format)

    def typed(_: int, column: TextColumn) -> Typed:
        kind = kind_of.get(column.name)
        if kind == "numeric" and not column.matches("(?i)^(true|false)$").any():
            return typist.as_numeric(column)
        if kind == "date":
            own = replace(typist, date_format=typist.date_format or likes[column.name].date_format)
            return own.as_dates(column) or kinds.as_unlearnt(column)
        return kinds.as_string(column)

    data = _with_kinds(_untyped(grid, path, name), columns, typed)
    return replace(data, notes=(*notes, *brief_notes(typist.notes)))


def _grid(path: Path, options: ReadOptions, known: Sequence[str]) -> TextTable:
    is_workbook = path.suffix.lower() == ".xlsx"
    return (workbook if is_workbook else delimited).read_grid(path, options, known)


def _text_columns(
    grid: TextTable, path: Path, options: ReadOptions, likes: Mapping[str, Attribute]
) -> dict[int, TextColumn]:
    """The columns that are not numbers yet, by position, each with its gaps."""
    body, columns = grid.body, {}
    na_labels, has_quoted_gaps = _meaning_of_na(grid)
    for j, texts in enumerate(body.texts):
        if texts is None:
            continue
        name = grid.names[j]
        labels = {*likes[name].labels} if name in likes else set()
        labels |= {"NA"} if j in na_labels else set()
        labels -= {"", "?", "NA"} if grid.quotes_labels else {"", "?"}
        gaps = (GAPS - labels - options.not_gaps_in(name)) | options.gaps_in(name)
        if "NA" in options.gaps_in(name) or (has_quoted_gaps and "NA" in gaps):
            gaps.add(QUOTED_NA)
        columns[j] = TextColumn(name, texts, body.values[:, j], gaps, body.lines, path)
        columns[j].takes_bounds = name in options.numeric
    return columns


def _meaning_of_na(grid: TextTable) -> tuple[Collection[int], bool]:
    """The columns where a bare NA is a label, and whether NA is a gap even in quotes."""
    among_codes, is_gap, is_gap_in_quotes = set(), grid.has_na_in_floats, False
    for j, texts in enumerate(x or [] for x in grid.body.texts):
        is_bare, is_quoted = "NA" in texts, QUOTED_NA in texts
        if is_bare or is_quoted:
            others = set(texts[:1000]) - GAPS - {QUOTED_NA}
            if len(others) > 1 and all(len(x) == 2 and x.isalpha() and x.isupper() for x in others):
                among_codes.add(j)
            else:
                is_gap |= is_bare
                is_gap_in_quotes |= (
                    is_quoted and bool(others) and all(map(numbers.looks_numeric, others))
                )
    return () if is_gap else among_codes, is_gap_in_quotes


def _untyped(grid: TextTable, path: Path, name: str) -> Dataset:
    """Its columns can be looked up by name, but those of texts have yet to get their kinds."""
    attributes, values = tuple(map(Attribute, grid.names)), grid.body.values
    return Dataset(name, name, attributes, values, np.ones(len(values)), path=path)


def _with_kinds(
    data: Dataset, columns: Mapping[int, TextColumn], typed: Callable[[int, TextColumn], Typed]
) -> Dataset:
    """The columns' cells are those of `data`, which so change in place."""
    attributes = list(data.attributes)
    for j, column in columns.items():
        attributes[j], values = typed(j, column)
        column.overwrite(values)
    return replace(data, attributes=tuple(attributes))


def _summary(data: Dataset, path: Path, decimal: str) -> str:
    parts = [f"the class is {shorten(data.class_attribute.name)}"]
    for kind in ("nominal", "date"):
        if names := [attribute.name for attribute in data.attributes if attribute.kind == kind]:
            parts.append(f"{kind}: {listing(names, 20)}")
    if decimal == "comma":
        parts.append("the decimal mark is a comma")
    return f"In {path.name}, {'; '.join(parts)}. Change this with -c, --nominal or --numeric."

"""Multiple imputation: several completed tables, which differ as much as the gaps are unknown."""

from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from pycore.errors import Refusal
from pycore.impute import MICE, as_treatment
from pycore.impute.base import MAX_LABELS, no_classes
from pycore.schema import Floats
from weka_bridge import files
from weka_bridge.api.impute import note_what_is_left, to_treat
from weka_bridge.catalogue.notation import make_treatment
from weka_bridge.dataset import Attribute, Dataset
from weka_bridge.errors import InputError, UsageError, check_whole
from weka_bridge.files.output import PathLike
from weka_bridge.measures.guards import subject_column
from weka_bridge.progress import Progress, counting, note, silent

INDEX_NAMES = (".imp", ".id")  # R's mice's, for the table's number and the row's
MAX_CELLS = 200_000_000


def impute_many(
    data: files.Source,
    m: int = 5,
    treatment: str | MICE = "mice",
    *,
    output: PathLike | None = None,
    seed: int = 1,
    progress: Progress = silent,
    **reading: Any,
) -> list[pd.DataFrame]:
    """Draw `m` completed tables. Analyse each, and combine the results with `pool`.

    Every column is filled from all the others, the class included. A DataFrame comes back with
    its own index and types. `treatment` is mice, with any options. `output` gets the long form:
    the table as given, then each completed one, numbered in the columns .imp and .id.

    >>> [int(table.isna().sum().sum()) for table in impute_many("labor", 3)]
    [0, 0, 0]
    """
    if not isinstance(m, Integral) or m < 2:
        raise UsageError(f"Multiple imputation needs 2 tables or more, such as 20; not {m!r}.")
    check_whole("The seed", seed, 0)
    imputer = as_treatment(make_treatment(treatment) if isinstance(treatment, str) else treatment)
    if not isinstance(imputer, MICE):
        raise UsageError(
            f"Multiple imputation draws its fills with mice, not {treatment}: tables of best "
            "guesses would be too alike. Leave out the treatment."
        )
    dataset = files.read(data, **reading)
    if output is not None:
        _check_output(dataset, output)
    if (m + 1) * dataset.values.size > MAX_CELLS:
        raise UsageError(f"{m:,} tables are over the limit of {MAX_CELLS:,} cells. Draw fewer.")
    work = to_treat(dataset, has_class=False)
    table, target = work.table(), no_classes(work.weights)
    given = dataset.values.copy()
    given[:, work.features] = table.values
    completed = []
    for draw in counting(np.random.SeedSequence(seed).generate_state(m).tolist(), m, progress):
        try:
            filled = imputer.set_params(random_state=draw).treat_once(table, target)
        except Refusal as error:
            raise InputError(dataset.source, str(error)) from None
        completed.append(given.copy())
        completed[-1][:, work.features] = filled.values
    note_what_is_left(dataset, work, completed[0])
    if subject := subject_column(dataset):
        note(
            f"{subject!r} seems to identify subjects with several rows, but the fills take each "
            "row as independent, so pooled intervals can be too narrow. Give each subject one "
            "row, with a column for each visit, or use a multilevel imputer."
        )
    for j in np.flatnonzero((table.levels > MAX_LABELS) & np.isnan(table.values).any(axis=0)):
        note(
            f"{table.columns[j].name!r} has over {MAX_LABELS} labels, so its fills are drawn "
            "without regard to the other columns. Group its labels before you analyse it."
        )
    if output is not None:
        # R would take an empty cell for a label, and so never look at its fills.
        clashing = [a.name for a in dataset.attributes if "NA" in a.labels]
        files.write(_long_form(dataset, [given, *completed]), output, gap="" if clashing else "NA")
        if clashing:
            note(f'{clashing[0]!r} has the label NA. In R, read a CSV file with na.strings = "".')
    if isinstance(data, pd.DataFrame) and data.shape == given.shape:
        return [_like(data, given, values) for values in completed]
    return [replace(dataset, values=values).to_frame() for values in completed]


def _check_output(dataset: Dataset, output: PathLike) -> None:
    files.check_target(output, [dataset.path])
    if taken := [a.name for a in dataset.attributes if a.name in INDEX_NAMES]:
        raise InputError(
            dataset.source, f"it already has a column {taken[0]!r}. Give the original table."
        )


def _like(frame: pd.DataFrame, given: Floats, completed: Floats) -> pd.DataFrame:
    """Every fill is a known cell of its column, so it is copied from there, type and all."""
    result = frame.copy()
    for j, (before, after) in enumerate(zip(given.T, completed.T, strict=True)):
        if (filled := np.isnan(before) & ~np.isnan(after)).any():
            order, rows = before.argsort(), np.arange(len(frame))
            rows[filled] = order[before[order].searchsorted(after[filled])]
            result.isetitem(j, frame.iloc[rows, j].set_axis(frame.index))
    return result


def _long_form(dataset: Dataset, tables: list[Floats]) -> Dataset:
    values = np.vstack(tables)
    numbers, rows = np.divmod(np.arange(len(values)), len(dataset))
    return Dataset(
        dataset.name,
        dataset.relation,
        (*map(Attribute, INDEX_NAMES), *dataset.attributes),
        np.column_stack([numbers, rows + 1, values]),
        np.tile(dataset.weights, len(tables)),
    )

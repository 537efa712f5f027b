"""Blanking cells of a data set, for experiments."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pycore.errors import Refusal
from pycore.missingness import draw_mask
from weka_bridge import files
from weka_bridge.dataset import Dataset
from weka_bridge.errors import InputError, UsageError, check_whole
from weka_bridge.files.output import PathLike
from weka_bridge.progress import note
from weka_bridge.run.design import Masking
from weka_bridge.shown import Shown


@dataclass(frozen=True)
class Masked(Shown):
    """`rate` is the `blanked` cells' share of the observed ones that could be chosen."""

    data: Dataset
    blanked: int
    rate: float
    driver: str | None


def mask(
    data: files.Source,
    rate: float,
    mechanism: str = "mcar",
    *,
    output: PathLike | None = None,
    seed: int = 1,
    per_column: bool = False,
    columns: Sequence[str | int] = (),
    driver: str | int | None = None,
    **reading: Any,
) -> Masked:
    """Blank an exact share of the observed feature cells, and write the result to `output`.

    The class, ignored columns and string columns keep their cells. `pycore.missingness.draw_mask`
    explains the options. With the same seed these are the gaps of `compare(missing=rate)`,
    unless its guards leave a column out.

    >>> mask("iris", 0.3).blanked
    180
    """
    check_whole("The seed", seed, 0)
    mechanism = Masking(mechanism.lower(), rate).mechanism
    if driver is not None and mechanism != "mar":
        raise UsageError("Only the mechanism mar has a driver. Add --mechanism mar.")
    dataset = files.read(data, **reading)
    if output is not None:
        files.check_target(output, [dataset.path])
    note(*dataset.with_gaps().notes)
    listed = [columns] if isinstance(columns, str | int) else columns
    names = [_feature_name(dataset, column) for column in listed] or None
    driver = None if driver is None else _feature_name(dataset, driver)
    table = dataset.table()
    try:
        drawn = draw_mask(
            table, mechanism, rate, seed, per_column=per_column, columns=names, driver=driver
        )
    except Refusal as error:
        raise InputError(dataset.source, str(error)) from None
    values = dataset.values.copy()
    values[:, dataset.features] = np.where(drawn.cells, np.nan, values[:, dataset.features])
    masked = replace(dataset, values=values, notes=())
    if output is not None:
        files.write(masked, output)
    return Masked(masked, int(drawn.cells.sum()), drawn.rate, drawn.driver)


def _feature_name(dataset: Dataset, column: str | int) -> str:
    position = dataset.position(column)
    name = dataset.attributes[position].name
    if position not in dataset.features:
        raise UsageError(
            f"{name!r} is the class, ignored or a string column, so it takes no part in masking. "
            "Name a feature, or choose another class with -c."
        )
    return name

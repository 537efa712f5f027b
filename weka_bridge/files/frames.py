"""A pandas DataFrame, or a Parquet file, as a Dataset."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from pycore.matching import parse_number, recode
from pycore.schema import Table
from weka_bridge.dataset import Attribute, Dataset
from weka_bridge.errors import InputError, UsageError
from weka_bridge.files import columns, limits
from weka_bridge.files.cells import date_pattern, number_text
from weka_bridge.reading import ReadOptions

if TYPE_CHECKING:
    import pandas as pd


def from_frame(
    frame: "pd.DataFrame", name: str = "data", *, class_column: str | int | None = None
) -> Dataset:
    """Categorical, string and boolean columns are nominal, as for the estimators.

    So is a class of a few small whole numbers. The index is left out.
    """
    return read_frame(frame, name, ReadOptions(class_column=class_column))


def read_parquet(path: Path, name: str, options: ReadOptions) -> Dataset:
    """As its DataFrame, but for texts that are nearly all different, which are strings."""
    import pyarrow as pa
    from pyarrow import parquet

    try:
        with parquet.ParquetFile(path) as file:
            limits.check_shape(path, file.metadata.num_rows, file.metadata.num_columns)
            table = file.read([x for x in file.schema_arrow.names if not x.startswith("__index_")])
        for j, field in enumerate(table.schema):
            if pa.types.is_nested(field.type):
                raise InputError(path, f"{field.name!r} holds lists or records. Flatten it.")
            if pa.types.is_time(field.type):
                table = table.set_column(j, field.name, table[j].cast(pa.string()))
        frame = table.to_pandas(ignore_metadata=True, integer_object_nulls=True)
    except (pa.ArrowException, OSError) as error:
        raise InputError(path, f"this is not a readable Parquet file ({error}).") from None
    texts = [j for j, kind in enumerate(table.schema.types) if not pa.types.is_dictionary(kind)]
    return replace(columns.with_free_text(read_frame(frame, name, options), texts), path=path)


def read_frame(frame: "pd.DataFrame", name: str, options: ReadOptions) -> Dataset:
    from pycore.validation import to_table

    if not len(getattr(frame, "columns", ())):
        raise UsageError(
            f"Cannot read this {type(frame).__name__}. Give a path, a bundled set's name, "
            "a Dataset, or a DataFrame with columns."
        )
    frame = frame.rename(columns=str)
    table = to_table(frame)
    if long := _long_identifiers(frame, table):
        table = to_table(frame.astype(dict.fromkeys(long, "string")))
    attributes, values = [], np.array(table.values, order="F")
    for j, column in enumerate(table.columns):
        if column.labels is not None:
            texts = [number_text(x) if isinstance(x, float) else str(x) for x in column.labels]
            position = {text: k for k, text in enumerate(dict.fromkeys(texts))}  # 1 and "1" merge
            values[:, j] = recode(values[:, j], [position[text] for text in texts])
            attributes.append(Attribute(column.name, "nominal", tuple(position)))
        elif column.is_date:
            values[:, j] = np.floor(values[:, j])
            pattern = date_pattern(values[:, j])
            attributes.append(Attribute(column.name, "date", date_format=pattern))
        else:
            attributes.append(Attribute(column.name))
    data = Dataset(name, name, tuple(attributes), values, np.ones(len(values)))
    data = data if options.class_column is None else data.with_class(options.class_column)
    # Numbers that pandas took for text only because of a declared gap are numbers again.
    blanked = columns.without_gaps(data, options)
    numeric = [
        new.name
        for old, new, kind in zip(data.attributes, blanked.attributes, frame.dtypes, strict=True)
        if old != new and kind != "category" and None not in map(parse_number, new.labels)
    ]
    return columns.with_class_labels(columns.retype(blanked, numeric, "numeric"))


def _long_identifiers(frame: "pd.DataFrame", table: Table) -> list[str]:
    """Columns of whole numbers that a float would round."""
    from pandas.api.types import infer_dtype

    are_long = (np.abs(table.values) >= 2**53).any(axis=0)
    names = [table.columns[j].name for j in np.flatnonzero(are_long)]
    return [name for name in names if infer_dtype(frame[name]) == "integer"]

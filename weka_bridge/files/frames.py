"""A pandas DataFrame as a Dataset."""

from typing import TYPE_CHECKING

import numpy as np

from weka_bridge.dataset import Attribute, Dataset
from weka_bridge.errors import UsageError
from weka_bridge.files.cells import date_pattern, number_text, recode
from weka_bridge.files.columns import with_class_labels

if TYPE_CHECKING:
    import pandas as pd


def from_frame(
    frame: "pd.DataFrame", name: str = "data", *, class_column: str | int | None = None
) -> Dataset:
    """Categorical, string and boolean columns are nominal, as for the estimators.

    So is a class of a few small whole numbers. The index is left out.
    """
    from pycore.validation import to_table

    if not len(getattr(frame, "columns", ())):
        raise UsageError(
            f"Cannot read this {type(frame).__name__}. Give a path, a bundled set's name, "
            "a Dataset, or a DataFrame with columns."
        )
    table = to_table(frame.rename(columns=str))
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
    return with_class_labels(data if class_column is None else data.with_class(class_column))

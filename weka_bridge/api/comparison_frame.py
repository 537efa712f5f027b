"""What `compare` returns."""

from collections.abc import Sequence

import pandas as pd

from weka_bridge.render.tables import Record
from weka_bridge.shown import Shown


class Comparison(Shown, pd.DataFrame):
    """A DataFrame that a notebook shows as the command's table, with a plot.

    Whatever is made from it is a plain DataFrame, and once it is changed it shows as one.
    """

    _metadata = ["records"]  # noqa: RUF012  (how pandas is told of an attribute)
    records: Sequence[Record] = ()

    @classmethod
    def of(cls, records: Sequence[Record]) -> "Comparison":
        frame = cls(records)
        for column in ("error", "model_unit", "mechanism", "positive"):  # None, not NaN
            frame[column] = pd.Series([record[column] for record in records], dtype=object)
        frame.records = records
        return frame

    def _repr_html_(self) -> str:
        is_unchanged = self.records and self.equals(self.of(self.records))
        return (Shown if is_unchanged else pd.DataFrame)._repr_html_(self)

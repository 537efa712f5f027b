"""What Arrow's CSV reader has parsed, as a matrix. The ARFF and CSV readers share it."""

import pyarrow as pa

from pycore.schema import Floats

TEXTS = pa.dictionary(pa.int32(), pa.string())  # the type to ask for where cells are not numbers


def cells_of(table: pa.Table) -> tuple[Floats, dict[int, list[str]]]:
    """The cells, and the distinct texts of each column of `TEXTS`, whose cells point into them."""
    columns = [column.combine_chunks() for column in table.columns]
    texts = {j: x.dictionary.to_pylist() for j, x in enumerate(columns) if x.type == TEXTS}
    numbers = [x.indices if j in texts else x for j, x in enumerate(columns)]
    batch = pa.record_batch(numbers, table.column_names)
    return batch.to_tensor(null_to_nan=True, row_major=False).to_numpy(), texts

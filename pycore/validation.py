"""Users' DataFrames and arrays to `Table` and `Target`, and back."""

from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, column_or_1d

from pycore.errors import Refusal, refusing
from pycore.matching import match_labels, match_names, match_numbers
from pycore.schema import Column, Floats, Ints, Table, Target


def to_table(X: Any) -> Table:
    """Read features: categorical, string and boolean columns are nominal."""
    if isinstance(X, Table):
        return X
    if isinstance(X, pd.DataFrame):
        if not X.columns.is_unique:
            twice = X.columns[X.columns.duplicated()][0]
            raise Refusal(f"Two columns are named {twice!r}. Rename one.")
        named = [(str(name), _cells(series)) for name, series in X.items()]
    else:
        X = _as_matrix(X)
        if X.dtype.kind in "fiu":
            names = (f"x{j}" for j in range(X.shape[1]))
            return Table(tuple(map(Column, names)), X.astype(np.float64, copy=False))
        named = [(f"x{j}", X[:, j]) for j in range(X.shape[1])]
    values = np.empty((len(named), len(X)))
    columns = []
    for j, (name, cells) in enumerate(named):
        column, read = _read_column(name, cells)
        if column.labels is not None:
            read = np.append(np.arange(len(column.labels)), np.nan).take(read)  # -1 is the last
        columns.append(column)
        values[j] = read
    return Table(tuple(columns), values.T)


def match_columns(table: Table, columns: tuple[Column, ...], *, by_name: bool) -> Table:
    """Express new rows in the training columns. An unknown label becomes a gap."""
    if table.columns == columns:
        return table
    if by_name:
        wanted = [column.name for column in columns]
        position = match_names([column.name for column in table.columns], wanted, needed=wanted)
        table = table.select([position[name] for name in wanted])
    values = np.empty((len(columns), len(table)))
    for j, (given, column) in enumerate(zip(table.columns, columns, strict=True)):
        if column.labels is None:
            values[j] = match_numbers(table.values[:, j], given.labels, column.name)
        else:
            values[j], unknown = match_labels(table.values[:, j], given.labels, column.labels)
            if unknown:
                values[j, values[j] >= len(column.labels)] = np.nan
    return Table(columns, values.T)


def to_target(y: Any, sample_weight: Any, n_rows: int) -> Target:
    """Read classes and weights. A categorical keeps its declared labels and their order."""
    name = getattr(y, "name", None)
    if isinstance(getattr(y, "dtype", None), pd.CategoricalDtype):
        categorical = y.array if isinstance(y, pd.Series | pd.Index) else y
        labels, codes = categorical.categories.tolist(), categorical.codes.astype(np.intp)
    else:
        labels, codes = _encode_classes(y)
    if len(codes) != n_rows:
        raise Refusal(
            f"Found input variables with inconsistent numbers of samples: [{n_rows}, {len(codes)}]"
        )
    weights = to_weights(sample_weight, n_rows)
    return Target("class" if name is None else str(name), tuple(labels), codes, weights)


def to_weights(sample_weight: Any, n_rows: int) -> Floats:
    if sample_weight is None:
        return np.ones(n_rows)
    with refusing():
        weights = check_array(
            sample_weight, ensure_2d=False, dtype=np.float64, input_name="sample_weight"
        )
    if weights.shape != (n_rows,):
        raise Refusal(f"sample_weight has shape {weights.shape}; expected ({n_rows},).")
    if (weights < 0).any():
        raise Refusal("Negative values in sample_weight: a weight must be zero or more.")
    return weights


def to_frame(table: Table, index: Any = None) -> pd.DataFrame:
    """The table in the user's own labels: categoricals, floats and datetimes."""
    cells = {c.name: _write_column(c, table.values[:, j]) for j, c in enumerate(table.columns)}
    return pd.DataFrame(cells, index=range(len(table)) if index is None else index)


def _write_column(column: Column, values: Floats) -> Any:
    if column.labels is not None:
        dtype = _categories(*column.labels)
        return pd.Categorical.from_codes(np.fmax(values, -1).astype(np.int32), dtype=dtype)
    return values.round().astype("datetime64[ms]") if column.is_date else values


@lru_cache(maxsize=64, typed=True)
def _categories(*labels: Any) -> pd.CategoricalDtype:
    """Making one takes longer than filling thousands of rows."""
    return pd.CategoricalDtype(list(labels))


def _without_coercion(cells: Any) -> Any:
    """NumPy would turn the numbers and NaNs in a list that also holds strings into text."""
    if isinstance(cells, list | tuple) and np.asarray(cells).dtype.kind in "US":
        return np.array(cells, dtype=object)
    return cells


def _cells(series: pd.Series) -> Any:
    is_plain = isinstance(series.dtype, np.dtype) and series.dtype.kind in "fiu"
    return series.to_numpy() if is_plain else series.array


def _as_matrix(X: Any) -> np.ndarray:
    with refusing():
        return check_array(
            _without_coercion(X), dtype=None, ensure_all_finite=False, input_name="X"
        )


def _read_column(name: str, cells: Any) -> tuple[Column, np.ndarray]:
    """A column and its numbers; or its labels' positions, with -1 for a gap."""
    if isinstance(cells, pd.Categorical):
        return Column(name, tuple(cells.categories.tolist())), cells.codes
    kind = cells.dtype.kind
    if kind == "c":
        raise Refusal(f"Complex data not supported: column {name!r}.")
    if kind in "fiu":
        return Column(name), _floats(cells)
    if kind == "m":
        return Column(name), _floats(pd.to_timedelta(cells) / pd.Timedelta(milliseconds=1))
    content = pd.api.types.infer_dtype(np.asarray(cells), skipna=True) if kind == "O" else kind
    if content in ("M", "date", "datetime", "datetime64"):
        since = pd.to_datetime(cells, utc=True) - pd.Timestamp(0, tz="UTC").as_unit("ms")
        return Column(name, is_date=True), _floats(since / pd.Timedelta(1, "ms").as_unit("ms"))
    objects = np.asarray(cells, dtype=object)
    if content in ("b", "boolean") or any(isinstance(cell, str | bytes) for cell in objects):
        codes, labels = _factorize(objects)
        return Column(name, tuple(labels.tolist())), codes
    return Column(name), np.where(pd.isna(objects), np.nan, objects).astype(np.float64)


def _factorize(cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Sorted labels. SciPy's ARFF reader gives them as bytes, with b"?" for a gap."""
    codes, labels = pd.factorize(cells, sort=True)
    if not len(labels) or not all(isinstance(label, bytes) for label in labels):
        return codes, labels
    texts = [None if label == b"?" else label.decode(errors="backslashreplace") for label in labels]
    return pd.factorize(np.array([*texts, None], dtype=object)[codes], sort=True)


def _floats(cells: Any) -> Floats:
    if isinstance(cells, np.ndarray):
        return cells.astype(np.float64, copy=False)
    return cells.to_numpy(dtype=np.float64, na_value=np.nan)


def _encode_classes(y: Any) -> tuple[list[Any], Ints]:
    if isinstance(y, pd.Series) and not isinstance(y.dtype, np.dtype):
        y = y.to_numpy(dtype=object)  # nullable integers would come out as floats
    with refusing():
        cells = column_or_1d(_without_coercion(y), warn=True)
    codes, labels = _factorize(cells)
    if cells.dtype.kind == "f" and np.isinf(cells).any():
        raise Refusal("Input y contains infinity.")
    if len(labels):
        # Each label thrice, or scikit-learn warns that most of them are distinct.
        with refusing():
            check_classification_targets(np.repeat(np.array(labels.tolist()), 3))
    return labels.tolist(), codes.astype(np.intp)

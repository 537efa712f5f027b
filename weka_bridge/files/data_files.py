"""Reading and writing data sets, in whichever format a file's ending names."""

import glob
import gzip
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

import arff_data
from weka_bridge.dataset import Dataset
from weka_bridge.errors import InputError, UsageError, suggestion
from weka_bridge.files import columns, frames, limits, output
from weka_bridge.files.arff.reader import read_arff
from weka_bridge.files.output import PathLike
from weka_bridge.reading import ColumnName, ReadOptions

if TYPE_CHECKING:
    import pandas as pd

Source: TypeAlias = "PathLike | Dataset | pd.DataFrame"

_ENDINGS = (".arff", ".csv", ".tsv", ".xlsx", ".parquet", ".arff.gz", ".csv.gz", ".tsv.gz")
_TYPED = (".arff", ".parquet")  # these declare what their columns are
_ALSO_DELIMITED = (".txt", ".data", ".test", ".tab")  # read when named, but not taken from a folder


def read(
    source: Source,
    class_column: ColumnName | None = None,
    ignore: ColumnName | Iterable[ColumnName] = (),
    **reading: Any,
) -> Dataset:
    """Read an ARFF, CSV, TSV, Excel or Parquet file, a bundled data set, a DataFrame or a Dataset.

    A file goes before a bundled set of the same name. The keywords are the fields of
    `weka_bridge.reading.ReadOptions`, and mean what the commands' options do.

    >>> read("vote").values.shape
    (435, 17)
    """
    options = ReadOptions.of({"class_column": class_column, "ignore": ignore, **reading})
    data = source if isinstance(source, Dataset) else _load(source, options)
    options = options.naming(data.name_of)
    data = columns.without_gaps(data, options)
    data = columns.retype(data, options.nominal, "nominal")
    data = columns.retype(data, options.numeric, "numeric")
    data = data if class_column is None else data.with_class(class_column)
    for attribute in data.attributes:
        if attribute.kind == "nominal":
            limits.check_labels(data.source, attribute.name, len(attribute.labels))
    return replace(data.ignoring(options.ignore), options=options.after(data.options))


def read_like(source: Source, reference: Dataset, **reading: Any) -> Dataset:
    """Read test rows or new rows in the attributes of `reference`, by name and by label.

    They are read with the options that it was, unless `reading` gives others. The class may be
    absent. A feature's unknown label becomes a gap, with a note; an unknown class is added after
    the known ones, so that its rows count as errors.
    """
    given = ReadOptions.of(reading).naming(reference.name_of)
    options = given.after(reference.options_for_new_rows())
    if isinstance(source, Dataset):
        return columns.match(source, reference, options)
    if not isinstance(source, str | os.PathLike) or _ending(path := locate(source)) in _TYPED:
        return columns.match(_load(source, options), reference, options)
    from weka_bridge.files.tables.reader import read_table_like

    def read_with(options: ReadOptions) -> Dataset:
        with _within_memory(path):
            data = read_table_like(path, _name(path), reference, options, given.decimal)
        return columns.match(data, reference, options)

    if not options.skip_rows or given.skip_rows:
        return read_with(options)
    # The lines that were no data in training may be data here, which shows if they read well.
    with suppress(InputError):
        whole = read_with(replace(options, skip_rows=None))
        has_strangers = any(columns.UNKNOWN_LABELS in note for note in whole.notes)
        if not has_strangers or _count_known(whole) > _count_known(read_with(options)):
            return whole
    data = read_with(options)
    note = f"As in training, --skip-rows {options.skip_rows} was used. Undo it with --skip-rows 0."
    return replace(data, notes=(*data.notes, note))


def _count_known(data: Dataset) -> int:
    return int(np.isfinite(data.table().values).sum())


def locate(source: PathLike) -> Path:
    """The file that a path or a bundled set's name stands for."""
    path, name = Path(source), os.fspath(source)
    if path.is_file():
        return path
    if name.lower() in arff_data.names():
        return arff_data.find(name)
    if path.exists():
        raise InputError(path, "this is a folder, a pipe or a device. Name one data file.")
    nearby = [str(path.parent / file.name) for file in _data_files(path.parent)]
    if path.suffix or len(path.parts) > 1:
        raise InputError(
            path, f"no such file. {suggestion(name, nearby) if nearby else ''}".strip()
        )
    hint = suggestion(name, [*arff_data.names(), *nearby])
    raise InputError(path, f"no such file or bundled data set. {hint}")


def is_in_memory(source: Any) -> bool:
    """Whether this is a Dataset or a DataFrame."""
    return isinstance(source, Dataset) or hasattr(source, "columns")


def expand(sources: Any) -> list[Source]:
    """One source or several, with each folder or pattern replaced by its files in order of name."""
    if isinstance(sources, str | os.PathLike) or is_in_memory(sources):
        sources = [sources]
    found: list[Source] = []
    for source in (match for given in sources for match in _matches(given)):
        if not (isinstance(source, str | os.PathLike) and Path(source).is_dir()):
            found.append(source)
        elif files := _data_files(Path(source)):
            found += files
        elif source in arff_data.names():
            found.append(source)
        else:
            raise InputError(
                source, "this folder holds no .arff, .csv, .tsv, .xlsx or .parquet file."
            )
    return found


def _matches(source: Source) -> list[Source]:
    """Windows' shells hand on `*.arff` as it was typed."""
    if not isinstance(source, str | os.PathLike) or Path(source).exists():
        return [source]
    pattern = os.fspath(source).replace("[", "[[]")  # only * and ? are wild
    found = (Path(name) for name in sorted(glob.glob(pattern)))  # noqa: PTH207
    return [path for path in found if not path.name.startswith("~$")] or [source]  # Excel's locks


def write(dataset: "Dataset | pd.DataFrame", path: PathLike, *, gap: str = "") -> None:
    """Write ARFF, CSV, TSV, Excel or Parquet by the path's ending, packed if it ends in .gz.

    The file appears whole or not at all. Only ARFF can hold instance weights. `gap` is
    what CSV and TSV write for a gap.
    """
    path = check_target(path)
    data = dataset if isinstance(dataset, Dataset) else frames.from_frame(dataset, _name(path))
    if _ending(path) != ".arff" and (data.weights != 1).any():
        raise UsageError(
            f"{data.source} has instance weights, which {path.name} cannot hold. "
            "Write an .arff file, or convert with --drop-weights."
        )
    with output.atomic(path) as draft:
        if _ending(path) == ".xlsx":
            from weka_bridge.files.tables import workbook

            workbook.write(data, draft)
            return
        if _ending(path) == ".parquet":
            data.to_frame().to_parquet(draft, engine="pyarrow", index=False)
            return
        with draft.open("wb") as file:
            packed = gzip.GzipFile("", "wb", 6, file, mtime=0) if _is_packed(path) else file
            with packed:
                packed.writelines(piece.encode() for piece in _pieces(data, _ending(path), gap))


def convert(
    source: Source, target: PathLike, *, drop_weights: bool = False, **options: Any
) -> Dataset:
    """Write `source` in the format that the ending of `target` names; return what was written.

    `options` are those of `read`. Ignored columns are left out, and the class is written last,
    where every command looks for it.
    """
    from weka_bridge.files.tables.writer import losses

    check_target(target)
    data = columns.arranged(read(source, **options))
    path = check_target(target, [data.path])
    if drop_weights:
        data = replace(data, weights=np.ones(len(data)))
    write(data, path)
    return data if declares_columns(path) else replace(data, notes=(*data.notes, *losses(data)))


def declares_columns(path: Path) -> bool:
    """Whether its format holds the columns' kinds and the order of their labels."""
    return _ending(path) in _TYPED


def is_delimited(path: Path) -> bool:
    return _ending(path) in (".csv", ".tsv")


def check_target(path: PathLike, inputs: Iterable[PathLike | None] = (), more: str = "") -> Path:
    """Refuse, before any work, a path that `write` would not take or that is an input."""
    if not Path(path).name.lower().endswith(_ENDINGS):
        remedy = f"Use one of: {', '.join(_ENDINGS)}. {more}"
        raise UsageError(f"{path} has no known ending. {remedy.strip()}")
    return output.check_output(path, inputs)


def _load(source: Any, options: ReadOptions) -> Dataset:
    if not isinstance(source, str | os.PathLike):
        return frames.read_frame(source, "data", options)
    path = locate(source)
    with _within_memory(path):
        if _ending(path) == ".parquet":
            return frames.read_parquet(path, _name(path), options)
        if _ending(path) != ".arff":
            from weka_bridge.files.tables.reader import read_table

            return read_table(path, _name(path), options)
        data = read_arff(path, _name(path), options)
    if path != Path(source):
        return replace(data, notes=(*arff_data.caveats(os.fspath(source)), *data.notes))
    return data


def _pieces(data: Dataset, ending: str, gap: str) -> Iterator[str]:
    from weka_bridge.files.arff import writer as arff_writer
    from weka_bridge.files.tables import writer as csv_writer

    if ending == ".arff":
        return arff_writer.pieces(data)
    return csv_writer.pieces(data, "\t" if ending == ".tsv" else ",", gap)


@contextmanager
def _within_memory(path: Path) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise InputError(path, "too large for the free memory. Take a sample.") from None


def _is_packed(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def _ending(path: Path) -> str:
    """The format's ending. A file without a known one is taken for ARFF."""
    ending = (Path(path.stem) if _is_packed(path) else path).suffix.lower()
    if ending in (".xls", ".xlsm", ".xlsb", ".ods", ".zip", ".json", ".xrff"):
        raise InputError(path, f"{ending} files are not read. Save it as ARFF, CSV or .xlsx.")
    return ending if ending in _ENDINGS + _ALSO_DELIMITED else ".arff"


def _name(path: Path) -> str:
    """A name that is not valid text could be neither printed nor stored."""
    stem = (Path(path.stem) if _is_packed(path) else path).stem
    return stem.encode(errors="replace").decode()


def _data_files(folder: Path) -> list[Path]:
    """Hidden files and Excel's lock files are left out."""
    files = (path for path in folder.glob("[!.~]*") if path.name.lower().endswith(_ENDINGS))
    return sorted(path for path in files if not path.is_dir())

"""Saved models: versioned JSON plus plain arrays. Loading one runs no code from it."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, get_args

import numpy as np
from sklearn.utils.validation import check_is_fitted

from pycore.base import TableEstimator
from pycore.impute.treated import untreated
from pycore.schema import Column
from weka_bridge import __version__
from weka_bridge.catalogue.learner import Learner
from weka_bridge.catalogue.notation import is_weka
from weka_bridge.dataset import Attribute, Dataset, Kind
from weka_bridge.errors import TRACEBACK_VARIABLE, InputError, UsageError, reason
from weka_bridge.files.output import PathLike, atomic, check_output
from weka_bridge.models import archive
from weka_bridge.models.layout import UnknownPartError
from weka_bridge.models.refitting import refit
from weka_bridge.models.state import StateReader, StateWriter
from weka_bridge.progress import note
from weka_bridge.reading import ReadOptions


@dataclass(frozen=True)
class SavedModel:
    """A fitted estimator and, if it learnt from a file, that file without its rows."""

    estimator: Any
    header: Dataset | None = None


def save(estimator: Any, path: PathLike) -> None:
    """Write a fitted estimator to a file, whole or not at all.

    A `WekaClassifier` is written as Weka's own .model, unless the path ends in .wbm.

    Examples
    --------
    >>> import pycore, weka_bridge
    >>> X, y = weka_bridge.read("vote").xy()
    >>> weka_bridge.save(pycore.ILA4().fit(X, y), "vote.wbm")
    >>> weka_bridge.load("vote.wbm").predict(X).shape
    (435,)
    """
    path = check_output(path)
    check_is_fitted(estimator)
    if is_wekas_own_file(estimator, path):
        from weka_bridge.jvm.saving import write_weka_model

        write_weka_model(untreated(estimator).model_, untreated(estimator).header_, path)
    else:
        write_model(SavedModel(estimator), path)


def is_wekas_own_file(estimator: Any, path: PathLike) -> bool:
    """Whether this estimator, under this name, becomes a .model for Weka to open."""
    ending = Path(path).suffix.lower()
    if all(map(is_weka, getattr(estimator, "candidates", {"": estimator}).values())):
        return ending != ".wbm"
    if ending == ".model" and Learner("", estimator).uses_weka:
        raise UsageError(
            "Weka's own .model cannot hold a treatment or a Python learner. Name the file "
            "NAME.wbm, or use Weka's FilteredClassifier."
        )
    return False


def load(path: PathLike) -> Any:
    """The fitted estimator in a file that `save` or `train` wrote."""
    return read_model(path).estimator


def write_model(model: SavedModel, path: PathLike) -> None:
    with atomic(path) as draft:
        draft.write_bytes(to_bytes(model))


def read_model(path: PathLike) -> SavedModel:
    """`load`, with the training header too."""
    if not Path(path).is_file():
        raise InputError(path, "there is no such file. Make one with `weka-bridge train`.")
    archive.check_size(Path(path).stat().st_size, path)
    return from_bytes(Path(path).read_bytes(), path)


def check_savable(estimator: Any) -> None:
    """Refuse an estimator, even an unfitted one, that only a pickle could hold."""
    StateWriter().encode(estimator)


def to_bytes(model: SavedModel, *, compress: bool = True) -> bytes:
    encoder = StateWriter()
    document = {
        "header": None if model.header is None else _header_to_json(model.header),
        "estimator": encoder.encode(model.estimator),
        "versions": encoder.versions,
        "columns": encoder.columns,
        "arrays": encoder.arrays,
    }
    if "WekaClassifier" in encoder.versions:
        note("The model holds its training rows: loading it trains Weka's learner on them again.")
    return archive.pack(document, b"".join(encoder.buffers), compress=compress)


def from_bytes(content: bytes, source: PathLike = "the model") -> SavedModel:
    document, buffer = archive.unpack(content, source)
    try:
        versions = document.get("versions", {})
        decoder = StateReader(versions, document["columns"], document["arrays"], buffer)
        estimator = decoder.decode(document["estimator"])
        if not isinstance(estimator, TableEstimator):
            raise ValueError("it holds no estimator")
        if not all(isinstance(column, Column) for column in estimator.columns_):
            raise ValueError("its columns are not columns")
        header = document["header"]
        model = SavedModel(estimator, None if header is None else _header_from_json(header))
        refit(decoder.weka_learners, source)
        return model
    except (InputError, MemoryError):
        raise
    except UnknownPartError as part:
        raise InputError(
            source,
            f"this model holds {str(part)[:200]}, which weka-bridge {__version__} does not know. "
            "Upgrade weka-bridge, or train again.",
        ) from None
    except Exception as error:  # the checksum holds, so someone built this: anything may be wrong
        raise inconsistent(source, error) from None


def inconsistent(source: PathLike, error: Exception) -> InputError:
    """The error for a file that is whole, but whose parts do not fit together."""
    detail = reason(error, is_ours=False)[:200].rstrip(".")
    return InputError(
        source,
        f"this is not a model that weka-bridge wrote ({detail}). Train again. If it did write it, "
        f"the fault is ours: please report the traceback that {TRACEBACK_VARIABLE}=1 shows.",
    )


def _header_to_json(data: Dataset) -> dict[str, Any]:
    # The labels of a column that is left out, such as names, are no business of the model's.
    used = {*data.features, data.class_index}
    attributes = [a if j in used else replace(a, labels=()) for j, a in enumerate(data.attributes)]
    return {
        "relation": data.relation,
        "attributes": [vars(attribute) for attribute in attributes],
        "class_index": data.class_index,
        "ignored": data.ignored,
        "reading": data.options_for_new_rows().given(),
    }


def _header_from_json(header: dict[str, Any]) -> Dataset:
    attributes = tuple(
        Attribute(
            str(a["name"]),
            a["kind"],
            tuple(map(str, a["labels"])),
            a["date_format"] and str(a["date_format"]),
            float(a["weight"]),
        )
        for a in header["attributes"]
    )
    if any(attribute.kind not in get_args(Kind) for attribute in attributes):
        raise ValueError("an attribute has an unknown type")
    class_index, *ignored = (
        range(len(attributes))[j] for j in (header["class_index"], *header["ignored"])
    )
    name = str(header["relation"])
    no_rows = np.empty((0, len(attributes)))
    # A model of format 1 took every number as it stood.
    options = ReadOptions.of(header.get("reading", {"as_is": True}))
    return Dataset(
        name, name, attributes, no_rows, np.empty(0), class_index, tuple(ignored), options=options
    )

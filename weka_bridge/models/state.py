"""Fitted state to JSON values and raw arrays, and back.

JSON's own values stand for themselves. Anything else is an object with one key, which names
its kind: {"tuple": [1, 2]}. Arrays and columns are stored once, and referred to by number.
"""

import math
import re
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np
import pandas as pd

from pycore.schema import Column
from weka_bridge.errors import UsageError
from weka_bridge.models.classes import CLASSES
from weka_bridge.models.layout import UnknownPartError, layout_of

_PLAIN = frozenset({type(None), bool, int, str})
_DTYPE = re.compile(r"\|[biu]1|<[iuf][248]|(<U|\|S)[1-9]\d{0,5}|<[mM]8\[[a-zA-Z]{1,2}\]")
_STORED_NAMES = {path: name for name, path in CLASSES.items()}


class StateWriter:
    """Use one for each file: it gathers its `versions`, `columns`, `arrays` and `buffers`."""

    def __init__(self) -> None:
        self.versions: dict[str, int] = {}
        self.columns: list[Any] = []
        self.arrays: list[Any] = []
        self.buffers: list[bytes] = []
        self._numbered: dict[int, tuple[Any, Any]] = {}  # holds the object, or its id is reused

    def encode(self, value: Any) -> Any:
        kind: Any = type(value)
        if kind in _PLAIN:
            return value
        if kind is float:
            return value if math.isfinite(value) else {"float": str(value)}
        if id(value) in self._numbered:
            return self._numbered[id(value)][1]
        if kind is list:
            return self._each(value)
        if kind is tuple:
            return {"tuple": self._each(value)}
        if kind is dict:
            return {"dict": [self._each(value), self._each(value.values())]}
        if kind is Column:
            return self._number("column", value, self.columns, self._state("Column", value))
        if kind is np.ndarray:
            return self._array(value)
        if isinstance(value, np.generic):
            return {"scalar": self._array(np.asarray(value))}
        if name := _stored_name(kind):
            return {"object": [name, self._state(name, value)]}
        # The rest of what pandas allows as labels.
        if kind is bytes:
            return {"bytes": value.hex()}
        if kind is pd.Interval:
            return {"interval": self._each([value.left, value.right, value.closed])}
        if kind is pd.Timestamp:
            return {"timestamp": value.isoformat()}
        raise _needs_a_pickle(kind)

    def _each(self, values: Any) -> list[Any]:
        return [value if type(value) in _PLAIN else self.encode(value) for value in values]

    def _state(self, name: str, value: Any) -> dict[str, Any]:
        if name == "WekaClassifier":
            value.prepare_saving()
        kind: Any = type(value)
        layout = layout_of(kind)
        self.versions[name] = layout.version
        return {field: self.encode(item) for field, item in layout.fields_of(value).items()}

    def _array(self, array: np.ndarray) -> Any:
        if array.dtype == object:
            return {"objects": [array.shape, self._each(array.ravel())]}
        dtype = array.dtype.newbyteorder("<")
        if not _DTYPE.fullmatch(dtype.str):
            raise UsageError(f"An array of {array.dtype} cannot be saved. Use numbers or text.")
        # The order in memory decides the order of sums, and so a prediction's last bit.
        order: Any = "F" if np.isfortran(array) else "C"
        self.buffers.append(array.astype(dtype, copy=False).tobytes(order))
        return self._number("array", array, self.arrays, [dtype.str, array.shape, order])

    def _number(self, kind: str, value: Any, table: list[Any], entry: Any) -> Any:
        reference = {kind: len(table)}
        table.append(entry)
        self._numbered[id(value)] = value, reference
        return reference


class StateReader:
    """Builds only what `StateWriter` describes, and calls no constructor of a class in the file."""

    def __init__(
        self, versions: dict[str, int], columns: list[Any], arrays: list[Any], buffer: bytes
    ) -> None:
        self.weka_learners: list[Any] = []  # they work only once they are fitted again
        self._versions = versions
        self._arrays = _split(buffer, arrays)
        self._columns: list[Column] = []
        self._kinds: dict[str, Callable[[Any], Any]] = {
            "float": float,
            "tuple": lambda items: tuple(self.decode(items)),
            "dict": lambda pair: dict(zip(*self.decode(pair), strict=True)),
            "column": lambda number: self._columns[number],
            "array": lambda number: self._arrays[number],
            "objects": lambda pair: np.fromiter(self.decode(pair[1]), object).reshape(pair[0]),
            "scalar": lambda array: self.decode(array)[()],
            "bytes": bytes.fromhex,
            "interval": lambda parts: pd.Interval(*self.decode(parts)),
            "timestamp": lambda text: pd.Timestamp.fromisoformat(text),
            "object": lambda pair: self._object(*pair),
        }
        # Set only now, so that no column can hold another.
        self._columns = [self._object("Column", state) for state in columns]

    def decode(self, value: Any) -> Any:
        if type(value) is list:
            return [item if type(item) in _PLAIN else self.decode(item) for item in value]
        if type(value) is dict:
            ((kind, content),) = value.items()
            return self._kinds[kind](content)
        return value

    def _object(self, name: str, stored: dict[str, Any]) -> Any:
        kind = _stored_class(name)
        state = {field: self.decode(value) for field, value in stored.items()}
        state = layout_of(kind).upgraded(state, self._versions.get(name, 1))
        if issubclass(kind, tuple):
            return kind(**state)
        made = object.__new__(kind)
        vars(made).update(state)
        if name == "WekaClassifier":
            self.weka_learners.append(made)
        return made


def _split(buffer: bytes, descriptions: list[Any]) -> list[np.ndarray]:
    """The arrays lie end to end, so together they are no larger than the buffer."""
    arrays, start = [], 0
    for dtype, shape, order in descriptions:
        if not _DTYPE.fullmatch(dtype) or not all(type(n) is int and n >= 0 for n in shape[:64]):
            raise ValueError("an array has a wrong type or shape")
        flat = np.frombuffer(buffer, dtype, math.prod(shape[:64]), start)
        arrays.append(flat.copy().reshape(shape, order=order))
        start += flat.nbytes
    return arrays


@cache
def _stored_name(kind: type) -> str | None:
    return _STORED_NAMES.get(f"{kind.__module__}.{kind.__qualname__}")


def _needs_a_pickle(kind: type) -> UsageError:
    return UsageError(
        f"{kind.__name__} cannot be saved without a pickle, which could run any code when loaded. "
        "Use weka-bridge's own learners, with numbers and text as their options and labels."
    )


@cache
def _stored_class(name: str) -> Any:
    if name not in CLASSES:
        raise UnknownPartError(f"the class {name!r}")
    module, _, attribute = CLASSES[name].rpartition(".")
    return getattr(import_module(module), attribute)

"""What identifies a learner's code, so that a study reuses a job only if that is the same.

An installed library is known by its version, and this project by its source less the comments.
Anything else is the user's own, and is known by the code that is in memory, with all that it names.
"""

import ast
import dis
import hashlib
import secrets
import sys
from collections.abc import Collection, Iterator, Mapping
from functools import cache, cached_property
from importlib import metadata
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

import pycore
from weka_bridge import __version__
from weka_bridge.catalogue.learner import Learner
from weka_bridge.jvm.names import class_and_options, package_jars
from weka_bridge.jvm.runtime import weka_version

LIBRARIES = ("numpy", "scipy", "scikit-learn", "numba")

_IN_EVERY_KEY = ("pycore", "weka_bridge", "numpy", "scipy", "sklearn", "numba")
_PLAIN = (type(None), type(...), bool, int, float, complex, str, bytes)
_BOOKKEEPING = {
    *("__annotations__", "__annotate_func__", "__dataclass_fields__", "__dataclass_params__"),
    *("__builtins__", "__cached__", "__file__", "__loader__", "__spec__", "__warningregistry__"),
    *("__dict__", "__doc__", "__firstlineno__", "__slotnames__", "__weakref__", "_abc_impl"),
}


def digest(*parts: Any) -> str:
    found = hashlib.sha256()
    for part in parts:
        is_array = isinstance(part, np.ndarray)
        content = part.astype("<f8", copy=False).tobytes() if is_array else repr(part).encode()
        found.update(len(content).to_bytes(8))
        found.update(content)
    return found.hexdigest()[:32]


def versions(learners: Collection[Learner]) -> dict[str, str]:
    """What can change these learners' results. A Dask worker must have the same."""
    only_java = all(map(_is_only_java, learners))
    python = {"weka-bridge": __version__} if only_java else _python_versions()
    return python | ({"Weka": weka_version()} if any(x.uses_weka for x in learners) else {})


def _is_only_java(learner: Learner) -> bool:
    """The plugin's classes are Weka's in name, but run our Python."""
    return learner.is_weka and ".incomplete." not in class_and_options(learner.source)[0]


def learner_key(learner: Learner) -> str:
    java = (weka_version(), _weka_packages()) if learner.uses_weka else ()
    if _is_only_java(learner):
        return digest(class_and_options(learner.source), __version__, java)
    return digest(code_key(learner.estimator), _python_versions(), java)


def code_key(estimator: Any) -> str:
    """One whose code cannot be read gets a new key each time."""
    try:
        return _Description().of(estimator)
    except Exception:  # an object of the user's may raise anything
        return secrets.token_hex(16)


@cache
def _python_versions() -> dict[str, str]:
    # The source too: a checkout's learners can change under one version number.
    ours = {"weka-bridge": __version__, "learners' source": _source_digest()[:12]}
    return ours | {name: metadata.version(name) for name in LIBRARIES}


def _weka_packages() -> list[tuple[str, int, int]]:
    jars = package_jars()
    return [(jar.name, jar.stat().st_size, jar.stat().st_mtime_ns) for jar in jars]


def _source_digest() -> str:
    """Of the learners' files, whatever their comments, docstrings and spacing."""
    files = sorted(Path(pycore.__file__).parent.rglob("*.py"), key=Path.as_posix)
    return digest(*(_statements(file.read_bytes()) for file in files))


def _statements(source: bytes) -> str:
    tree = ast.parse(source)
    holders: list[Any] = [tree]
    for holder in holders:
        if ast.get_docstring(holder, clean=False) is not None:
            del holder.body[0]
        holders += [x for x in holder.body if isinstance(x, ast.ClassDef | ast.FunctionDef)]
    return ast.dump(tree)


def _library(module: str | None) -> str | None:
    """The version of an installed library; None for code that its user may be editing."""
    package = (module or "").partition(".")[0]
    if package in _IN_EVERY_KEY or package in sys.stdlib_module_names:
        return package
    file = getattr(sys.modules.get(package), "__file__", None)
    file = file if file and {"site-packages", "dist-packages"} & {*Path(file).parts} else None
    for name in _distributions().get(package, ()) if file else ():
        installed = metadata.distribution(name)
        is_in_place = Path(str(file)).is_relative_to(str(installed.locate_file("")))
        # One from a folder or from git can change under its version number.
        if is_in_place and installed.read_text("RECORD"):
            is_direct = installed.read_text("direct_url.json")
            return digest(installed.read_text("RECORD")) if is_direct else installed.version
    return None


@cache
def _distributions() -> Mapping[str, list[str]]:
    return metadata.packages_distributions()


class _Description:
    """Turns an object into plain values that are equal only if it would behave the same."""

    def __init__(self) -> None:
        self._entered: list[int] = []
        self._known: dict[int, tuple[Any, str]] = {}  # holds the object, or its id is reused

    def of(self, thing: Any) -> Any:
        if type(thing) in _PLAIN:
            return thing
        if id(thing) in self._entered:
            return "cycle", self._entered.index(id(thing))
        if id(thing) not in self._known:
            self._entered.append(id(thing))
            self._known[id(thing)] = thing, digest(*map(self.of, self._parts(thing)))
            self._entered.pop()
        return self._known[id(thing)][1]

    def _parts(self, thing: Any) -> list[Any]:
        kind = type(thing)
        if kind in (list, tuple):
            return [kind.__name__, *thing]
        if kind in (set, frozenset):
            return ["set", *sorted(repr(self.of(item)) for item in thing)]
        if kind is dict:
            return ["dict", *thing, *thing.values()]
        if isinstance(thing, ModuleType):
            return [thing.__name__, _library(thing.__name__) or _contents(thing)]
        if isinstance(thing, type):
            own = _library(thing.__module__) or (thing.__bases__, _contents(thing))
            return [thing.__module__, thing.__qualname__, own]
        if kind is FunctionType:
            return _function_parts(thing)
        if kind is property:
            return [thing.fget, thing.fset]
        if kind in (classmethod, staticmethod):
            return [kind.__name__, thing.__func__]
        if kind is cached_property:
            return [thing.func]
        if hasattr(thing, "py_func"):  # compiled by Numba
            return [thing.py_func]
        if kind is np.ndarray and thing.dtype != object:
            return [str(thing.dtype), thing.shape, hashlib.sha256(thing.tobytes()).digest()]
        if kind is np.ufunc:
            return [thing.__name__]
        reduced = thing.__reduce_ex__(4)  # all that pickling it would keep
        if isinstance(reduced, str):  # a compiled function, or a constant of its module
            module = getattr(thing, "__module__", None) or "builtins"
            if not _library(module):
                raise TypeError("the user's own compiled code cannot be read")
            return [module, reduced, _library(module), getattr(thing, "__wrapped__", None)]
        return [list(part) if isinstance(part, Iterator) else part for part in reduced]


def _contents(holder: type | ModuleType) -> dict[str, Any]:
    return {name: value for name, value in vars(holder).items() if name not in _BOOKKEEPING}


def _function_parts(function: FunctionType) -> list[Any]:
    """A library's function may wrap the user's, as a decorator does."""
    home, wrapped = function.__globals__.get("__name__"), getattr(function, "__wrapped__", None)
    enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
    if release := _library(home):
        return [home, function.__qualname__, release, wrapped or enclosed]
    parts: list[Any] = [function.__defaults__, function.__kwdefaults__, enclosed]
    steps = list(_steps(function.__code__))
    for n, step in enumerate(steps):
        if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            parts.append(function.__globals__.get(step.argval))
        elif step.opname == "IMPORT_NAME":
            level, names = (before.argval for before in steps[n - 2 : n])
            parts.append(__import__(step.argval, function.__globals__, None, names, level))
        parts += [step.opname, None if isinstance(step.argval, CodeType) else step.argval]
    return parts


def _steps(code: CodeType) -> Iterator[dis.Instruction]:
    """Its instructions, and those of the functions inside it. They hold no line numbers."""
    for step in dis.get_instructions(code):
        if step.opname != "EXTENDED_ARG":
            yield step
        if isinstance(step.argval, CodeType):
            yield from _steps(step.argval)

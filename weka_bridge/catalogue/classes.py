"""Finding the Python class behind a name: one of pycore's, or `MODULE:CLASS`."""

import inspect
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module, invalidate_caches
from importlib.machinery import PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

import pycore
from weka_bridge.catalogue.registry import BOOSTERS
from weka_bridge.errors import UsageError, reason, suggestion

_OURS = ("arff_data", "pycore", "weka_bridge")  # they lie in the folder of a clone


def find_class(name: str, folder: Path = Path()) -> type:
    module_name, colon, class_name = name.rpartition(":")
    if not colon:
        return getattr(pycore, name)
    module_name = module_name.removesuffix(".py")
    try:
        with _modules_of(folder.resolve(), module_name.partition(".")[0]):
            module = import_module(module_name)
            found = getattr(module, class_name, None)
    except Exception as error:  # the user's module may raise anything
        raise UsageError(_why_not(module_name, folder, error)) from None
    if not isinstance(found, type):
        classes = [key for key, value in vars(module).items() if isinstance(value, type)]
        hint = suggestion(class_name, classes) if classes else ""
        raise UsageError(f"{module_name} has no class {class_name!r}. {hint}".strip())
    return found


def option_defaults(cls: type) -> dict[str, Any]:
    """A class that takes any keyword would pass over a misspelt one, so it is asked for its own."""
    parameters = inspect.signature(cls).parameters.values()
    named = {
        p.name: p.default for p in parameters if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)
    }
    can_be_asked = hasattr(cls, "get_params") and inspect.Parameter.empty not in named.values()
    takes_more = len(named) < len(parameters)
    return cls().get_params(deep=False) | named if takes_more and can_be_asked else named


@contextmanager
def _modules_of(folder: Path, package: str) -> Iterator[None]:
    """If the folder has this package, import from there afresh, and then forget its modules.

    So an edit always counts, and cloudpickle sends the code itself to workers that lack the file.
    """
    invalidate_caches()
    found = PathFinder.find_spec(package, [str(folder)])
    is_local = found and (found.has_location or not PathFinder.find_spec(package))
    if not is_local or package in _OURS:
        yield
        return
    loaded = [name for name in sys.modules.copy() if name.partition(".")[0] == package]
    earlier = {name: sys.modules.pop(name) for name in loaded}
    before, writes_bytecode = set(sys.modules), sys.dont_write_bytecode
    sys.path.insert(0, str(folder))
    sys.dont_write_bytecode = True  # it would miss an edit within the second
    try:
        yield
    finally:
        sys.path.remove(str(folder))
        sys.dont_write_bytecode = writes_bytecode
        for name in set(sys.modules) - before:
            if _lies_in(folder, name.partition(".")[0], sys.modules[name]):
                del sys.modules[name]
        sys.modules.update(earlier)


def _lies_in(folder: Path, package: str, module: ModuleType) -> bool:
    """Directly, and so not in a virtual environment below it."""
    place = Path(
        getattr(module, "__file__", None) or next(iter(getattr(module, "__path__", ())), "")
    )
    is_here = place == folder / f"{package}.py" or place.is_relative_to(folder / package)
    return is_here and package not in _OURS


def _why_not(module: str, folder: Path, error: Exception) -> str:
    if not isinstance(error, ModuleNotFoundError) or not f"{module}.".startswith(f"{error.name}."):
        return f"The module {module} cannot be imported. {reason(error, is_ours=False)}"
    if module in BOOSTERS:
        return f'{module} is not installed. From the project, run: pip install ".[boosters]"'
    return f"There is no module {module}. Install it, or put {module}.py in {folder.resolve()}."

"""The decorator for every Numba kernel, and the hooks that report the compiler's work."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numba
from numba.core import event

from pycore import compiling


def kernel(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """No fastmath: it breaks isnan. No GIL: jobs run on threads."""
    if function is None:
        return partial(kernel, **options)
    options.setdefault("cache", True)
    try:
        return numba.njit(function, nogil=True, **options)
    except RuntimeError:  # neither the install nor the user's cache folder can be written
        compiling.can_cache = options["cache"] = False
        return numba.njit(function, nogil=True, **options)


class _Clock(event.Listener):
    def on_start(self, _: Any) -> None:
        compiling.enter()

    def on_end(self, _: Any) -> None:
        compiling.leave()


class _Announcer(event.Listener):
    def on_start(self, started: Any) -> None:
        if started.data["dispatcher"].py_func.__module__.startswith("pycore."):
            compiling.announce()

    def on_end(self, _: Any) -> None:
        pass


event.register("numba:compiler_lock", _Clock())  # also held while loading from the cache
event.register("numba:compile", _Announcer())

"""Keeps account of Numba's compiling, so that it can be announced and left out of timings."""

import logging
import threading
import time

logger = logging.getLogger(__name__)

can_cache = True
_has_announced = False
_began: dict[int, tuple[int, float, float]] = {}  # thread: nesting depth, wall and CPU clocks
_spent: dict[int, tuple[float, float]] = {}


def seconds_compiling(thread: int | None = None) -> tuple[float, float]:
    """Wall and CPU seconds that a thread, by default this one, has spent on the compiler."""
    thread = thread or threading.get_ident()
    wall, cpu = _spent.get(thread, (0.0, 0.0))
    ongoing = _began.get(thread)
    return (wall + time.perf_counter() - ongoing[1] if ongoing else wall), cpu


def announce() -> None:
    global _has_announced
    if not _has_announced:
        _has_announced = True
        logger.info(
            "Compiling. Each learner does this only the first time that it needs its code."
            if can_cache
            else "Compiling. To keep the result, set NUMBA_CACHE_DIR to a folder you can write."
        )


def enter() -> None:
    thread = threading.get_ident()
    depth, wall, cpu = _began.get(thread, (0, time.perf_counter(), time.thread_time()))
    _began[thread] = (depth + 1, wall, cpu)


def leave() -> None:
    thread = threading.get_ident()
    depth, wall, cpu = _began[thread]
    if depth > 1:
        _began[thread] = (depth - 1, wall, cpu)
        return
    total_wall, total_cpu = seconds_compiling()
    _spent[thread] = (total_wall, total_cpu + time.thread_time() - cpu)
    del _began[thread]

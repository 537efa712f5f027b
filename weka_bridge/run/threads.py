"""Learners get one thread each: jobs fill the cores, and no figure depends on their number."""

import sys
from contextlib import AbstractContextManager
from functools import lru_cache
from typing import Literal

from threadpoolctl import ThreadpoolController

# For processes of our own, whose libraries then start no threads at all.
ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}


def one_thread(*kinds: Literal["blas", "openmp"]) -> AbstractContextManager[object]:
    """Hold the libraries that are loaded to one thread, and give the limits back on leaving.

    OpenMP's limit is each thread's own, except on Windows. There, as with BLAS, one limit holds
    for all, so the thread that starts the others must set it.
    """
    loaded = _libraries(len(sys.modules))
    return loaded.select(user_api=list(kinds or ("blas", "openmp"))).limit(limits=1)


@lru_cache(maxsize=1)
def _libraries(n_modules: int) -> ThreadpoolController:
    """The search takes longer than a small fit, so only an import repeats it."""
    return ThreadpoolController()

"""How the engine's functions are compiled and how many threads they use."""

import logging
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cache, partial
from typing import Any, TypeVar, cast

import numba
import scipy.linalg  # noqa: F401  (loads the BLAS that numba calls, so that it can be limited)
from numba.core import event
from threadpoolctl import ThreadpoolController

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """Compile on first use, and keep the result on disk if any cache folder is writable."""
    # Reordering sums lets them vectorise; the other fast-math flags would mishandle NaN and inf.
    jit = partial(numba.njit, nogil=True, fastmath={"reassoc", "contract"}, error_model="numpy")
    try:
        return cast(Function, jit(cache=True)(function))
    except RuntimeError:
        _Announcer.outlook = "set NUMBA_CACHE_DIR to a writable folder to skip this in later runs"
        return cast(Function, jit()(function))


def one_blas_thread() -> AbstractContextManager[Any]:
    """Limit BLAS to one thread.

    NumPy and SciPy each bring a thread pool, and the two stall each other when calls alternate.
    One thread also makes results the same for any number of workers.
    """
    return _pools().limit(limits=1, user_api="blas")


_pools = cache(ThreadpoolController)


class _Announcer(event.Listener):
    """Says once that the wait is compilation. Loading from the cache raises no event."""

    announced = False
    outlook = "later runs skip this step"

    def on_start(self, event: event.Event) -> None:
        if not self.announced and event.data["dispatcher"].__module__.startswith("wavesift"):
            _Announcer.announced = True
            logging.getLogger("wavesift").info(f"Compiling the engine; {self.outlook}.")

    def on_end(self, event: event.Event) -> None:
        pass


event.register("numba:compile", _Announcer())

"""How every kernel is compiled: without the GIL, and once for each install."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

from filelock import FileLock
from numba import njit
from numba.core.compiler_lock import global_compiler_lock


def kernel(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """Numba's ``njit`` with a cache on disk, where one process compiles while the others wait and then load.

    The cache lies beside the source or, if that is read-only, in the user's cache folder. It does not
    notice an edit to a function that a kernel in another file calls: delete ``__pycache__`` after one.
    """
    if function is None:
        return partial(kernel, **options)
    dispatcher = njit(nogil=True, cache=True, **options)(function)
    load_or_compile = dispatcher.compile

    def in_turn(signature: Any) -> Any:
        with global_compiler_lock:
            dispatcher.targetctx.refresh()  # Slow the first time, so not done while others wait.
            with _lock_of(dispatcher.stats.cache_path):
                return load_or_compile(signature)

    dispatcher.compile = in_turn
    return dispatcher


@cache
def _lock_of(folder: str) -> FileLock:
    """One object for each folder, so that a kernel can compile those it calls."""
    return FileLock(Path(folder, "compiling.lock"))

"""Keep the kernels' machine code on disk, so that only a first start compiles.

The cache has a folder for each version of the source. If that holds kernels which were compiled ahead of time
for a level of CPU, as in the container image, the best level that this CPU supports is used. The folder may
be read-only.
"""

import fcntl
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO, Self

import numba
import platformdirs
from numba.core import caching
from numba.core.runtime import rtsys

from bm25_service.jit.cpu_levels import LEVELS, supported_levels
from bm25_service.sources import source_digest


def choose_folder_and_cpu() -> None:
    """Call this before the first function is decorated, which is when numba settles on a CPU."""
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("bm25-service")
    # numba notices only changes to a kernel's own file. It would miss a changed step or constant in another.
    folder = Path(root, source_digest("jit", "arrays", "analysis", "index", "search"))
    precompiled = (level for level in supported_levels() if os.access(folder / level, os.R_OK))
    cpu = numba.config.CPU_NAME or next(precompiled, None)
    if cpu in LEVELS:
        folder /= cpu
        numba.config.CPU_NAME = cpu
        numba.config.CPU_FEATURES = ""  # none beyond the level's own
    numba.config.CACHE_DIR = str(folder)


def is_cache_writable() -> bool:
    with suppress(OSError), _lock_file():
        return True
    return False


def _lock_file() -> BinaryIO:
    folder = Path(numba.config.CACHE_DIR)
    folder.mkdir(parents=True, exist_ok=True)
    return (folder / "lock").open("ab")


class _Locator(caching.UserProvidedCacheLocator):  # type: ignore[misc]
    @classmethod
    def from_function(cls, function: Callable[..., Any], file: str) -> Self:
        """numba's own method passes over a folder that it cannot write to."""
        return cls(function, file)


class _Storage(caching.CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (_Locator,)


class KernelCache(caching.FunctionCache):  # type: ignore[misc]
    _impl_class = _Storage

    def load_overload(self, signature: Any, context: Any) -> Any:
        """numba's own method first sets up its whole compiler, which would add a tenth to a start.

        Machine code needs only the runtime that allocates arrays.
        """
        rtsys.initialize(context)
        with suppress(OSError):  # The kernel is then compiled.
            return self._load_overload(signature, context)

    def save_overload(self, signature: Any, result: Any) -> None:
        """Processes take turns, or two could file different signatures of a kernel under one number."""
        with suppress(OSError), _lock_file() as lock:  # If the folder is read-only or full, nothing is kept.
            fcntl.flock(lock, fcntl.LOCK_EX)
            super().save_overload(signature, result)

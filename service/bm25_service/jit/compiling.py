"""The decorators that compile functions. None uses fastmath, which could reorder sums and change scores."""

import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
import platformdirs
from numpy.typing import NDArray

from bm25_service.sources import source_digest

Array = NDArray[Any]
Record = Any  # one element of a structured array; kernels read its columns as attributes
Function = TypeVar("Function", bound=Callable[..., Any])

# Widens a number from a narrow or unsigned array. In compiled code `int` would leave its type as it is.
signed = cast(Callable[[Any], int], np.int64)


def _cache_folder() -> str:
    """Choose a separate cache folder for each version of the source that kernels are built from.

    numba notices only changes to a kernel's own file. It would miss a changed step or constant in another.
    """
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("bm25-service")
    folder = Path(root, source_digest("jit", "arrays", "analysis", "index", "search"))
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return tempfile.mkdtemp(prefix="bm25-kernels-")  # without any cache folder, numba refuses to import
    return str(folder)


numba.config.CACHE_DIR = _cache_folder()


def kernel(function: Function) -> Function:
    """Compile a function that Python calls."""
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def step(function: Function) -> Function:
    """Compile a function that only kernels call. It cannot allocate, and so pays for no reference counts."""
    options = {
        "_nrt": False,  # leaves out numba's runtime, which allocates arrays and counts references
        "forceinline": True,
        "no_cpython_wrapper": True,  # entry points for Python and C would only lengthen compiling
        "no_cfunc_wrapper": True,
    }
    return cast(Function, numba.njit(error_model="numpy", **options)(function))


def inline_step(function: Function) -> Function:
    """Compile a step that returns a slice, which numba allows without reference counts only if inlined."""
    return cast(Function, numba.njit(inline="always")(function))


def frozen(array: Array) -> Array:
    """Make an array read-only, like those of a mapped file, so that one compiled kernel serves both."""
    array.flags.writeable = False
    return array


def byte_array(data: bytes | memoryview) -> Array:
    """View bytes as an array, without copying them."""
    return np.frombuffer(data, np.uint8)

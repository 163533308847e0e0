"""How kernels are compiled. There is no fastmath: every run must add the same floats in the same order."""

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


def _cache_folder() -> str:
    """One folder for each state of the source that kernels can be built from.

    numba's own cache looks only at a kernel's file. It misses a change to a callee or a constant in another.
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
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False, "forceinline": True}
    return cast(Function, numba.njit(error_model="numpy", **options)(function))


def inline_step(function: Function) -> Function:
    """Compile a step that returns a slice, which numba allows without reference counts only if inlined."""
    return cast(Function, numba.njit(inline="always")(function))


def frozen(array: Array) -> Array:
    """Make an array read-only, as mapped ones are: numba would compile again for a writable one."""
    array.flags.writeable = False
    return array


def byte_array(data: bytes | memoryview) -> Array:
    return np.frombuffer(data, np.uint8)

"""The decorators that compile functions. None uses fastmath, which could reorder sums and change scores."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.extending import register_jitable
from numpy.typing import NDArray

from bm25_service.jit.cache import KernelCache, choose_folder_and_cpu

Array = NDArray[Any]
Record = Any  # one element of a structured array; kernels read its columns as attributes
Function = TypeVar("Function", bound=Callable[..., Any])

# Widens a number from a narrow or unsigned array. In compiled code `int` would leave its type as it is.
signed = cast(Callable[[Any], int], np.int64)

# For each kernel, by its module and name, the types of arguments that it is compiled for.
Signatures = dict[tuple[str, str], list[Any]]

_kernels: dict[tuple[str, str], Any] = {}

choose_folder_and_cpu()


def kernel(function: Function) -> Function:
    """Compile a function that Python calls."""
    compiled = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function)
    compiled._cache = KernelCache(function)
    _kernels[function.__module__, function.__qualname__] = compiled
    return cast(Function, compiled)


def step(function: Function) -> Function:
    """Compile a function that only kernels call. It cannot allocate, and so pays for no reference counts.

    `njit` would compile it once more for each constant that it is called with, such as a counter's first 0.
    """
    options = {
        "_nrt": False,  # leaves out numba's runtime, which allocates arrays and counts references
        "forceinline": True,
        "no_cfunc_wrapper": True,  # an entry point for C would only lengthen compiling
    }
    return cast(Function, register_jitable(error_model="numpy", **options)(function))


def inline_step(function: Function) -> Function:
    """Compile a step that returns a slice, which numba allows without reference counts only if inlined."""
    return cast(Function, numba.njit(inline="always")(function))


def signatures_in_use() -> Signatures:
    return {name: compiled.signatures for name, compiled in _kernels.items()}


def compile_signatures(signatures: Signatures) -> None:
    """Compile kernels without running them, which also works for a CPU other than this one."""
    for (module, name), wanted in signatures.items():
        import_module(module)
        for signature in wanted:
            _kernels[module, name].compile(signature)


@contextmanager
def on_first_compilation(announce: Callable[[], None]) -> Iterator[None]:
    """Call the function once if anything in the block is compiled, and not just loaded from the cache."""
    announce_once = cache(announce)

    class Listener(event.Listener):  # type: ignore[misc]
        def on_start(self, _: event.Event) -> None:
            announce_once()

        def on_end(self, _: event.Event) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield


def frozen(array: Array) -> Array:
    """Make an array read-only, like those of a mapped file, so that one compiled kernel serves both."""
    array.setflags(write=False)
    return array


def byte_array(data: bytes | memoryview) -> Array:
    """View bytes as an array, without copying them."""
    return np.frombuffer(data, np.uint8)

"""`python -m bm25_service.server.precompiling` fills the kernel cache for every level of CPU.

The container image is built with it, so that it starts on any machine without compiling.
"""

import os
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from typing import TypeVar

from bm25_service.jit.compiling import Signatures, compile_signatures, signatures_in_use
from bm25_service.jit.cpu_levels import LEVELS
from bm25_service.server.kernels import compile_kernels

Result = TypeVar("Result")


def main() -> None:
    """Only the lowest level's kernels are run, since this machine may lack the others' instructions."""
    lowest, *higher = LEVELS
    signatures = _for_level(lowest, _run_kernels)
    for level in higher:
        _for_level(level, partial(compile_signatures, signatures))


def _for_level(level: str, work: Callable[[], Result]) -> Result:
    """Do the work in a new process, since numba compiles for only one CPU in each."""
    os.environ["NUMBA_CPU_NAME"] = level
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(work).result()


def _run_kernels() -> Signatures:
    compile_kernels()
    return signatures_in_use()


if __name__ == "__main__":
    main()

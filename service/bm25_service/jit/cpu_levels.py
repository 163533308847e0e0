"""The common levels of CPU, for which kernels can be compiled ahead of time.

numba normally compiles for the very model that it runs on. Code for a level runs on every CPU that has that
level's instructions, and gives the same results.
"""

import platform

from llvmlite.binding import get_host_cpu_features

# The levels of the x86-64 ABI, each with the features that it adds to the one before, in LLVM's names.
_X86_LEVELS = {
    "x86-64-v2": ("cx16", "popcnt", "sahf", "sse3", "sse4.1", "sse4.2", "ssse3"),
    "x86-64-v3": ("avx", "avx2", "bmi", "bmi2", "f16c", "fma", "lzcnt", "movbe", "xsave"),
    "x86-64-v4": ("avx512bw", "avx512cd", "avx512dq", "avx512f", "avx512vl"),
}

# This architecture's levels, lowest first. LLVM calls the baseline of any other architecture `generic`.
LEVELS: dict[str, tuple[str, ...]] = _X86_LEVELS if platform.machine() == "x86_64" else {"generic": ()}


def supported_levels() -> list[str]:
    """The levels whose code this CPU can run, highest first."""
    supported: list[str] = []
    for level, features in LEVELS.items():
        if not all(get_host_cpu_features()[feature] for feature in features):
            break
        supported.insert(0, level)
    return supported

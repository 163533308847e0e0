"""All that leans on numba: how kernels are compiled, and the machine instructions that it does not offer."""

from bm25_service.jit.compiling import Array, Record, byte_array, frozen, inline_step, kernel, step

__all__ = ["Array", "Record", "byte_array", "frozen", "inline_step", "kernel", "step"]

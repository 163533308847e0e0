"""All that leans on numba: how functions are compiled, and the machine instructions that it does not offer.

Compiled functions are of three kinds:

- A `kernel` is called from Python, or from another kernel. It may allocate arrays, it releases the GIL, and
  its machine code is cached on disk.
- A `step` is called only from compiled code, and is inlined there. numba normally counts the references to
  each array that a function is passed, which can cost more than a small function's work. A step does not
  count them, and so cannot allocate. Never call one from Python.
- An `inline_step` is a step that returns a slice of an array, which a plain step may not do. numba copies
  its body into each caller, which takes longer to compile.

Hot loops index arrays with `np.uint64(index)`. A negative index counts from the end, so numba tests the sign
of every signed index, and an unsigned one saves that test. Convert as late as possible, because numba can
turn a mix of uint64 and signed integers into a float. No index is checked against its array's bounds.

Only this folder may import numba or llvmlite. It uses their private parts, so pyproject.toml bounds numba's
version, and tests/jit checks what is assumed of them.
"""

from bm25_service.jit.compiling import Array, Record, byte_array, frozen, inline_step, kernel, signed, step

__all__ = ["Array", "Record", "byte_array", "frozen", "inline_step", "kernel", "signed", "step"]

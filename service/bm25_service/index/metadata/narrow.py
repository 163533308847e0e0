"""Unsigned 32-bit integers, each stored in as few bytes as the largest of them needs.

The array has a row of bytes for each integer, so its width is part of its shape. A kernel thus reads every
width with the same code, where an array of each integer type would have it compiled again.
"""

import numpy as np
from numpy.typing import NDArray

from bm25_service.jit import Array, frozen, kernel, step
from bm25_service.jit.intrinsics import eight_bytes

Narrow = NDArray[np.uint8]

_PADDING = 7  # rows after the last, so that eight bytes can be read from any integer on


def narrowed(integers: Array) -> Narrow:
    width = max(1, (int(integers.max(initial=0)).bit_length() + 7) // 8)
    narrow = np.zeros((len(integers) + _PADDING, width), np.uint8)
    for byte in range(width):
        narrow[: len(integers), byte] = integers.view(np.uint8)[byte::4]
    return frozen(narrow)


@kernel
def widened(narrow: Narrow) -> Array:
    integers = np.empty(count_of(narrow), np.uint32)
    for index in range(len(integers)):
        integers[index] = read(narrow, index)
    return integers


@step
def count_of(narrow: Narrow) -> int:
    return len(narrow) - _PADDING


@step
def read(narrow: Narrow, index: int) -> int:
    width: int = narrow.shape[1]
    return eight_bytes(narrow, index * width) & ((1 << 8 * width) - 1)


@step
def first_at_least(narrow: Narrow, start: int, end: int, least: int) -> int:
    """Return where the first integer of a sorted stretch that reaches `least` is, or `end`."""
    while start < end:
        middle = (start + end) >> 1
        if read(narrow, middle) < least:
            start = middle + 1
        else:
            end = middle
    return start

"""Sets of small integers, one bit each, in *blocks* of 64 bits.

Member m is bit `m & 63` of block `m >> 6`. Blocks are signed, because numba can turn a mix of uint64 and
signed integers into a float.
"""

import numpy as np
from numpy.typing import NDArray

from bm25_service.jit import Array, frozen, kernel, step
from bm25_service.jit.intrinsics import popcount, trailing_zeros

Bitmap = NDArray[np.int64]


def block_count(bits: int) -> int:
    return (bits + 63) >> 6


def full(size: int) -> Bitmap:
    """Return the set of all integers from 0 up to, but not including, `size`."""
    bitmap = np.full(block_count(size), -1, np.int64)
    if size & 63:
        bitmap[-1] = (1 << (size & 63)) - 1
    return bitmap


def from_members(members: Array, blocks: int) -> Bitmap:
    bitmap = np.zeros(blocks, np.int64)
    np.bitwise_or.at(bitmap, members >> 6, 1 << (members & 63))
    return bitmap


def members(bitmap: Bitmap) -> Array:
    return np.flatnonzero(np.unpackbits(bitmap.view(np.uint8), bitorder="little").view(np.bool_))


def size(bitmap: Bitmap) -> int:
    """Count the members from Python, which cannot call the step `count_members`."""
    return _size(frozen(bitmap.view()))  # always read-only, so that the kernel is compiled only once


@kernel
def _size(bitmap: Bitmap) -> int:
    return count_members(bitmap)


@step
def has(bitmap: Bitmap, member: int) -> int:
    """Return 1 for a member and 0 otherwise, so that callers can calculate with it and need no branch."""
    return int(bitmap[member >> 6] >> (member & 63) & 1)


@step
def add_all(bitmap: Bitmap, members: Array) -> None:
    for member in members:
        bitmap[member >> 6] |= 1 << (member & 63)


@step
def unite(bitmap: Bitmap, other: Bitmap) -> None:
    for block in range(len(bitmap)):
        bitmap[block] |= other[block]


@step
def count_common(bitmap: Bitmap, other: Bitmap) -> int:
    count = 0
    for block in range(len(bitmap)):
        count += popcount(bitmap[block] & other[block])
    return count


@step
def count_members(bitmap: Bitmap) -> int:
    return count_common(bitmap, bitmap)


@step
def list_members(bitmap: Bitmap, offset: int, out: Array) -> int:
    """Write the members plus `offset` to `out` in order, and return their count.

    Most blocks are empty, and the CPU would often guess a test for that wrong. So 64 blocks at a time are
    first summed up, without a branch, in one bit each. The indexes are unsigned for speed (see `jit`).
    """
    count = 0
    for first in range(0, len(bitmap), 64):
        blocks = bitmap[first : first + 64]
        filled = 0
        for index in range(len(blocks)):
            filled |= int(blocks[index] != 0) << index
        while filled:
            index = trailing_zeros(filled)
            block = blocks[np.uint64(index)]
            out[np.uint64(count)] = offset + 64 * (first + index) + trailing_zeros(block)
            count += 1
            while block & (block - 1):  # x & (x - 1) is x without its lowest bit
                block &= block - 1
                out[np.uint64(count)] = offset + 64 * (first + index) + trailing_zeros(block)
                count += 1
            filled &= filled - 1
    return count


@step
def intersect(bitmap: Bitmap, other: Bitmap) -> bool:
    """Keep what is in `other` too, and say whether anything is left."""
    left = 0
    for block in range(len(bitmap)):
        bitmap[block] &= other[block]
        left |= bitmap[block]
    return left != 0

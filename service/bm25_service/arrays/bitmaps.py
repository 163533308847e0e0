"""Sets of documents, one bit each. Blocks are signed, because numba turns uint64 plus int into a float."""

import numpy as np
from numpy.typing import NDArray

from bm25_service.jit import Array, step
from bm25_service.jit.intrinsics import popcount, trailing_zeros

Bitmap = NDArray[np.int64]


def block_count(bits: int) -> int:
    return (bits + 63) >> 6


def full(size: int) -> Array:
    bitmap = np.full(block_count(size), -1, np.int64)
    if size & 63:
        bitmap[-1] = (1 << (size & 63)) - 1
    return bitmap


def from_members(members: Array, blocks: int) -> Array:
    bitmap = np.zeros(blocks, np.int64)
    np.bitwise_or.at(bitmap, members >> 6, 1 << (members & 63))
    return bitmap


def members(bitmap: Array) -> Array:
    return np.flatnonzero(np.unpackbits(bitmap.view(np.uint8), bitorder="little"))


def size(bitmap: Array) -> int:
    return int(np.bitwise_count(bitmap.view(np.uint64)).sum())


@step
def has(bitmap: Array, member: int) -> int:
    return int(bitmap[member >> 6] >> (member & 63) & 1)


@step
def add_all(bitmap: Array, members: Array) -> None:
    for member in members:
        bitmap[member >> 6] |= 1 << (member & 63)


@step
def unite(bitmap: Array, other: Array) -> None:
    for block in range(len(bitmap)):
        bitmap[block] |= other[block]


@step
def count_common(bitmap: Array, other: Array) -> int:
    count = 0
    for block in range(len(bitmap)):
        count += popcount(bitmap[block] & other[block])
    return count


@step
def count_members(bitmap: Array) -> int:
    return count_common(bitmap, bitmap)


@step
def list_members(bitmap: Array, offset: int, out: Array) -> int:
    """Write the members plus `offset` to `out` in order, and return their count."""
    count = 0
    for first in range(0, len(bitmap), 64):
        blocks, filled = bitmap[first : first + 64], 0
        for index in range(len(blocks)):  # most blocks are empty, and this finds the others without a branch
            filled |= int(blocks[index] != 0) << index
        while filled:
            index = trailing_zeros(filled)
            block = blocks[np.uint64(index)]
            out[np.uint64(count)] = offset + 64 * (first + index) + trailing_zeros(block)
            count += 1
            while block & (block - 1):
                block &= block - 1
                out[np.uint64(count)] = offset + 64 * (first + index) + trailing_zeros(block)
                count += 1
            filled &= filled - 1
    return count


@step
def intersect(bitmap: Array, other: Array) -> bool:
    """Keep what is in `other` too, and say whether anything is left."""
    left = 0
    for block in range(len(bitmap)):
        bitmap[block] &= other[block]
        left |= bitmap[block]
    return left != 0

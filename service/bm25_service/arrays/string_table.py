"""Distinct byte strings, numbered, with a hash table that can live in a mapped file."""

from typing import NamedTuple

import numpy as np

from bm25_service.arrays.lines import NEWLINE, copy_bytes, count_lines
from bm25_service.jit import Array, byte_array, frozen, kernel, step
from bm25_service.jit.intrinsics import eight_bytes, prefetch, trailing_zeros

ABSENT = -1
_HASHED = -(1 << 63)
_MIXER, _EACH_BYTE = 0x2545F4914F6CDD1D, 0x0101010101010101
_BLOCK = 128


class StringTable(NamedTuple):
    lines: Array  # the words, each ended by a newline
    starts: Array  # where each word starts in `lines`, and where the last one ends
    keys: Array  # for each word
    slots: Array  # word numbers, or ABSENT: open addressing, at most half full

    @property
    def size(self) -> int:
        return len(self.starts) - 1

    def strings(self) -> list[bytes]:
        return self.lines.tobytes().split(b"\n")[:-1]


def intern(lines: bytes | memoryview, expected: int = 0) -> tuple[Array, StringTable]:
    """Number the distinct lines in order of first appearance. Returns each line's number, too.

    The table starts with room for the `expected` count of them, which saves growing it.
    """
    numbers, *arrays = _intern(byte_array(lines), count_lines(lines), expected)
    return numbers, StringTable(*map(frozen, arrays))


def reordered(vocabulary: StringTable, order: Array, numbers: Array) -> StringTable:
    """The same words in another order. `numbers` is its inverse."""
    starts = np.zeros(len(order) + 1, np.int64)
    np.cumsum(np.diff(vocabulary.starts)[order], out=starts[1:])
    slots = np.append(numbers, ABSENT).astype(np.int32)[vocabulary.slots]  # ABSENT indexes the last
    return StringTable(*map(frozen, (_select(vocabulary, order), starts, vocabulary.keys[order], slots)))


def without_hash_table(vocabulary: StringTable) -> StringTable:
    """For words that are never looked up."""
    return vocabulary._replace(
        keys=frozen(vocabulary.keys[:0].copy()), slots=frozen(vocabulary.slots[:0].copy())
    )


def ids_of(vocabulary: StringTable, lines: bytes) -> Array:
    """Each line's number, or ABSENT."""
    return _ids_of(vocabulary, byte_array(lines), count_lines(lines))


def select(vocabulary: StringTable, numbers: Array) -> bytes:
    """The lines of the given words."""
    return _select(vocabulary, numbers).tobytes()


@kernel
def _ids_of(vocabulary: StringTable, lines: Array, count: int) -> Array:
    numbers = np.empty(count, np.int64)
    find_all(vocabulary, lines, numbers)
    return numbers


@step
def find_all(vocabulary: StringTable, lines: Array, numbers: Array) -> None:
    at = 0
    for line in range(len(numbers)):
        key, end = _key_of_line(lines, at)
        numbers[line], at = _find(vocabulary, lines, at, key)[0], end


@step
def _key_of_line(lines: Array, start: int) -> tuple[int, int]:
    """The key of the line at `start`, and where the next line starts.

    A word of up to seven bytes is its own key, so most words are told apart without being read again.
    A longer one has a hash, which its sign marks as such.
    """
    key, size = _chunk(lines, start)
    at = start
    while not size:
        at += 8
        more, size = _chunk(lines, at)
        key = (key ^ key >> 29) * _MIXER + more | _HASHED
    return key, at + size


@step
def _chunk(lines: Array, at: int) -> tuple[int, int]:
    """The next eight bytes as a number, and 0. If the line ends within them, just those, and their count."""
    chunk = 0
    if at + 8 <= len(lines):
        chunk = eight_bytes(lines, at)
    else:
        for back in range(len(lines) - 1, at - 1, -1):
            chunk = chunk << 8 | lines[back]
    zeroed = chunk ^ NEWLINE * _EACH_BYTE
    newlines = (zeroed - _EACH_BYTE) & ~zeroed & _EACH_BYTE << 7  # its lowest bit is in the first newline
    return chunk & (newlines ^ (newlines - 1)), (trailing_zeros(newlines) + 1) >> 3 if newlines else 0


@step
def _find(vocabulary: StringTable, lines: Array, start: int, key: int) -> tuple[int, int]:
    """The number of the line at `start`, or ABSENT, and the slot where it belongs."""
    slots = vocabulary.slots
    slot = _home(slots, key)
    while slots[np.uint64(slot)] != ABSENT:
        number = np.uint32(slots[np.uint64(slot)])
        if vocabulary.keys[number] == key and (
            key > 0 or _same_line(vocabulary.lines, vocabulary.starts[number], lines, start)
        ):
            return slots[np.uint64(slot)], slot
        slot = (slot + 1) & (len(slots) - 1)
    return ABSENT, slot


@step
def _home(slots: Array, key: int) -> int:
    return (key ^ key >> 31) * _MIXER >> 32 & (len(slots) - 1)


@step
def _same_line(left: Array, left_at: int, right: Array, right_at: int) -> bool:
    while True:
        chunk, size = _chunk(left, left_at)
        if chunk != _chunk(right, right_at)[0]:
            return False
        if size:
            return True
        left_at, right_at = left_at + 8, right_at + 8


@kernel
def _intern(lines: Array, count: int, expected: int) -> tuple[Array, Array, Array, Array, Array]:
    numbers, words = np.empty(count, np.uint32), np.empty(len(lines), np.uint8)
    starts, keys = np.empty(count + 1, np.int64), np.empty(count, np.int64)
    block_keys, ends = np.empty(_BLOCK, np.int64), np.zeros(_BLOCK + 1, np.int64)
    slots, size, starts[0] = _table(keys[:0], expected), 0, 0
    for first in range(0, count, _BLOCK):
        block = numbers[first : first + _BLOCK]
        if len(slots) < 2 * (size + len(block)):
            slots = _table(keys[:size], size + len(block))
        size = _intern_block(StringTable(words, starts, keys, slots), size, lines, block_keys, ends, block)
    return numbers, words[: starts[size]].copy(), starts[: size + 1].copy(), keys[:size].copy(), slots


@step
def _intern_block(
    vocabulary: StringTable, size: int, lines: Array, keys: Array, ends: Array, numbers: Array
) -> int:
    """Keys first, then look-ups: the slots are on their way from memory by the time that they are needed."""
    end = ends[0] = ends[_BLOCK]
    for line in range(len(numbers)):
        key, end = _key_of_line(lines, end)
        keys[line], ends[line + 1] = key, end
        prefetch(vocabulary.slots, _home(vocabulary.slots, key))
    for line in range(len(numbers)):
        number, slot = _find(vocabulary, lines, ends[line], keys[line])
        if number == ABSENT:
            number, size = size, size + 1
            vocabulary.slots[slot], vocabulary.keys[number] = number, keys[line]
            vocabulary.starts[size] = copy_bytes(
                lines, ends[line], ends[line + 1], vocabulary.lines, vocabulary.starts[number]
            )
        numbers[line] = number
    return size


@kernel
def _table(keys: Array, room: int) -> Array:
    """The slots of these words, in a table that has room for so many."""
    size = 2
    while size < 2 * room:
        size *= 2
    slots = np.full(size, ABSENT, np.int32)
    for number, key in enumerate(keys):
        slot = _home(slots, key)
        while slots[slot] != ABSENT:
            slot = (slot + 1) & (size - 1)
        slots[slot] = number
    return slots


@kernel
def _select(vocabulary: StringTable, numbers: Array) -> Array:
    lines, size = np.empty(len(vocabulary.lines), np.uint8), 0
    for number in numbers:
        size = copy_bytes(
            vocabulary.lines, vocabulary.starts[number], vocabulary.starts[number + 1], lines, size
        )
    return lines[:size]

"""Distinct byte strings, numbered, with a hash table that can live in a mapped file."""

from typing import NamedTuple

import numpy as np

from bm25_service.analysis.scanner import NEWLINE
from bm25_service.jit import Array, byte_array, frozen, kernel, step

ABSENT = -1


class Vocabulary(NamedTuple):
    lines: Array  # the words, each ended by a newline
    starts: Array  # where each word starts in `lines`, and where the last one ends
    slots: Array  # open addressing, at most half full: hash << 32 | number + 1, or 0

    @property
    def size(self) -> int:
        return len(self.starts) - 1

    def words(self) -> list[bytes]:
        return self.lines.tobytes().split(b"\n")[:-1]


def intern(lines: bytes) -> tuple[Array, Vocabulary]:
    """Number the distinct lines in order of first appearance. Returns each line's number, too."""
    numbers, *arrays = _intern(byte_array(lines), lines.count(NEWLINE))
    return numbers, Vocabulary(*map(frozen, arrays))


def select(vocabulary: Vocabulary, numbers: Array) -> bytes:
    """The lines of the given words."""
    return _select(vocabulary, numbers).tobytes()


@step
def hash_line(lines: Array, start: int) -> tuple[int, int]:
    """A 31-bit hash of the line at `start`, and where the next line starts."""
    state, at = 0, start
    while lines[at] != NEWLINE:
        state = (state ^ lines[at]) * 0x5851F42D4C957F2D + 1
        at += 1
    return (state ^ state >> 29) * 0x2545F4914F6CDD1D >> 33 & 0x7FFFFFFF, at + 1


@step
def find(vocabulary: Vocabulary, lines: Array, start: int, hashed: int) -> tuple[int, int]:
    """The number of the line at `start`, or ABSENT, and the slot where it belongs."""
    mask = len(vocabulary.slots) - 1
    slot = hashed & mask
    while vocabulary.slots[slot]:
        entry = vocabulary.slots[slot]
        number = (entry & 0xFFFFFFFF) - 1
        if entry >> 32 == hashed and _same_line(vocabulary.lines, vocabulary.starts[number], lines, start):
            return number, slot
        slot = (slot + 1) & mask
    return ABSENT, slot


@step
def _same_line(left: Array, left_at: int, right: Array, right_at: int) -> bool:
    while left[left_at] == right[right_at]:
        if left[left_at] == NEWLINE:
            return True
        left_at, right_at = left_at + 1, right_at + 1
    return False


@kernel
def _intern(lines: Array, count: int) -> tuple[Array, Array, Array, Array]:
    numbers = np.empty(count, np.uint32)
    words, starts = np.empty(len(lines), np.uint8), np.empty(count + 1, np.int64)
    slots = np.zeros(256, np.int64)
    starts[0] = line = at = size = 0
    while True:
        line, at, size = _intern_until_full(Vocabulary(words, starts, slots), size, lines, at, numbers, line)
        if line == count:
            return numbers, words[: starts[size]].copy(), starts[: size + 1].copy(), slots
        larger = np.zeros(2 * len(slots), np.int64)
        _rehash(slots, larger)
        slots = larger


@step
def _intern_until_full(
    vocabulary: Vocabulary, size: int, lines: Array, at: int, numbers: Array, line: int
) -> tuple[int, int, int]:
    while line < len(numbers) and 2 * size < len(vocabulary.slots):
        hashed, end = hash_line(lines, at)
        number, slot = find(vocabulary, lines, at, hashed)
        if number == ABSENT:
            number, size = size, size + 1
            vocabulary.slots[slot] = hashed << 32 | size
            start = vocabulary.starts[number]
            for offset in range(end - at):
                vocabulary.lines[start + offset] = lines[at + offset]
            vocabulary.starts[size] = start + end - at
        numbers[line] = number
        line, at = line + 1, end
    return line, at, size


@step
def _rehash(slots: Array, larger: Array) -> None:
    mask = len(larger) - 1
    for entry in slots:
        if entry:
            slot = entry >> 32 & mask
            while larger[slot]:
                slot = (slot + 1) & mask
            larger[slot] = entry


@kernel
def _select(vocabulary: Vocabulary, numbers: Array) -> Array:
    lines, size = np.empty(len(vocabulary.lines), np.uint8), 0
    for number in numbers:
        for at in range(vocabulary.starts[number], vocabulary.starts[number + 1]):
            lines[size] = vocabulary.lines[at]
            size += 1
    return lines[:size]

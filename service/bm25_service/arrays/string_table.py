"""Distinct byte strings, numbered, with a hash table that can live in a mapped file."""

from typing import NamedTuple

import numpy as np

from bm25_service.arrays.lines import NEWLINE, copy_bytes, count_lines
from bm25_service.jit import Array, byte_array, frozen, kernel, step
from bm25_service.jit.intrinsics import eight_bytes, prefetch, trailing_zeros

ABSENT = -1
_HASHED = -(1 << 63)
_MIXER, _EACH_BYTE = 0x2545F4914F6CDD1D, 0x0101010101010101
_BATCH = 128


class StringTable(NamedTuple):
    lines: Array  # the strings, each ended by a newline
    starts: Array  # where each word starts in `lines`, and where the last one ends
    fingerprints: Array  # for each word
    buckets: Array  # word ids, or ABSENT: open addressing, at most half full

    @property
    def size(self) -> int:
        return len(self.starts) - 1

    def strings(self) -> list[bytes]:
        return self.lines.tobytes().split(b"\n")[:-1]


def intern(lines: bytes | memoryview, expected: int = 0) -> tuple[Array, StringTable]:
    """Number the distinct lines in order of first appearance. Returns each line's string_id, too.

    The table starts with room for the `expected` count of them, which saves growing it.
    """
    ids, *arrays = _intern(byte_array(lines), count_lines(lines), expected)
    return ids, StringTable(*map(frozen, arrays))


def reordered(table: StringTable, order: Array, ids: Array) -> StringTable:
    """The same strings in another order. `ids` is its inverse."""
    starts = np.zeros(len(order) + 1, np.int64)
    np.cumsum(np.diff(table.starts)[order], out=starts[1:])
    buckets = np.append(ids, ABSENT).astype(np.int32)[table.buckets]  # ABSENT indexes the last
    return StringTable(*map(frozen, (_select(table, order), starts, table.fingerprints[order], buckets)))


def without_hash_table(table: StringTable) -> StringTable:
    """For strings that are never looked up."""
    return table._replace(
        fingerprints=frozen(table.fingerprints[:0].copy()), buckets=frozen(table.buckets[:0].copy())
    )


def ids_of(table: StringTable, lines: bytes) -> Array:
    """Each line's string_id, or ABSENT."""
    return _ids_of(table, byte_array(lines), count_lines(lines))


def select(table: StringTable, ids: Array) -> bytes:
    """The lines of the given strings."""
    return _select(table, ids).tobytes()


@kernel
def _ids_of(table: StringTable, lines: Array, count: int) -> Array:
    ids = np.empty(count, np.int64)
    find_all(table, lines, ids)
    return ids


@step
def find_all(table: StringTable, lines: Array, ids: Array) -> None:
    at = 0
    for line in range(len(ids)):
        fingerprint, end = _fingerprint_line(lines, at)
        ids[line], at = _find(table, lines, at, fingerprint)[0], end


@step
def _fingerprint_line(lines: Array, start: int) -> tuple[int, int]:
    """The fingerprint of the line at `start`, and where the next line starts.

    A word of up to seven bytes is its own fingerprint, so most strings are told apart without being read again.
    A longer one has a hash, which its sign marks as such.
    """
    fingerprint, size = _chunk(lines, start)
    at = start
    while not size:
        at += 8
        more, size = _chunk(lines, at)
        fingerprint = (fingerprint ^ fingerprint >> 29) * _MIXER + more | _HASHED
    return fingerprint, at + size


@step
def _chunk(lines: Array, at: int) -> tuple[int, int]:
    """The next eight bytes as a string_id, and 0. If the line ends within them, just those, and their count."""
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
def _find(table: StringTable, lines: Array, start: int, fingerprint: int) -> tuple[int, int]:
    """The string_id of the line at `start`, or ABSENT, and the bucket where it belongs."""
    buckets = table.buckets
    bucket = _home(buckets, fingerprint)
    while buckets[np.uint64(bucket)] != ABSENT:
        string_id = np.uint32(buckets[np.uint64(bucket)])
        if table.fingerprints[string_id] == fingerprint and (
            fingerprint > 0 or _same_line(table.lines, table.starts[string_id], lines, start)
        ):
            return buckets[np.uint64(bucket)], bucket
        bucket = (bucket + 1) & (len(buckets) - 1)
    return ABSENT, bucket


@step
def _home(buckets: Array, fingerprint: int) -> int:
    return (fingerprint ^ fingerprint >> 31) * _MIXER >> 32 & (len(buckets) - 1)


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
    ids, strings = np.empty(count, np.uint32), np.empty(len(lines), np.uint8)
    starts, fingerprints = np.empty(count + 1, np.int64), np.empty(count, np.int64)
    batch_fingerprints, ends = np.empty(_BATCH, np.int64), np.zeros(_BATCH + 1, np.int64)
    buckets, size, starts[0] = _hash_table(fingerprints[:0], expected), 0, 0
    for first in range(0, count, _BATCH):
        batch = ids[first : first + _BATCH]
        if len(buckets) < 2 * (size + len(batch)):
            buckets = _hash_table(fingerprints[:size], size + len(batch))
        size = _intern_batch(
            StringTable(strings, starts, fingerprints, buckets), size, lines, batch_fingerprints, ends, batch
        )
    return ids, strings[: starts[size]].copy(), starts[: size + 1].copy(), fingerprints[:size].copy(), buckets


@step
def _intern_batch(
    table: StringTable, size: int, lines: Array, fingerprints: Array, ends: Array, ids: Array
) -> int:
    """Keys first, then look-ups: the buckets are on their way from memory by the time that they are needed."""
    end = ends[0] = ends[_BATCH]
    for line in range(len(ids)):
        fingerprint, end = _fingerprint_line(lines, end)
        fingerprints[line], ends[line + 1] = fingerprint, end
        prefetch(table.buckets, _home(table.buckets, fingerprint))
    for line in range(len(ids)):
        string_id, bucket = _find(table, lines, ends[line], fingerprints[line])
        if string_id == ABSENT:
            string_id, size = size, size + 1
            table.buckets[bucket], table.fingerprints[string_id] = string_id, fingerprints[line]
            table.starts[size] = copy_bytes(
                lines, ends[line], ends[line + 1], table.lines, table.starts[string_id]
            )
        ids[line] = string_id
    return size


@kernel
def _hash_table(fingerprints: Array, room: int) -> Array:
    """The buckets of these strings, in a table that has room for so many."""
    size = 2
    while size < 2 * room:
        size *= 2
    buckets = np.full(size, ABSENT, np.int32)
    for string_id, fingerprint in enumerate(fingerprints):
        bucket = _home(buckets, fingerprint)
        while buckets[bucket] != ABSENT:
            bucket = (bucket + 1) & (size - 1)
        buckets[bucket] = string_id
    return buckets


@kernel
def _select(table: StringTable, ids: Array) -> Array:
    lines, size = np.empty(len(table.lines), np.uint8), 0
    for string_id in ids:
        size = copy_bytes(table.lines, table.starts[string_id], table.starts[string_id + 1], lines, size)
    return lines[:size]

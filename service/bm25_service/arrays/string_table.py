"""Byte strings that are numbered from 0, and interning, which gives equal strings the same number."""

from typing import NamedTuple

import numpy as np

from bm25_service.arrays.hashing import SEED, fingerprint_line, home_bucket, mixed, same_line
from bm25_service.arrays.lines import NEWLINE, copy_bytes, count_lines
from bm25_service.jit import Array, byte_array, frozen, kernel, signed, step
from bm25_service.jit.intrinsics import prefetch

ABSENT = -1

# The buckets of a large table are rarely in the CPU's cache. So lines are interned in batches: all their
# buckets are requested first, and have arrived when they are read. A batch must be long enough to cover that
# wait, and short enough for its buckets to stay in the cache. 128 cache lines are 8 KiB.
_BATCH = 128
_FINGERPRINT, _HOME, _END = range(3)  # the rows of a batch


class StringTable(NamedTuple):
    lines: Array  # the strings in the order of their ids, each ended by a newline
    starts: Array  # where each string starts in `lines`, and where the last one ends

    @classmethod
    def of(cls, lines: bytes) -> "StringTable":
        """A string for each line, whether or not they differ."""
        data = byte_array(lines)
        return cls(data, frozen(_line_starts(data, count_lines(lines))))

    @property
    def size(self) -> int:
        return len(self.starts) - 1

    def line(self, id: int) -> bytes:
        """A string with its newline."""
        return self.lines[self.starts[id] : self.starts[id + 1]].tobytes()

    def strings(self) -> list[bytes]:
        return self.lines.tobytes().split(b"\n")[:-1]


class _Interner(NamedTuple):
    """A table that is being filled, with a hash table of it.

    A search starts at a string's home bucket, and moves on to the next until it meets the string or an empty
    bucket. At most half of the buckets are used, which keeps such searches short.
    """

    table: StringTable
    fingerprints: Array  # [id]
    buckets: Array  # ids, or ABSENT; the length is a power of two
    seed: int


def intern(lines: bytes | memoryview, expected: int = 0) -> tuple[Array, StringTable]:
    """Give ids to the distinct lines in order of first appearance. Return each line's id, and the table.

    The table starts with room for the `expected` count of strings, which saves growing it.
    """
    ids, strings, starts = _intern(byte_array(lines), count_lines(lines), expected, SEED)
    return ids, StringTable(frozen(strings), frozen(starts))


def reordered(table: StringTable, ids: Array) -> StringTable:
    """A table of the strings with these ids, in this order. ABSENT gives an empty string."""
    return StringTable(*map(frozen, _reordered(table, ids)))


def select(table: StringTable, ids: Array) -> bytes:
    """Return the strings with these ids, as lines."""
    return _reordered(table, ids)[0].tobytes()


@kernel
def _line_starts(lines: Array, count: int) -> Array:
    starts = np.zeros(count + 1, np.uint32)
    line = np.uint64(1)
    for at in range(len(lines)):
        starts[line] = at + 1
        line += np.uint64(lines[at] == NEWLINE)
    return starts


@kernel
def _reordered(table: StringTable, ids: Array) -> tuple[Array, Array]:
    starts = np.zeros(len(ids) + 1, np.uint32)
    size = 0
    for index, string_id in enumerate(ids):
        size += 1 if string_id == ABSENT else signed(table.starts[string_id + 1]) - table.starts[string_id]
        starts[index + 1] = size
    lines = np.empty(size, np.uint8)
    for index, string_id in enumerate(ids):
        if string_id == ABSENT:
            lines[starts[index]] = NEWLINE
        else:
            start, end = signed(table.starts[string_id]), signed(table.starts[string_id + 1])
            copy_bytes(table.lines, start, end, lines, signed(starts[index]))
    return lines, starts


@kernel
def _intern(lines: Array, count: int, expected: int, seed: int) -> tuple[Array, Array, Array]:
    """Return each line's id, followed by the arrays of a StringTable."""
    ids = np.empty(count, np.uint32)
    table = StringTable(np.empty(len(lines), np.uint8), np.empty(count + 1, np.uint32))
    table.starts[0] = 0
    fingerprints = np.empty(count, np.int64)
    buckets = np.empty(0, np.int32)
    batch = np.empty((3, _BATCH), np.int64)
    size = start = 0
    for first in range(0, count, _BATCH):
        batch_ids = ids[first : first + _BATCH]
        if len(buckets) < 2 * (size + len(batch_ids)):
            buckets = _hash_table(fingerprints[:size], max(expected, size + len(batch_ids)), seed)
        interner = _Interner(table, fingerprints, buckets, seed)
        size, start = _intern_batch(interner, size, lines, start, batch, batch_ids)
    return ids, table.lines[: table.starts[size]].copy(), table.starts[: size + 1].copy()


@step
def _intern_batch(
    interner: _Interner, size: int, lines: Array, start: int, batch: Array, ids: Array
) -> tuple[int, int]:
    """Fill `ids` for the lines from `start` on. Return the table's new size, and the next line's start."""
    table, buckets = interner.table, interner.buckets
    end = start
    for line in range(len(ids)):
        fingerprint, end = fingerprint_line(lines, end, interner.seed)
        batch[_FINGERPRINT, line] = fingerprint
        batch[_HOME, line] = home_bucket(mixed(fingerprint, interner.seed), len(buckets))
        batch[_END, line] = end
        prefetch(buckets, batch[_HOME, line])
    for line in range(len(ids)):
        string_id, bucket = _find(interner, lines, start, batch[_FINGERPRINT, line], batch[_HOME, line])
        end = batch[_END, line]
        if string_id == ABSENT:
            string_id = size
            size += 1
            buckets[bucket] = string_id
            interner.fingerprints[string_id] = batch[_FINGERPRINT, line]
            table.starts[size] = copy_bytes(lines, start, end, table.lines, signed(table.starts[string_id]))
        ids[line] = string_id
        start = end
    return size, start


@step
def _find(interner: _Interner, lines: Array, start: int, fingerprint: int, bucket: int) -> tuple[int, int]:
    """Return the id of the line at `start`, or ABSENT, and the bucket where it belongs."""
    table, buckets = interner.table, interner.buckets
    while buckets[np.uint64(bucket)] != ABSENT:
        string_id = np.uint32(buckets[np.uint64(bucket)])  # unsigned, like the other indexes, for speed
        if interner.fingerprints[string_id] == fingerprint and (
            fingerprint > 0 or same_line(table.lines, signed(table.starts[string_id]), lines, start)
        ):
            return buckets[np.uint64(bucket)], bucket
        bucket = (bucket + 1) & (len(buckets) - 1)
    return ABSENT, bucket


@kernel
def _hash_table(fingerprints: Array, room: int, seed: int) -> Array:
    """Put the strings with these fingerprints into enough buckets for `room` strings."""
    size = 2
    while size < 2 * room:
        size *= 2
    buckets = np.full(size, ABSENT, np.int32)
    for string_id, fingerprint in enumerate(fingerprints):
        bucket = home_bucket(mixed(fingerprint, seed), size)
        while buckets[bucket] != ABSENT:
            bucket = (bucket + 1) & (size - 1)
        buckets[bucket] = string_id
    return buckets

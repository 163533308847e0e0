"""Distinct byte strings, each with an id, and a hash table of them that can live in a mapped file.

The hash table is an array of *buckets*, each empty or holding an id. A search starts at a string's home
bucket, and moves on to the next until it meets the string or an empty bucket. The table is at most half
full, which keeps such searches short.

Strings are compared by a 64-bit *fingerprint*. A string of up to seven bytes, with its newline, is its own
fingerprint, so most strings are told apart without being read again. A longer string's fingerprint is a hash.
That is made negative, to show that the bytes must be compared too.
"""

from typing import NamedTuple

import numpy as np

from bm25_service.arrays.lines import NEWLINE, copy_bytes, count_lines
from bm25_service.jit import Array, byte_array, frozen, kernel, step
from bm25_service.jit.intrinsics import eight_bytes, prefetch, trailing_zeros

ABSENT = -1
_SIGN_BIT = -(1 << 63)
_EACH_BYTE = 0x0101010101010101  # a byte times this is that byte eight times over

# Similar strings must get distant buckets. Multiplying by a large odd number carries every bit into the high
# bits, and a shift of about half the width brings those down again. No result depends on these numbers.
_MIXER = 0x2545F4914F6CDD1D

# The buckets of a large table are rarely in the CPU's cache. So lines are interned in batches: all their
# buckets are requested first, and have arrived when they are read. A batch must be long enough to cover that
# wait, and short enough for its buckets to stay in the cache. 128 cache lines are 8 KiB.
_BATCH = 128


class StringTable(NamedTuple):
    lines: Array  # the strings in the order of their ids, each ended by a newline
    starts: Array  # where each string starts in `lines`, and where the last one ends
    fingerprints: Array  # [id]
    buckets: Array  # ids, or ABSENT; the length is a power of two

    @property
    def size(self) -> int:
        return len(self.starts) - 1

    def strings(self) -> list[bytes]:
        return self.lines.tobytes().split(b"\n")[:-1]


def intern(lines: bytes | memoryview, expected: int = 0) -> tuple[Array, StringTable]:
    """Give ids to the distinct lines in order of first appearance. Return each line's id, and the table.

    The table starts with room for the `expected` count of strings, which saves growing it.
    """
    ids, *arrays = _intern(byte_array(lines), count_lines(lines), expected)
    return ids, StringTable(*map(frozen, arrays))


def reordered(table: StringTable, order: Array, new_ids: Array) -> StringTable:
    """Put the strings in another order. `order` lists their old ids, and `new_ids` is its inverse."""
    starts = np.zeros(len(order) + 1, np.int64)
    np.cumsum(np.diff(table.starts)[order], out=starts[1:])
    # An empty bucket holds -1, so it indexes the appended element and stays empty.
    buckets = np.append(new_ids, ABSENT).astype(np.int32)[table.buckets]
    return StringTable(*map(frozen, (_select(table, order), starts, table.fingerprints[order], buckets)))


def without_hash_table(table: StringTable) -> StringTable:
    """Save the space of the hash table. The result must not be passed to `ids_of` or `find_all`."""
    return table._replace(
        fingerprints=frozen(table.fingerprints[:0].copy()), buckets=frozen(table.buckets[:0].copy())
    )


def ids_of(table: StringTable, lines: bytes) -> Array:
    """Return each line's id, or ABSENT."""
    return _ids_of(table, byte_array(lines), count_lines(lines))


def select(table: StringTable, ids: Array) -> bytes:
    """Return the strings with these ids, as lines. The ids must be distinct."""
    return _select(table, ids).tobytes()


@kernel
def _ids_of(table: StringTable, lines: Array, count: int) -> Array:
    ids = np.empty(count, np.int64)
    find_all(table, lines, ids)
    return ids


@step
def find_all(table: StringTable, lines: Array, ids: Array) -> None:
    """Fill `ids` with each line's id, or ABSENT."""
    start = 0
    for line in range(len(ids)):
        fingerprint, end = _fingerprint_line(lines, start)
        ids[line] = _find(table, lines, start, fingerprint)[0]
        start = end


@step
def _fingerprint_line(lines: Array, start: int) -> tuple[int, int]:
    """Return the fingerprint of the line at `start`, and where the next line starts."""
    fingerprint, tail_size = _next_bytes(lines, start)
    at = start
    while not tail_size:
        at += 8
        more, tail_size = _next_bytes(lines, at)
        fingerprint = (fingerprint ^ fingerprint >> 29) * _MIXER + more | _SIGN_BIT
    return fingerprint, at + tail_size


@step
def _next_bytes(lines: Array, at: int) -> tuple[int, int]:
    """Return the next eight bytes of a line as one number, and 0 if the line goes on after them.

    If the line ends within them, return only the bytes up to and including its newline, and their count.
    """
    packed = 0
    if at + 8 <= len(lines):
        packed = eight_bytes(lines, at)
    else:
        for back in range(len(lines) - 1, at - 1, -1):
            packed = packed << 8 | lines[back]
    # This finds the newline without a loop. The XOR turns newlines into zero bytes. Subtracting 1 from each
    # byte then sets the top bit of the first zero byte, and of no earlier byte where that bit was clear.
    zeroed = packed ^ NEWLINE * _EACH_BYTE
    newlines = (zeroed - _EACH_BYTE) & ~zeroed & _EACH_BYTE << 7
    through_newline = newlines ^ (newlines - 1)
    tail_size = (trailing_zeros(newlines) + 1) >> 3 if newlines else 0
    return packed & through_newline, tail_size


@step
def _find(table: StringTable, lines: Array, start: int, fingerprint: int) -> tuple[int, int]:
    """Return the id of the line at `start`, or ABSENT, and the bucket where it belongs."""
    buckets = table.buckets
    bucket = _home_bucket(buckets, fingerprint)
    while buckets[np.uint64(bucket)] != ABSENT:
        string_id = np.uint32(buckets[np.uint64(bucket)])  # unsigned, like the other indexes, for speed
        if table.fingerprints[string_id] == fingerprint and (
            fingerprint > 0 or _same_line(table.lines, table.starts[string_id], lines, start)
        ):
            return buckets[np.uint64(bucket)], bucket
        bucket = (bucket + 1) & (len(buckets) - 1)
    return ABSENT, bucket


@step
def _home_bucket(buckets: Array, fingerprint: int) -> int:
    return (fingerprint ^ fingerprint >> 31) * _MIXER >> 32 & (len(buckets) - 1)


@step
def _same_line(left: Array, left_at: int, right: Array, right_at: int) -> bool:
    while True:
        packed, tail_size = _next_bytes(left, left_at)
        if packed != _next_bytes(right, right_at)[0]:
            return False
        if tail_size:
            return True
        left_at += 8
        right_at += 8


@kernel
def _intern(lines: Array, count: int, expected: int) -> tuple[Array, Array, Array, Array, Array]:
    """Return each line's id, followed by the arrays of a StringTable."""
    ids = np.empty(count, np.uint32)
    strings = np.empty(len(lines), np.uint8)
    starts = np.empty(count + 1, np.int64)
    starts[0] = 0
    fingerprints = np.empty(count, np.int64)
    buckets = _hash_table(fingerprints[:0], expected)
    batch_fingerprints = np.empty(_BATCH, np.int64)
    batch_starts = np.zeros(_BATCH + 1, np.int64)
    size = 0
    for first in range(0, count, _BATCH):
        batch_ids = ids[first : first + _BATCH]
        if len(buckets) < 2 * (size + len(batch_ids)):
            buckets = _hash_table(fingerprints[:size], size + len(batch_ids))
        table = StringTable(strings, starts, fingerprints, buckets)
        size = _intern_batch(table, size, lines, batch_fingerprints, batch_starts, batch_ids)
    return ids, strings[: starts[size]].copy(), starts[: size + 1].copy(), fingerprints[:size].copy(), buckets


@step
def _intern_batch(
    table: StringTable, size: int, lines: Array, fingerprints: Array, starts: Array, ids: Array
) -> int:
    """Fill `ids` for the next lines, add the new strings to the table, and return its new size.

    `fingerprints` and `starts` are scratch space. The last of `starts` says where the previous batch ended.
    """
    end = starts[0] = starts[_BATCH]
    for line in range(len(ids)):
        fingerprint, end = _fingerprint_line(lines, end)
        fingerprints[line] = fingerprint
        starts[line + 1] = end
        prefetch(table.buckets, _home_bucket(table.buckets, fingerprint))
    for line in range(len(ids)):
        string_id, bucket = _find(table, lines, starts[line], fingerprints[line])
        if string_id == ABSENT:
            string_id = size
            size += 1
            table.buckets[bucket] = string_id
            table.fingerprints[string_id] = fingerprints[line]
            table.starts[size] = copy_bytes(
                lines, starts[line], starts[line + 1], table.lines, table.starts[string_id]
            )
        ids[line] = string_id
    return size


@kernel
def _hash_table(fingerprints: Array, room: int) -> Array:
    """Put the strings with these fingerprints into enough buckets for `room` strings."""
    size = 2
    while size < 2 * room:
        size *= 2
    buckets = np.full(size, ABSENT, np.int32)
    for string_id, fingerprint in enumerate(fingerprints):
        bucket = _home_bucket(buckets, fingerprint)
        while buckets[bucket] != ABSENT:
            bucket = (bucket + 1) & (size - 1)
        buckets[bucket] = string_id
    return buckets


@kernel
def _select(table: StringTable, ids: Array) -> Array:
    lines = np.empty(len(table.lines), np.uint8)
    size = 0
    for string_id in ids:
        size = copy_bytes(table.lines, table.starts[string_id], table.starts[string_id + 1], lines, size)
    return lines[:size]

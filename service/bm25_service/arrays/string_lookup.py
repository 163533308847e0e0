"""A string table with a compact hash table of it, which can live in a mapped file.

A search starts at a string's home bucket, and moves on until it meets the string or an empty bucket. A bucket
has 32 bits: a string's id + 1 in the low ones, and bits of its hash in the rest. Those tell nearly all other
strings apart without reading them, so the table can be three quarters full.
"""

from typing import NamedTuple

import numpy as np

from bm25_service.arrays.hashing import SEED, fingerprint_line, home_bucket, mixed, same_line
from bm25_service.arrays.string_table import StringTable
from bm25_service.jit import Array, frozen, kernel, signed, step

_SEED, _ID_MASK = range(2)
_BUCKET_MASK = (1 << 32) - 1


class StringLookup(NamedTuple):
    table: StringTable
    buckets: Array  # 0 where empty
    parameters: Array  # the seed of the hash, and a mask of the bits that hold an id


def build_lookup(table: StringTable) -> StringLookup:
    parameters = frozen(np.array([SEED, (1 << table.size.bit_length()) - 1]))
    buckets = np.zeros(table.size * 4 // 3 + 1, np.uint32)
    _fill(StringLookup(table, buckets, parameters))
    return StringLookup(table, frozen(buckets), parameters)


@step
def find_line(lookup: StringLookup, lines: Array, start: int) -> tuple[int, int]:
    """Return the last id of the line at `start`, or ABSENT, and where the next line starts."""
    bucket, _, end = _search(lookup, lines, start)
    return (lookup.buckets[bucket] & lookup.parameters[_ID_MASK]) - 1, end


@kernel
def _fill(lookup: StringLookup) -> None:
    start = 0
    for string_id in range(len(lookup.table.starts) - 1):
        bucket, hash_bits, start = _search(lookup, lookup.table.lines, start)
        lookup.buckets[bucket] = hash_bits | (string_id + 1)


@step
def _search(lookup: StringLookup, lines: Array, start: int) -> tuple[int, int, int]:
    """Return the bucket where a line belongs, its bits of hash, and where the next line starts."""
    table, buckets, parameters = lookup
    id_mask = parameters[_ID_MASK]
    fingerprint, end = fingerprint_line(lines, start, parameters[_SEED])
    hash = mixed(fingerprint, parameters[_SEED])
    hash_bits = hash & _BUCKET_MASK & ~id_mask
    bucket = home_bucket(hash, len(buckets))
    while buckets[bucket]:
        if buckets[bucket] & ~id_mask == hash_bits:
            string_start = signed(table.starts[(buckets[bucket] & id_mask) - 1])
            if same_line(table.lines, string_start, lines, start):
                break
        bucket = bucket + 1 if bucket + 1 < len(buckets) else 0
    return bucket, hash_bits, end

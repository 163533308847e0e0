"""What documents hold under one path.

A document's *value* is the one string, number or boolean that it holds there. It has no value if the path is
missing, or leads to null, a list, an object or several scalars. Values are passed around as keys without
their path, which are equal where the values are, and sort as they do.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bm25_service.arrays import bitmaps
from bm25_service.arrays.bitmaps import Bitmap
from bm25_service.arrays.string_table import ABSENT, StringTable
from bm25_service.index.doc_ids import DocIds, segment_of
from bm25_service.index.metadata import keys as types
from bm25_service.index.metadata.keys import NEXT, TYPE_OFFSET, path_key
from bm25_service.index.metadata.lists import Rows, count_postings, list_docs, mark_keys
from bm25_service.index.metadata.narrow import first_at_least, read
from bm25_service.index.metadata.reader import Indexes, KeyRange, MetadataReader, segment_docs
from bm25_service.jit import Array, kernel, step
from bm25_service.jit.deadline import Deadline, has_passed
from bm25_service.jit.intrinsics import trailing_zeros

NO_VALUE = b""

# A path's *bounds* in a segment say where its keys of each type start, and where the last one ends.
DATES, CONTAINERS, SCALARS, NUMBERS, STRINGS, END = range(6)
_BOUNDS = (types.DATE, types.CONTAINER, types.BOOLEAN, types.NUMBER, types.STRING, types.END)


class SegmentColumn(NamedTuple):
    """One path in one segment, as steps see it."""

    keys: StringTable
    rows: Rows
    bounds: Array


class Column:
    """One path in all the segments that a query sees."""

    def __init__(self, reader: MetadataReader, dotted: str) -> None:
        self.reader = reader
        self.path = path_key(dotted)
        self.bounds = reader.first_keys([self.path + bound for bound in _BOUNDS])  # [segment, bound]

    def values_of(self, doc_ids: DocIds) -> list[bytes]:
        """Return each document's value, or NO_VALUE."""
        contiguous = doc_ids.copy()  # for a column of hits, the kernel would be compiled again
        segments, keys = _value_keys(self.reader.indexes, self.reader.doc_bases, self.bounds, contiguous)
        places = list(zip(segments.tolist(), keys.tolist(), strict=True))
        values = {place: self.value_at(*place) for place in set(places)}
        return list(map(values.__getitem__, places))

    def value_at(self, segment: int, key: int) -> bytes:
        if key == ABSENT:
            return NO_VALUE
        lines, starts = self.reader.segments[segment].keys
        return lines[starts.item(key) + TYPE_OFFSET : starts.item(key + 1) - 1].tobytes()

    def with_values(self, values: Sequence[bytes]) -> Bitmap:
        """Find the documents whose value is one of these. Unlike a filter, it passes over lists."""
        ranges = self._key_ranges([(value, value + NEXT) for value in values])
        return _with_values(self.reader.indexes, self.reader.doc_bases, self.bounds, ranges)

    def join(
        self,
        values: Sequence[bytes],
        other: "Column",
        ranges: Sequence[KeyRange],
        allowed: Bitmap,
        most: int,
        deadline: Deadline,
    ) -> tuple[DocIds, Array]:
        """For each value and its range, find the documents with that value and an `other` one in the range.

        Return them end to end, and how many each value has. No more than `most` are found for one value.
        """
        sides = _Side(self.bounds, self._key_ranges([(value, value + NEXT) for value in values]))
        other_sides = _Side(other.bounds, other._key_ranges(ranges))
        return _join(self.reader.indexes, self.reader.doc_bases, sides, other_sides, allowed, most, deadline)

    def _key_ranges(self, ranges: Sequence[KeyRange]) -> Array:
        """Turn ranges of values into the numbers of keys: [segment, range, first or end]."""
        keys = self.reader.first_keys([self.path + limit for limits in ranges for limit in limits])
        return keys.reshape(len(keys), len(ranges), 2)


@step
def row_from(rows: Rows, doc: int, first_key: int) -> tuple[int, int]:
    """Return where the document's keys from `first_key` on start in `rows.keys`, and where they end."""
    end = read(rows.starts, doc + 1)
    return first_at_least(rows.keys, read(rows.starts, doc), end, first_key), end


@step
def value_key_of(rows: Rows, bounds: Array, doc: int) -> int:
    """Return the number of the key that is the document's value, or ABSENT."""
    at, end = row_from(rows, doc, bounds[CONTAINERS])
    if at == end or (at + 1 < end and read(rows.keys, at + 1) < bounds[END]):
        return ABSENT
    key = read(rows.keys, at)
    return key if bounds[SCALARS] <= key < bounds[END] else ABSENT


@kernel
def _value_keys(indexes: Indexes, doc_bases: Array, bounds: Array, doc_ids: DocIds) -> tuple[Array, Array]:
    segments = np.empty(len(doc_ids), np.int64)
    keys = np.empty(len(doc_ids), np.int64)
    for place, doc_id in enumerate(doc_ids):
        segments[place] = segment = segment_of(doc_bases, doc_id)
        keys[place] = value_key_of(indexes[segment].rows, bounds[segment], doc_id - doc_bases[segment])
    return segments, keys


@kernel
def _with_values(indexes: Indexes, doc_bases: Array, bounds: Array, ranges: Array) -> Bitmap:
    """A key that no document holds beside another is the value of all its documents. Others are checked."""
    found = np.zeros(doc_bases[-1] >> 6, np.int64)
    for segment, index in enumerate(indexes):
        docs = segment_docs(found, doc_bases, segment)
        needs_check = False
        for number in range(ranges.shape[1]):
            first_key, end_key = ranges[segment, number, 0], ranges[segment, number, 1]
            if first_key < end_key:
                mark_keys(index.lists, first_key, end_key, docs)
                needs_check |= bitmaps.has(index.accompanied, first_key) == 1
        if needs_check:
            _drop_valueless(index.rows, bounds[segment], docs)
    return found


@step
def _drop_valueless(rows: Rows, bounds: Array, docs: Bitmap) -> None:
    for block in range(len(docs)):
        unchecked = docs[block]
        while unchecked:
            bit = trailing_zeros(unchecked)
            if value_key_of(rows, bounds, 64 * block + bit) == ABSENT:
                docs[block] ^= 1 << bit
            unchecked &= unchecked - 1


class _Side(NamedTuple):
    """One of the two columns of a join."""

    bounds: Array
    ranges: Array


@kernel
def _join(
    indexes: Indexes,
    doc_bases: Array,
    left: _Side,
    right: _Side,
    allowed: Bitmap,
    most: int,
    deadline: Deadline,
) -> tuple[DocIds, Array]:
    """Go through the documents of whichever range has fewer, and look up the values of each."""
    counts = np.zeros(left.ranges.shape[1], np.int64)
    doc_ids = np.empty(len(counts) * most, np.int32)
    size = 0
    for number in range(len(counts)):
        for segment, index in enumerate(indexes):
            left_keys, right_keys = left.ranges[segment, number], right.ranges[segment, number]
            in_left = count_postings(index.lists, left_keys[0], left_keys[1])
            in_right = count_postings(index.lists, right_keys[0], right_keys[1])
            if not (in_left and in_right) or has_passed(deadline):
                continue
            shorter = left_keys if in_left < in_right else right_keys
            for doc in list_docs(index.lists, shorter[0], shorter[1]):
                doc_id = doc_bases[segment] + doc
                if (
                    counts[number] < most
                    and bitmaps.has(allowed, doc_id)
                    and left_keys[0] <= value_key_of(index.rows, left.bounds[segment], doc) < left_keys[1]
                    and right_keys[0] <= value_key_of(index.rows, right.bounds[segment], doc) < right_keys[1]
                ):
                    doc_ids[size] = doc_id
                    size += 1
                    counts[number] += 1
    return doc_ids[:size], counts

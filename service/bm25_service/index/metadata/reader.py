"""Finds the documents that hold a metadata key within a range. Every filter condition comes down to that."""

from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np

from bm25_service.arrays import kmp
from bm25_service.arrays.bitmaps import Bitmap
from bm25_service.arrays.lines import NEWLINE
from bm25_service.arrays.string_order import is_less
from bm25_service.arrays.string_table import StringTable
from bm25_service.index.metadata.keys import VALUE_OFFSET
from bm25_service.index.metadata.lists import MetadataIndex, mark_keys
from bm25_service.jit import Array, byte_array, inline_step, kernel, step
from bm25_service.jit.typed_lists import typed_list

KeyRange = tuple[bytes, bytes]  # it includes its start, but not its end
Indexes = Sequence[MetadataIndex]  # of each segment


class MetadataReader:
    """The metadata of all the segments that a query sees. It includes that of deleted documents."""

    def __init__(self, segments: Indexes, doc_bases: Array) -> None:
        self.segments = segments
        self.indexes: Indexes = typed_list(segments)  # the same, for kernels
        self.doc_bases = doc_bases

    def find(self, ranges: Sequence[KeyRange], needle: bytes = b"") -> Bitmap:
        """Find the documents with a key that lies in one of the ranges, and whose value holds the needle."""
        lines = _lines(chain.from_iterable(ranges))
        return _find_in_ranges(self.indexes, self.doc_bases, lines, 2 * len(ranges), byte_array(needle))

    def first_keys(self, limits: Sequence[bytes]) -> Array:
        """Return for each segment and each limit the number of the first key that is not less."""
        return _first_keys(self.indexes, _lines(limits), len(limits))


def _lines(keys: Iterable[bytes]) -> Array:
    return byte_array(b"\n".join([*keys, b""]))


@inline_step
def segment_docs(doc_ids: Bitmap, doc_bases: Array, segment: int) -> Bitmap:
    """Return a segment's stretch of a bitmap of doc ids. It is not a copy."""
    return doc_ids[doc_bases[segment] >> 6 : doc_bases[segment + 1] >> 6]


@kernel
def _find_in_ranges(indexes: Indexes, doc_bases: Array, lines: Array, count: int, needle: Array) -> Bitmap:
    """There are two lines for each range: its start and its end."""
    doc_ids = np.zeros(doc_bases[-1] >> 6, np.int64)
    borders = kmp.borders_of(needle)
    limits = _first_keys(indexes, lines, count)
    for segment, index in enumerate(indexes):
        docs = segment_docs(doc_ids, doc_bases, segment)
        keys = index.keys
        for line in range(0, count, 2):
            first_key, end_key = limits[segment, line], limits[segment, line + 1]
            if not len(needle):
                mark_keys(index.lists, first_key, end_key, docs)
                continue
            for key in range(first_key, end_key):
                value = keys.lines[keys.starts[key] + VALUE_OFFSET : keys.starts[key + 1]]
                if kmp.contains(value, needle, borders):
                    mark_keys(index.lists, key, key + 1, docs)
    return doc_ids


@kernel
def _first_keys(indexes: Indexes, lines: Array, count: int) -> Array:
    keys = np.empty((len(indexes), count), np.int64)
    for segment, index in enumerate(indexes):
        start = 0
        for line in range(count):
            keys[segment, line], start = _first_key_from(index.keys, lines, start)
    return keys


@step
def _first_key_from(keys: StringTable, lines: Array, start: int) -> tuple[int, int]:
    """Return the first key that is not less than the line at `start`, and where the next line starts."""
    end = start
    while lines[end] != NEWLINE:
        end += 1
    low, high = 0, len(keys.starts) - 1
    while low < high:
        middle = (low + high) >> 1
        if is_less(keys.lines[keys.starts[middle] : keys.starts[middle + 1] - 1], lines[start:end]):
            low = middle + 1
        else:
            high = middle
    return low, end + 1

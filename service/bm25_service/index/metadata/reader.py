"""Finds the documents that hold a metadata key within a range. Every filter condition comes down to that."""

from collections.abc import Sequence

import numpy as np

from bm25_service.arrays import kmp
from bm25_service.arrays.bitmaps import Bitmap
from bm25_service.arrays.lines import NEWLINE
from bm25_service.arrays.string_order import is_less
from bm25_service.arrays.string_table import StringTable
from bm25_service.index.metadata.keys import VALUE_OFFSET
from bm25_service.index.metadata.lists import MetadataIndex, mark_keys
from bm25_service.jit import Array, byte_array, kernel, step

KeyRange = tuple[bytes, bytes]  # it includes its start, but not its end


def find_in_ranges(
    indexes: Sequence[MetadataIndex], doc_bases: Array, ranges: Sequence[KeyRange], needle: bytes
) -> Bitmap:
    """Find the documents with a key that lies in one of the ranges, and whose value holds the needle."""
    lines = b"".join([b"%b\n%b\n" % key_range for key_range in ranges])
    return _find_in_ranges(indexes, doc_bases, byte_array(lines), byte_array(needle))


@kernel
def _find_in_ranges(
    indexes: Sequence[MetadataIndex], doc_bases: Array, ranges: Array, needle: Array
) -> Bitmap:
    """`ranges` has two lines for each range: its start and its end."""
    doc_ids = np.zeros(doc_bases[-1] >> 6, np.int64)
    borders = kmp.borders_of(needle)
    for segment, index in enumerate(indexes):
        docs = doc_ids[doc_bases[segment] >> 6 : doc_bases[segment + 1] >> 6]
        keys = index.keys.table
        offset = 0
        while offset < len(ranges) and len(docs):
            first_key, offset = _first_key_from(keys, ranges, offset)
            end_key, offset = _first_key_from(keys, ranges, offset)
            if not len(needle):
                mark_keys(index, first_key, end_key, docs)
                continue
            for key in range(first_key, end_key):
                value = keys.lines[keys.starts[key] + VALUE_OFFSET : keys.starts[key + 1]]
                if kmp.contains(value, needle, borders):
                    mark_keys(index, key, key + 1, docs)
    return doc_ids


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

"""Reads one path as Unix seconds. A document's date is its value, if that is an ISO date or a number."""

import numpy as np

from bm25_service.arrays.bitmaps import Bitmap
from bm25_service.arrays.string_table import ABSENT
from bm25_service.index.metadata.columns import (
    CONTAINERS,
    DATES,
    NUMBERS,
    STRINGS,
    SegmentColumn,
    row_from,
    value_key_of,
)
from bm25_service.index.metadata.keys import seconds_of
from bm25_service.index.metadata.lists import Lists, MetadataIndex, count_postings, end_of_held, mark_keys
from bm25_service.index.metadata.narrow import read
from bm25_service.jit import Array, kernel, step

NO_DATE = -np.inf  # older than any date

_DATED_TYPES = ((DATES, CONTAINERS), (NUMBERS, STRINGS))  # each as the bounds at which it starts and ends


@step
def date_of(column: SegmentColumn, doc: int) -> float:
    keys, rows, bounds = column
    if value_key_of(rows, bounds, doc) == ABSENT:
        return NO_DATE
    key = read(rows.keys, row_from(rows, doc, bounds[DATES])[0])  # a string's date comes before the string
    if key < bounds[CONTAINERS] or bounds[NUMBERS] <= key < bounds[STRINGS]:
        return seconds_of(keys.lines, keys.starts[key])
    return NO_DATE


@kernel
def dated_ranges(index: MetadataIndex, bounds: Array, docs: Bitmap) -> Array:
    """Return a range of keys for the ISO dates and one for the numbers, up to the newest of the documents."""
    ranges = np.empty((len(_DATED_TYPES), 2), np.int64)
    for number, (first, end) in enumerate(_DATED_TYPES):
        ranges[number, 0] = bounds[first]
        ranges[number, 1] = end_of_held(index.lists, bounds[first], bounds[end], docs)
    return ranges


@kernel
def newest_except(index: MetadataIndex, ranges: Array, count: int) -> float:
    """Return the newest date in the ranges, except for those of the documents that `mark_newest` marks."""
    newest = NO_DATE
    for keys in ranges:
        key = _first_of_last(index.lists, keys[0], keys[1], count)
        if key > keys[0]:
            newest = max(newest, seconds_of(index.keys.lines, index.keys.starts[key - 1]))
    return newest


@kernel
def mark_newest(index: MetadataIndex, ranges: Array, count: int, docs: Bitmap) -> None:
    """Mark about the `count` newest documents of each range."""
    for keys in ranges:
        mark_keys(index.lists, _first_of_last(index.lists, keys[0], keys[1], count), keys[1], docs)


@step
def _first_of_last(lists: Lists, first_key: int, end_key: int, count: int) -> int:
    """Return where the shortest end of a range that has `count` postings starts, or else `first_key`."""
    low, high = first_key, end_key
    while low < high:
        middle = (low + high + 1) >> 1
        if count_postings(lists, middle, end_key) >= count:
            low = middle
        else:
            high = middle - 1
    return low

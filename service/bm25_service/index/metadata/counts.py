"""Counts how many of some documents hold each string, number and boolean under one path."""

import numpy as np

from bm25_service.arrays import bitmaps
from bm25_service.arrays.bitmaps import Bitmap
from bm25_service.arrays.string_table import intern, select
from bm25_service.budget import Budget, keep_off_event_loop
from bm25_service.index.metadata.columns import END, SCALARS, Column, row_from
from bm25_service.index.metadata.lists import Lists, MetadataIndex, Rows, dense_range
from bm25_service.index.metadata.narrow import read
from bm25_service.jit import Array, kernel, step
from bm25_service.jit.deadline import Deadline, has_passed
from bm25_service.jit.intrinsics import trailing_zeros

# There are two ways to count. One tests each posting of the path's keys, and takes a dense key 64 documents
# at a time. The other reads the row of each counted document, which takes a binary search and often a cache
# miss, or about as long as this many tests. The cheaper way is taken, and both give the same counts.
_TESTS_PER_ROW = 12

_KEYS_ON_EVENT_LOOP = 20_000  # adding up the segments' counts of so many takes a few milliseconds
_STEPS_PER_CLOCK = 64  # keys, or blocks of documents


def commonest_values(column: Column, doc_ids: Bitmap, size: int, budget: Budget) -> list[tuple[bytes, int]]:
    """Return the values that most of the documents hold, with their counts. Equal counts come by value."""
    if (column.bounds[:, END] - column.bounds[:, SCALARS]).sum() > _KEYS_ON_EVENT_LOOP:
        keep_off_event_loop()
    by_segment = []
    stretches = np.split(doc_ids, column.reader.doc_bases[1:-1] >> 6)
    for index, bounds, docs in zip(column.reader.segments, column.bounds, stretches, strict=True):
        by_segment.append(_count_held(index, bounds[SCALARS], bounds[END], docs, budget.deadline))
        budget.check_time()
    keys_by_segment, counts = zip(*by_segment, strict=True)
    totals = np.concatenate(counts)
    if (most_keys := max(map(len, keys_by_segment))) < len(totals):  # several segments may hold one value
        tables = [index.keys for index in column.reader.segments]
        value_ids, _ = intern(b"".join(map(select, tables, keys_by_segment)), most_keys)
        totals = np.bincount(value_ids, totals).astype(np.int64)[value_ids]

    # A segment's keys are in the order of their values. So one of the best `size` values of all is also among
    # the best `size` of each segment that holds it, and only those need to be compared as strings.
    best = {}
    start = 0
    for segment, keys in enumerate(keys_by_segment):
        segment_totals = totals[start : start + len(keys)]
        chosen = np.argsort(-segment_totals, kind="stable")[:size]
        for key, total in zip(keys[chosen].tolist(), segment_totals[chosen].tolist(), strict=True):
            best[column.value_at(segment, key)] = total
        start += len(keys)
        budget.check_time()
    return sorted(best.items(), key=lambda entry: (-entry[1], entry[0]))[:size]


@kernel
def _count_held(
    index: MetadataIndex, first_key: int, end_key: int, docs: Bitmap, deadline: Deadline
) -> tuple[Array, Array]:
    """Return the keys of a range that any of the documents holds, and their counts."""
    lists = index.lists
    counts = np.zeros(end_key - first_key, np.int64)
    first_dense, end_dense = dense_range(lists, first_key, end_key)
    tests = (
        read(lists.starts, end_key) - read(lists.starts, first_key) + (end_dense - first_dense) * len(docs)
    )
    if bitmaps.count_members(docs) * _TESTS_PER_ROW < tests:
        _count_by_rows(index.rows, first_key, docs, counts, deadline)
    else:
        _count_by_lists(lists, first_key, docs, counts, deadline)

    keys = np.empty(len(counts), np.int64)
    held = 0
    for offset, count in enumerate(counts):
        keys[held] = first_key + offset
        counts[held] = count
        held += int(count > 0)
    return keys[:held], counts[:held]


@step
def _count_by_lists(lists: Lists, first_key: int, docs: Bitmap, counts: Array, deadline: Deadline) -> None:
    for offset in range(len(counts)):
        if offset % _STEPS_PER_CLOCK == 0 and has_passed(deadline):
            return
        count = 0
        key = first_key + offset
        for posting in range(read(lists.starts, key), read(lists.starts, key + 1)):
            doc = read(lists.docs, posting)
            count += docs[np.uint64(doc >> 6)] >> (doc & 63) & 1
        counts[offset] = count
    first_dense, end_dense = dense_range(lists, first_key, first_key + len(counts))
    for dense in range(first_dense, end_dense):
        if dense % _STEPS_PER_CLOCK == 0 and has_passed(deadline):
            return
        counts[read(lists.dense_keys, dense) - first_key] = bitmaps.count_common(
            lists.dense_docs[dense], docs
        )


@step
def _count_by_rows(rows: Rows, first_key: int, docs: Bitmap, counts: Array, deadline: Deadline) -> None:
    for block in range(len(docs)):
        if block % _STEPS_PER_CLOCK == 0 and has_passed(deadline):
            return
        uncounted = docs[block]
        while uncounted:
            at, end = row_from(rows, 64 * block + trailing_zeros(uncounted), first_key)
            while at < end and read(rows.keys, at) - first_key < len(counts):
                counts[read(rows.keys, at) - first_key] += 1
                at += 1
            uncounted &= uncounted - 1

"""Which documents of a window are worth scoring.

There are three ways to choose them. Each lists its candidates in the workspace, and returns their count.
"""

from typing import NamedTuple

import numpy as np

from bm25_service.arrays import bitmaps
from bm25_service.index.postings.dense import SPARSE
from bm25_service.index.segment_reader import SegmentReader
from bm25_service.jit import Array, Record, inline_step, kernel, step
from bm25_service.jit.intrinsics import popcount, prefetch
from bm25_service.jit.simd import SATURATED, at_least
from bm25_service.search.scoring.formulas import Saturation
from bm25_service.search.scoring.scorer import Scorer, first_at_or_after
from bm25_service.search.topk.bounds import (
    THRESHOLD_UNITS,
    ListWeight,
    add_dense,
    add_sparse,
    tighten,
    units,
    weight_tables,
)


class Window(NamedTuple):
    """A stretch of one segment, as one query sees it."""

    segment: SegmentReader
    cursors: Array
    start: int  # its first document
    allowed: Array  # a bitmap, whose length is the window's


class Workspace(NamedTuple):
    saturation: Saturation
    tables: Array
    sums: Array  # a bound for each document of the window; all 0 between steps
    reached: Array  # a bitmap
    rest: Array  # a bitmap of the allowed documents that `most_promising` has left
    docs: Array  # the candidates
    bounds: Array  # on the score of each candidate


@kernel
def new_workspace(scorer: Scorer, width: int) -> Workspace:
    space = np.zeros(width + 64, np.uint8)
    skip = -np.int64(space.ctypes.data) % 64  # so that no group of 64 straddles two cache lines
    reached, rest = np.empty(width >> 6, np.int64), np.empty(width >> 6, np.int64)
    docs, bounds = np.empty(width, np.uint32), np.empty(width)
    return Workspace(
        scorer.saturation, weight_tables(scorer), space[skip:][:width], reached, rest, docs, bounds
    )


@step
def everything(work: Workspace, window: Window) -> int:
    end = window.start + 64 * len(window.allowed)
    for cursor in window.cursors:
        if cursor.dense_row == SPARSE:
            cursor.end = first_at_or_after(window.segment.postings.docs, cursor.start, cursor.last, end)
    count = bitmaps.list_members(window.allowed, window.start, work.docs)
    work.bounds[:count] = np.inf
    return count


@step
def most_promising(work: Workspace, window: Window, wanted: int) -> int:
    """About `wanted` documents with high bounds. If there are fewer, no other one holds a term."""
    squares = 0.0
    for cursor in window.cursors:
        if cursor.max_impact_tf:
            squares += units(_share(work, cursor, 1.0), cursor.max_impact_tf, cursor.max_impact_length) ** 2
    # Few documents come near the sum of all peaks, and the more terms there are, the less near.
    _sum_bounds(work, window, SATURATED / (2 * squares**0.5) if squares else 0.0)
    level = 1
    for stride in (128, 64, 32, 16, 8, 4, 2, 1):
        if level + stride <= SATURATED and _mark_reached(work, window, level + stride) >= wanted:
            level += stride
    count = min(_list_reached(work, window, level), 2 * wanted)
    work.bounds[:count] = np.inf
    for word, allowed in enumerate(window.allowed):
        work.rest[word] = allowed
    for doc in work.docs[:count]:
        work.rest[(doc - window.start) >> 6] ^= 1 << (doc & 63)
    return count


@step
def reaching(work: Workspace, window: Window, threshold: float, order: Array) -> int:
    """Those that may score `bar` or more: with a bar of 0, all that hold a term. `order` ranks the lists."""
    scale = THRESHOLD_UNITS / threshold if threshold else 0.0
    _sum_bounds(work, window, scale)
    count = _list_reached(work, window, THRESHOLD_UNITS if threshold else 1)
    if not threshold:
        work.bounds[:count] = np.inf
        return count
    for index in order:
        cursor = window.cursors[index]
        if cursor.dense_row != SPARSE:
            count = tighten(
                window.segment, cursor, _share(work, cursor, scale), work.docs[:count], work.bounds
            )
    for candidate in range(count):
        work.bounds[candidate] /= scale
    return count


@inline_step
def _share(work: Workspace, cursor: Record, scale: float) -> ListWeight:
    table = work.tables[cursor.searched]
    return ListWeight(
        work.saturation,
        table,
        cursor.gain * scale,
        cursor.weight,
        cursor.b,
        1 / cursor.average,
        cursor.max_impact_tf,
    )


@step
def _sum_bounds(work: Workspace, window: Window, scale: float) -> None:
    postings, sums = window.segment.postings, work.sums[: 64 * len(window.allowed)]
    for cursor in window.cursors:
        if cursor.dense_row != SPARSE:
            add_dense(postings.dense, cursor, _share(work, cursor, scale), window.start, sums)
        elif cursor.max_impact_tf:
            add_sparse(postings, cursor, _share(work, cursor, scale), window.start, sums)


@step
def _mark_reached(work: Workspace, window: Window, level: int) -> int:
    count = 0
    for group in range(len(window.allowed)):
        work.reached[group] = reached = at_least(work.sums, group, level) & window.allowed[group]
        count += popcount(reached)
    return count


@step
def _list_reached(work: Workspace, window: Window, level: int) -> int:
    """Make the documents at a level the candidates, with bounds in units, and clear the sums."""
    _mark_reached(work, window, level)
    count = bitmaps.list_members(work.reached[: len(window.allowed)], window.start, work.docs)
    for candidate, doc in enumerate(work.docs[:count]):
        prefetch(window.segment.length_codes[0], doc)
        total = work.sums[np.uint64(doc - window.start)]
        work.bounds[candidate] = total if total < SATURATED else np.inf
    work.sums[: 64 * len(window.allowed)] = 0
    return count

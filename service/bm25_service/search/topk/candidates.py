"""Which documents of a window are worth scoring.

There are three ways to choose them. Each lists its candidates in the workspace, and returns their count.
"""

from typing import NamedTuple

import numpy as np

from bm25_service.arrays import bitmaps
from bm25_service.index.postings.dense import SPARSE
from bm25_service.index.segment_reader import Part
from bm25_service.jit import Array, Record, kernel, slicer, step
from bm25_service.jit.intrinsics import popcount, prefetch
from bm25_service.jit.simd import FULL, at_least
from bm25_service.search.scoring.formulas import Curve
from bm25_service.search.scoring.scorer import Scorer, first_at_or_after
from bm25_service.search.topk.bounds import BAR, Share, add_dense, add_sparse, tighten, units, weight_tables


class Window(NamedTuple):
    """A stretch of one segment, as one query sees it."""

    part: Part
    cursors: Array
    start: int  # its first document
    allowed: Array  # a bitmap, whose length is the window's


class Workspace(NamedTuple):
    curve: Curve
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
    return Workspace(scorer.curve, weight_tables(scorer), space[skip:][:width], reached, rest, docs, bounds)


@step
def everything(work: Workspace, window: Window) -> int:
    end = window.start + 64 * len(window.allowed)
    for own in window.cursors:
        if own.dense_row == SPARSE:
            own.end = first_at_or_after(window.part.postings.docs, own.start, own.last, end)
    count = bitmaps.list_members(window.allowed, window.start, work.docs)
    work.bounds[:count] = np.inf
    return count


@step
def most_promising(work: Workspace, window: Window, wanted: int) -> int:
    """About `wanted` documents with high bounds. If there are fewer, no other one holds a term."""
    squares = 0.0
    for own in window.cursors:
        if own.peak_tf:
            squares += units(_share(work, own, 1.0), own.peak_tf, own.peak_length) ** 2
    # Few documents come near the sum of all peaks, and the more terms there are, the less near.
    _sum_bounds(work, window, FULL / (2 * squares**0.5) if squares else 0.0)
    level = 1
    for stride in (128, 64, 32, 16, 8, 4, 2, 1):
        if level + stride <= FULL and _mark_reached(work, window, level + stride) >= wanted:
            level += stride
    count = min(_list_reached(work, window, level), 2 * wanted)
    work.bounds[:count] = np.inf
    for word, allowed in enumerate(window.allowed):
        work.rest[word] = allowed
    for doc in work.docs[:count]:
        work.rest[(doc - window.start) >> 6] ^= 1 << (doc & 63)
    return count


@step
def reaching(work: Workspace, window: Window, bar: float, order: Array) -> int:
    """Those that may score `bar` or more: with a bar of 0, all that hold a term. `order` ranks the lists."""
    scale = BAR / bar if bar else 0.0
    _sum_bounds(work, window, scale)
    count = _list_reached(work, window, BAR if bar else 1)
    if not bar:
        work.bounds[:count] = np.inf
        return count
    for index in order:
        own = window.cursors[index]
        if own.dense_row != SPARSE:
            count = tighten(window.part, own, _share(work, own, scale), work.docs[:count], work.bounds)
    for candidate in range(count):
        work.bounds[candidate] /= scale
    return count


@slicer
def _share(work: Workspace, own: Record, scale: float) -> Share:
    table = work.tables[own.searched]
    return Share(work.curve, table, own.gain * scale, own.weight, own.b, 1 / own.average, own.peak_tf)


@step
def _sum_bounds(work: Workspace, window: Window, scale: float) -> None:
    postings, sums = window.part.postings, work.sums[: 64 * len(window.allowed)]
    for own in window.cursors:
        if own.dense_row != SPARSE:
            add_dense(postings.dense, own, _share(work, own, scale), window.start, sums)
        elif own.peak_tf:
            add_sparse(postings, own, _share(work, own, scale), window.start, sums)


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
        prefetch(window.part.length_codes[0], doc)
        total = work.sums[np.uint64(doc - window.start)]
        work.bounds[candidate] = total if total < FULL else np.inf
    work.sums[: 64 * len(window.allowed)] = 0
    return count

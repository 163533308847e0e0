"""Which documents of a window are worth scoring.

There are three ways to choose them. Each lists its candidates in the workspace, with an upper bound on the
score of each, and returns their count. Each also ends the cursors' windows at the window's last document.
"""

from typing import NamedTuple

import numpy as np

from bm25_service.arrays import bitmaps
from bm25_service.arrays.bitmaps import Bitmap
from bm25_service.index.doc_ids import Docs
from bm25_service.index.postings import reader
from bm25_service.index.segment_reader import SegmentReader
from bm25_service.jit import Array, Record, inline_step, kernel, signed, step
from bm25_service.jit.intrinsics import popcount, prefetch
from bm25_service.jit.simd import SATURATED, at_least
from bm25_service.search.scoring.formulas import Saturation
from bm25_service.search.scoring.scorer import Scorer
from bm25_service.search.topk.bounds import (
    LOOSE_UNITS,
    THRESHOLD_UNITS,
    ListWeight,
    add_dense,
    add_made,
    add_sparse,
    max_units,
    skip_dense,
    tf_weight_tables,
    tighten,
)


class Window(NamedTuple):
    """A stretch of one segment, as one query sees it."""

    segment: SegmentReader
    cursors: Array
    first_doc: int
    allowed: Bitmap  # its length is the window's


class Workspace(NamedTuple):
    """Memory that is allocated once for a search, and used again for each window."""

    saturation: Saturation
    tf_weight_tables: Array
    sums: Array  # a byte for each document of the window; all 0 between steps
    reached: Bitmap
    unseeded: Bitmap  # the allowed documents that `seeds` did not choose
    docs: Docs  # the candidates
    bounds: Array  # on the score of each candidate


@kernel
def new_workspace(scorer: Scorer, window_size: int) -> Workspace:
    padded_sums = np.zeros(window_size + 64, np.uint8)
    padding = -signed(padded_sums.ctypes.data) % 64  # so that no block of 64 straddles two cache lines
    return Workspace(
        scorer.saturation,
        tf_weight_tables(scorer),
        padded_sums[padding:][:window_size],
        np.empty(window_size >> 6, np.int64),
        np.empty(window_size >> 6, np.int64),
        np.empty(window_size, np.uint32),
        np.empty(window_size),
    )


@step
def all_allowed(work: Workspace, window: Window) -> int:
    """Every allowed document, without pruning."""
    end_doc = window.first_doc + 64 * len(window.allowed)
    for cursor in window.cursors:
        reader.end_window_before(window.segment.postings, cursor, end_doc)
    count = bitmaps.list_members(window.allowed, window.first_doc, work.docs)
    work.bounds[:count] = np.inf
    return count


@step
def reaching_threshold(work: Workspace, window: Window, threshold: float, heaviest_first: Array) -> int:
    """Those that may score `threshold` or more. With a threshold of 0, all that hold a term."""
    units_per_score = THRESHOLD_UNITS / threshold if threshold else 0.0
    skippable_units = LOOSE_UNITS - len(window.cursors) if threshold else 0
    skipped_units = _sum_bounds(work, window, units_per_score, skippable_units)
    count = _list_reaching(work, window, THRESHOLD_UNITS - skipped_units if threshold else 1)
    if not threshold:
        work.bounds[:count] = np.inf
        return count
    for candidate in range(count):
        work.bounds[candidate] += skipped_units
    for index in heaviest_first:
        cursor = window.cursors[index]
        if reader.is_dense(cursor):
            weight = _list_weight(work, cursor, units_per_score)
            count = tighten(window.segment, cursor, weight, work.docs[:count], work.bounds)
    for candidate in range(count):
        work.bounds[candidate] /= units_per_score
    return count


@step
def seeds(work: Workspace, window: Window, wanted: int) -> int:
    """About `wanted` documents with high bounds, whose scores will give a first threshold.

    If there are fewer, no other document of the window holds a term. Which documents are chosen affects only
    speed, since the others are left in `work.unseeded` for a second pass.
    """
    _sum_bounds(work, window, _seeding_scale(work, window), 0)
    level = 1  # a binary search finds the highest sum that `wanted` documents reach
    for stride in (128, 64, 32, 16, 8, 4, 2, 1):
        if level + stride <= SATURATED and _mark_reaching(work, window, level + stride) >= wanted:
            level += stride
    count = min(_list_reaching(work, window, level), 2 * wanted)  # a great many may have the same sum
    work.bounds[:count] = np.inf
    for block, allowed in enumerate(window.allowed):
        work.unseeded[block] = allowed
    for doc in work.docs[:count]:
        work.unseeded[(doc - window.first_doc) >> 6] ^= 1 << (doc & 63)
    return count


@step
def _seeding_scale(work: Workspace, window: Window) -> float:
    """How many units a score of 1 is, while there is no threshold to scale by.

    The best documents should use most of the byte without filling it, or their sums could not be told apart.
    The sum of all the lists' maximum scores is far too high a guess at them, since a long query's best
    document holds only some of its terms. The root of the sum of squares grows more slowly with the query.
    Twice that leaves room for a document that holds up to four equally strong terms at their maximum.
    """
    squares = 0.0
    for cursor in window.cursors:
        if not reader.is_empty(cursor):
            squares += max_units(_list_weight(work, cursor, 1.0), cursor) ** 2
    return float(SATURATED / (2 * squares**0.5)) if squares else 0.0


@inline_step
def _list_weight(work: Workspace, cursor: Record, units_per_score: float) -> ListWeight:
    return ListWeight(
        work.saturation,
        work.tf_weight_tables[cursor.searched_field],
        cursor.coefficient_bound * units_per_score,
        cursor.field_weight,
        cursor.b,
        1 / cursor.average_length,
        cursor.max_impact_tf,
    )


@step
def _sum_bounds(work: Workspace, window: Window, units_per_score: float, skippable_units: int) -> int:
    """Return the units of the lists that were skipped. A document's bound is its sum plus these."""
    skipped_units = 0
    postings = window.segment.postings
    sums = work.sums[: 64 * len(window.allowed)]
    for cursor in window.cursors:
        if reader.is_empty(cursor):
            continue
        weight = _list_weight(work, cursor, units_per_score)
        if reader.is_dense(cursor):
            units = skip_dense(postings, cursor, weight, skippable_units - skipped_units)
            skipped_units += units
            if not units:
                add_dense(postings, cursor, weight, window.first_doc, sums)
        elif reader.is_made(cursor):
            add_made(postings, cursor, weight, window.first_doc, sums)
        else:
            add_sparse(window.segment, cursor, weight, window.first_doc, sums)
    return skipped_units


@step
def _mark_reaching(work: Workspace, window: Window, level: int) -> int:
    """Mark the allowed documents whose sums are at least `level` in `work.reached`, and count them."""
    count = 0
    for block in range(len(window.allowed)):
        reached = at_least(work.sums, block, level) & window.allowed[block]
        work.reached[block] = reached
        count += popcount(reached)
    return count


@step
def _list_reaching(work: Workspace, window: Window, level: int) -> int:
    """Make the documents that reach a level the candidates, with bounds in units, and clear the sums."""
    _mark_reaching(work, window, level)
    count = bitmaps.list_members(work.reached[: len(window.allowed)], window.first_doc, work.docs)
    for candidate, doc in enumerate(work.docs[:count]):
        prefetch(window.segment.length_codes[0], doc)
        units = work.sums[np.uint64(doc - window.first_doc)]
        work.bounds[candidate] = units if units < SATURATED else np.inf  # a full byte bounds nothing
    work.sums[: 64 * len(window.allowed)] = 0
    return count

"""The top-k driver: MaxScore (Turtle and Flood, 1995), a window of documents at a time.

Pruning works on upper bounds alone. Whatever survives it is scored by `score_document`, so pruning can
cost time but cannot change a score, and it drops only documents that are below the threshold for certain.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bm25_service.index import bitmaps
from bm25_service.index.postings import SPARSE
from bm25_service.jit import Array, Record, kernel, step
from bm25_service.search import heap
from bm25_service.search.collection import Part, own_words
from bm25_service.search.formulas import Curve
from bm25_service.search.lists import (
    LIST,
    Scorer,
    dense_tf,
    first_at_or_after,
    open_lists,
    score_document,
    stored_bound,
)
from bm25_service.search.phrases import Phrases, satisfies

_SLACK = 1e-9  # far above the rounding error of a sum of bounds
_TOUCHED = 1e-300  # makes a bound of 0 differ from "not seen"


class Goal(NamedTuple):
    size: int  # how many of the best hits to find
    floor: float  # the least score of a hit
    count_all: bool  # visit every hit, to count them
    unmatched_too: bool  # rank allowed documents that hold no term
    window: int


class _Window(NamedTuple):
    """Scratch space, indexed by a document's offset in the window or by a candidate's number."""

    sums: Array
    tfs: Array
    candidates: Array
    bounds: Array


@kernel
def top_k(
    parts: Sequence[Part], scorer: Scorer, allowed: Array, phrases: Phrases, goal: Goal
) -> tuple[Array, int]:
    """The best of the allowed documents, best first, and the count of all hits if the goal asks for it."""
    best, total = np.empty(goal.size, heap.HIT), 0
    heap.fill(best, goal.floor)
    lists = np.empty(len(scorer.coefficients) * len(scorer.fields), LIST)
    order, optional = np.empty(len(lists), np.int64), np.empty(len(lists), np.int64)
    rests, tfs, tf_weights = np.zeros(len(lists) + 1), np.empty(len(lists), np.int64), np.empty(len(lists))
    widest = min(goal.window, 64 * len(allowed))
    window = _Window(
        np.zeros(widest), np.zeros(widest, np.uint8), np.empty(widest + 1, np.uint32), np.empty(widest + 1)
    )

    width = min(widest, 256)  # the first windows are narrow, since nothing can be pruned yet
    for index, part in enumerate(parts):
        open_lists(part, index, scorer, lists)
        ordered = order[: _order_by_cost(lists, order)]
        own_allowed, start = own_words(part, allowed), 0
        while start < part.lengths.shape[1]:
            end = min(start + width, part.lengths.shape[1])
            bar = _bar(best, goal)
            count = _find_candidates(
                part,
                scorer.curve,
                lists,
                ordered,
                own_allowed[start >> 6 : end >> 6],
                start,
                bar,
                goal,
                window,
                optional,
                rests,
            )
            for candidate in range(count):
                doc = start + window.candidates[candidate]
                if window.bounds[candidate] >= bar and satisfies(phrases, part, index, scorer.fields, doc):
                    score, matched = score_document(part, scorer, lists, doc, tfs, tf_weights)
                    if (matched or goal.unmatched_too) and score >= goal.floor:
                        heap.offer(best, score, part.positions[doc], 64 * part.first_word + doc)
                        bar = _bar(best, goal)
                        total += 1
            start, width = end, min(2 * width, widest)
    return best[: heap.sort(best)], total


@step
def _bar(best: Array, goal: Goal) -> float:
    """A document whose bound is under this cannot matter. Ties stay, since write order decides them."""
    threshold = goal.floor if goal.count_all else best[0].score
    return float(threshold * (1 - _SLACK) - _TOUCHED)


@step
def _order_by_cost(lists: Array, order: Array) -> int:
    """List the non-empty lists, those with most postings for their bound first, and rewind them."""
    count = 0
    for index in range(len(lists)):
        own = lists[index]
        if own.start < own.last:
            at = count
            while at and _worth(lists[order[at - 1]]) > _worth(own):
                order[at] = order[at - 1]
                at -= 1
            order[at] = index
            count += 1
    for own in lists:
        own.end = own.start
    return count


@step
def _worth(own: Record) -> float:
    return float(own.bound / (own.last - own.start))


@step
def _find_candidates(
    part: Part,
    curve: Curve,
    lists: Array,
    ordered: Array,
    allowed: Array,
    start: int,
    bar: float,
    goal: Goal,
    window: _Window,
    optional: Array,
    rests: Array,
) -> int:
    """Leave in the window the allowed documents whose bounds reach the bar, and return their count."""
    end = start + 64 * len(allowed)
    optionals = essential_postings = 0
    for index in ordered:
        own = lists[index]
        _advance(part, own, end)
        if own.start < own.end:
            if rests[optionals] + own.bound < bar:
                optional[optionals], rests[optionals + 1] = index, rests[optionals] + own.bound
                optionals += 1
            else:
                essential_postings += own.end - own.start
    if not (essential_postings or goal.unmatched_too):
        return 0

    count = 0
    if goal.unmatched_too or bitmaps.count_common(allowed, allowed) < essential_postings:
        count = bitmaps.list_members(allowed, window.candidates)
        if bar <= 0:
            window.bounds[:count] = np.inf
            return count
        window.bounds[:count] = 0.0
        optionals = 0
        for index in ordered:
            if lists[index].start < lists[index].end:
                optional[optionals], rests[optionals + 1] = index, rests[optionals] + lists[index].bound
                optionals += 1
    else:
        skipped = 0
        for index in ordered:
            if skipped < optionals and optional[skipped] == index:
                skipped += 1
            else:
                count = _accumulate(part, curve, lists[index], start, window, count)
        count = _collect(window, count, allowed, bar - rests[optionals])

    while optionals and count:
        optionals -= 1
        count = _probe(part, curve, lists[optional[optionals]], start, window, count, bar - rests[optionals])
    return count


@step
def _advance(part: Part, own: Record, end: int) -> None:
    own.start = own.end
    if own.dense_row != SPARSE:
        own.end = part.postings.dense_ranks[own.dense_row, end >> 6]
    else:
        own.end = first_at_or_after(part.postings.docs, own.start, own.last, end)


@step
def _accumulate(part: Part, curve: Curve, own: Record, start: int, window: _Window, count: int) -> int:
    """Add an essential list to the sums, and make its documents candidates."""
    docs, tfs = part.postings.docs[own.start : own.end], part.postings.tfs[own.start : own.end]
    lengths = part.lengths[own.field]
    for posting in range(len(docs)):
        offset = np.uint32(docs[posting] - start)
        so_far = window.sums[offset]
        window.candidates[np.uint64(count)] = offset
        count += so_far == 0
        window.sums[offset] = so_far + (
            stored_bound(own, curve, tfs[posting], lengths[docs[posting]]) + _TOUCHED
        )
    return count


@step
def _collect(window: _Window, count: int, allowed: Array, needed: float) -> int:
    """Keep the allowed candidates whose sums reach `needed`, and clear the sums."""
    kept = 0
    for candidate in range(count):
        offset = window.candidates[candidate]
        bound, window.sums[offset] = window.sums[offset], 0.0
        window.candidates[np.uint64(kept)], window.bounds[np.uint64(kept)] = offset, bound
        kept += (bound >= needed) & bitmaps.has(allowed, offset)
    return kept


@step
def _probe(
    part: Part, curve: Curve, own: Record, start: int, window: _Window, count: int, needed: float
) -> int:
    """Add an optional list to the candidates' bounds, and keep those that reach `needed`."""
    postings, lengths = part.postings, part.lengths[own.field]
    row = own.dense_row
    docs = postings.docs[own.start : own.end if row == SPARSE else own.start]
    for posting in range(len(docs)):
        window.tfs[np.uint32(docs[posting] - start)] = postings.tfs[np.uint64(own.start + posting)]
    kept = 0
    for candidate in range(count):
        offset = window.candidates[candidate]
        doc = start + offset
        tf = window.tfs[offset] if row == SPARSE else dense_tf(postings, row, doc)
        gain = stored_bound(own, curve, tf, lengths[np.uint64(doc)])
        bound = window.bounds[candidate] + (gain if tf else 0.0)
        window.candidates[np.uint64(kept)], window.bounds[np.uint64(kept)] = offset, bound
        kept += bound >= needed
    for doc in docs:
        window.tfs[np.uint32(doc - start)] = 0
    return kept

"""The top-k driver. For each window of documents it sums upper bounds, and scores those that could win.

Pruning works on bounds alone, and all that survives it is scored by `score_document`. So it can cost time
but cannot change a score, and it drops only documents that are below the worst kept hit for certain.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bm25_service.index import bitmaps
from bm25_service.index.postings import SPARSE
from bm25_service.jit import Array, kernel, step
from bm25_service.search import heap
from bm25_service.search.bounds import BAR, add_list, tighten
from bm25_service.search.collection import Part, own_words
from bm25_service.search.lanes import FULL, at_least
from bm25_service.search.lists import LIST, Scorer, first_at_or_after, open_lists, score_document
from bm25_service.search.phrases import Phrases, satisfies

_SLACK = 1e-9  # far above the rounding error of a bound; it also keeps ties, which write order decides
_TINY = 1e-200  # a threshold under this cannot be divided by
_FEW = 512  # where at most one document in this many is allowed, scoring them all beats bounding them


class Goal(NamedTuple):
    size: int  # how many of the best hits to find
    floor: float  # the least score of a hit
    count_all: bool  # visit every hit, to count them
    unmatched_too: bool  # rank allowed documents that hold no term
    window: int  # the most documents that are bounded together, a multiple of 64


class _Scratch(NamedTuple):
    sums: Array  # for each document of the window; all 0 between windows
    reached: Array  # a bitmap of the window
    docs: Array  # the candidates
    bounds: Array  # for each candidate


@kernel
def top_k(parts: Sequence[Part], scorer: Scorer, allowed: Array, phrases: Phrases, goal: Goal) -> tuple[Array, int]:
    """The best of the allowed documents, best first, and how many hits were scored on the way."""
    best, scored = np.empty(goal.size, heap.HIT), 0
    heap.fill(best, goal.floor)
    lists = np.empty(len(scorer.coefficients) * len(scorer.fields), LIST)
    tfs, tf_weights = np.empty(len(lists), np.int64), np.empty(len(lists))
    order = np.argsort(-scorer.coefficients)  # the heaviest terms rule out the most
    widest = min(goal.window, 64 * len(allowed))
    scratch = _Scratch(_aligned_zeros(widest), np.empty(widest >> 6, np.int64), np.empty(widest, np.uint32), np.empty(widest))

    width = 64  # windows start narrow, since nothing can be pruned until some hits are known
    for index, part in enumerate(parts):
        open_lists(part, index, scorer, lists)
        start = 0
        while start < part.lengths.shape[1]:
            window = own_words(part, allowed)[start >> 6 : (start + width) >> 6]
            bar = _bar(best, goal)
            count = _find_candidates(part, scorer, lists, order, window, start, bar, goal.unmatched_too, scratch)
            for candidate in range(count):
                doc = scratch.docs[candidate]
                if scratch.bounds[candidate] >= bar and satisfies(phrases, part, index, scorer.fields, doc):
                    score, matched = score_document(part, scorer, lists, doc, tfs, tf_weights)
                    if (matched or goal.unmatched_too) and score >= goal.floor:
                        heap.offer(best, score, part.positions[doc], 64 * part.first_word + doc)
                        bar = _bar(best, goal)
                        scored += 1
            for own in lists:
                own.start = own.end
            start, width = start + width, min(2 * width, widest)
    return best[: heap.sort(best)], scored


@step
def _bar(best: Array, goal: Goal) -> float:
    """A document whose bound is under this cannot matter."""
    threshold = goal.floor if goal.count_all else best[0].score
    return float(threshold * (1 - _SLACK) if threshold > _TINY else 0.0)


@step
def _find_candidates(
    part: Part,
    scorer: Scorer,
    lists: Array,
    order: Array,
    allowed: Array,
    start: int,
    bar: float,
    unmatched_too: bool,
    scratch: _Scratch,
) -> int:
    """List the window's allowed documents that may reach the bar, each with a bound on its score."""
    width = 64 * len(allowed)
    if bitmaps.count_common(allowed, allowed) * _FEW <= width or (unmatched_too and not bar):
        for own in lists:
            if own.dense_row == SPARSE:
                own.end = first_at_or_after(part.postings.docs, own.start, own.last, start + width)
        count = bitmaps.list_members(allowed, start, scratch.docs)
        scratch.bounds[:count] = np.inf
        return count

    sums, scale = scratch.sums[:width], BAR / bar if bar else 0.0
    for own in lists:
        if own.peak_tf:
            add_list(part, scorer.curve, own, start, scale, sums)
    for group in range(len(allowed)):
        scratch.reached[group] = at_least(sums, group, BAR if bar else 1) & allowed[group]
    count = bitmaps.list_members(scratch.reached[: len(allowed)], start, scratch.docs)
    for candidate in range(count):
        units = sums[np.uint64(scratch.docs[candidate] - start)]
        scratch.bounds[candidate] = units if bar and units < FULL else np.inf
    sums[:] = 0
    if bar:
        fields = len(scorer.fields)
        for term in order:
            for own in lists[term * fields : (term + 1) * fields]:
                if own.dense_row != SPARSE:
                    count = tighten(part, scorer.curve, own, scale, scratch.docs[:count], scratch.bounds)
        for candidate in range(count):
            scratch.bounds[candidate] /= scale
    return count


@kernel
def _aligned_zeros(size: int) -> Array:
    """Bytes that start on a cache line, so that no group of 64 straddles two."""
    space = np.zeros(size + 64, np.uint8)
    skip = -np.int64(space.ctypes.data) % 64
    return space[skip : skip + size]

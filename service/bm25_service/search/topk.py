"""The top-k driver. For each window of documents it sums upper bounds, and scores those that could win.

Pruning works on bounds alone, and all that survives it is scored by `score_document`. So it can cost time
but cannot change a score, and it drops only documents that are below the worst kept hit for certain.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bm25_service.index import bitmaps
from bm25_service.index.postings import SPARSE
from bm25_service.intrinsics import monotonic, prefetch
from bm25_service.jit import Array, kernel, step
from bm25_service.search import heap
from bm25_service.search.bounds import BAR, add_list, tighten
from bm25_service.search.collection import Part, own_words
from bm25_service.search.lanes import FULL, at_least
from bm25_service.search.lists import Lists, Scorer, first_at_or_after, new_lists, open_lists, score_document
from bm25_service.search.phrases import Phrases, satisfies

_SLACK = 1e-9  # far above the rounding error of a bound; it also keeps ties, which write order decides
_TINY = 1e-200  # a threshold under this cannot be divided by
_AHEAD = 4  # candidates whose memory is asked for before it is needed
_FEW = 512  # where at most one document in this many is allowed, scoring them all beats bounding them


class Goal(NamedTuple):
    size: int  # how many of the best hits to find
    floor: float  # the least score of a hit
    count_all: bool  # visit every hit, to count them
    unmatched_too: bool  # rank allowed documents that hold no term
    window: int  # the most documents that are bounded together, a multiple of 64
    deadline: float  # on the monotonic clock; past it the search stops, and its result means nothing


class _Search(NamedTuple):
    """One query, with the memory that it works in."""

    scorer: Scorer
    phrases: Phrases
    goal: Goal
    best: Array
    lists: Lists
    order: Array  # the terms, heaviest first, since those rule out the most
    sums: Array  # for each document of the window; all 0 between windows
    reached: Array  # a bitmap of the window
    docs: Array  # the candidates
    bounds: Array  # for each candidate


@kernel
def top_k(
    parts: Sequence[Part], scorer: Scorer, allowed: Array, phrases: Phrases, goal: Goal
) -> tuple[Array, int]:
    """The best of the allowed documents, best first, and how many hits were scored on the way."""
    best, widest = np.empty(goal.size, heap.HIT), min(goal.window, 64 * len(allowed))
    heap.fill(best, goal.floor)
    search = _Search(
        scorer,
        phrases,
        goal,
        best,
        new_lists(scorer),
        order=np.argsort(-scorer.coefficients),
        sums=_aligned_zeros(widest),
        reached=np.empty(widest >> 6, np.int64),
        docs=np.empty(widest, np.uint32),
        bounds=np.empty(widest),
    )
    scored = 0
    for index, part in enumerate(parts):
        scored += _search_part(search, part, index, own_words(part, allowed))
    return best[: heap.sort(best)], scored


@step
def _search_part(search: _Search, part: Part, index: int, allowed: Array) -> int:
    open_lists(part, index, search.scorer, search.lists)
    start = scored = 0
    while start < part.lengths.shape[1] and monotonic() < search.goal.deadline:
        # Windows start narrow and double, since little can be pruned until good hits are known.
        width = min(max(64, 64 * part.first_word + start), len(search.sums))
        count = _find_candidates(search, part, allowed[start >> 6 : (start + width) >> 6], start)
        scored += _score_candidates(search, part, index, count)
        for own in search.lists.cursors:
            own.start = own.end
        start += width
    return scored


@step
def _bar(search: _Search) -> float:
    """A document whose bound is under this cannot matter."""
    threshold = search.goal.floor if search.goal.count_all else search.best[0].score
    return float(threshold * (1 - _SLACK) if threshold > _TINY else 0.0)


@step
def _find_candidates(search: _Search, part: Part, allowed: Array, start: int) -> int:
    """List the window's allowed documents that may reach the bar, each with a bound on its score."""
    width, bar = 64 * len(allowed), _bar(search)
    if bitmaps.count_common(allowed, allowed) * _FEW <= width or (search.goal.unmatched_too and not bar):
        return _take_all(search, part, allowed, start)

    sums, scale = search.sums[:width], BAR / bar if bar else 0.0
    for own in search.lists.cursors:
        if own.peak_tf:
            add_list(part, search.scorer.curve, own, start, scale, sums)
    for group in range(len(allowed)):
        search.reached[group] = at_least(sums, group, BAR if bar else 1) & allowed[group]
    count = bitmaps.list_members(search.reached[: len(allowed)], start, search.docs)
    for candidate in range(count):
        units = sums[np.uint64(search.docs[candidate] - start)]
        search.bounds[candidate] = units if bar and units < FULL else np.inf
    sums[:] = 0
    return _tighten_all(search, part, scale, count) if bar else count


@step
def _take_all(search: _Search, part: Part, allowed: Array, start: int) -> int:
    for own in search.lists.cursors:
        if own.dense_row == SPARSE:
            own.end = first_at_or_after(part.postings.docs, own.start, own.last, start + 64 * len(allowed))
    count = bitmaps.list_members(allowed, start, search.docs)
    search.bounds[:count] = np.inf
    return count


@step
def _tighten_all(search: _Search, part: Part, scale: float, count: int) -> int:
    """Tighten the bounds by each dense list, then turn them from units into scores."""
    fields = len(search.scorer.fields)
    for term in search.order:
        for own in search.lists.cursors[term * fields : (term + 1) * fields]:
            if own.dense_row != SPARSE:
                count = tighten(part, search.scorer.curve, own, scale, search.docs[:count], search.bounds)
    for candidate in range(count):
        search.bounds[candidate] /= scale
    return count


@step
def _score_candidates(search: _Search, part: Part, index: int, count: int) -> int:
    scored, bar = 0, _bar(search)
    for candidate in range(count):
        if candidate + _AHEAD < count:
            prefetch(part.lengths[0, search.docs[candidate + _AHEAD] :])
            prefetch(part.positions[search.docs[candidate + _AHEAD] :])
        if candidate & 1023 == 1023 and monotonic() >= search.goal.deadline:
            break
        doc = search.docs[candidate]
        if search.bounds[candidate] >= bar and satisfies(
            search.phrases, part, index, search.scorer.fields, doc
        ):
            score, matched = score_document(part, search.scorer, search.lists, doc)
            if (matched or search.goal.unmatched_too) and score >= search.goal.floor:
                scored += 1
                if score >= search.best[0].score:  # saves the cache miss on the position
                    heap.offer(search.best, score, part.positions[doc], 64 * part.first_word + doc, matched)
                    bar = _bar(search)
    return scored


@kernel
def _aligned_zeros(size: int) -> Array:
    """Bytes that start on a cache line, so that no group of 64 straddles two."""
    space = np.zeros(size + 64, np.uint8)
    skip = -np.int64(space.ctypes.data) % 64
    return space[skip : skip + size]

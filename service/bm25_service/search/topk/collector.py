"""The top-k driver. In each window of documents, it scores those whose bounds say that they could win.

All that survives pruning is scored by `score_document`. So pruning can cost time but cannot change a
score, and in the end it has dropped only documents that are below the last hit for certain.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bm25_service.arrays import bitmaps
from bm25_service.index.segment_reader import SegmentReader, within
from bm25_service.jit import Array, Record, kernel, step
from bm25_service.jit.intrinsics import monotonic, prefetch
from bm25_service.search.matching.phrases import Phrases, satisfies
from bm25_service.search.scoring.scorer import (
    Scorer,
    ScorerState,
    new_state,
    one_query,
    open_cursors,
    score_document,
)
from bm25_service.search.topk import heap
from bm25_service.search.topk.candidates import (
    Window,
    Workspace,
    everything,
    most_promising,
    new_workspace,
    reaching,
)
from bm25_service.search.topk.estimate import safe_rank, score_at

_SLACK = 1e-9  # far above the rounding error of a bound; it also keeps ties, which write order decides
_TINY = 1e-200  # a threshold under this cannot be divided by
_AHEAD = 4  # candidates whose memory is asked for before it is needed
_FEW = 512  # where at most one document in this many is allowed, scoring them all beats bounding them


class Goal(NamedTuple):
    size: int  # how many of the best hits to find for each query
    min_score: float  # the least score of a hit
    count_all: bool  # visit every hit, to count them
    unmatched_too: bool  # rank allowed documents that hold no term
    window: int  # the most documents that are bounded together, a multiple of 64
    deadline: float  # on the monotonic clock; past it the search stops, and its result means nothing


# How far a query has got. `guess` is 0 or the highest one that it was pruned by; see `guessing`.
_PROGRESS = np.dtype([("seen", np.int64), ("total", np.int64), ("guess", np.float64), ("is_done", np.int64)])


class _Search(NamedTuple):
    """One query, with the memory that it works in."""

    scorer: Scorer
    lists: ScorerState
    order: Array  # the lists, heaviest first, since those rule out the most
    phrases: Phrases
    goal: Goal
    best: Array
    progress: Record
    work: Workspace


class _Searches(NamedTuple):
    """The same for all the queries, whose orders lie end to end, and whose best hits are a row each."""

    scorer: Scorer
    room: ScorerState
    orders: Array
    phrases: Phrases
    goal: Goal
    bests: Array
    progresses: Array
    work: Workspace


@kernel
def top_k(
    segments: Sequence[SegmentReader], scorer: Scorer, allowed: Array, phrases: Phrases, goal: Goal
) -> tuple[Array, int]:
    """Each query's best of the allowed documents, best first, and how many hits were scored on the way."""
    queries, fields, total = len(scorer.starts) - 1, len(scorer.fields), bitmaps.count_members(allowed)
    bests, progresses = np.empty((queries, goal.size), heap.HIT), np.zeros(queries, _PROGRESS)
    orders = np.empty(len(scorer.coefficients) * fields, np.int64)
    for query in range(queries):
        heap.fill(bests[query], goal.min_score, query)
        progresses[query].total = total
        first, end = scorer.starts[query], scorer.starts[query + 1]
        orders[first * fields : end * fields] = np.argsort(np.repeat(-scorer.coefficients[first:end], fields))
    work = new_workspace(scorer, min(goal.window, 64 * len(allowed)))
    searches, scored = _Searches(scorer, new_state(scorer), orders, phrases, goal, bests, progresses, work), 0
    while True:
        for index, segment in enumerate(segments):
            scored += _search_all(searches, segment, index, within(segment, allowed))
        if not _restart_wrong_guesses(bests, progresses):
            return heap.gather(bests), scored


@step
def _restart_wrong_guesses(bests: Array, progresses: Array) -> bool:
    """The hits that were found are a floor. With all documents counted as seen, there is no further guess."""
    any_wrong = False
    for query, progress in enumerate(progresses):
        last = bests[query][0].score
        progress.is_done = not progress.guess or last >= progress.guess
        if not progress.is_done:
            heap.fill(bests[query], last, query)
            progress.seen, progress.guess, any_wrong = progress.total, 0.0, True
    return any_wrong


@step
def _search_all(searches: _Searches, segment: SegmentReader, index: int, allowed: Array) -> int:
    scorer, room, orders, phrases, goal, bests, progresses, work = searches
    scored = 0
    for query, progress in enumerate(progresses):
        if not progress.is_done:
            own, lists = one_query(scorer, room, query)
            order = orders[own.starts[0] * len(scorer.fields) :][: len(lists.cursors)]
            search = _Search(own, lists, order, phrases, goal, bests[query], progress, work)
            scored += _search_part(search, segment, index, allowed)
    return scored


@step
def _search_part(search: _Search, segment: SegmentReader, index: int, allowed: Array) -> int:
    open_cursors(segment, index, search.scorer, search.lists)
    scored, words = 0, len(search.work.reached)
    for first in range(0, len(allowed), max(1, words)):
        if monotonic() >= search.goal.deadline:
            break
        scored += _search_window(search, segment, index, allowed[first : first + words], 64 * first)
        for own in search.lists.cursors:
            own.start = own.end
    return scored


@step
def _search_window(search: _Search, segment: SegmentReader, index: int, allowed: Array, start: int) -> int:
    work, goal, progress, scored = search.work, search.goal, search.progress, 0
    members = bitmaps.count_members(allowed)
    progress.seen += members
    rank = safe_rank(goal.size, min(1.0, progress.seen / max(1, progress.total)))
    for turn in range(2):  # a loop, so that `_score` is compiled into this only once
        window, threshold, is_done = (
            Window(segment, search.lists.cursors, start, allowed),
            _threshold(search),
            True,
        )
        if members * _FEW <= 64 * len(allowed) or (goal.unmatched_too and not threshold):
            count = everything(work, window)
        elif threshold or turn:
            count = reaching(work, window, threshold, search.order)
        else:  # Nothing can be pruned until good hits are known, so the likeliest ones get a turn first.
            wanted = rank + rank // 3 + 1
            count = most_promising(work, window, wanted)
            allowed, is_done = work.rest[: len(allowed)], count < wanted
        scored += _score(search, segment, index, count)
        if rank < goal.size and count:
            progress.guess = score_at(search.best, rank, max(progress.guess, search.best[0].score))
        if is_done:
            break
    return scored


@step
def _threshold(search: _Search) -> float:
    """A document whose bound is under this cannot matter."""
    to_beat = max(search.best[0].score, search.progress.guess)
    threshold = search.goal.min_score if search.goal.count_all else to_beat
    return float(threshold * (1 - _SLACK) if threshold > _TINY else 0.0)


@step
def _score(search: _Search, segment: SegmentReader, index: int, count: int) -> int:
    """Offer the window's candidates to the best hits, and return how many of them are hits."""
    scored, fetched, threshold, docs = 0, 0, _threshold(search), search.work.docs
    for candidate in range(count):
        while fetched < min(count, candidate + _AHEAD):
            prefetch(segment.lengths[0], docs[fetched])
            prefetch(segment.write_order, docs[fetched])
            fetched += 1
        if candidate & 1023 == 1023 and monotonic() >= search.goal.deadline:
            break
        doc = docs[candidate]
        if search.work.bounds[candidate] >= threshold and satisfies(
            search.phrases, segment, index, search.scorer.fields, doc
        ):
            score, matched = score_document(segment, search.scorer, search.lists, doc)
            if (matched or search.goal.unmatched_too) and score >= search.goal.min_score:
                scored += 1
                if score >= search.best[0].score:  # saves the cache miss on the position
                    heap.offer(
                        search.best, score, segment.write_order[doc], 64 * segment.first_block + doc, matched
                    )
                    threshold = _threshold(search)
    return scored

"""Collect the best hits. In each window of documents, it scores those whose bounds say that they could win.

Whatever survives pruning is scored by `score_document`, so pruning cannot change a score. And it drops a
document only if an upper bound on its score is under a threshold that the last hit reaches in the end, so it
cannot change the ranking. docs/pruning.md has the whole argument, with an example.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bm25_service.arrays import bitmaps
from bm25_service.arrays.bitmaps import Bitmap
from bm25_service.index.metadata.reader import Indexes
from bm25_service.index.positions import prefetch_tokens
from bm25_service.index.postings.reader import next_window
from bm25_service.index.segment_reader import SegmentReader, within
from bm25_service.jit import Array, Record, inline_step, kernel, step
from bm25_service.jit.deadline import Deadline, has_passed
from bm25_service.jit.intrinsics import prefetch
from bm25_service.search.matching.phrases import Phrases, open_phrases, satisfies_phrases
from bm25_service.search.scoring.hits import HIT, Hits
from bm25_service.search.scoring.recency import Recency, SegmentRecency, decayed_score, in_segment
from bm25_service.search.scoring.scorer import (
    Scorer,
    ScorerState,
    heaviest_cursors_first,
    new_state,
    one_query,
    open_cursors,
    score_document,
)
from bm25_service.search.topk import candidates, estimate, heap
from bm25_service.search.topk.candidates import Window, Workspace

# A bound and a score are computed in different orders, so they can differ in their last bits. The threshold
# is lowered by this share, which is far more than that error. It also lets ties through, for write order to
# decide.
_SLACK = 1e-9

_SMALLEST_THRESHOLD = 1e-200  # scaling to units divides by the threshold, so a smaller one counts as none
_PREFETCHED = 8  # candidates whose memory is asked for before they are scored

# Summing bounds costs the same however few documents a filter allows. Where it allows at most one in this
# many, which is one in eight blocks, scoring them all is cheaper.
_SPARSE_FILTER = 512

# Reading the clock for each candidate would show in a query's time. It is read after this much work, counted
# as the lists that a candidate is looked up in, and the tokens that its phrases may have read.
_WORK_PER_CLOCK = 4096


class Goal(NamedTuple):
    top_k: int  # how many of the best hits to find for each query
    min_score: float
    all_hits: Bitmap  # unless this is empty, every hit is visited and marked in it
    unmatched_too: bool  # also rank the allowed documents that hold no term
    window_size: int  # the most documents that are bounded together, a multiple of 64
    deadline: Deadline


_PROGRESS = np.dtype(
    [
        ("seen", np.int64),  # allowed documents so far
        ("estimate", np.float64),  # the highest estimate of the threshold that was pruned by, or 0
        ("is_done", np.int64),
        ("max_factor", np.float64),  # the highest recency in the current tier
    ]
)


class _Shared(NamedTuple):
    """What is the same for all the queries that are ranked together."""

    goal: Goal
    phrases: Phrases
    allowed_count: int
    work: Workspace
    recency: SegmentRecency  # in the current segment


class _Search(NamedTuple):
    """One query's search."""

    scorer: Scorer
    state: ScorerState
    heaviest_first: Array  # the order in which the cursors tighten bounds, so that most are ruled out early
    heap: Hits
    progress: Record


class _Searches(NamedTuple):
    """The same for all the queries. Their orders lie end to end, and their heaps are a row each."""

    scorer: Scorer
    state: ScorerState
    heaviest_first: Array
    heaps: Array
    progresses: Array


@kernel
def collect(
    segments: Sequence[SegmentReader],
    scorer: Scorer,
    tiers: Array,
    metadata: Indexes,
    recency: Recency,
    phrases: Phrases,
    goal: Goal,
) -> tuple[Hits, int]:
    """Each query's best of the allowed documents, best first, and how many hits were scored on the way.

    `tiers` has a bitmap of allowed documents for each tier of `recency`. Without that option there is one.
    """
    queries = len(scorer.query_starts) - 1
    heaps = np.empty((queries, goal.top_k), HIT)
    for query in range(queries):
        heap.fill(heaps[query], goal.min_score, query)
    progresses = np.zeros(queries, _PROGRESS)
    searches = _Searches(scorer, new_state(scorer), heaviest_cursors_first(scorer), heaps, progresses)
    work = candidates.new_workspace(scorer, min(goal.window_size, 64 * tiers.shape[1]))
    allowed_count = bitmaps.count_members(tiers.reshape(-1))

    scored = 0
    while True:
        for number, segment in enumerate(segments):
            shared = _Shared(goal, phrases, allowed_count, work, in_segment(metadata, recency, number))
            scored += _search_segment(shared, searches, segment, number, tiers)
        if not _restart_overestimated(searches, allowed_count):
            return heap.sorted_hits(heaps), scored


@step
def _restart_overestimated(searches: _Searches, allowed_count: int) -> bool:
    """Check each query's estimate, and return whether any query must be searched again.

    The second search starts from the score of the last hit that the first one found, which the true last hit
    must reach. It counts all documents as seen, and so makes no estimate.
    """
    any_restarted = False
    for query, progress in enumerate(searches.progresses):
        last_score = searches.heaps[query][0].score
        progress.is_done = not progress.estimate or last_score >= progress.estimate
        if not progress.is_done:
            heap.fill(searches.heaps[query], last_score, query)
            progress.seen = allowed_count
            progress.estimate = 0.0
            any_restarted = True
    return any_restarted


@step
def _search_segment(
    shared: _Shared, searches: _Searches, segment: SegmentReader, segment_number: int, tiers: Array
) -> int:
    open_phrases(shared.phrases, segment)
    scored = 0
    for query, progress in enumerate(searches.progresses):
        if not progress.is_done:
            scorer, state = one_query(searches.scorer, searches.state, query)
            first_cursor = scorer.lists.starts[0] * len(scorer.fields)
            heaviest_first = searches.heaviest_first[first_cursor:][: len(state.cursors)]
            search = _Search(scorer, state, heaviest_first, searches.heaps[query], progress)
            scored += _search_windows(shared, search, segment, segment_number, tiers)
    return scored


@inline_step
def _search_windows(
    shared: _Shared, search: _Search, segment: SegmentReader, segment_number: int, tiers: Array
) -> int:
    open_cursors(segment, segment_number, search.scorer, search.state)
    blocks = len(shared.work.reached)
    scored = 0
    for first_block in range(0, len(within(segment, tiers[0])), max(1, blocks)):
        if has_passed(shared.goal.deadline):
            break
        for tier in range(len(tiers)):
            allowed = within(segment, tiers[tier])[first_block : first_block + blocks]
            search.progress.max_factor = shared.recency.max_factors[tier]
            window = Window(segment, search.state.cursors, 64 * first_block, allowed)
            scored += _search_window(shared, search, window)
        for cursor in search.state.cursors:
            next_window(cursor)
    return scored


@step
def _search_window(shared: _Shared, search: _Search, window: Window) -> int:
    """Choose the window's candidates and score them.

    Nothing can be pruned until good hits are known. So while there is no threshold, the window takes two
    passes: the first scores a few likely documents, and the second prunes the rest by their scores.
    """
    goal, work, progress = shared.goal, shared.work, search.progress
    allowed_here = bitmaps.count_members(window.allowed)
    progress.seen += allowed_here
    rank = estimate.safe_rank(goal.top_k, min(1.0, progress.seen / max(1, shared.allowed_count)))
    allows_few = allowed_here * _SPARSE_FILTER <= 64 * len(window.allowed)
    allowed = window.allowed
    scored = 0
    for is_second_pass in range(2):  # a loop, so that `_score_candidates` is inlined only once
        remaining = Window(window.segment, window.cursors, window.first_doc, allowed)
        threshold = _threshold(goal, search)
        needs_second_pass = False
        if allows_few or (goal.unmatched_too and not threshold):
            count = candidates.all_allowed(work, remaining)
        elif threshold or is_second_pass:
            count = candidates.reaching_threshold(work, remaining, threshold, search.heaviest_first)
        else:
            wanted = rank + rank // 3 + 1  # a third more than needed, since a bound only hints at a score
            count = candidates.seeds(work, remaining, wanted)
            allowed = work.unseeded[: len(allowed)]
            needs_second_pass = count >= wanted
        scored += _score_candidates(shared, search, window.segment, count)
        if rank < goal.top_k and count:
            progress.estimate = estimate.score_at(
                search.heap, rank, max(progress.estimate, search.heap[0].score)
            )
        if not needs_second_pass:
            break
    return scored


@step
def _threshold(goal: Goal, search: _Search) -> float:
    """A document whose bound is under this cannot matter. It is 0 while nothing can be pruned."""
    to_beat = max(search.heap[0].score, search.progress.estimate)
    threshold = goal.min_score if len(goal.all_hits) else to_beat
    if threshold > _SMALLEST_THRESHOLD:
        return float(threshold * (1 - _SLACK) / search.progress.max_factor)  # bounds leave recency out
    return 0.0


@step
def _score_candidates(shared: _Shared, search: _Search, segment: SegmentReader, count: int) -> int:
    """Offer the workspace's candidates to the heap, and return how many of them are hits."""
    goal, docs, bounds = shared.goal, shared.work.docs, shared.work.bounds
    threshold = _threshold(goal, search)
    scored = prefetched = work = 0
    for candidate in range(count):
        while prefetched < min(count, candidate + _PREFETCHED):
            prefetch(segment.lengths[0], docs[prefetched])
            if len(shared.phrases.entries):
                prefetch_tokens(segment.positions, docs[prefetched], search.scorer.fields[0])
            else:
                prefetch(segment.write_order, docs[prefetched])
            prefetched += 1
        doc = docs[candidate]
        work += len(search.state.cursors) + 1
        if len(shared.phrases.entries):
            for field in search.scorer.fields:
                work += len(shared.phrases.entries) * segment.lengths[field, doc]
        if work >= _WORK_PER_CLOCK:
            work = 0
            if has_passed(goal.deadline):
                break
        if bounds[candidate] < threshold:  # the threshold may have risen since the candidate was chosen
            continue
        if not satisfies_phrases(shared.phrases, segment, search.scorer.fields, doc, goal.deadline):
            continue
        score, matched = score_document(segment, search.scorer, search.state, doc)
        if shared.recency.decay.weight:
            score = decayed_score(shared.recency, doc, search.scorer.coefficients, search.state.tf_weights)
        if (matched or goal.unmatched_too) and score >= goal.min_score:
            scored += 1
            if len(goal.all_hits):
                within(segment, goal.all_hits)[doc >> 6] |= 1 << (doc & 63)
            if score >= search.heap[0].score:  # checked here, which saves a cache miss on the write order
                heap.offer(search.heap, score, segment.write_order[doc], segment.doc_base + doc, matched)
                threshold = _threshold(goal, search)
    return scored

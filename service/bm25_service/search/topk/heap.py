"""The best hits so far, as a binary heap with the worst of them on top.

A heap is always full: it starts with placeholders, whose score is the least that a hit may have. So the
score on top is at all times the one that a further document must reach.
"""

import numpy as np

from bm25_service.jit import Array, kernel, step
from bm25_service.search.scoring.hits import Hits

_PLACEHOLDER = np.iinfo(np.int64).max  # as a write order, it loses every tie


@step
def fill(heap: Hits, min_score: float, query: int) -> None:
    for hit in heap:
        hit.score = min_score
        hit.write_order = _PLACEHOLDER
        hit.query = query


@step
def offer(heap: Hits, score: float, write_order: int, doc_id: int, matched: bool) -> None:
    if _beats(score, write_order, heap[0].score, heap[0].write_order):
        _replace_worst(heap, len(heap), score, write_order, doc_id, matched)


@kernel
def sorted_hits(heaps: Array) -> Hits:
    """Sort each row of `heaps`, best first, and move their hits together without placeholders, in place."""
    hits = heaps.reshape(-1)
    count = 0
    for heap in heaps:
        for rank in range(_sort(heap)):
            hits[count] = heap[rank]
            count += 1
    return hits[:count]


@step
def _sort(heap: Hits) -> int:
    """Heapsort. Returns how many hits are not placeholders."""
    count = 0
    for size in range(len(heap) - 1, -1, -1):
        count += heap[0].write_order != _PLACEHOLDER
        last = heap[size]  # a view, which the worst hit is about to overwrite
        score, write_order, doc_id, matched = last.score, last.write_order, last.doc_id, last.matched
        heap[size] = heap[0]
        if size:
            _replace_worst(heap, size, score, write_order, doc_id, matched)
    return count


@step
def _beats(score: float, write_order: int, other_score: float, other_write_order: int) -> bool:
    """With `|` and `&`, which unlike `or` and `and` do not branch."""
    return (score > other_score) | ((score == other_score) & (write_order < other_write_order))


@step
def _replace_worst(heap: Hits, size: int, score: float, write_order: int, doc_id: int, matched: bool) -> None:
    """Drop the top, and sift the new hit down from there."""
    hole = 0
    while 2 * hole + 1 < size:
        child = 2 * hole + 1
        if child + 1 < size:
            left, right = heap[child], heap[child + 1]
            child += _beats(left.score, left.write_order, right.score, right.write_order)
        if not _beats(score, write_order, heap[child].score, heap[child].write_order):
            break
        heap[hole] = heap[child]
        hole = child
    heap[hole].score = score
    heap[hole].write_order = write_order
    heap[hole].doc_id = doc_id
    heap[hole].matched = matched

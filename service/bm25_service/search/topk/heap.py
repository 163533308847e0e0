"""The best hits so far, with the worst of them on top."""

import numpy as np

from bm25_service.jit import Array, kernel, step

HIT = np.dtype(
    [
        ("score", np.float64),
        ("write_order", np.int64),
        ("doc_id", np.int64),
        ("query", np.int32),  # which of the queries that were ranked together
        ("matched", np.bool_),
    ],
    align=True,
)
NOBODY = np.iinfo(np.int64).max  # the position of a placeholder, which loses every tie


def hit_for(slot: int) -> Array:
    """A list of one hit, for a document that no search has found."""
    return np.array([(0.0, 0, slot, 0, False)], HIT)


@step
def fill(heap: Array, min_score: float, query: int) -> None:
    for hit in heap:
        hit.score, hit.write_order, hit.query = min_score, NOBODY, query


@step
def offer(heap: Array, score: float, position: int, slot: int, matched: bool) -> None:
    if _beats(score, position, heap[0].score, heap[0].write_order):
        _replace_worst(heap, len(heap), score, position, slot, matched)


@kernel
def gather(heaps: Array) -> Array:
    """Sort each heap, and move their hits together, in place."""
    hits, count = heaps.reshape(-1), 0
    for heap in heaps:
        for at in range(_sort(heap)):
            hits[count] = heap[at]
            count += 1
    return hits[:count]


@step
def _sort(heap: Array) -> int:
    """Put the best hit first, and return how many are not placeholders."""
    count = 0
    for size in range(len(heap) - 1, -1, -1):
        count += heap[0].write_order != NOBODY
        last = heap[size]
        score, position, slot, matched = last.score, last.write_order, last.slot, last.matched
        heap[size] = heap[0]
        if size:
            _replace_worst(heap, size, score, position, slot, matched)
    return count


@step
def _beats(score: float, position: int, other_score: float, other_position: int) -> bool:
    return (score > other_score) | ((score == other_score) & (position < other_position))  # without a branch


@step
def _replace_worst(heap: Array, size: int, score: float, position: int, slot: int, matched: bool) -> None:
    at = 0
    while 2 * at + 1 < size:
        child = 2 * at + 1
        if child + 1 < size:
            child += _beats(
                heap[child].score, heap[child].write_order, heap[child + 1].score, heap[child + 1].write_order
            )
        if not _beats(score, position, heap[child].score, heap[child].write_order):
            break
        heap[at] = heap[child]
        at = child
    heap[at].score, heap[at].write_order, heap[at].slot, heap[at].matched = score, position, slot, matched

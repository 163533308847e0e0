"""How many documents a bitmap holds, and their average lengths. Both are exact."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from bm25_service.index.segment_reader import SegmentReader, within
from bm25_service.jit import Array, kernel
from bm25_service.jit.intrinsics import popcount


class Statistics(NamedTuple):
    documents: int
    averages: list[float]  # the average length of each field


def statistics_from(totals: Any) -> Statistics:
    return Statistics(
        int(totals[0, 1]), [length / count if count else 0.0 for length, count in totals.tolist()]
    )


@kernel
def totals_of(lengths: Array, bitmap: Array) -> Array:
    """[field, total length or count]. `text` counts every document, another field those that have it."""
    totals = np.zeros((len(lengths), 2), np.int64)
    for field in range(len(lengths)):
        total = holders = documents = 0
        for index in range(len(bitmap)):
            word = bitmap[index]
            if word:
                documents += popcount(word)
                for bit in range(64):
                    length = lengths[field, np.uint64(64 * index + bit)] & -(word >> bit & 1)
                    total += length
                    holders += length > 0
        totals[field, 0], totals[field, 1] = total, holders if field else documents
    return totals


@kernel
def totals_of_parts(parts: Sequence[SegmentReader], bitmap: Array) -> Array:
    totals = np.zeros((len(parts[0].lengths), 2), np.int64)
    for part in parts:
        more = totals_of(part.lengths, within(part, bitmap))
        for field in range(len(totals)):
            totals[field, 0] += more[field, 0]
            totals[field, 1] += more[field, 1]
    return totals

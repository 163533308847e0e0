"""Upper bounds on the scores of a window of documents, one byte each.

A bound is counted in units of which BAR make the score to beat, and is always rounded up. A sparse list
adds what each of its postings is worth. A dense list adds its peak to every document that it holds, 64 at
a time, and is read more closely only for the few documents that then reach BAR.
"""

from typing import NamedTuple

import numpy as np

from bm25_service.index.postings import CODED_LENGTHS, MANY, SPARSE, Postings
from bm25_service.jit import Array, Record, step
from bm25_service.search.collection import Part
from bm25_service.search.formulas import Curve, length_norm, tf_weight
from bm25_service.search.lanes import FULL, add_where
from bm25_service.search.lists import dense_posting

BAR = 100  # leaves room above it, since a byte that is FULL no longer bounds anything


@step
def add_list(part: Part, curve: Curve, own: Record, start: int, scale: float, sums: Array) -> None:
    """Add a list's share to the sums of the window that begins at `start`."""
    postings = part.postings
    if own.dense_row != SPARSE:
        bits, peak = postings.dense_bits[own.dense_row, start >> 6 :], _peak_units(own, curve, scale)
        for group in range(len(sums) >> 6):
            add_where(sums, group, bits[group], peak)
        return
    share, posting = _share_of(own, scale), own.start
    for doc in postings.docs[own.start : own.last]:
        offset = np.uint64(doc - start)
        if offset >= np.uint64(len(sums)):
            break
        sums[offset] = min(sums[offset] + _round_up(_posting_units(postings, posting, curve, share)), FULL)
        posting += 1
    own.end = posting


@step
def tighten(part: Part, curve: Curve, own: Record, scale: float, docs: Array, bounds: Array) -> int:
    """Replace a dense list's peak by what each posting is worth, and keep the candidates that reach BAR."""
    share, row, assumed, kept = _share_of(own, scale), own.dense_row, _peak_units(own, curve, scale), 0
    for candidate in range(len(docs)):
        doc = docs[candidate]
        posting, held = dense_posting(part.postings, row, doc)
        # No branches: they would be guessed wrong half the time. A miss reads the first posting, in cache.
        correction = _posting_units(part.postings, posting * held, curve, share) - assumed
        bound = bounds[candidate] + (correction if held else 0.0)
        docs[np.uint64(kept)], bounds[np.uint64(kept)] = doc, bound
        kept += bound >= BAR
    return kept


class _Share(NamedTuple):
    """A list's numbers, read before a loop: the compiler cannot know that its writes leave them alone."""

    gain: float
    weight: float
    b: float
    per_average: float
    peak_tf: int


@step
def _share_of(own: Record, scale: float) -> _Share:
    return _Share(own.gain * scale, own.weight, own.b, 1 / own.average, own.peak_tf)


@step
def _posting_units(postings: Postings, posting: int, curve: Curve, share: _Share) -> float:
    tf, length = postings.tfs[np.uint64(posting)], CODED_LENGTHS[postings.length_codes[np.uint64(posting)]]
    return _units(curve, share, share.peak_tf if tf == MANY else tf, length)


@step
def _peak_units(own: Record, curve: Curve, scale: float) -> int:
    return _round_up(_units(curve, _share_of(own, scale), own.peak_tf, own.peak_length))


@step
def _units(curve: Curve, share: _Share, tf: int, length: float) -> float:
    return share.gain * tf_weight(curve, share.weight * tf, length_norm(share.b, length * share.per_average))


@step
def _round_up(units: float) -> int:
    """Never 0, so that a sum also shows whether any term matched, even one with a negative IDF."""
    return int(min(units + 1, FULL))

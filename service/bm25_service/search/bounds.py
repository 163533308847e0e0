"""Upper bounds on the scores of a window of documents, one byte each.

A bound is counted in units of which BAR make the score to beat, and is always rounded up. A sparse list
adds what each of its postings is worth. A dense list adds its peak to every document that it holds, 64 at
a time, and is read more closely only for the few documents that then reach BAR.
"""

import numpy as np

from bm25_service.index.postings import SPARSE, tf_at_most
from bm25_service.jit import Array, Record, step
from bm25_service.search.collection import Part
from bm25_service.search.formulas import Curve, length_norm, tf_weight
from bm25_service.search.lanes import FULL, add_where
from bm25_service.search.lists import dense_tf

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
    docs, tfs = postings.docs[own.start : own.last], postings.tfs[own.start : own.last]
    lengths, terms, count = part.lengths[own.field], _terms(own, scale), 0
    for doc in docs:
        offset = np.uint64(doc - start)
        if offset >= np.uint64(len(sums)):
            break
        length = lengths[doc]
        units = _round_up(_units(curve, terms, tf_at_most(tfs[count], length), length))
        sums[offset] = min(sums[offset] + units, FULL)
        count += 1
    own.end = own.start + count


@step
def tighten(part: Part, curve: Curve, own: Record, scale: float, docs: Array, bounds: Array) -> int:
    """Replace a dense list's peak by its true share, and keep the candidates that still reach BAR."""
    lengths, terms, row = part.lengths[own.field], _terms(own, scale), own.dense_row
    assumed, kept = _peak_units(own, curve, scale), 0
    for candidate in range(len(docs)):
        doc = docs[candidate]
        tf, length = dense_tf(part.postings, row, doc), lengths[doc]
        correction = _units(curve, terms, tf_at_most(tf, length), length) - assumed
        bound = bounds[candidate] + (correction if tf else 0.0)
        docs[np.uint64(kept)], bounds[np.uint64(kept)] = doc, bound
        kept += bound >= BAR  # no branch: it would be guessed wrong half the time
    return kept


@step
def _terms(own: Record, scale: float) -> tuple[float, float, float, float]:
    """Read once, before a loop: the compiler cannot know that the loop's writes leave the list alone."""
    return own.gain * scale, own.weight, own.b, 1 / own.average


@step
def _units(curve: Curve, terms: tuple[float, float, float, float], tf: int, length: int) -> float:
    gain, weight, b, per_average = terms
    return gain * tf_weight(curve, weight * tf, length_norm(b, length * per_average))


@step
def _peak_units(own: Record, curve: Curve, scale: float) -> int:
    return _round_up(_units(curve, _terms(own, scale), own.peak_tf, own.peak_length))


@step
def _round_up(units: float) -> int:
    """Never 0, so that a sum also shows whether any term matched, even one with a negative IDF."""
    return int(min(units + 1, FULL))

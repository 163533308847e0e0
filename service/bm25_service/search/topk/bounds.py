"""Upper bounds on what one list adds to the scores of a window of documents, summed in one byte each.

A bound is counted in units, which are scores times some scale, and is always rounded up. A sparse list
adds what each of its postings is worth. A dense list adds the most that a plain or a strong posting can be
worth, 64 documents at a time, and is read more closely only for the few documents that then reach BAR.
"""

from typing import NamedTuple

import numpy as np

from bm25_service.index.postings.dense import DenseLists, dense_tf
from bm25_service.index.postings.lists import CODED_LENGTHS, MAX_STORED_TF, Postings
from bm25_service.index.segment_reader import SegmentReader
from bm25_service.jit import Array, Record, kernel, step
from bm25_service.jit.intrinsics import choose, prefetch
from bm25_service.jit.simd import SATURATED, add_where
from bm25_service.search.scoring.formulas import Saturation, length_norm, tf_weight
from bm25_service.search.scoring.scorer import Scorer

THRESHOLD_UNITS = (
    160  # the score to beat, in units. It leaves room above, since a byte that is FULL bounds nothing.
)
_TABLED_TFS = 6
_CACHE_LINE = 64


class ListWeight(NamedTuple):
    """What a list's postings are worth. It is read before a loop, whose writes might change a record."""

    saturation: Saturation
    table: Array  # [tf, length code]: the tf_weights that nearly all postings have
    gain: float  # in units
    weight: float
    b: float
    per_average: float
    max_impact_tf: int


@kernel
def weight_tables(scorer: Scorer) -> Array:
    """A share's table for each searched field."""
    tables = np.zeros((len(scorer.fields), _TABLED_TFS, len(CODED_LENGTHS)))
    for searched in range(len(tables)):
        weight, b, average = scorer.field_settings[searched]
        share = ListWeight(scorer.saturation, tables[searched], 1.0, weight, b, 1 / average, 0)
        for tf in range(1, _TABLED_TFS):
            for code in range(len(CODED_LENGTHS)):
                share.table[tf, code] = units(share, tf, CODED_LENGTHS[code])
    return tables


@step
def units(share: ListWeight, tf: int, length: float) -> float:
    norm = length_norm(share.b, length * share.per_average)
    return share.gain * tf_weight(share.saturation, share.weight * tf, norm)


@step
def add_sparse(postings: Postings, cursor: Record, share: ListWeight, start: int, sums: Array) -> None:
    """Add to the sums of the window that begins at `start`, and note where the list leaves it."""
    posting = np.uint64(cursor.start)
    for doc in postings.docs[cursor.start : cursor.last]:
        offset = np.uint64(doc - start)
        if offset >= np.uint64(len(sums)):
            break
        worth = _posting_units(share, postings.tfs[posting], postings.length_codes[posting])
        sums[offset] = min(sums[offset] + _round_up(worth), SATURATED)
        posting += np.uint64(1)
    cursor.end = posting


@step
def add_dense(dense: DenseLists, cursor: Record, share: ListWeight, start: int, sums: Array) -> None:
    """Add to the sums, note what was assumed, and ask for the memory that will be read next."""
    row, groups = cursor.dense_row, len(sums) >> 6
    peak = _round_up(units(share, cursor.max_impact_tf, cursor.max_impact_length))
    plain = min(peak, _round_up(units(share, 1, CODED_LENGTHS[dense.plain_codes[row]])))
    cursor.plain_units, cursor.strong_units = plain, peak
    held, strong, ranks = (
        dense.bits[row, start >> 6 :],
        dense.strong[row, start >> 6 :],
        dense.ranks[row, start >> 6 :],
    )
    for line in range(0, groups - 7, 8):  # a cache line of each bitmap
        prefetch(held, groups + line)
        prefetch(strong, groups + line)
        prefetch(ranks, line)
        for group in range(line, line + 8):
            add_where(sums, group, held[np.uint64(group)], plain, strong[np.uint64(group)], peak)
    for group in range(groups & -8, groups):
        add_where(sums, group, held[group], plain, strong[group], peak)
    for posting in range(ranks[0], min(ranks[0] + 16 * _CACHE_LINE, ranks[groups - 1]), _CACHE_LINE):
        prefetch(dense.tfs, posting)


@step
def tighten(segment: SegmentReader, cursor: Record, share: ListWeight, docs: Array, bounds: Array) -> int:
    """Replace what a dense list assumed by what each posting is worth. Keep the candidates that reach BAR."""
    row, codes, kept = cursor.dense_row, segment.length_codes[cursor.field], 0
    plain, extra = cursor.plain_units, cursor.strong_units - cursor.plain_units
    for candidate in range(len(docs)):
        doc = docs[candidate]
        tf, strong = dense_tf(segment.postings.dense, row, doc)
        assumed = choose(tf > 0, plain, 0) + strong * extra
        bound = bounds[candidate] + (_posting_units(share, tf, codes[doc]) - assumed)
        docs[np.uint64(kept)], bounds[np.uint64(kept)] = doc, bound
        kept += bound >= THRESHOLD_UNITS
    return kept


@step
def _posting_units(share: ListWeight, tf: int, code: int) -> float:
    if tf < _TABLED_TFS:
        return float(share.gain * share.table[np.uint64(tf), code])
    return units(share, share.max_impact_tf if tf == MAX_STORED_TF else tf, CODED_LENGTHS[code])


@step
def _round_up(worth: float) -> int:
    """Never 0, so that a sum also shows whether any term matched, even one with a negative IDF."""
    return int(min(worth, SATURATED - 1)) + 1

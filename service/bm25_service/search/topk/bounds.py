"""Upper bounds on what one posting list adds to the scores of a window of documents.

Each document of the window has one byte, in which the bounds of all the lists are summed. A bound is counted
in *units*, which are scores scaled so that the threshold is THRESHOLD_UNITS, and is always rounded up.

A sparse list adds what each of its postings can be worth. A dense list adds the most that any plain or any
strong posting can be worth, to 64 documents at a time. It is read more closely only for the few documents
that then reach the threshold. The list of a word such as `the` may be worth so little that it is skipped,
and every document is assumed to get the most from it.
"""

from typing import NamedTuple

import numpy as np

from bm25_service.index.doc_ids import Docs
from bm25_service.index.lengths import CODED_LENGTHS
from bm25_service.index.postings import reader
from bm25_service.index.postings.reader import PostingsReader
from bm25_service.index.segment_reader import SegmentReader
from bm25_service.jit import Array, Record, kernel, signed, step
from bm25_service.jit.intrinsics import choose, likely
from bm25_service.jit.simd import SATURATED, add_where
from bm25_service.search.scoring.formulas import Saturation, length_norm, tf_weight
from bm25_service.search.scoring.scorer import Scorer

# Each list's bound is rounded up by as much as one unit, so the more units the threshold has, the tighter the
# sums are. But a sum stops at 255, and then says nothing that `tighten` could subtract from. 160 leaves room
# for a sum of 1.6 times the threshold, which few candidates exceed. No result depends on the number.
THRESHOLD_UNITS = 160

# Skipping a dense list saves reading its bitmaps, but loosens every bound, so that more candidates must be
# tightened. That pays for a list that holds over a quarter of the documents, while the bounds are loose by
# few units in all. Rounding up takes one of those for each list, so a long query skips nothing. The numbers
# come from timing queries, and no result depends on them.
LOOSE_UNITS = 24
_SKIPPABLE_SHARE = 0.25

_TABLED_TFS = 6  # nearly all postings have a tf under this, and get their tf_weight from a table
_LENGTH_CODES = len(CODED_LENGTHS)
_BLOCKS_PER_CACHE_LINE = 8


class ListWeight(NamedTuple):
    """What the postings of one list are worth.

    It is copied out of the cursor before a loop. The compiler would otherwise read the cursor again after
    each write to the sums, since it cannot tell that the two do not overlap.
    """

    saturation: Saturation
    tf_weights: Array  # at tf x _LENGTH_CODES + length code, for tfs under _TABLED_TFS
    coefficient: float  # in units
    field_weight: float
    b: float
    inverse_average_length: float
    max_impact_tf: int


@kernel
def tf_weight_tables(scorer: Scorer) -> Array:
    """ListWeight's `tf_weights`, for each searched field."""
    tables = np.zeros((len(scorer.fields), _TABLED_TFS * _LENGTH_CODES))
    for field in range(len(tables)):
        field_weight, b, average_length = scorer.field_settings[field]
        weight = ListWeight(scorer.saturation, tables[field], 1.0, field_weight, b, 1 / average_length, 0)
        for tf in range(1, _TABLED_TFS):
            for code in range(_LENGTH_CODES):
                tables[field, tf * _LENGTH_CODES + code] = _units(weight, tf, CODED_LENGTHS[code])
    return tables


@step
def max_units(weight: ListWeight, cursor: Record) -> float:
    """The most that any posting of the list is worth."""
    return _units(weight, cursor.max_impact_tf, cursor.max_impact_length)


@step
def add_sparse(
    segment: SegmentReader, cursor: Record, weight: ListWeight, first_doc: int, sums: Array
) -> None:
    """Add a sparse list to the sums of the window that begins at `first_doc`."""
    length_codes = segment.length_codes[cursor.field, first_doc:]
    posting, end = reader.sparse_range(cursor)
    while posting < end:
        doc, tf = reader.sparse_posting(segment.postings, posting, weight.max_impact_tf)
        offset = np.uint64(doc - first_doc)
        if offset >= np.uint64(len(sums)):
            break
        units = _posting_units(weight, tf, length_codes[offset])
        sums[offset] = min(sums[offset] + _round_up(units), SATURATED)
        posting += 1
    reader.end_window_at(cursor, posting)


@step
def add_made(
    postings: PostingsReader, cursor: Record, weight: ListWeight, first_doc: int, sums: Array
) -> None:
    """A rough bound will do. To make the list, the query has read each of its documents anyway."""
    units = _round_up(max_units(weight, cursor))
    for row in reader.made_rows(postings, cursor.made_key, first_doc, first_doc + len(sums)):
        offset = reader.made_doc(postings, row) - first_doc
        sums[offset] = min(sums[offset] + units, SATURATED)


@step
def skip_dense(postings: PostingsReader, cursor: Record, weight: ListWeight, spare_units: int) -> int:
    """Assume that every document gets the most from a dense list, if that is no more than `spare_units`.

    Return what was assumed, which the sums then lack, or 0 if the list must be added.
    """
    units = _round_up(max_units(weight, cursor))
    if units > spare_units or reader.dense_share(postings, cursor) <= _SKIPPABLE_SHARE:
        return 0
    cursor.absent_units = cursor.plain_units = cursor.strong_units = units
    return units


@step
def add_dense(
    postings: PostingsReader, cursor: Record, weight: ListWeight, first_doc: int, sums: Array
) -> None:
    """Add a dense list to the sums, and note in the cursor what was assumed, for `tighten` to take back."""
    window = reader.dense_window(postings, cursor, first_doc)
    strong_units = _round_up(max_units(weight, cursor))
    plain_units = min(strong_units, _round_up(_units(weight, 1, CODED_LENGTHS[window.plain_length_code])))
    cursor.absent_units = 0
    cursor.plain_units = plain_units
    cursor.strong_units = strong_units

    held, strong = window.held, window.strong
    blocks = len(sums) >> 6
    in_whole_lines = blocks & -_BLOCKS_PER_CACHE_LINE
    for line_start in range(0, in_whole_lines, _BLOCKS_PER_CACHE_LINE):
        reader.prefetch_blocks(window, line_start, blocks)
        for block in range(line_start, line_start + _BLOCKS_PER_CACHE_LINE):
            add_where(
                sums, block, held[np.uint64(block)], plain_units, strong[np.uint64(block)], strong_units
            )
    for block in range(in_whole_lines, blocks):
        add_where(sums, block, held[block], plain_units, strong[block], strong_units)
    reader.prefetch_tfs(postings, window, blocks)


@step
def tighten(segment: SegmentReader, cursor: Record, weight: ListWeight, docs: Docs, bounds: Array) -> int:
    """In each candidate's bound, replace what was assumed of a dense list by what its posting can be worth.

    The candidates that still reach the threshold move to the front, and their count is returned.
    """
    dense_list = reader.dense_list(cursor)
    length_codes = segment.length_codes[cursor.field]
    absent_units = cursor.absent_units
    plain_units = cursor.plain_units
    extra_if_strong = cursor.strong_units - plain_units
    kept = 0
    for candidate in range(len(docs)):
        doc = docs[candidate]
        tf, is_strong = reader.dense_tf(segment.postings, dense_list, signed(doc), weight.max_impact_tf)
        assumed = choose(tf > 0, plain_units, absent_units) + is_strong * extra_if_strong
        bound = bounds[candidate] + (_posting_units(weight, tf, length_codes[doc]) - assumed)
        # Without a branch: the next candidate overwrites this one, unless it is kept.
        docs[np.uint64(kept)] = doc
        bounds[np.uint64(kept)] = bound
        kept += bound >= THRESHOLD_UNITS
    return kept


@step
def _posting_units(weight: ListWeight, tf: int, length_code: int) -> float:
    if likely(tf < _TABLED_TFS):
        return float(weight.coefficient * weight.tf_weights[np.uint64(tf * _LENGTH_CODES + length_code)])
    return _units(weight, tf, CODED_LENGTHS[length_code])


@step
def _units(weight: ListWeight, tf: int, length: float) -> float:
    norm = length_norm(weight.b, length * weight.inverse_average_length)
    return weight.coefficient * tf_weight(weight.saturation, weight.field_weight * tf, norm)


@step
def _round_up(units: float) -> int:
    """Never 0, so that a sum also shows whether any term matched, even one with a negative IDF."""
    return int(min(units, SATURATED - 1)) + 1

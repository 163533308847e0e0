"""One segment as query kernels see it, and what they ask of several such segments at once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bm25_service.arrays import bitmaps
from bm25_service.arrays.bitmaps import Bitmap
from bm25_service.arrays.string_table import ABSENT
from bm25_service.index.lengths import length_totals
from bm25_service.index.positions import PositionsReader
from bm25_service.index.postings.reader import PostingsReader, count_docs, find_docs
from bm25_service.index.segment import Segment
from bm25_service.index.term_lists import TermLists, ids_of
from bm25_service.jit import Array, inline_step, kernel, step
from bm25_service.jit.deadline import Deadline, has_passed

_TERMS_PER_CLOCK = 16  # a short query never reads the clock for its dfs


class SegmentReader(NamedTuple):
    postings: PostingsReader
    positions: PositionsReader
    lengths: Array  # [field, doc]
    length_codes: Array
    seqs: Array
    write_order: Array
    row_sizes: Array
    doc_base: int  # the doc_id of its first document, a multiple of 64

    @classmethod
    def of(cls, segment: Segment, number: int, doc_base: int, made: Array) -> "SegmentReader":
        vocabulary, tokens, postings, lengths, length_codes = segment.text
        return cls(
            PostingsReader(postings, vocabulary.is_term, vocabulary.forms.size, made),
            PositionsReader(tokens, vocabulary.is_term, vocabulary.spans, len(lengths), number),
            lengths,
            length_codes,
            segment.seqs,
            segment.write_order,
            segment.row_sizes,
            doc_base,
        )


@inline_step
def within(segment: SegmentReader, doc_ids: Bitmap) -> Bitmap:
    """The segment's stretch of a bitmap of doc ids, which is a bitmap of its docs. It is not a copy."""
    first_block = segment.doc_base >> 6
    return doc_ids[first_block : first_block + (segment.lengths.shape[1] >> 6)]


@step
def doc_of(segment: SegmentReader, doc_id: int) -> int:
    """ABSENT if the document is in another segment."""
    doc = doc_id - segment.doc_base
    return doc if 0 <= doc < len(segment.seqs) else ABSENT


@kernel
def document_frequencies(
    segments: Sequence[SegmentReader], lists: TermLists, fields: Array, counted: Bitmap, deadline: Deadline
) -> Array:
    """For each term, how many of the `counted` documents hold it in any of the fields."""
    dfs = np.zeros(len(lists.starts) - 1, np.int64)
    needs_unions = len(fields) > 1 or len(lists.ids) > len(dfs)
    scratch = np.empty((2, len(counted) if needs_unions else 0), np.int64)
    for number, segment in enumerate(segments):
        _add_document_frequencies(segment, number, lists, fields, counted, deadline, scratch, dfs)
    return dfs


@step
def _add_document_frequencies(
    segment: SegmentReader,
    segment_number: int,
    lists: TermLists,
    fields: Array,
    counted: Bitmap,
    deadline: Deadline,
    scratch: Array,
    dfs: Array,
) -> None:
    counted_docs = within(segment, counted)
    all_are_counted = len(segment.seqs) == bitmaps.count_members(counted_docs)
    for term in range(len(dfs)):
        if (term + 1) % _TERMS_PER_CLOCK == 0 and has_passed(deadline):
            return
        ids = ids_of(lists, term, segment_number)
        if ids[0] == ABSENT:
            continue
        if len(fields) == 1 and (len(ids) == 1 or ids[1] == ABSENT):
            dfs[term] += count_docs(segment.postings, ids[0], fields[0], counted_docs, all_are_counted)
        else:
            holders = within(segment, scratch[0])
            find_docs(segment.postings, ids, fields, holders, within(segment, scratch[1]))
            dfs[term] += bitmaps.count_common(holders, counted_docs)


@kernel
def summed_length_totals(segments: Sequence[SegmentReader], counted: Bitmap) -> Array:
    totals = np.zeros((len(segments[0].lengths), 2), np.int64)
    for segment in segments:
        more = length_totals(segment.lengths, within(segment, counted))
        for field in range(len(totals)):  # a loop compiles far faster than adding the arrays
            totals[field, 0] += more[field, 0]
            totals[field, 1] += more[field, 1]
    return totals

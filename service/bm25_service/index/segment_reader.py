"""One segment as query kernels see it, and what they ask of several such segments at once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bm25_service.arrays import bitmaps
from bm25_service.arrays.bitmaps import Bitmap
from bm25_service.arrays.string_table import ABSENT
from bm25_service.index.lengths import length_totals
from bm25_service.index.postings.reader import (
    PostingsReader,
    count_docs,
    count_docs_among,
    find_docs,
    find_terms,
)
from bm25_service.index.segment import Segment
from bm25_service.jit import Array, byte_array, inline_step, kernel, step
from bm25_service.jit.deadline import Deadline, has_passed

_TERMS_PER_CLOCK = 16  # a short query never reads the clock for its dfs

TermIds = Array  # [term, segment]: the term's id in each segment, or ABSENT


class SegmentReader(NamedTuple):
    postings: PostingsReader  # by term, or by form for a case-sensitive query
    lengths: Array  # [field, doc]
    length_codes: Array
    seqs: Array
    write_order: Array
    row_sizes: Array
    doc_base: int  # the doc_id of its first document, a multiple of 64

    @classmethod
    def of(cls, segment: Segment, case_sensitive: bool, doc_base: int) -> "SegmentReader":
        lists = segment.by_form if case_sensitive else segment.by_term
        postings = PostingsReader(lists, segment.forms.ids, segment.forms.starts, len(segment.lengths))
        return cls(
            postings,
            segment.lengths,
            segment.length_codes,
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


def look_up(segments: Sequence[SegmentReader], terms: Sequence[str]) -> TermIds:
    return look_up_lines(segments, term_lines(terms), len(terms))


def term_lines(terms: Sequence[str]) -> Array:
    return byte_array("\n".join([*terms, ""]).encode())


@kernel
def look_up_lines(segments: Sequence[SegmentReader], lines: Array, count: int) -> TermIds:
    term_ids = np.empty((count, len(segments)), np.int64)
    for number, segment in enumerate(segments):
        find_terms(segment.postings, lines, term_ids[:, number])
    return term_ids


@kernel
def document_frequencies(
    segments: Sequence[SegmentReader], term_ids: TermIds, fields: Array, counted: Bitmap, deadline: Deadline
) -> Array:
    """For each term, how many of the `counted` documents hold it in any of the fields."""
    dfs = np.zeros(len(term_ids), np.int64)
    scratch = np.empty(len(counted) if len(fields) > 1 else 0, np.int64)
    for number, segment in enumerate(segments):
        counted_docs = within(segment, counted)
        all_are_counted = len(segment.seqs) == bitmaps.count_members(counted_docs)
        for term in range(len(term_ids)):
            if (term + 1) % _TERMS_PER_CLOCK == 0 and has_passed(deadline):
                return dfs
            term_id = term_ids[term, number]
            if term_id == ABSENT:
                continue
            if len(fields) > 1:
                holders = within(segment, scratch)
                find_docs(segment.postings, term_id, fields, holders)
                dfs[term] += bitmaps.count_common(holders, counted_docs)
            elif all_are_counted:
                dfs[term] += count_docs(segment.postings, term_id, fields[0])
            else:
                dfs[term] += count_docs_among(segment.postings, term_id, fields[0], counted_docs)
    return dfs


@kernel
def summed_length_totals(segments: Sequence[SegmentReader], counted: Bitmap) -> Array:
    totals = np.zeros((len(segments[0].lengths), 2), np.int64)
    for segment in segments:
        more = length_totals(segment.lengths, within(segment, counted))
        for field in range(len(totals)):  # a loop compiles far faster than adding the arrays
            totals[field, 0] += more[field, 0]
            totals[field, 1] += more[field, 1]
    return totals

"""A segment as query kernels see it, at its place among the slots of a collection."""

from typing import NamedTuple

from bm25_service.index.postings.lists import Postings
from bm25_service.index.segment import Segment
from bm25_service.jit import Array, inline_step


class SegmentReader(NamedTuple):
    postings: Postings
    tokens: Array
    token_starts: Array
    lengths: Array
    length_codes: Array
    seqs: Array
    write_order: Array
    first_block: int  # where the segment starts in a bitmap of slots


def reader_of(segment: Segment, case_sensitive: bool, first_block: int) -> SegmentReader:
    postings, forms = segment.by_form if case_sensitive else segment.by_term, segment.forms
    return SegmentReader(
        postings,
        forms.ids,
        forms.starts,
        segment.lengths,
        segment.length_codes,
        segment.seqs,
        segment.write_order,
        first_block,
    )


@inline_step
def within(part: SegmentReader, bitmap: Array) -> Array:
    """The stretch of a bitmap of slots that belongs to one segment."""
    return bitmap[part.first_block : part.first_block + (part.lengths.shape[1] >> 6)]

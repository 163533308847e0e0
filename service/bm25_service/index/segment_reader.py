"""A segment as query kernels see it, at its place among the slots of a collection."""

from typing import NamedTuple

from bm25_service.index.postings.lists import Postings
from bm25_service.index.segment import Segment
from bm25_service.jit import Array, slicer


class Part(NamedTuple):
    postings: Postings
    tokens: Array
    token_starts: Array
    lengths: Array
    length_codes: Array
    seqs: Array
    positions: Array
    first_word: int  # where the segment starts in a bitmap of slots


def part_of(segment: Segment, case_sensitive: bool, first_word: int) -> Part:
    postings, forms = segment.by_form if case_sensitive else segment.by_term, segment.forms
    return Part(
        postings,
        forms.tokens,
        forms.starts,
        segment.lengths,
        segment.length_codes,
        segment.seqs,
        segment.positions,
        first_word,
    )


@slicer
def own_words(part: Part, bitmap: Array) -> Array:
    """The stretch of a bitmap of slots that belongs to one segment."""
    return bitmap[part.first_word : part.first_word + (part.lengths.shape[1] >> 6)]

"""The lists of all but common terms, stored as arrays. A posting is three bytes: 20 bits of doc, 4 of tf."""

from typing import NamedTuple

from bm25_service.jit import Array, signed, step
from bm25_service.jit.intrinsics import choose, eight_bytes, set_eight_bytes

MAX_DOCS = 1 << 20  # of a segment
MAX_TF = 15  # it means "at least this many": the true tf is then among the large ones
POSTING_BYTES = 3
PADDING = 8  # bytes are read and written eight at a time, so an array needs this many more at its end

_TF_BITS = 4


class SparseLists(NamedTuple):
    starts: Array  # each list's first posting, and where the last one ends; a dense list is empty here
    postings: Array


@step
def write_posting(postings: Array, index: int, doc: int, tf: int) -> None:
    """It overwrites the following postings, so they must be written in order."""
    set_eight_bytes(postings, POSTING_BYTES * index, doc << _TF_BITS | min(tf, MAX_TF))


@step
def read_posting(postings: Array, index: int) -> tuple[int, int]:
    """The doc, and the tf as it is stored."""
    packed = eight_bytes(postings, POSTING_BYTES * index)
    return packed >> _TF_BITS & (MAX_DOCS - 1), packed & MAX_TF


@step
def first_at_or_after(postings: Array, start: int, end: int, doc: int) -> int:
    """A binary search without branches, which the CPU would guess wrong half the time."""
    count = end - start
    while count > 1:
        half = count >> 1
        start = choose(read_posting(postings, start + half - 1)[0] < doc, start + half, start)
        count -= half
    return choose(read_posting(postings, start)[0] < doc, start + 1, start) if count else start


@step
def stored_tf(postings: Array, start: int, end: int, doc: int) -> int:
    """The document's stored tf among some postings, or 0."""
    index = first_at_or_after(postings, start, end, doc)
    found_doc, tf = read_posting(postings, index)
    return signed((index < end) & (found_doc == doc)) * tf

"""Posting lists for the synonyms that have several words. The index has none, so a query makes them."""

from collections.abc import Mapping, Sequence

import numpy as np

from bm25_service.analysis.analyzer import Edge
from bm25_service.arrays import bitmaps
from bm25_service.arrays.bitmaps import Bitmap
from bm25_service.budget import Budget
from bm25_service.index.index_reader import IndexReader
from bm25_service.index.positions import prefetch_tokens
from bm25_service.index.postings import made
from bm25_service.index.segment_reader import SegmentReader, within
from bm25_service.index.term_lists import TermFinder
from bm25_service.jit import Array, kernel, signed
from bm25_service.jit.deadline import Deadline, has_passed
from bm25_service.search.matching.phrases import (
    TOKENS_PER_CLOCK,
    Phrases,
    count_phrase,
    open_phrases,
    phrases_of,
    suspects_of,
)

_PREFETCHED = 8  # documents whose tokens are asked for before they are read


class MemberLists:
    """The lists that one query has made so far. They cover the `counted` documents and searched fields."""

    def __init__(
        self, index: IndexReader, finder: TermFinder, fields: Array, counted: Bitmap, budget: Budget
    ) -> None:
        self._index = index
        self._finder = finder
        self._fields = fields
        self._counted = counted
        self._budget = budget
        self._tables: dict[int, list[Array]] = {}  # by the member's number, and then by segment
        self._segments = index.segment_readers

    def segments_with(self, members: Mapping[int, Sequence[Edge]]) -> Sequence[SegmentReader]:
        """The segments with these members' lists, and with all earlier ones, which a plan may still need."""
        if new := members.keys() - self._tables.keys():
            self._tables |= {number: self._find(number, members[number]) for number in new}
            by_segment = zip(*map(self._tables.get, sorted(self._tables)), strict=True)
            self._segments = self._index.segment_readers_with(list(map(np.concatenate, by_segment)))
        return self._segments

    def _find(self, number: int, edges: Sequence[Edge]) -> list[Array]:
        segments, finder, fields = self._index.segment_readers, self._finder, self._fields
        suspects = suspects_of(edges, finder, segments, fields, len(self._counted), self._budget)
        suspects &= self._counted
        phrase = phrases_of([(edges, True)], finder, suspects)
        table, ends = _postings(segments, phrase, number, fields, suspects, self._budget.deadline)
        self._budget.check_time()
        return np.split(table[: ends[-1]].copy(), ends[:-1])


@kernel
def _postings(
    segments: Sequence[SegmentReader],
    phrase: Phrases,
    number: int,
    fields: Array,
    suspects: Bitmap,
    deadline: Deadline,
) -> tuple[Array, Array]:
    """The rows of a made list, and where those of each segment end."""
    docs = np.empty(bitmaps.count_members(suspects), np.uint32)
    table = np.empty((len(docs) * len(fields), 2), np.int64)
    ends = np.zeros(len(segments), np.int64)
    size = tokens_read = 0
    for segment_number, segment in enumerate(segments):
        open_phrases(phrase, segment)
        count = bitmaps.list_members(within(segment, suspects), 0, docs)
        for field in fields:
            for place, doc in enumerate(docs[:count]):
                prefetch_tokens(segment.positions, docs[min(place + _PREFETCHED, count - 1)], field)
                length = signed(segment.lengths[field, doc])
                tf = count_phrase(phrase, phrase.entries[0], segment, doc, field, length, deadline)
                if tf:
                    made.write_posting(table, size, number, field, doc, tf)
                    size += 1
                tokens_read += length
                if tokens_read >= TOKENS_PER_CLOCK:
                    tokens_read = 0
                    if has_passed(deadline):
                        return table, ends
        ends[segment_number] = size
    return table, ends

"""The documents that one query sees: some segments, less what has been deleted from them.

Each document has a *slot*, its bit in a bitmap that spans all the segments. Every restriction, from
deletes to filters and operators, is such a bitmap.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bm25_service.arrays import bitmaps
from bm25_service.arrays.lines import escaped_lines, texts_of_lines
from bm25_service.arrays.string_table import ABSENT
from bm25_service.index.ids import IdIndex, find_doc_ids, id_lines
from bm25_service.index.lengths import Statistics, statistics_from, totals_of, totals_of_parts
from bm25_service.index.metadata.lists import MetadataIndex
from bm25_service.index.segment import Segment, terms_in
from bm25_service.index.segment_reader import SegmentReader, reader_of
from bm25_service.jit import Array, byte_array, kernel
from bm25_service.jit.typed_lists import typed_list


@dataclass(frozen=True)
class WriteOrder:
    """A segment's documents by position. It is sorted on first use, and deletes do not change it."""

    positions: Array

    def docs_after(self, position: int) -> Array:
        start = np.searchsorted(self.positions, position, side="right", sorter=self._docs)
        return self._docs[start:]

    @cached_property
    def _docs(self) -> Array:
        return np.argsort(self.positions, kind="stable")


@dataclass(frozen=True)
class LiveSegment:
    segment: Segment
    live: Array
    write_order: WriteOrder

    @classmethod
    def whole(cls, segment: Segment) -> "LiveSegment":
        return cls(segment, bitmaps.full(len(segment.seqs)), WriteOrder(segment.write_order))

    def without(self, seqs: Array) -> "LiveSegment":
        """Less those of the documents that this segment holds."""
        held = self.segment.seqs
        places = np.searchsorted(held, seqs)
        inside = places < len(held)
        return self.without_docs(places[inside][held[places[inside]] == seqs[inside]])

    def without_docs(self, docs: Array) -> "LiveSegment":
        if not len(docs):
            return self
        return replace(self, live=self.live & ~bitmaps.from_members(docs, len(self.live)))

    @cached_property
    def totals(self) -> Array:
        return totals_of(self.segment.lengths, self.live)

    @property
    def dead_share(self) -> float:
        return 1 - bitmaps.size(self.live) / len(self.segment.seqs) if len(self.segment.seqs) else 0.0


class IndexReader:
    def __init__(self, segments: Sequence[LiveSegment]) -> None:
        """There must be a segment, if only an empty one."""
        self.segments = segments
        self.live = np.concatenate([each.live for each in segments])
        self.first_blocks = np.cumsum([0, *(len(each.live) for each in segments)])
        self.statistics = statistics_from(sum(each.totals for each in segments))
        self._segment_readers: dict[bool, Sequence[SegmentReader]] = {}

    def segment_readers(self, case_sensitive: bool) -> Sequence[SegmentReader]:
        if case_sensitive not in self._segment_readers:
            self._segment_readers[case_sensitive] = typed_list(
                [
                    reader_of(each.segment, case_sensitive, int(first_block))
                    for each, first_block in zip(self.segments, self.first_blocks, strict=False)
                ]
            )
        return self._segment_readers[case_sensitive]

    @cached_property
    def metadata(self) -> Sequence[MetadataIndex]:
        return typed_list([each.segment.metadata for each in self.segments])

    def statistics_of(self, bitmap: Array) -> Statistics:
        return statistics_from(totals_of_parts(self.segment_readers(False), bitmap))

    def doc_ids_of(self, ids: Sequence[str]) -> Array:
        """The slot of each id's document, or ABSENT."""
        return find_doc_ids(self._ids, self.first_blocks, self.live, byte_array(escaped_lines(ids)), len(ids))

    def ids_of(self, doc_ids: Array) -> list[str]:
        return texts_of_lines(id_lines(self._ids, self.first_blocks, doc_ids.copy()).tobytes())

    def bitmap_of(self, doc_ids: Array) -> Array:
        return bitmaps.from_members(doc_ids[doc_ids != ABSENT], len(self.live))

    @cached_property
    def _ids(self) -> Sequence[IdIndex]:
        return typed_list([each.segment.ids for each in self.segments])

    def terms_of(self, doc_ids: Array, case_sensitive: bool, fields: Sequence[int]) -> list[str]:
        """The distinct terms in some fields of some documents, sorted, so that segments leave no trace."""
        owners, terms = np.searchsorted(self.first_blocks, doc_ids >> 6, side="right") - 1, set()
        for owner in set(owners.tolist()):
            docs = doc_ids[owners == owner] - 64 * self.first_blocks[owner]
            terms.update(terms_in(self.segments[owner].segment, docs, fields, case_sensitive))
        return sorted(terms)

    def in_write_order(self, bitmap: Array, after: int = 0, limit: int | None = None) -> list[int]:
        """The seqs of the bitmap's documents whose position comes after `after`."""
        positions, seqs = [], []
        for each, first_block in zip(self.segments, self.first_blocks, strict=False):
            docs = each.write_order.docs_after(after)
            docs = docs[_first_members(bitmap[first_block:], docs, len(docs) if limit is None else limit)]
            positions.append(each.segment.write_order[docs])
            seqs.append(each.segment.seqs[docs])
        order = np.argsort(np.concatenate(positions), kind="stable")[:limit]
        return list(np.concatenate(seqs)[order].tolist())


@kernel
def _first_members(bitmap: Array, doc_ids: Array, limit: int) -> Array:
    """The indexes of the first `limit` slots that are in the bitmap."""
    found, count = np.empty(min(limit, len(doc_ids)), np.int64), 0
    for index in range(len(doc_ids)):
        if count == limit:
            break
        found[count] = index
        count += bitmaps.has(bitmap, doc_ids[index])
    return found[:count]

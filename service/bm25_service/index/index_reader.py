"""The documents that one query sees: some segments, less what has been deleted from them.

Every restriction on them, from deletes to filters and operators, is a bitmap of doc ids. Each segment takes
whole blocks of it, so that its stretch can be cut out without shifting any bits.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bm25_service.analysis.analyzer import Analyzer
from bm25_service.arrays import bitmaps
from bm25_service.arrays.bitmaps import Bitmap
from bm25_service.arrays.lines import escaped_lines, texts_of_lines
from bm25_service.arrays.string_lookup import StringLookup
from bm25_service.arrays.string_table import ABSENT, select
from bm25_service.config import Limits
from bm25_service.errors import invalid
from bm25_service.index.doc_ids import DocIds
from bm25_service.index.ids import find_doc_ids, id_lines
from bm25_service.index.lengths import Statistics, length_totals
from bm25_service.index.metadata.reader import MetadataReader
from bm25_service.index.postings.made import NO_POSTINGS
from bm25_service.index.segment import Segment, form_ids_in
from bm25_service.index.segment_reader import SegmentReader, summed_length_totals
from bm25_service.index.vocabulary import Vocabulary
from bm25_service.jit import Array, byte_array, kernel
from bm25_service.jit.typed_lists import typed_list

_FORMS_AT_ONCE = 1 << 14  # so that documents with too many terms are refused before all are read


@dataclass(frozen=True)
class _ByWriteOrder:
    """A segment's documents in write order. They are sorted on first use, and deletes do not change that."""

    write_order: Array

    def docs_after(self, after: int) -> Array:
        start = np.searchsorted(self.write_order, after, side="right", sorter=self._docs)
        return self._docs[start:]

    @cached_property
    def _docs(self) -> Array:
        return np.argsort(self.write_order, kind="stable")


@dataclass(frozen=True)
class LiveSegment:
    """A segment, and which of its documents have not been deleted."""

    segment: Segment
    live: Bitmap
    by_write_order: _ByWriteOrder

    @classmethod
    def whole(cls, segment: Segment) -> "LiveSegment":
        return cls(segment, bitmaps.full(len(segment.seqs)), _ByWriteOrder(segment.write_order))

    def find(self, seqs: Array) -> tuple[Array, Array]:
        """For each seq whether this segment holds it, and the docs of those that it does."""
        held = self.segment.seqs
        docs = np.searchsorted(held, seqs)
        is_held = docs < len(held)
        is_held[is_held] = held[docs[is_held]] == seqs[is_held]
        return is_held, docs[is_held]

    def without(self, seqs: Array) -> "LiveSegment":
        return self.without_docs(self.find(seqs)[1])

    def without_docs(self, docs: Array) -> "LiveSegment":
        if not len(docs):
            return self
        return replace(self, live=self.live & ~bitmaps.from_members(docs, len(self.live)))

    @cached_property
    def length_totals(self) -> Array:
        return length_totals(self.segment.text.lengths, self.live)

    @property
    def deleted_share(self) -> float:
        documents = len(self.segment.seqs)
        return 1 - bitmaps.size(self.live) / documents if documents else 0.0


class IndexReader:
    def __init__(self, segments: Sequence[LiveSegment]) -> None:
        """There must be a segment, if only an empty one."""
        self.segments = segments
        self.live: Bitmap = np.concatenate([each.live for each in segments])
        self.statistics = Statistics.of(np.sum([each.length_totals for each in segments], axis=0))
        # Where each segment starts, and where the last one ends.
        self._doc_bases = 64 * np.cumsum([0, *(len(each.live) for each in segments)])

    @cached_property
    def segment_readers(self) -> Sequence[SegmentReader]:
        return self.segment_readers_with([NO_POSTINGS] * len(self.segments))

    def segment_readers_with(self, made: Sequence[Array]) -> Sequence[SegmentReader]:
        """`made` has, for each segment, the postings of the lists that a query has made."""
        doc_bases = self._doc_bases.tolist()
        return typed_list(
            [
                SegmentReader.of(each.segment, number, doc_bases[number], made[number])
                for number, each in enumerate(self.segments)
            ]
        )

    @cached_property
    def vocabularies(self) -> Sequence[Vocabulary]:
        return typed_list([each.segment.text.vocabulary for each in self.segments])

    def statistics_of(self, documents: Bitmap) -> Statistics:
        if documents is self.live:
            return self.statistics
        return Statistics.of(summed_length_totals(self.segment_readers, documents))

    def doc_ids_of(self, ids: Sequence[str]) -> DocIds:
        """ABSENT for an id that no live document has."""
        return find_doc_ids(self._ids, self._doc_bases, self.live, byte_array(escaped_lines(ids)), len(ids))

    def ids_of(self, doc_ids: DocIds) -> list[str]:
        contiguous = doc_ids.copy()  # for a column of hits, the kernel would be compiled again
        return texts_of_lines(id_lines(self._ids, self._doc_bases, contiguous).tobytes())

    def by_segment(self, documents: Bitmap) -> Iterator[tuple[LiveSegment, Bitmap]]:
        """Each segment with its stretch of a bitmap of doc ids, which is a bitmap of its docs."""
        return zip(self.segments, np.split(documents, self._doc_bases[1:-1] >> 6), strict=True)

    def bitmap_of(self, doc_ids: DocIds) -> Bitmap:
        return bitmaps.from_members(doc_ids[doc_ids != ABSENT].astype(np.int64), len(self.live))

    def terms_of(
        self, doc_ids: DocIds, analyzer: Analyzer, case_sensitive: bool, fields: Sequence[int], limits: Limits
    ) -> list[str]:
        """The distinct terms in some fields of some documents, sorted, so that segments leave no trace."""
        segment_numbers = np.searchsorted(self._doc_bases, doc_ids, side="right") - 1
        terms: set[str] = set()
        for number in set(segment_numbers.tolist()):
            text = self.segments[number].segment.text
            form_ids = form_ids_in(text, doc_ids[segment_numbers == number] - self._doc_bases[number], fields)
            for first in range(0, len(form_ids), _FORMS_AT_ONCE):
                forms = select(text.vocabulary.forms, form_ids[first : first + _FORMS_AT_ONCE])
                terms.update(analyzer.terms_of(forms.decode(), case_sensitive))
                if len(terms) > limits.max_document_terms:
                    limit = limits.describe("max_document_terms")
                    raise invalid(f"The documents hold more distinct terms than {limit}.")
        return sorted(terms)

    def row_sizes(self, seqs: Sequence[int]) -> Array:
        """The characters of each row, which must be that of a live document."""
        wanted = np.array(seqs, np.int64)
        sizes = np.zeros(len(wanted), np.int64)
        for each in self.segments:
            is_held, docs = each.find(wanted)
            sizes[is_held] = each.segment.row_sizes[docs]
        return sizes

    def in_write_order(self, documents: Bitmap, after: int = 0, limit: int | None = None) -> list[int]:
        """The seqs of those of the documents that come after a place in write order."""
        write_orders, seqs = [], []
        for each, bitmap in self.by_segment(documents):
            docs = each.by_write_order.docs_after(after)
            docs = _first_members(bitmap, docs, len(docs) if limit is None else limit)
            write_orders.append(each.segment.write_order[docs])
            seqs.append(each.segment.seqs[docs])
        order = np.argsort(np.concatenate(write_orders), kind="stable")[:limit]
        return list(np.concatenate(seqs)[order].tolist())

    @cached_property
    def _ids(self) -> Sequence[StringLookup]:
        return typed_list([each.segment.ids for each in self.segments])

    @cached_property
    def metadata(self) -> MetadataReader:
        return MetadataReader([each.segment.metadata for each in self.segments], self._doc_bases)


def are_among(doc_ids: DocIds, documents: Bitmap) -> Array:
    """For each doc id, whether it is in the bitmap. ABSENT never is."""
    is_member: Array = doc_ids != ABSENT
    found = doc_ids[is_member]
    is_member[is_member] = documents[found >> 6] >> (found & 63) & 1
    return is_member


@kernel
def _first_members(bitmap: Bitmap, docs: Array, limit: int) -> Array:
    """The first `limit` of the documents that are in the bitmap."""
    members = np.empty(min(limit, len(docs)), np.int64)
    count = 0
    for doc in docs:
        if count == limit:
            break
        members[count] = doc
        count += bitmaps.has(bitmap, doc)
    return members[:count]

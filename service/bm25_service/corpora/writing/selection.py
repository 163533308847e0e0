"""Find the documents that a delete or an update applies to, as they are at the log's head.

The long part of a search happens before the write lock is taken. Under the lock, only what was written since
then is left to check. Seqs are held in arrays, at eight bytes each.
"""

from collections.abc import Iterable, Sequence
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from bm25_service.arrays import bitmaps
from bm25_service.arrays.bitmaps import Bitmap
from bm25_service.budget import Budget
from bm25_service.config import Limits
from bm25_service.corpora.catalog import Catalog
from bm25_service.corpora.writing import staging
from bm25_service.documents import Json, Row
from bm25_service.index.index_reader import IndexReader, LiveSegment
from bm25_service.index.layout import Layout
from bm25_service.index.segment import build_segment
from bm25_service.search.matching.filters import passing
from bm25_service.search.query.conditions import compile_filter
from bm25_service.store.transaction import CorpusRecord, Transaction

Seqs = NDArray[np.int64]

_NO_SEQS = np.empty(0, np.int64)
_ROWS_AT_ONCE = 10_000  # how many rows' metadata is held and indexed at a time


class StaleSearchError(Exception):
    """The name has passed to another corpus since the search, as in a swap, so it must be repeated."""


class Selection:
    """The documents that have one of the ids and pass the filter. With neither given, all documents."""

    def __init__(self, catalog: Catalog, name: str, ids: Sequence[str] | None, filter: Json | None) -> None:
        self._catalog = catalog
        self._name = name
        self._ids = ids
        self._filter = filter
        if filter:
            compile_filter(filter)  # so that a wrong one is refused even if no row is ever held against it

    def search(self) -> None:
        """Do the part that needs no lock."""
        if self._ids is not None:
            return
        staging.await_turn(self._catalog, self._name)  # or all of that change would be left to check
        corpus = self._catalog.record(self._name)
        if self._filter and self._catalog.holds.has(corpus.uid):
            with self._catalog.snapshot(self._name) as snapshot:
                matches = passing(snapshot.index, self._filter, snapshot.searcher.budget)
                self._found = _seqs_of(snapshot.index, matches)
                self._uid, self._searched_upto = snapshot.corpus.uid, snapshot.corpus.visible
        else:  # This needs no index, so it works while that is missing or cannot be built, and builds none.
            self._found = _NO_SEQS
            self._uid, self._searched_upto = corpus.uid, corpus.origin
        with self._catalog.database.reading() as transaction:
            self._catch_up(transaction, transaction.corpus(self._name))

    def finish(self, transaction: Transaction, corpus: CorpusRecord) -> Seqs:
        """The selected seqs in the log's order. Some may have been deleted since the search."""
        if self._ids is None:
            self._catch_up(transaction, corpus)
            return self._found
        seqs = sorted(transaction.seqs_by_id(corpus, self._ids).values())
        if self._filter:
            return _passing_rows(transaction.rows(seqs), self._filter, self._catalog.config.limits)
        return np.array(seqs, np.int64)

    def _catch_up(self, transaction: Transaction, corpus: CorpusRecord) -> None:
        """Search the rest of the log in the store."""
        if corpus.uid != self._uid:
            raise StaleSearchError
        if self._filter:
            rows = transaction.rows_between(self._searched_upto, corpus.head, live_at=corpus.head)
            newer = _passing_rows(rows, self._filter, self._catalog.config.limits)
        else:
            newer = transaction.seqs_between(self._searched_upto, corpus.head, live_at=corpus.head)
        self._found = np.concatenate([self._found, newer])
        self._searched_upto = corpus.head


def _passing_rows(rows: Iterable[Row], filter: Json, limits: Limits) -> Seqs:
    """Filter rows through an index of just their metadata."""
    parts = [_NO_SEQS]
    without_text = (row._replace(text="", fields="{}") for row in rows)
    while some := list(islice(without_text, _ROWS_AT_ONCE)):
        index = IndexReader([LiveSegment.whole(build_segment(some, Layout()))])
        parts.append(_seqs_of(index, passing(index, filter, Budget(limits))))
    return np.concatenate(parts)


def _seqs_of(index: IndexReader, documents: Bitmap) -> Seqs:
    by_segment = index.by_segment(documents)
    return np.concatenate([each.segment.seqs[bitmaps.members(docs)] for each, docs in by_segment])

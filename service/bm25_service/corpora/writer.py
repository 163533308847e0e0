"""Writes to documents. Each is one transaction, and returns once it is on disk and every worker sees it."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial, reduce

import msgspec

from bm25_service.budget import Budget
from bm25_service.corpora import log
from bm25_service.corpora.catalog import Catalog
from bm25_service.corpora.settings import decode_settings
from bm25_service.errors import CorpusNotFoundError, StorageFullError, invalid
from bm25_service.index.layout import Layout
from bm25_service.index.segment import build_segment
from bm25_service.model import Document, Json, Row
from bm25_service.search.collection import Collection, LiveSegment
from bm25_service.search.filters import passing
from bm25_service.store.transaction import Corpus, Transaction

# Enough for the store and the index of most text, so that a full disk is met before the commit, not after.
_ROOM_PER_BYTE, _LEAST_ROOM = 12, 1 << 20

Plan = Callable[[Transaction, Corpus], tuple[Iterable[log.Change], Json]]
Selection = Callable[[Transaction, Corpus], list[int]]


class Writer:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog

    def add(self, name: str, documents: Sequence[Document], on_duplicate: str) -> Json:
        def plan(transaction: Transaction, corpus: Corpus) -> tuple[Iterable[log.Change], Json]:
            _check_fields(documents, decode_settings(corpus.next_settings or corpus.settings).layout)
            change, answer = log.addition(transaction, corpus, documents, on_duplicate)
            return [change], answer

        return self._write(name, plan)

    def delete(self, name: str, ids: Sequence[str] | None = None, filter: Json | None = None) -> Json:
        """Delete the documents that meet both conditions: with neither, all of them."""
        select = self._selection(name, ids, filter)

        def plan(transaction: Transaction, corpus: Corpus) -> tuple[Iterable[log.Change], Json]:
            seqs = select(transaction, corpus)
            return [log.Change(killed=seqs)], {"deleted": len(seqs)}

        return self._write(name, plan)

    def update_metadata(
        self, name: str, metadata: Json, ids: Sequence[str] | None = None, filter: Json | None = None
    ) -> Json:
        select, limits = self._selection(name, ids, filter), self._catalog.config.limits

        def plan(transaction: Transaction, corpus: Corpus) -> tuple[Iterable[log.Change], Json]:
            seqs = select(transaction, corpus)
            if len(seqs) * len(msgspec.json.encode(metadata)) > limits.max_update_bytes:
                problem = (
                    f"On {len(seqs):,} documents it is more bytes than {limits.describe('max_update_bytes')}."
                )
                raise invalid(problem, "metadata")
            return log.metadata_updates(transaction, seqs, metadata), {"updated": len(seqs)}

        return self._write(name, plan)

    def _write(self, name: str, plan: Plan) -> Json:
        with self._catalog.database.writing(name) as transaction:
            before = transaction.corpus(name)
            changes, answer = plan(transaction, before)
            corpus = reduce(partial(log.append, transaction), changes, before)
            # A write that leaves a long tail stays out of sight until the indexer has sealed it. That slows
            # a bulk load to the indexer's pace, while queries go on at the last visible seq.
            if before.visible == before.head and self._catalog.is_indexed(
                corpus, decode_settings(corpus.settings).layout
            ):
                corpus = corpus._replace(visible=corpus.head)
            elif self._lacks_room(before.head, corpus.head):
                raise StorageFullError("The disk has no room to index this, so nothing was written.")
            if corpus != before:
                transaction.save(corpus)
        if corpus.visible < corpus.head:
            self._await_visible(corpus)
        return answer

    def _await_visible(self, written: Corpus) -> None:
        for _ in self._catalog.waiting("The write is stored, but not indexed yet. It will show once it is."):
            corpus = self._catalog.record(written.name)
            if corpus.uid != written.uid:
                raise CorpusNotFoundError(written.name)
            if corpus.visible >= written.head:
                return
            if self._lacks_room(0, 0):
                raise StorageFullError(
                    "The write is stored, but will only show once the disk has room to index it."
                )

    def _lacks_room(self, after: int, upto: int) -> bool:
        return self._catalog.free_bytes() < _LEAST_ROOM + _ROOM_PER_BYTE * log.size_between(after, upto)

    def _selection(self, name: str, ids: Sequence[str] | None, filter: Json | None) -> Selection:
        """A way to find the documents' seqs under the write lock, with the slow part done before it."""
        limits = self._catalog.config.limits
        if ids is not None:
            return lambda transaction, corpus: _select_ids(transaction, corpus, ids, filter, Budget(limits))
        if not filter:
            return lambda transaction, corpus: transaction.seqs_between(
                corpus.origin, corpus.head, corpus.head
            )
        with self._catalog.snapshot(name) as snapshot:
            seen, matches = (
                snapshot.corpus,
                snapshot.collection.in_write_order(
                    passing(snapshot.collection, filter, snapshot.searcher.budget)
                ),
            )

        def select(transaction: Transaction, corpus: Corpus) -> list[int]:
            if corpus.uid != seen.uid:
                raise CorpusNotFoundError(name)
            newer = list(transaction.rows_between(seen.visible, corpus.head, corpus.head))
            return transaction.alive_among(matches) + _passing_rows(newer, filter, Budget(limits))

        return select


def _select_ids(
    transaction: Transaction, corpus: Corpus, ids: Sequence[str], filter: Json | None, budget: Budget
) -> list[int]:
    seqs = sorted(transaction.seqs_by_id(corpus, ids).values())
    return _passing_rows(transaction.rows(seqs), filter, budget) if filter else seqs


def _passing_rows(rows: Iterable[Row], filter: Json, budget: Budget) -> list[int]:
    """Filter rows that no index holds yet, through an index of just their metadata."""
    segment = build_segment([row._replace(text="") for row in rows], Layout())
    collection = Collection([LiveSegment.whole(segment)])
    return collection.in_write_order(passing(collection, filter, budget))


def _check_fields(documents: Sequence[Document], layout: Layout) -> None:
    for index, (_, _, fields, _) in enumerate(documents):
        if fields != "{}":
            for name in msgspec.json.decode(fields):
                if name not in layout.fields:
                    problem = f"The corpus has no field {name!r}. Add it to the corpus's `fields` first."
                    raise invalid(problem, "documents", index, "fields", name)

"""Writes to documents. Each is all or nothing, and returns once it is on disk and every worker sees it."""

from collections.abc import Sequence
from contextlib import suppress

from bm25_service.corpora import log
from bm25_service.corpora.catalog import Catalog
from bm25_service.corpora.waiting import Job, finish
from bm25_service.corpora.writing import staging
from bm25_service.corpora.writing.selection import Selection, StaleSearchError
from bm25_service.corpora.writing.sizes import check_document_sizes, check_patch_size
from bm25_service.corpora.writing.steps import Addition, Deletion, MetadataUpdate, Replacement, Steps
from bm25_service.documents import Document, Json
from bm25_service.errors import StorageFullError
from bm25_service.store.transaction import CorpusRecord, Transaction


class Writer:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog

    def add(
        self, name: str, documents: Sequence[Document], on_duplicate: str, replace: Json | None = None
    ) -> Json:
        """Add documents. The same commit deletes all others that pass the filter `replace`."""
        check_document_sizes(documents, self._catalog.config.limits)
        addition = Addition(documents, on_duplicate)
        if replace is None:
            return self._write(name, addition)
        selection = Selection(self._catalog, name, None, replace)
        return self._write(name, Replacement(self._catalog, selection, addition))

    def delete(self, name: str, ids: Sequence[str] | None = None, filter: Json | None = None) -> Json:
        return self._write(name, Deletion(self._catalog, Selection(self._catalog, name, ids, filter)))

    def update_metadata(
        self, name: str, metadata: Json, ids: Sequence[str] | None = None, filter: Json | None = None
    ) -> Json:
        check_patch_size(metadata, self._catalog.config.limits)
        selection = Selection(self._catalog, name, ids, filter)
        return self._write(name, MetadataUpdate(self._catalog, selection, metadata))

    def _write(self, name: str, steps: Steps) -> Json:
        """Commit the steps, and return the answer once they are visible. Most writes have one step."""
        corpus = self._take_first_step(name, steps)
        try:
            while corpus.lease is not None:
                steps.prepare()
                with self._catalog.database.writing(name) as transaction:
                    saved = self._take_step(transaction, staging.resume(transaction, corpus), steps)
                corpus = saved
        except BaseException:
            staging.give_up(self._catalog, corpus)
            raise
        if corpus.visible < corpus.head:
            return finish(self._once_visible(corpus, steps.answer))
        return steps.answer

    def _take_first_step(self, name: str, steps: Steps) -> CorpusRecord:
        while True:
            with suppress(StaleSearchError):
                steps.prepare()
                with self._catalog.database.writing(name) as transaction:
                    corpus = transaction.corpus(name)
                    if corpus.lease is None:
                        return self._take_step(transaction, corpus, steps)
            staging.await_turn(self._catalog, name)

    def _take_step(self, transaction: Transaction, before: CorpusRecord, steps: Steps) -> CorpusRecord:
        """Stage one step, and move the head if it is the last. Return the record as it is saved."""
        steps.take(transaction, before)
        corpus = log.advanced(before, steps.progress)
        # A write that leaves a long tail stays invisible until the indexer has sealed it. That slows
        # a bulk load to the indexer's pace, while queries go on at the last visible seq.
        # A replica that does not hold the corpus has no index to wait for.
        is_held = self._catalog.holds.renew(corpus.uid)
        if not is_held or (before.visible == before.head and self._catalog.is_indexed(corpus)):
            corpus = corpus._replace(visible=corpus.head)
        if steps.progress.written:
            self._catalog.disk.admit(
                log.size_between(before.head, corpus.head), needs_indexer=corpus.visible < corpus.head
            )
        if not steps.is_done:
            return staging.renew(transaction, before)
        if corpus != before:
            transaction.save(corpus)
        return corpus

    def _once_visible(self, written: CorpusRecord, answer: Json) -> Job[Json]:
        reason = "The write is stored, but not indexed yet. It will show once it is."
        yield from self._catalog.until(lambda: self._is_visible(written), reason)
        return answer

    def _is_visible(self, written: CorpusRecord) -> bool:
        if self._catalog.current(written).visible >= written.head:
            return True
        self._catalog.hold(written)
        if self._catalog.disk.is_full():
            raise StorageFullError(
                "The write is stored, but will only show once the disk has room to index it."
            )
        return False

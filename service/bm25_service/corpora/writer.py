"""Writes to documents. Each is one transaction, and returns once it is on disk and every worker sees it."""

from collections.abc import Callable, Iterable, Sequence

import msgspec

from bm25_service.corpora import log
from bm25_service.corpora.catalog import Catalog
from bm25_service.corpora.selection import selection
from bm25_service.corpora.settings import decode_settings
from bm25_service.corpora.sizes import check_document_sizes, check_patch_size
from bm25_service.documents import Document, Json
from bm25_service.errors import CorpusNotFoundError, StorageFullError, invalid
from bm25_service.index.layout import Layout
from bm25_service.store.transaction import CorpusRecord, Transaction

# A write that is committed but cannot be indexed stays invisible until the disk has space. It is better to
# refuse it, so a write that needs the indexer first checks the free space. Its text goes to the write-ahead
# log, the store and the index, which together take several times its size. Twelve times is a generous
# allowance for most text, not a bound, and 1 MiB is added for fixed costs.
_DISK_BYTES_PER_BYTE = 12
_MIN_FREE_BYTES = 1 << 20

# A planner runs inside the write transaction, and gives the changes to make and the caller's answer.
_Planner = Callable[[Transaction, CorpusRecord], tuple[Iterable[log.Change], Json]]


class Writer:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog

    def add(self, name: str, documents: Sequence[Document], on_duplicate: str) -> Json:
        check_document_sizes(documents, self._catalog.config.limits)

        def plan(transaction: Transaction, corpus: CorpusRecord) -> tuple[Iterable[log.Change], Json]:
            settings = decode_settings(corpus.next_settings or corpus.settings)
            _check_fields(documents, settings.layout)
            change, answer = log.addition(transaction, corpus, documents, on_duplicate)
            return [change], answer

        return self._write(name, plan)

    def delete(self, name: str, ids: Sequence[str] | None = None, filter: Json | None = None) -> Json:
        select = selection(self._catalog, name, ids, filter)

        def plan(transaction: Transaction, corpus: CorpusRecord) -> tuple[Iterable[log.Change], Json]:
            seqs = select(transaction, corpus)
            return [log.Change(deleted=seqs)], {"deleted": len(seqs)}

        return self._write(name, plan)

    def update_metadata(
        self, name: str, metadata: Json, ids: Sequence[str] | None = None, filter: Json | None = None
    ) -> Json:
        select = selection(self._catalog, name, ids, filter)
        limits = self._catalog.config.limits
        check_patch_size(metadata, limits)

        def plan(transaction: Transaction, corpus: CorpusRecord) -> tuple[Iterable[log.Change], Json]:
            seqs = select(transaction, corpus)
            if len(seqs) * len(msgspec.json.encode(metadata)) > limits.max_update_bytes:
                limit = limits.describe("max_update_bytes")
                raise invalid(f"On {len(seqs):,} documents it is more bytes than {limit}.", "metadata")
            return log.metadata_updates(transaction, seqs, metadata), {"updated": len(seqs)}

        return self._write(name, plan)

    def _write(self, name: str, plan: _Planner) -> Json:
        """Commit the planned changes, and return the answer once they are visible."""
        with self._catalog.database.writing(name) as transaction:
            before = transaction.corpus(name)
            changes, answer = plan(transaction, before)
            corpus = before
            for change in changes:
                corpus = log.append(transaction, corpus, change)
            # A write that leaves a long tail stays invisible until the indexer has sealed it. That slows
            # a bulk load to the indexer's pace, while queries go on at the last visible seq.
            if before.visible == before.head and self._catalog.is_indexed(corpus):
                corpus = corpus._replace(visible=corpus.head)
            elif self._lacks_disk_space(log.size_between(before.head, corpus.head)):
                raise StorageFullError("The disk has no room to index this, so nothing was written.")
            if corpus != before:
                transaction.save(corpus)
        if corpus.visible < corpus.head:
            self._catalog.wakeup.send()
            self._await_visible(corpus)
        return answer

    def _await_visible(self, written: CorpusRecord) -> None:
        for _ in self._catalog.waiting("The write is stored, but not indexed yet. It will show once it is."):
            corpus = self._catalog.record(written.name)
            if corpus.uid != written.uid:
                raise CorpusNotFoundError(written.name)
            if corpus.visible >= written.head:
                return
            if self._lacks_disk_space(0):
                raise StorageFullError(
                    "The write is stored, but will only show once the disk has room to index it."
                )

    def _lacks_disk_space(self, size: int) -> bool:
        return self._catalog.free_bytes() < _MIN_FREE_BYTES + _DISK_BYTES_PER_BYTE * size


def _check_fields(documents: Sequence[Document], layout: Layout) -> None:
    for index, (_, _, fields, _) in enumerate(documents):
        if fields != "{}":
            for name in msgspec.json.decode(fields):
                if name not in layout.fields:
                    problem = f"The corpus has no field {name!r}. Add it to the corpus's `fields` first."
                    raise invalid(problem, "documents", index, "fields", name)

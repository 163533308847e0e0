"""What each kind of write does in one transaction. `writer.py` runs the steps and makes them take effect."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import msgspec
import numpy as np

from bm25_service.corpora import log
from bm25_service.corpora.catalog import Catalog
from bm25_service.corpora.settings import decode_settings
from bm25_service.corpora.writing.selection import Selection, Seqs
from bm25_service.documents import Document, Json
from bm25_service.errors import invalid
from bm25_service.index.layout import Layout
from bm25_service.store.transaction import CorpusRecord, Transaction

# To list a row as deleted costs far less than to write it, so such a step takes this many times the rows.
_LISTING_FACTOR = 8


class Steps(ABC):
    """One write under way. The corpus's head stays where it is from the first step to the last."""

    progress = log.Progress()
    is_done = False
    answer: Json

    def prepare(self) -> None:  # noqa: B027 (most writes have nothing to prepare)
        """Do what must come before the next step takes the write lock."""

    @abstractmethod
    def take(self, transaction: Transaction, corpus: CorpusRecord) -> None:
        """Stage the next step, and bring the attributes up to date."""


class Addition(Steps):
    """This is always one step, since the limits on a request bound its size."""

    def __init__(self, documents: Sequence[Document], on_duplicate: str) -> None:
        self._documents = documents
        self._on_duplicate = on_duplicate

    def take(self, transaction: Transaction, corpus: CorpusRecord) -> None:
        settings = decode_settings(corpus.next_settings or corpus.settings)
        _check_fields(self._documents, settings.layout)
        change, self.answer = log.addition(transaction, corpus, self._documents, self._on_duplicate)
        self.progress = log.stage(transaction, corpus, self.progress, change)
        self.is_done = True


class Deletion(Steps):
    """A small delete marks its rows. A larger one lists them, which needs no room of the rows' size."""

    def __init__(self, catalog: Catalog, selection: Selection) -> None:
        self._disk = catalog.disk
        self._rows_listed_at_once = catalog.config.performance.step_rows * _LISTING_FACTOR
        self._selection = selection
        self._remaining: Seqs | None = None
        self.answer = {"deleted": 0}

    def prepare(self) -> None:
        if self._remaining is None:
            self._selection.search()
        self._size = self._disk.make_room()

    def take(self, transaction: Transaction, corpus: CorpusRecord) -> None:
        if self._remaining is None:
            self._remaining = self._selection.finish(transaction, corpus)
        seqs = transaction.live_among(corpus, self._remaining[: self._rows_listed_at_once].tolist())
        self._remaining = self._remaining[self._rows_listed_at_once :]
        self.is_done = not len(self._remaining)
        if seqs:
            self._delete(transaction, corpus, seqs)

    def _delete(self, transaction: Transaction, corpus: CorpusRecord, seqs: Sequence[int]) -> None:
        # All steps share the last seq that the write takes. A delete thus hardly lengthens the tail, and
        # seldom needs the indexer.
        seqs_taken = max(1, self.progress.seqs)
        at = corpus.head + seqs_taken
        if len(seqs) <= self._size.rows and transaction.size_of(seqs) <= self._size.bytes:
            transaction.mark_deleted(seqs, at)
        else:
            transaction.list_deleted(seqs, at)
        self.progress = self.progress._replace(seqs=seqs_taken, deleted=self.progress.deleted + len(seqs))
        self.answer["deleted"] += len(seqs)


class Replacement(Deletion):
    """An addition, and the deletion of the selected documents that it does not name.

    The addition is staged first, so that a refused document stops the write before any row is listed.
    """

    def __init__(self, catalog: Catalog, selection: Selection, addition: Addition) -> None:
        super().__init__(catalog, selection)
        self._addition = addition

    def take(self, transaction: Transaction, corpus: CorpusRecord) -> None:
        if self._remaining is None:
            selected = self._selection.finish(transaction, corpus)
            self._addition.take(transaction, corpus)
            self.progress = self._addition.progress
            self.answer = self._addition.answer | self.answer
            # The rows that the addition replaced are no longer live. Those that it skipped must stay.
            skipped = transaction.seqs_by_id(corpus, self.answer["ids"]) if self.answer["skipped"] else {}
            self._remaining = selected[~np.isin(selected, list(skipped.values()))]
        super().take(transaction, corpus)


class MetadataUpdate(Steps):
    def __init__(self, catalog: Catalog, selection: Selection, patch: Json) -> None:
        self._disk = catalog.disk
        self._limits = catalog.config.limits
        self._selection = selection
        self._patch = patch
        self._patch_bytes = len(msgspec.json.encode(patch))
        self._remaining: Seqs | None = None
        self.answer = {"updated": 0}

    def prepare(self) -> None:
        if self._remaining is None:
            self._selection.search()

    def take(self, transaction: Transaction, corpus: CorpusRecord) -> None:
        if self._remaining is None:
            self._remaining = self._selection.finish(transaction, corpus)
            self._check_size(len(self._remaining))
        size = self._disk.step_size()
        rows = min(size.rows, max(1, size.bytes // self._patch_bytes))  # Each row may grow by the patch.
        taken = transaction.fitting(self._remaining[:rows].tolist(), size.bytes)
        seqs = transaction.live_among(corpus, taken)
        change = log.metadata_update(transaction, seqs, self._patch)
        self.progress = log.stage(transaction, corpus, self.progress, change)
        self._remaining = self._remaining[len(taken) :]
        self.is_done = not len(self._remaining)
        self.answer["updated"] += len(seqs)

    def _check_size(self, documents: int) -> None:
        if documents * self._patch_bytes > self._limits.max_update_bytes:
            limit = self._limits.describe("max_update_bytes")
            raise invalid(f"On {documents:,} documents it is more bytes than {limit}.", "metadata")


def _check_fields(documents: Sequence[Document], layout: Layout) -> None:
    for index, (_, _, fields, _) in enumerate(documents):
        if fields != "{}":
            for name in msgspec.json.decode(fields):
                if name not in layout.fields:
                    problem = f"The corpus has no field {name!r}. Add it to the corpus's `fields` first."
                    raise invalid(problem, "documents", index, "fields", name)

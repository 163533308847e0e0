"""The background process. One thread seals, one merges and reindexes, and one erases what was deleted."""

import logging
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from bm25_service.corpora import removals
from bm25_service.corpora.catalog import Catalog
from bm25_service.corpora.log import size_between
from bm25_service.errors import CorpusNotFoundError, UnavailableError
from bm25_service.indexer import merging, purging, sealing
from bm25_service.store.transaction import CorpusRecord

_QUIET_SECONDS = 2.0  # without a write, before a corpus's segments are merged as far as is useful
_BULK_BYTES = 1 << 20  # written between two looks at a corpus
_FILES_WHILE_LOADING = 100
# Each round of erasing may hold writers back for a moment, so rounds are not made more often than is needed
# to have several tries within the minute that is promised.
_ERASE_SECONDS = 10.0
_logger = logging.getLogger("bm25_service.indexer")


class _LastWrite(NamedTuple):
    """The last time that a corpus's log was seen to have grown."""

    head: int
    seen: float
    is_bulk: bool


class Indexer:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._last_writes: dict[str, _LastWrite] = {}  # by uid
        self._settled: dict[str, object] = {}  # by uid: the state that needed no more work

    def seal_forever(self) -> None:
        last_work = next_sweep = 0.0
        while True:
            with _tolerating_failure():
                if self.seal_waiting_writes():
                    last_work = time.monotonic()
                if time.monotonic() >= next_sweep:
                    next_sweep = time.monotonic() + self.seal_long_tails()
            # A writer may be waiting, so look often while a load goes on.
            time.sleep(0.002 if time.monotonic() - last_work < 1 else 0.025)

    def seal_waiting_writes(self) -> bool:
        with self._catalog.database.reading() as transaction:
            behind = transaction.corpora_behind()
        for corpus in behind:
            with _tolerating_failure():
                sealing.seal(self._catalog, corpus)
        return bool(behind)

    def seal_long_tails(self) -> float:
        """This also rebuilds what was lost. Returns how long to rest."""
        corpora = self._catalog.records()
        for corpus in corpora:
            with _tolerating_failure():
                if sealing.is_due(self._catalog, corpus):
                    sealing.seal(self._catalog, corpus)
        return _pause_seconds(corpora)

    def maintain_forever(self) -> None:
        while True:
            with _tolerating_failure():
                time.sleep(self.maintain())

    def maintain(self) -> float:
        corpora = self._catalog.records()
        for corpus in corpora:
            with _tolerating_failure():
                self._maintain(corpus)
        for gone in self._last_writes.keys() - {corpus.uid for corpus in corpora}:
            del self._last_writes[gone]
            self._settled.pop(gone, None)
        self._catalog.views.release_stale_files()
        self._catalog.database.release_space()
        return _pause_seconds(corpora)

    def erase_forever(self) -> None:
        while True:
            round_end = time.monotonic() + _ERASE_SECONDS
            with _tolerating_failure():
                self._catalog.discard_unused_folders()
                self._remove_deleted_rows(round_end)
                self._catalog.database.erase()
            time.sleep(max(0, round_end - time.monotonic()))

    def _remove_deleted_rows(self, deadline: float) -> None:
        """Corpora take turns, so that a mass delete in one does not delay the others."""
        queue = deque(corpus for corpus in self._catalog.records() if corpus.deleted_rows)
        first_turns = len(queue)
        while queue and (first_turns > 0 or time.monotonic() < deadline):
            corpus = queue.popleft()
            first_turns -= 1
            with _tolerating_failure():
                if removals.remove_some(self._catalog.database, corpus.name, corpus.visible):
                    queue.append(corpus)

    def _maintain(self, corpus: CorpusRecord) -> None:
        if corpus.next_settings:
            sealing.reindex(self._catalog, corpus)
            return
        folder = self._catalog.folder(corpus)
        state = (corpus.head, corpus.visible, corpus.purge_upto, folder.path.name, sorted(folder.coverages()))
        if self._settled.get(corpus.uid) == state:
            return
        last_write = self._last_write(corpus)
        quiet = time.monotonic() - last_write.seen >= _QUIET_SECONDS
        folder.discard_superseded()
        is_purging = purging.purge_segments(self._catalog, corpus.name)
        if last_write.is_bulk and not quiet and len(folder.coverages()) <= _FILES_WHILE_LOADING:
            return  # whatever is merged now would be merged again when the load ends
        if not merging.merge_once(self._catalog, corpus.name, quiet) and quiet and not is_purging:
            self._settled[corpus.uid] = state

    def _last_write(self, corpus: CorpusRecord) -> _LastWrite:
        last = self._last_writes.get(corpus.uid)
        if last is None or last.head != corpus.head:
            added = size_between(last.head if last else corpus.head, corpus.head)
            last = _LastWrite(corpus.head, time.monotonic(), added > _BULK_BYTES)
            self._last_writes[corpus.uid] = last
        return last


def _pause_seconds(corpora: list[CorpusRecord]) -> float:
    return 0.25 + len(corpora) / 1000


@contextmanager
def _tolerating_failure() -> Iterator[None]:
    """A failure, such as a full disk, costs one attempt. The next round finds the same work to do."""
    try:
        yield
    except CorpusNotFoundError:
        pass
    except UnavailableError:
        _logger.warning("The store cannot be reached")
        time.sleep(1)
    except Exception:
        _logger.exception("Indexing failed and will be tried again")
        time.sleep(1)

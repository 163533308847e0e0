"""When the indexer does what. It runs three loops, each in a thread, so that a long merge delays no write.

The first seals. The second maintains the segments: it merges, reindexes and purges. The third removes deleted
rows from the store and erases their traces.
"""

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

# Fewer segments make queries faster, but merging competes with writes, and further writes undo its gain. So a
# corpus is only merged thoroughly once it is quiet: it has had no write for this long. Two seconds outlast
# the usual pause between a loader's requests, and queries are still fast soon after a load.
_QUIET_SECONDS = 2.0

# Whatever is merged during a bulk load would be merged again at its end, so merging waits. A corpus counts as
# being loaded if it grew by over 1 MiB between two sweeps, which single writes seldom do. Merging resumes at
# 100 files, because every query visits each file, and a worker's cache holds only 400 for all corpora.
_BULK_BYTES = 1 << 20
_FILES_WHILE_LOADING = 100

# A writer may be waiting for a seal, and the indexer only learns of that by polling the store. For a second
# after a seal it polls every 2 ms, since the next request of a load is likely to follow. Otherwise it polls
# every 25 ms, which costs an idle service little and delays only the first request of a load.
_BUSY_SECONDS = 1.0
_BUSY_POLL_SECONDS = 0.002
_IDLE_POLL_SECONDS = 0.025

# Each round of erasing may hold writers back for a moment, so rounds are not made more often than is needed
# to have several tries within the minute that is promised.
_ERASE_SECONDS = 10.0

# The pause after a failure keeps a lasting one from filling the log or taking a whole core.
_RETRY_SECONDS = 1.0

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
                    sweep_started = time.monotonic()
                    next_sweep = sweep_started + self.seal_long_tails()
            is_busy = time.monotonic() - last_work < _BUSY_SECONDS
            time.sleep(_BUSY_POLL_SECONDS if is_busy else _IDLE_POLL_SECONDS)

    def seal_waiting_writes(self) -> bool:
        """Seal the corpora whose writes are not visible yet, and return whether there were any."""
        with self._catalog.database.reading() as transaction:
            behind = transaction.corpora_behind()
        for corpus in behind:
            with _tolerating_failure():
                sealing.seal(self._catalog, corpus)
        return bool(behind)

    def seal_long_tails(self) -> float:
        """Seal the tails that are due, which also rebuilds lost files. Return the seconds until the next
        sweep.
        """
        corpora = self._catalog.records()
        for corpus in corpora:
            with _tolerating_failure():
                if sealing.is_due(self._catalog, corpus):
                    sealing.seal(self._catalog, corpus)
        return _pause_seconds(corpora)

    def maintain_forever(self) -> None:
        while True:
            with _tolerating_failure():
                pause = self.maintain()
                time.sleep(pause)

    def maintain(self) -> float:
        """Do one step of maintenance on each corpus. Return the seconds until the next sweep."""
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
        """Remove deleted rows in batches until none remain or the deadline has passed.

        Corpora take turns, and each gets at least one, so that a mass delete in one does not delay the
        others.
        """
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
            return
        has_merged = merging.merge_once(self._catalog, corpus.name, quiet)
        if quiet and not has_merged and not is_purging:
            self._settled[corpus.uid] = state

    def _last_write(self, corpus: CorpusRecord) -> _LastWrite:
        last = self._last_writes.get(corpus.uid)
        if last is None or last.head != corpus.head:
            added = size_between(last.head if last else corpus.head, corpus.head)
            last = _LastWrite(corpus.head, time.monotonic(), added > _BULK_BYTES)
            self._last_writes[corpus.uid] = last
        return last


def _pause_seconds(corpora: list[CorpusRecord]) -> float:
    """How long to pause between two sweeps over all corpora.

    A sweep may list the folder of every corpus. With a quarter of a second it finds new work promptly, and a
    further millisecond for each corpus keeps an idle indexer's share of the CPU bounded however many there
    are.
    """
    return 0.25 + len(corpora) / 1000


@contextmanager
def _tolerating_failure() -> Iterator[None]:
    """Log a failure, such as a full disk, and go on. The next round finds the same work and tries again."""
    try:
        yield
    except CorpusNotFoundError:
        pass
    except UnavailableError:
        _logger.warning("The store cannot be reached")
        time.sleep(_RETRY_SECONDS)
    except Exception:
        _logger.exception("Indexing failed and will be tried again")
        time.sleep(_RETRY_SECONDS)

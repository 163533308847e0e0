"""When the indexer does what. It runs three loops, each in a thread, so that a long merge delays no write.

The first seals. The second maintains the segments: it merges, reindexes and purges. The third removes deleted
rows from the store and erases their traces. In each, corpora take turns.
"""

import time
from collections import deque
from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

from bm25_service.corpora import removals
from bm25_service.corpora.catalog import Catalog
from bm25_service.corpora.log import size_between
from bm25_service.corpora.writing import staging
from bm25_service.indexer import merging, purging, sealing
from bm25_service.indexer.deaths import Setback
from bm25_service.indexer.turns import Turns, tolerating_failure
from bm25_service.store.transaction import CorpusRecord

# Fewer segments make queries faster, but merging competes with writes, and further writes undo its gain. So a
# corpus is only merged thoroughly once it is quiet: it has had no write for this long. Two seconds outlast
# the usual pause between a loader's requests, and queries are still fast soon after a load.
_QUIET_SECONDS = 2.0

# Whatever is merged during a bulk load would be merged again at its end, so merging waits. A corpus counts as
# being loaded if it grew by over 1 MiB between two sweeps, which single writes seldom do. Merging resumes at
# 100 files, because every query visits each file.
_BULK_BYTES = 1 << 20
_FILES_WHILE_LOADING = 100

# A request that waits for a seal wakes its replica's indexer. For a second after that or after a seal, the
# indexer polls the store every 2 ms, since the next request of a load is likely to follow. Otherwise it polls
# once a second, to find the work that nobody here is waiting for yet.
_BUSY_SECONDS = 1.0
_BUSY_POLL_SECONDS = 0.002
_IDLE_POLL_SECONDS = 1.0

# A large write becomes visible once a replica that holds its corpus has sealed it. If that replica has died,
# perhaps no other holds the corpus, and the rows that the write deleted would stay in the store. So after
# this long, which is far more than a seal takes, any replica makes it visible.
_OVERDUE_SECONDS = 20.0

# Each round of erasing may hold writers back for a moment, so rounds are not made more often than is needed
# to have several tries within the minute that is promised. Once half of it has gone by in vain, writers are
# held back for longer.
_ERASE_SECONDS = 10.0
_URGENT_SECONDS = 30.0


class _LastWrite(NamedTuple):
    """The last time that a corpus's log was seen to have grown."""

    head: int
    seen: float
    is_bulk: bool


class Indexer:
    def __init__(
        self, catalog: Catalog, setbacks: Mapping[str, Setback], report: Callable[[str], None]
    ) -> None:
        self._catalog = catalog
        self._last_writes: dict[str, _LastWrite] = {}  # by uid
        self._settled: dict[str, object] = {}  # by uid: the state that needed no more work
        self._behind_since: dict[tuple[str, int], float] = {}  # by uid and visible seq
        self._sealing = Turns("sealing", partial(sealing.seal, catalog), setbacks, report)
        self._maintenance = Turns("maintaining", self._maintain, setbacks, report)
        self._next_sealing_sweep = 0.0
        self._next_maintenance_sweep = 0.0

    def seal_forever(self) -> None:
        last_work = 0.0
        while True:
            with tolerating_failure():
                while self.seal_round():
                    last_work = time.monotonic()
            if time.monotonic() - last_work < _BUSY_SECONDS:
                time.sleep(_BUSY_POLL_SECONDS)
            elif self._catalog.wakeup.wait(_IDLE_POLL_SECONDS):
                last_work = time.monotonic()

    def seal_round(self) -> bool:
        """Seal a step of each corpus that has waiting writes or is due, and return whether there was any."""
        with self._catalog.database.reading() as transaction:
            behind = transaction.corpora_behind()
        for corpus in self._catalog.held(behind) + self._overdue(behind):
            self._sealing.add(corpus)
        for name in self._catalog.wakeup.take_names():
            with tolerating_failure():
                self._seal_if_due(self._catalog.record(name))
        if time.monotonic() >= self._next_sealing_sweep:
            self._sweep_for_long_tails()
        return self._sealing.go_round()

    def _overdue(self, behind: list[CorpusRecord]) -> list[CorpusRecord]:
        """Those of the corpora whose visible seq has not moved for `_OVERDUE_SECONDS`."""
        now = time.monotonic()
        states = [(corpus.uid, corpus.visible) for corpus in behind]
        self._behind_since = {state: self._behind_since.get(state, now) for state in states}
        return [
            each for each in behind if now - self._behind_since[each.uid, each.visible] > _OVERDUE_SECONDS
        ]

    def _sweep_for_long_tails(self) -> None:
        """Evict what is over the budget, and queue the tails that are due, which also rebuilds lost files."""
        corpora = self._catalog.records()
        self._next_sealing_sweep = time.monotonic() + _pause_seconds(corpora)
        self._catalog.evictor.take_stock(corpora)
        for corpus in self._catalog.held(corpora):
            with tolerating_failure():
                self._seal_if_due(corpus)

    def _seal_if_due(self, corpus: CorpusRecord) -> None:
        if sealing.is_due(self._catalog, corpus):
            self._sealing.add(corpus)

    def maintain_forever(self) -> None:
        while True:
            with tolerating_failure():
                if not self.maintain_round():
                    time.sleep(max(0, self._next_maintenance_sweep - time.monotonic()))

    def maintain_round(self) -> bool:
        """Do a step of maintenance on each corpus that may need one, and return whether there was any."""
        if time.monotonic() >= self._next_maintenance_sweep:
            self._sweep_for_maintenance()
        return self._maintenance.go_round()

    def _sweep_for_maintenance(self) -> None:
        """Queue the corpora that have changed since they were settled, and give unused space back."""
        corpora = self._catalog.records()
        for corpus in self._catalog.held(corpora):
            with tolerating_failure():
                if self._settled.get(corpus.uid) != self._state(corpus):
                    self._maintenance.add(corpus)
        for gone in self._last_writes.keys() - {corpus.uid for corpus in corpora}:
            del self._last_writes[gone]
            self._settled.pop(gone, None)
        self._next_maintenance_sweep = time.monotonic() + _pause_seconds(corpora)
        self._catalog.views.release_stale_files()
        self._catalog.database.release_space()

    def erase_forever(self) -> None:
        last_erased = time.monotonic()
        while True:
            round_end = time.monotonic() + _ERASE_SECONDS
            with tolerating_failure():
                self._catalog.discard_unused_folders()
                self._remove_deleted_rows(round_end)
                if self._catalog.database.erase(is_urgent=time.monotonic() - last_erased > _URGENT_SECONDS):
                    last_erased = time.monotonic()
                self._catalog.disk.restore_reserve()
            time.sleep(max(0, round_end - time.monotonic()))

    def _remove_deleted_rows(self, deadline: float) -> None:
        """Remove deleted, dropped and abandoned rows in steps until none remain or the deadline has passed.

        Corpora take turns, and each gets at least one, so that a mass delete in one does not delay the
        others.
        """
        database, disk = self._catalog.database, self._catalog.disk
        queue: deque[Callable[[], bool]] = deque()
        for corpus in self._catalog.records():
            if corpus.deleted_rows:
                queue.append(partial(removals.remove_some, database, disk, corpus, corpus.visible))
            if staging.is_abandoned(self._catalog, corpus):
                queue.append(partial(staging.undo_some, self._catalog, corpus.name))
        for origin in self._catalog.dropped_origins():
            queue.append(partial(removals.remove_some_dropped, database, disk, origin))
        first_turns = len(queue)
        while queue and (first_turns > 0 or time.monotonic() < deadline):
            take_step = queue.popleft()
            first_turns -= 1
            with tolerating_failure():
                if take_step():
                    queue.append(take_step)

    def _maintain(self, queued: CorpusRecord, halvings: int) -> bool:
        """Write at most one file, to reindex, purge or merge. Return whether to go on without a pause."""
        corpus = self._catalog.record(queued.name)
        if corpus.uid != queued.uid:
            return False
        if corpus.next_settings:
            sealing.reindex(self._catalog, corpus, halvings)
            return True
        state = self._state(corpus)
        last_write = self._last_write(corpus)
        quiet = time.monotonic() - last_write.seen >= _QUIET_SECONDS
        folder = self._catalog.folder(corpus)
        folder.discard_superseded()
        is_purging = purging.purge_segments(self._catalog, corpus)
        if is_purging and self._state(corpus) != state:  # Otherwise the purge is waiting for disk space.
            return True
        if last_write.is_bulk and not quiet and len(folder.coverages()) <= _FILES_WHILE_LOADING:
            return False
        has_merged = merging.merge_once(self._catalog, corpus.name, quiet, halvings)
        if quiet and not has_merged and not is_purging:
            self._settled[corpus.uid] = state
        return has_merged

    def _state(self, corpus: CorpusRecord) -> object:
        """All that decides whether a corpus needs maintenance."""
        folder = self._catalog.folder(corpus)
        seqs = (corpus.head, corpus.visible, corpus.purge_upto)
        return corpus.name, seqs, corpus.next_settings, folder.path.name, sorted(folder.coverages())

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

"""The corpora of one data folder: create, change and drop them, and take snapshots of them."""

import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from bm25_service.budget import keep_off_event_loop
from bm25_service.config import Config
from bm25_service.corpora.disk import Disk
from bm25_service.corpora.eviction import Evictor
from bm25_service.corpora.folders import SegmentFolder, index_root
from bm25_service.corpora.holds import Holds
from bm25_service.corpora.log import size_between
from bm25_service.corpora.narrowing import NarrowedIndexes
from bm25_service.corpora.settings import Settings, decode_settings, layout_of
from bm25_service.corpora.snapshot import Snapshot
from bm25_service.corpora.views import ViewCache
from bm25_service.corpora.waiting import Job, finish, polling
from bm25_service.corpora.wakeups import Wakeup
from bm25_service.documents import Json
from bm25_service.errors import CorpusNotFoundError, UnavailableError
from bm25_service.store.database import Database
from bm25_service.store.transaction import CorpusRecord


class Catalog:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.database = Database(
            config.data_dir, config.database_url, config.performance.database_connections
        )
        self.wakeup = Wakeup(config.data_dir)
        self.disk = Disk(config, self.database)
        self.holds = Holds(config)
        self.evictor = Evictor(self.holds, config.performance.index_bytes, self.folders)
        self.views = ViewCache(config, self.holds)
        self._narrowed = NarrowedIndexes(config)
        self._has_caught_up = False

    def create(self, name: str, choices: Mapping[str, Any]) -> Json:
        settings = Settings().changed(choices)
        self.disk.admit(0)
        with self.database.writing("") as transaction:
            corpus = transaction.create_corpus(name, settings.encode())
        return {**_summary(corpus), "avgdl": 0.0, "index_bytes": 0}

    def summaries(self) -> list[Json]:
        return list(map(_summary, self.records()))

    def settings(self, name: str) -> Settings:
        return decode_settings(self.record(name).settings)

    def record(self, name: str) -> CorpusRecord:
        with self.database.reading() as transaction:
            return transaction.corpus(name)

    def current(self, known: CorpusRecord) -> CorpusRecord:
        """The present record of a corpus that was read earlier, whatever its name is now."""
        with self.database.reading() as transaction:
            return transaction.current(known)

    def records(self) -> list[CorpusRecord]:
        with self.database.reading() as transaction:
            return transaction.corpora()

    def dropped_origins(self) -> list[int]:
        """The origins of the dropped corpora whose rows have not all been removed."""
        with self.database.reading() as transaction:
            return transaction.dropped_origins()

    def change(self, name: str, changes: Mapping[str, Any]) -> None:
        """Change the settings, and return once they are in force.

        If they need a new index that is too large for a worker to build, the indexer builds it. Until then,
        queries use the old settings.
        """
        with self.database.writing(name) as transaction:
            corpus = transaction.corpus(name)
            latest = decode_settings(corpus.next_settings or corpus.settings)
            settings = latest.changed(changes)
            changed = corpus._replace(settings=settings.encode(), next_settings=None)
            if settings.layout == layout_of(corpus) or self.is_indexed(changed):
                transaction.save(changed)
                return
            transaction.save(corpus._replace(next_settings=settings.encode()))
        reason = "The corpus is still being reindexed. Repeat the request to go on waiting."
        finish(self.until(lambda: self.hold(self.current(corpus)).next_settings is None, reason))

    def drop(self, name: str) -> None:
        """Make the corpus vanish in one small commit. The indexer removes its rows and files."""
        self.disk.make_room()
        with self.database.writing(name) as transaction:
            transaction.drop_corpus(transaction.corpus(name))

    @contextmanager
    def snapshot(self, name: str, filter: bytes | None = None) -> Iterator[Snapshot]:
        """The corpus at its visible seq. With a filter in JSON, it holds only the documents that pass.

        If too much of the log lacks files, this waits for the indexer. The request may then start over, so it
        must not have changed anything yet.
        """
        while True:
            with self.database.reading() as transaction:
                corpus = transaction.corpus(name)
                if view := self.views.get(transaction, corpus):
                    index = self._narrowed.get(corpus.uid, view.index, filter) if filter else view.index
                    with self.holds.using(corpus.uid, view.tail_bytes):
                        yield Snapshot(transaction, corpus, index, self.config)
                    return
            keep_off_event_loop()
            self.await_index(name)

    def await_index(self, *names: str) -> None:
        """Wait until this replica can search all of the corpora. The request may then start over."""

        def are_rebuilt() -> bool:
            answers = [self._is_rebuilt(name) for name in names]  # Each is asked for, so none is evicted.
            return all(answers)

        finish(self.until(are_rebuilt, "The corpus's index is being rebuilt."), starts_over=True)

    def hold(self, corpus: CorpusRecord) -> CorpusRecord:
        """Have this replica index the corpus, and return it. Do so at each poll, or it may be evicted."""
        self.holds.take(corpus.uid)
        return corpus

    def held(self, corpora: Iterable[CorpusRecord]) -> list[CorpusRecord]:
        return [corpus for corpus in corpora if self.holds.has(corpus.uid)]

    def folder(self, corpus: CorpusRecord) -> SegmentFolder:
        return SegmentFolder(self.config.data_dir, corpus)

    def folders(self, corpus: CorpusRecord) -> list[SegmentFolder]:
        """The folder for the corpus's settings, and the one being built for its next settings, if any."""
        stored = filter(None, (corpus.settings, corpus.next_settings))
        return [self.folder(corpus._replace(settings=settings)) for settings in stored]

    def discard_unused_folders(self) -> None:
        """Discard what is left of dropped and evicted corpora, and the segment folders of former settings."""
        # These are listed first: one that is made after the corpora were read must not look unused.
        paths = set(index_root(self.config.data_dir).glob("*"))
        held_uids = {hold.uid for hold in self.holds.all()}
        corpora = self.records()
        for uid in held_uids.difference(corpus.uid for corpus in corpora):
            self.holds.release(uid)
        used = {folder.path for corpus in self.held(corpora) for folder in self.folders(corpus)}
        for path in paths - used:
            shutil.rmtree(path, ignore_errors=True)

    def is_indexed(self, corpus: CorpusRecord) -> bool:
        """Whether the tail, which no file covers, is short enough for each worker to index in memory."""
        tail_bytes = size_between(self.folder(corpus).sealed(), corpus.head)
        return tail_bytes <= self.config.performance.tail_bytes

    def check_ready(self) -> None:
        """Raise unless the store answers and every corpus that is held has been indexed.

        The corpora are only checked until they first pass. After that, one slow corpus must not take every
        replica out of service.
        """
        with self.database.reading() as transaction:
            if self._has_caught_up:
                transaction.ping()
                return
            corpora = transaction.corpora()
        for corpus in self.held(corpora):
            if not self.is_indexed(corpus._replace(head=corpus.visible)):
                raise UnavailableError("The index is still being built from the store.")
        self._has_caught_up = True

    def until(self, is_done: Callable[[], bool], reason: str) -> Job[None]:
        """Poll for the indexer's work. When the time is up, this raises with the reason."""
        self.wakeup.send()
        return polling(is_done, self.config.performance.indexer_wait_seconds, reason)

    def _is_rebuilt(self, name: str) -> bool:
        with self.database.reading() as transaction:
            try:
                corpus = self.hold(transaction.corpus(name))
            except CorpusNotFoundError:
                return True  # the request learns of the drop when it starts over
            self.wakeup.send(name)
            return self.views.get(transaction, corpus) is not None


def _summary(corpus: CorpusRecord) -> Json:
    return {"name": corpus.name, **decode_settings(corpus.settings).as_json(), "documents": corpus.documents}

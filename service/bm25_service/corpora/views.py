"""A process's view of an index at one seq: segment files, then a short tail that it indexes itself."""

import threading
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache

from bm25_service.config import Config
from bm25_service.corpora.folders import Coverage, SegmentFolder, contiguous, covered_upto
from bm25_service.corpora.log import size_between
from bm25_service.corpora.removals import removed_docs
from bm25_service.corpora.settings import layout_of
from bm25_service.index.files import SMALL_FILE, SegmentFile, byte_size, read_segment
from bm25_service.index.index_reader import IndexReader, LiveSegment
from bm25_service.index.segment import build_segment
from bm25_service.store.transaction import CorpusRecord, Transaction

MAX_MAPPED_FILES = 400  # each holds a descriptor


class OpenSegment(NamedTuple):
    coverage: Coverage
    live: LiveSegment
    current_to: int  # the seq up to which deletes are applied
    file: SegmentFile | None


class IndexView:
    """Never changed, so threads share it without a lock."""

    def __init__(self, seq: int, segments: Sequence[OpenSegment]) -> None:
        self.seq = seq
        self.segments = segments
        self._files = [each.file for each in segments if each.file]

    @cached_property
    def index(self) -> IndexReader:
        return IndexReader([each.live for each in self.segments])

    def files_are_unchanged(self) -> bool:
        return all(map(SegmentFile.is_unchanged, self._files))


class ViewCache:
    """The latest view of the corpora that were used last."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._lock = threading.Lock()
        self._latest: LRUCache[tuple[str, str], IndexView] = LRUCache(
            config.performance.cache_bytes, self._cost
        )

    def get(self, transaction: Transaction, corpus: CorpusRecord) -> IndexView | None:
        """The view at the corpus's visible seq, or None while the files are too far behind it."""
        key = (corpus.uid, layout_of(corpus).fingerprint)
        with self._lock:
            last = self._latest.get(key)
        if last and last.seq == corpus.visible and last.files_are_unchanged():
            return last
        cached = [each for each in last.segments if each.current_to <= corpus.visible] if last else []
        segments = self._cover(transaction, corpus, cached)
        if segments is None:
            return None
        view = IndexView(corpus.visible, _apply_deletes(segments, transaction, corpus))
        with self._lock:
            self._latest[key] = view
        return view

    def release_stale_files(self) -> None:
        """A removed file keeps its disk space for as long as it is mapped."""
        with self._lock:
            views = list(self._latest.items())
        for key, view in views:
            if not view.files_are_unchanged():
                with self._lock:
                    if self._latest.get(key) is view:
                        del self._latest[key]

    def _cover(
        self, transaction: Transaction, corpus: CorpusRecord, cached: list[OpenSegment]
    ) -> list[OpenSegment] | None:
        folder = SegmentFolder(self._config.data_dir, corpus)
        usable = [
            coverage
            for coverage in folder.coverages()
            if max(coverage.upto, coverage.as_of) <= corpus.visible
        ]
        coverages = contiguous(usable, corpus.origin)
        sealed = covered_upto(coverages, corpus.origin)
        if size_between(sealed, corpus.visible) > self._config.performance.tail_bytes:
            return None
        opened = {each.coverage: each for each in cached if each.file and each.file.is_unchanged()}
        try:
            segments = [opened.get(coverage) or _open(folder, coverage) for coverage in coverages]
        except FileNotFoundError:  # merged or found damaged just now
            return None
        if segments and sealed == corpus.visible:
            return segments
        return segments + _tail(transaction, corpus, sealed, [each for each in cached if not each.file])

    def _cost(self, view: IndexView) -> int:
        budget = self._config.performance.cache_bytes
        sizes = ((byte_size(each.live.segment), each.file) for each in view.segments)
        return min(
            budget,
            sum(budget // MAX_MAPPED_FILES if file and size >= SMALL_FILE else size for size, file in sizes),
        )


def _open(folder: SegmentFolder, coverage: Coverage) -> OpenSegment:
    segment, file = read_segment(folder.file(coverage))
    return OpenSegment(coverage, LiveSegment.whole(segment), coverage.as_of, file)


def _tail(
    transaction: Transaction, corpus: CorpusRecord, sealed: int, cached: list[OpenSegment]
) -> list[OpenSegment]:
    """Keep the tail's pieces while each is far wider than all that follows it. That leaves few, cheaply."""
    segments, after = [], sealed
    for each in cached:
        if each.coverage.after == after and each.coverage.upto - after > 4 * (
            corpus.visible - each.coverage.upto
        ):
            segments.append(each)
            after = each.coverage.upto
    if after < corpus.visible or not segments:
        rows = list(transaction.rows_between(after, corpus.visible, live_at=corpus.visible))
        segment = build_segment(rows, layout_of(corpus))
        coverage = Coverage(after, corpus.visible, corpus.visible)
        segments.append(OpenSegment(coverage, LiveSegment.whole(segment), corpus.visible, None))
    return segments


def _apply_deletes(
    segments: list[OpenSegment], transaction: Transaction, corpus: CorpusRecord
) -> list[OpenSegment]:
    """A document that died since a piece was current is either a killed row or in the record of removals."""
    since = min(each.current_to for each in segments)
    deleted_seqs = np.array(transaction.seqs_deleted_between(since, corpus.visible), np.int64)
    removals = transaction.removals_between(since, corpus.visible)
    current = []
    for each in segments:
        live = each.live.without(deleted_seqs)
        if removals and each.current_to < corpus.visible:
            live = live.without_docs(removed_docs(live.segment.seqs, removals))
        current.append(each._replace(live=live, current_to=corpus.visible))
    return current

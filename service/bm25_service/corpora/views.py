"""A process's view of a corpus's index at one seq.

A view is the segment files that cover the log, followed by the tail: the newest rows, which no file covers
yet and which the process indexes in memory. Each view is built from the one before, so a small write costs
little.
"""

import threading
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache

from bm25_service.budget import keep_off_event_loop, on_event_loop
from bm25_service.config import Config
from bm25_service.corpora.folders import Coverage, SegmentFolder, contiguous, covered_upto
from bm25_service.corpora.holds import Holds
from bm25_service.corpora.log import size_between
from bm25_service.corpora.removals import removed_docs
from bm25_service.corpora.settings import layout_of
from bm25_service.index.files import SMALL_FILE, SegmentFile, byte_size, read_segment
from bm25_service.index.index_reader import IndexReader, LiveSegment
from bm25_service.index.segment import build_segment
from bm25_service.store.transaction import CorpusRecord, Transaction

# The pages of a mapped file are shared, and the system can take them back. A process pays only for the
# objects that describe its arrays, and for a bitmap of its live documents. This allowance for those lets the
# largest default cache hold 2,048 files, far below the 65,530 mappings that Linux grants a process.
_MAPPED_FILE_BYTES = 64 << 10

# Indexing the whole tail again after each write would be slow, and a segment for each write would slow
# queries down. So a segment of the tail is kept while it is over this many times as long as all that follows
# it, and the rest is indexed again as one. Lengths then fall geometrically: with a factor of 4, the default
# tail of 2,048 seqs has at most about six segments, and most writes index only the last few rows.
_TAIL_FACTOR = 4

# Building a view cannot be interrupted, so the event loop builds only what takes a few milliseconds: the view
# after a small write. That opens no file, and has at most this much text to index, this many deleted rows,
# and this many bitmaps of removed rows. Any delete makes its segment add up its lengths again, so in a corpus
# of more documents than the last number no delete is small.
_SMALL_TAIL_BYTES = 32 << 10
_FEW_DELETED_ROWS = 1000
_FEW_REMOVALS = 8
_SMALL_CORPUS_DOCUMENTS = 1_000_000


class OpenSegment(NamedTuple):
    """A segment that is ready to be searched, with the part of the log that it covers."""

    coverage: Coverage
    live: LiveSegment
    current_to: int  # the seq up to which deletes are applied
    file: SegmentFile | None  # None for a segment of the tail


class IndexView:
    """The segments of a corpus at one seq. A view never changes, so threads share it without a lock."""

    def __init__(self, seq: int, segments: Sequence[OpenSegment]) -> None:
        self.seq = seq
        self.segments = segments
        self._files = [each.file for each in segments if each.file]

    @cached_property
    def index(self) -> IndexReader:
        return IndexReader([each.live for each in self.segments])

    @cached_property
    def tail_bytes(self) -> int:
        """The size of the segments that are only in memory."""
        return sum(byte_size(each.live.segment) for each in self.segments if not each.file)

    def files_are_unchanged(self) -> bool:
        return all(map(SegmentFile.is_unchanged, self._files))


class ViewCache:
    """The latest view of each recently used corpus."""

    def __init__(self, config: Config, holds: Holds) -> None:
        self._config = config
        self._holds = holds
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
        # Another thread may have cached a later view, whose deletes this transaction must not see.
        cached = [each for each in last.segments if each.current_to <= corpus.visible] if last else []
        segments = self._cover(transaction, corpus, cached)
        if segments is None:
            return None
        view = IndexView(corpus.visible, _apply_deletes(segments, transaction, corpus))
        with self._lock:
            self._latest[key] = view
        return view

    def release_stale_files(self) -> None:
        """Forget the views of evicted corpora, and those whose files are gone or changed.

        A mapped file keeps its disk space, and a tail its memory.
        """
        with self._lock:
            views = list(self._latest.items())
        for key, view in views:
            uid, _ = key
            if not (view.files_are_unchanged() and self._holds.has(uid)):
                with self._lock:
                    if self._latest.get(key) is view:
                        del self._latest[key]

    def _cover(
        self, transaction: Transaction, corpus: CorpusRecord, cached: list[OpenSegment]
    ) -> list[OpenSegment] | None:
        """Segments that cover the log up to the visible seq, or None if files must be written first."""
        folder = SegmentFolder(self._config.data_dir, corpus)
        usable = [each for each in folder.coverages() if max(each.upto, each.as_of) <= corpus.visible]
        coverages = contiguous(usable, corpus.origin)
        sealed = covered_upto(coverages, corpus.origin)
        if size_between(sealed, corpus.visible) > self._config.performance.tail_bytes:
            return None
        opened = {each.coverage: each for each in cached if each.file and each.file.is_unchanged()}
        try:
            segments = [opened.get(coverage) or _open(folder, coverage) for coverage in coverages]
        except FileNotFoundError:  # The file was merged away or found damaged just now.
            return None
        if segments and sealed == corpus.visible:
            return segments
        cached_tail = [each for each in cached if not each.file]
        return segments + _tail(transaction, corpus, sealed, cached_tail)

    def _cost(self, view: IndexView) -> int:
        """What a view counts against the cache's size.

        No view costs more than the whole cache, which would refuse it.
        """
        cost = 0
        for each in view.segments:
            size = byte_size(each.live.segment)
            is_mapped = each.file and size >= SMALL_FILE
            cost += _MAPPED_FILE_BYTES if is_mapped else size
        return min(cost, self._config.performance.cache_bytes)


def _open(folder: SegmentFolder, coverage: Coverage) -> OpenSegment:
    keep_off_event_loop()
    segment, file = read_segment(folder.file(coverage))
    return OpenSegment(coverage, LiveSegment.whole(segment), coverage.as_of, file)


def _tail(
    transaction: Transaction, corpus: CorpusRecord, sealed: int, cached: list[OpenSegment]
) -> list[OpenSegment]:
    """Index the rows after the last file in memory, reusing cached segments as `_TAIL_FACTOR` allows."""
    segments = []
    after = sealed
    for each in cached:
        length = each.coverage.upto - each.coverage.after
        following = corpus.visible - each.coverage.upto
        if each.coverage.after == after and length > _TAIL_FACTOR * following:
            segments.append(each)
            after = each.coverage.upto
    if after < corpus.visible or not segments:
        if size_between(after, corpus.visible) > _SMALL_TAIL_BYTES:
            keep_off_event_loop()
        rows = list(transaction.rows_between(after, corpus.visible, live_at=corpus.visible))
        segment = build_segment(rows, layout_of(corpus))
        coverage = Coverage(after, corpus.visible, corpus.visible)
        segments.append(OpenSegment(coverage, LiveSegment.whole(segment), corpus.visible, None))
    return segments


def _apply_deletes(
    segments: list[OpenSegment], transaction: Transaction, corpus: CorpusRecord
) -> list[OpenSegment]:
    """Leave out of each segment the documents that were deleted since it was last brought up to date.

    Each of those is either still in the table as a deleted row, or in the record of removed rows.
    """
    since = min(each.current_to for each in segments)
    if on_event_loop.get() and _has_many_deletes(transaction, corpus, since):
        keep_off_event_loop()
    deleted_seqs = np.array(transaction.seqs_deleted_between(since, corpus.visible), np.int64)
    removals = transaction.removals_between(since, corpus.visible)
    current = []
    for each in segments:
        live = each.live.without(deleted_seqs)
        if removals and each.current_to < corpus.visible:
            live = live.without_docs(removed_docs(live.segment.seqs, removals))
        current.append(each._replace(live=live, current_to=corpus.visible))
    return current


def _has_many_deletes(transaction: Transaction, corpus: CorpusRecord, since: int) -> bool:
    if corpus.documents > _SMALL_CORPUS_DOCUMENTS:
        return transaction.deletes_exceed(since, corpus.visible, rows=0, removals=0)
    return transaction.deletes_exceed(since, corpus.visible, _FEW_DELETED_ROWS, _FEW_REMOVALS)

"""Keep the index within `BM25_INDEX_BYTES`, by evicting the corpora that were asked for least recently.

To evict a corpus is to release its hold and discard its files. The store still has it, so its next read
builds it again. A corpus that is in use is never evicted. Neither is the one that was asked for last, so that
one which is larger than the whole budget is not built anew for every query.
"""

import shutil
import threading
from collections import deque
from collections.abc import Callable, Sequence
from typing import NamedTuple

from bm25_service.corpora.folders import SegmentFolder
from bm25_service.corpora.holds import Hold, Holds
from bm25_service.store.transaction import CorpusRecord


class _HeldIndex(NamedTuple):
    hold: Hold
    folders: Sequence[SegmentFolder]
    bytes: int


class Evictor:
    """The indexer takes stock at each sweep, and in between only adds the files that it writes."""

    def __init__(
        self, holds: Holds, budget: int | None, folders_of: Callable[[CorpusRecord], list[SegmentFolder]]
    ) -> None:
        self._holds = holds
        self._budget = budget
        self._folders_of = folders_of
        self._lock = threading.Lock()
        self._used_bytes = 0
        self._candidates: deque[_HeldIndex] = deque()

    def take_stock(self, corpora: Sequence[CorpusRecord]) -> None:
        """Measure what is held, and evict what is too much."""
        if self._budget is not None:
            by_uid = {corpus.uid: corpus for corpus in corpora}
            held = [self._measure(hold, by_uid[hold.uid]) for hold in self._holds.all() if hold.uid in by_uid]
            with self._lock:
                self._used_bytes = sum(each.bytes for each in held)
                self._candidates = deque(held[:-1])
            self.make_room(0)

    def make_room(self, size: int) -> None:
        """Call this before writing a file of this size."""
        with self._lock:
            self._used_bytes += size
            while self._budget is not None and self._used_bytes > self._budget and self._candidates:
                oldest = self._candidates.popleft()
                if self._holds.release_if_idle(oldest.hold):
                    self._used_bytes -= oldest.bytes
                    for folder in oldest.folders:
                        shutil.rmtree(folder.path, ignore_errors=True)

    def _measure(self, hold: Hold, corpus: CorpusRecord) -> _HeldIndex:
        folders = self._folders_of(corpus)
        size = sum(folder.file_bytes() for folder in folders)
        is_sealed = corpus.origin < corpus.visible <= folders[0].sealed()  # A file has replaced the tail.
        return _HeldIndex(hold, folders, size if is_sealed else size + hold.tail_bytes)

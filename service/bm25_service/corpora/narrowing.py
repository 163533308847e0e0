"""A corpus's index as it would be if it held only the documents that pass a filter.

All other documents are marked as deleted. Deleted documents leave no trace in any answer, not even in its
statistics, so neither do these. The segments themselves are shared.
"""

import threading
from dataclasses import replace
from typing import NamedTuple
from weakref import WeakKeyDictionary

import msgspec
from cachetools import LRUCache

from bm25_service.budget import Budget
from bm25_service.config import Config
from bm25_service.index.index_reader import IndexReader
from bm25_service.search.matching.filters import passing

# Narrowed indexes have a cache of their own, so that many tenants cannot push the views out of theirs. They
# take two bits a document, so a quarter of its size holds some 170 of 700,000 documents, or thousands of
# small ones.
_SHARE_OF_CACHE = 4
_BYTES_PER_SEGMENT = 4096  # an allowance for the objects that describe one


class _Entry(NamedTuple):
    # From the whole index to the narrowed one. The pair goes when the view does, so that no entry keeps a
    # former segment's memory or disk space.
    by_whole: WeakKeyDictionary[IndexReader, IndexReader]
    cost: int


class NarrowedIndexes:
    """The latest narrowed index for each recently used pair of a corpus and a filter."""

    def __init__(self, config: Config) -> None:
        self._limits = config.limits
        self._capacity = max(1, config.performance.cache_bytes // _SHARE_OF_CACHE)
        self._lock = threading.Lock()
        self._latest: LRUCache[tuple[str, bytes], _Entry] = LRUCache(self._capacity, lambda each: each.cost)

    def get(self, uid: str, whole: IndexReader, filter: bytes) -> IndexReader:
        with self._lock:
            entry = self._latest.get((uid, filter))
        if entry and (narrowed := entry.by_whole.get(whole)):
            return narrowed
        narrowed = _narrow(whole, filter, Budget(self._limits))
        cost = 2 * whole.live.nbytes + _BYTES_PER_SEGMENT * len(whole.segments) + len(filter)
        with self._lock:
            self._latest[uid, filter] = _Entry(
                WeakKeyDictionary({whole: narrowed}), min(cost, self._capacity)
            )
        return narrowed


def _narrow(whole: IndexReader, filter: bytes, budget: Budget) -> IndexReader:
    """A new reader, which shares nothing that the whole one has worked out from its live documents."""
    live = passing(whole, msgspec.json.decode(filter), budget)
    return IndexReader([replace(each, live=docs) for each, docs in whole.by_segment(live)])

"""`group_by`: the full ranking, with the hits struck out that would make a group too large.

The collector knows nothing of groups. It is asked for some more hits than are wanted, and the surplus of each
group is struck out. If too few are left, it is asked again, without the documents that it has given and those
of the full groups. Each round thus goes on with the ranking where the last one ended, and is pruned as well
as any query, even where one group holds all the best hits or there are fewer groups than places.
"""

from collections.abc import Callable

import numpy as np

from bm25_service.arrays.bitmaps import Bitmap
from bm25_service.index.index_reader import IndexReader
from bm25_service.index.metadata.columns import NO_VALUE, Column
from bm25_service.jit import Array
from bm25_service.search.scoring.hits import HIT, Hits

# The first round asks for twice the wanted hits, which costs little more than the wanted ones and mostly is
# enough. If it is not, then the best hits crowd in few groups, and the later rounds ask for more, so that few
# of them are needed. A round's surplus is limited, since its hits are all in memory.
_FIRST_DEPTH = 2
_LATER_DEPTH = 8
_MOST_SURPLUS = 10_000


class Groups:
    """How many hits each group has in one ranking so far."""

    def __init__(self, index: IndexReader, key: str, group_size: int) -> None:
        self._index = index
        self._column = Column(index.metadata, key)
        self._group_size = group_size
        self._sizes: dict[bytes, int] = {}
        self._newly_full: list[bytes] = []

    def admit(self, hits: Hits) -> Array:
        """Take the next hits of the ranking, and say for each whether it stays."""
        stays = np.ones(len(hits), bool)
        for place, value in enumerate(self._column.values_of(hits["doc_id"])):
            if value != NO_VALUE:  # such a document is a group of its own
                size = self._sizes[value] = self._sizes.get(value, 0) + 1
                if size == self._group_size:
                    self._newly_full.append(value)
                elif size > self._group_size:
                    stays[place] = False
        return stays

    def top(self, best_among: Callable[[Bitmap, int], Hits], allowed: Bitmap, top_k: int) -> Hits:
        """Return the next `top_k` hits that stay. `best_among` ranks some documents to some depth."""
        top = np.empty(top_k, HIT)
        count = 0
        depth_per_hit = _FIRST_DEPTH
        while count < top_k:
            if self._newly_full:
                allowed = allowed & ~self._column.with_values(self._newly_full)
                self._newly_full = []
            depth = min(depth_per_hit * top_k, top_k + _MOST_SURPLUS)
            hits = best_among(allowed, depth)
            staying = hits[self.admit(hits)][: top_k - count]
            top[count : count + len(staying)] = staying
            count += len(staying)
            if count == top_k or len(hits) < depth:
                break
            allowed = allowed & ~self._index.bitmap_of(hits["doc_id"])
            depth_per_hit = _LATER_DEPTH
        return top[:count]

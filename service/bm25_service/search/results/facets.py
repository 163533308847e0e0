"""`facets`: how many of the hits hold each value of some metadata keys."""

from collections.abc import Sequence

from bm25_service.arrays.bitmaps import Bitmap
from bm25_service.budget import Budget
from bm25_service.documents import Json
from bm25_service.index.index_reader import IndexReader
from bm25_service.index.metadata.columns import Column
from bm25_service.index.metadata.counts import commonest_values
from bm25_service.index.metadata.keys import scalar_of

_ENTRY_BYTES = 32  # about what an entry adds to an answer, its value aside


def count_facets(
    index: IndexReader, documents: Bitmap, keys: Sequence[str], size: int, budget: Budget
) -> Json:
    facets = {}
    for key in keys:
        counted = commonest_values(Column(index.metadata, key), documents, size, budget)
        budget.spend_bytes(sum(_ENTRY_BYTES + len(value) for value, _ in counted))
        facets[key] = [{"value": scalar_of(value), "count": count} for value, count in counted]
    return facets

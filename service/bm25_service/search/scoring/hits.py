"""Scored documents, as kernels pass them around."""

import numpy as np
from numpy.typing import NDArray

from bm25_service.index.doc_ids import DocIds

HIT = np.dtype(
    [
        ("score", np.float64),
        ("write_order", np.int64),  # among equal scores, the document that was written first wins
        ("doc_id", np.int32),
        ("query", np.int32),  # which of the queries that were ranked together
        ("matched", np.bool_),  # whether it holds any of the query's terms
    ],
    align=True,
)

Hits = NDArray[np.void]  # of HIT


def hit_for(doc_id: int) -> Hits:
    """A list of one hit, for a document that no search has found."""
    return hits_for(np.array([doc_id], np.int32))


def hits_for(doc_ids: DocIds) -> Hits:
    """The same for several documents."""
    hits = np.zeros(len(doc_ids), HIT)
    hits["doc_id"] = doc_ids
    return hits

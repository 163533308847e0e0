"""The two ways to number a document inside the index. Neither is the `id` that callers give it.

A `doc` counts from 0 within one segment. A `doc_id` spans all the segments that a query sees: it is the
segment's `doc_base` plus the `doc`. Both change at a merge, so they are never stored or shown.
"""

import numpy as np
from numpy.typing import NDArray

from bm25_service.jit import Array, step

Docs = NDArray[np.uint32]
DocIds = NDArray[np.int32]  # ABSENT stands for a document that was not found


@step
def segment_of(doc_bases: Array, doc_id: int) -> int:
    """Return the number of the segment that holds a document."""
    segment = 0
    while doc_bases[segment + 1] <= doc_id:
        segment += 1
    return segment

"""The two ways to number a document inside the index. Neither is the `id` that callers give it.

A `doc` counts from 0 within one segment. A `doc_id` spans all the segments that a query sees: it is the
segment's `doc_base` plus the `doc`. Both change at a merge, so they are never stored or shown.
"""

import numpy as np
from numpy.typing import NDArray

Docs = NDArray[np.uint32]
DocIds = NDArray[np.int32]  # ABSENT stands for a document that was not found

"""Lists that one query makes for itself, such as that of a synonym of several words.

They lie beside a segment's stored lists, and have ids beyond those of any vocabulary. All their postings are
the rows of one sorted table.
"""

import numpy as np

from bm25_service.index.postings.lists import KEY, KEY_SHIFT, TF
from bm25_service.jit import Array, step

FIRST_ID = 1 << 28  # that of made list 0. A token, and so a vocabulary's id, is under this.
NO_POSTINGS = np.empty((0, 2), np.int64)  # [posting, KEY or TF]

_FIELD_BITS = 10


@step
def first_key(id: int, field: int) -> int:
    """A posting's key is this, plus its doc."""
    return ((id - FIRST_ID) << _FIELD_BITS | field) << KEY_SHIFT


@step
def write_posting(table: Array, row: int, number: int, field: int, doc: int, tf: int) -> None:
    """The rows must be written in the order of the list's number, the field and the doc."""
    table[row, KEY] = first_key(FIRST_ID + number, field) + doc
    table[row, TF] = tf

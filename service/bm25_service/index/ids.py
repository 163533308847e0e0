"""From the ids that callers give their documents to doc ids and back, without asking the store.

A segment keeps its ids as a StringLookup in the order of its docs. A look-up gives an id's last document,
since any earlier one has been replaced.
"""

from collections.abc import Sequence

import numpy as np

from bm25_service.arrays import bitmaps
from bm25_service.arrays.bitmaps import Bitmap
from bm25_service.arrays.lines import copy_bytes
from bm25_service.arrays.string_lookup import StringLookup, find_line
from bm25_service.arrays.string_table import ABSENT
from bm25_service.index.doc_ids import DocIds, segment_of
from bm25_service.jit import Array, kernel, signed, step


@kernel
def find_doc_ids(
    ids: Sequence[StringLookup], doc_bases: Array, live: Bitmap, lines: Array, count: int
) -> DocIds:
    """The live document with the id on each line, or ABSENT."""
    doc_ids = np.full(count, ABSENT, np.int32)
    for segment, lookup in enumerate(ids):
        _find_in_segment(lookup, doc_bases[segment], live, lines, doc_ids)
    return doc_ids


@kernel
def id_lines(ids: Sequence[StringLookup], doc_bases: Array, doc_ids: DocIds) -> Array:
    """The inverse of `find_doc_ids`."""
    places = np.empty((len(doc_ids), 3), np.int64)  # each line's segment, start and end
    size = 0
    for line, doc_id in enumerate(doc_ids):
        segment = segment_of(doc_bases, doc_id)
        starts = ids[segment].table.starts[doc_id - doc_bases[segment] :]
        places[line, 0], places[line, 1], places[line, 2] = segment, starts[0], starts[1]
        size += signed(starts[1]) - starts[0]
    lines = np.empty(size, np.uint8)
    size = 0
    for segment, start, end in places:
        size = copy_bytes(ids[segment].table.lines, start, end, lines, size)
    return lines


@step
def _find_in_segment(
    lookup: StringLookup, doc_base: int, live: Bitmap, lines: Array, doc_ids: DocIds
) -> None:
    start = 0
    for line in range(len(doc_ids)):
        doc, start = find_line(lookup, lines, start)
        if doc != ABSENT and bitmaps.has(live, doc_base + doc):
            doc_ids[line] = doc_base + doc

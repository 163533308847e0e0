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
from bm25_service.index.doc_ids import DocIds
from bm25_service.jit import Array, kernel, step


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
    segments = np.searchsorted(doc_bases, doc_ids, side="right") - 1
    starts = np.empty(len(doc_ids), np.int64)
    ends = np.empty(len(doc_ids), np.int64)
    for line, segment in enumerate(segments):
        table = ids[segment].table
        doc = doc_ids[line] - doc_bases[segment]
        starts[line] = table.starts[doc]
        ends[line] = table.starts[doc + 1]
    lines = np.empty((ends - starts).sum(), np.uint8)
    size = 0
    for line, segment in enumerate(segments):
        size = copy_bytes(ids[segment].table.lines, starts[line], ends[line], lines, size)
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

"""From the ids that callers give their documents to doc ids and back, without asking the store."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bm25_service.arrays import bitmaps
from bm25_service.arrays.bitmaps import Bitmap
from bm25_service.arrays.lines import copy_bytes, escaped_lines
from bm25_service.arrays.string_rows import StringRows
from bm25_service.arrays.string_table import ABSENT, find_all, intern
from bm25_service.index.doc_ids import DocIds, Docs
from bm25_service.jit import Array, frozen, kernel


class IdIndex(NamedTuple):
    rows: StringRows  # for each document, a row with just its id
    docs: Docs  # for each distinct id its last document, since any earlier one has been replaced


def id_rows(ids: Sequence[str]) -> StringRows:
    string_ids, table = intern(escaped_lines(ids), len(ids))
    return StringRows(table, string_ids, frozen(np.arange(len(ids) + 1, dtype=np.uint32)))


def build_id_index(rows: StringRows) -> IdIndex:
    docs = np.zeros(rows.table.size, np.uint32)
    np.maximum.at(docs, frozen(rows.ids), rows.starts[:-1])
    return IdIndex(rows, frozen(docs))


@kernel
def find_doc_ids(
    indexes: Sequence[IdIndex], doc_bases: Array, live: Bitmap, lines: Array, count: int
) -> DocIds:
    """The live document with the id on each line, or ABSENT."""
    doc_ids = np.full(count, ABSENT, np.int32)
    string_ids = np.empty(count, np.int64)
    for segment, index in enumerate(indexes):
        find_all(index.rows.table, lines, string_ids)
        for line, string_id in enumerate(string_ids):
            if string_id != ABSENT:
                doc_id = doc_bases[segment] + index.docs[string_id]
                if bitmaps.has(live, doc_id):
                    doc_ids[line] = doc_id
    return doc_ids


@kernel
def id_lines(indexes: Sequence[IdIndex], doc_bases: Array, doc_ids: DocIds) -> Array:
    """The inverse of `find_doc_ids`."""
    segments = np.searchsorted(doc_bases, doc_ids, side="right") - 1
    starts = np.empty(len(doc_ids), np.int64)
    ends = np.empty(len(doc_ids), np.int64)
    for line, segment in enumerate(segments):
        rows = indexes[segment].rows
        string_id = rows.ids[doc_ids[line] - doc_bases[segment]]
        starts[line] = rows.table.starts[string_id]
        ends[line] = rows.table.starts[string_id + 1]
    lines = np.empty((ends - starts).sum(), np.uint8)
    size = 0
    for line, segment in enumerate(segments):
        size = copy_bytes(indexes[segment].rows.table.lines, starts[line], ends[line], lines, size)
    return lines

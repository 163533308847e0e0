"""Builds the metadata index of a segment, from its documents' JSON or from the segments that it replaces."""

from collections.abc import Sequence

import msgspec
import numpy as np

from bm25_service.arrays import bitmaps
from bm25_service.arrays.bitmaps import Bitmap
from bm25_service.arrays.json_text import split_members
from bm25_service.arrays.lines import NEWLINE
from bm25_service.arrays.string_order import sorted_ids
from bm25_service.arrays.string_rows import StringRows, concatenate, expanded, starts_of
from bm25_service.arrays.string_table import StringTable, reordered
from bm25_service.index.doc_ids import Docs
from bm25_service.index.metadata.keys import KeyWriter, is_date
from bm25_service.index.metadata.lists import DENSE_SHARE, Lists, MetadataIndex, Rows, chunk_bitmaps
from bm25_service.index.metadata.narrow import narrowed, widened
from bm25_service.jit import Array, byte_array, frozen, kernel
from bm25_service.jit.intrinsics import eight_bytes


def build_metadata_index(metadata: Sequence[str]) -> MetadataIndex:
    return _index_of(key_stream(metadata))


def merge_metadata_indexes(parts: Sequence[tuple[MetadataIndex, Docs]]) -> MetadataIndex:
    """Join the chosen documents of each part, and drop the keys that only the others held."""
    return _index_of(concatenate([(_key_rows(index), docs) for index, docs in parts]))


def key_stream(metadata: Sequence[str]) -> StringRows:
    """Make a row of keys for each JSON object. A member that many objects share is parsed only once."""
    members, counts = split_members(byte_array("".join(metadata).encode()), len(metadata))
    return expanded(members.tobytes(), counts, _keys_of_members)


def _keys_of_members(members: bytes) -> tuple[bytes, Array]:
    objects = msgspec.json.decode(b"[{%b}]" % members.replace(b"\n", b"},{"))[:-1]
    rows = list(map(KeyWriter().lines, map(dict.items, objects)))
    return b"".join(rows), np.array([row.count(NEWLINE) for row in rows], np.uint32)


def _key_rows(index: MetadataIndex) -> StringRows:
    return StringRows(index.keys, widened(index.rows.keys), frozen(widened(index.rows.starts)))


def _index_of(unsorted: StringRows) -> MetadataIndex:
    order = sorted_ids(unsorted.table)
    keys = reordered(unsorted.table, order)
    key_of_string = np.empty(len(order), np.uint32)
    key_of_string[order] = np.arange(len(order))

    # Turning the rows into lists and back leaves each row in order, and without repeats.
    documents = len(unsorted.starts) - 1
    list_starts, docs = _transposed(
        unsorted.starts.astype(np.uint32), key_of_string[unsorted.ids], len(order)
    )
    row_starts, row_keys = _transposed(list_starts, docs, documents)
    return MetadataIndex(
        keys,
        Rows(narrowed(row_starts), narrowed(row_keys)),
        _lists_of(list_starts, docs, documents),
        frozen(_accompanied_keys(keys, row_starts, row_keys)),
    )


def _lists_of(starts: Array, docs: Docs, documents: int) -> Lists:
    sizes = np.diff(starts)
    is_dense = sizes > documents // DENSE_SHARE
    dense_keys = np.flatnonzero(is_dense).astype(np.uint32)
    sparse_docs = narrowed(docs[np.repeat(~is_dense, sizes)])
    blocks = bitmaps.block_count(documents)
    return Lists(
        narrowed(starts_of(sizes * ~is_dense)),
        sparse_docs,
        frozen(chunk_bitmaps(sparse_docs, blocks)),
        narrowed(dense_keys),
        narrowed(starts_of(sizes[is_dense])),
        frozen(_bitmaps_of(dense_keys, starts, docs, blocks)),
    )


@kernel
def _transposed(starts: Array, members: Array, member_count: int) -> tuple[Array, Array]:
    """Given the members of each set, list in order the sets of each member. It is a counting sort."""
    sets = len(starts) - 1
    cursors = np.zeros(member_count + 2, np.uint32)
    last_set = np.full(member_count, -1, np.int32)
    for number in range(sets):
        for member in members[starts[number] : starts[number + 1]]:
            cursors[member + 2] += last_set[member] != number
            last_set[member] = number
    for cursor in range(2, len(cursors)):
        cursors[cursor] += cursors[cursor - 1]

    sets_by_member = np.empty(cursors[-1], np.uint32)
    last_set[:] = -1
    for number in range(sets):
        for member in members[starts[number] : starts[number + 1]]:
            if last_set[member] != number:
                last_set[member] = number
                sets_by_member[cursors[member + 1]] = number
                cursors[member + 1] += 1
    return cursors[:-1], sets_by_member  # each cursor has moved from its list's start to the next one's


@kernel
def _bitmaps_of(keys: Array, starts: Array, docs: Docs, blocks: int) -> Array:
    by_key = np.zeros((len(keys), blocks), np.int64)
    for number, key in enumerate(keys):
        bitmaps.add_all(by_key[number], docs[starts[key] : starts[key + 1]])
    return by_key


@kernel
def _accompanied_keys(keys: StringTable, row_starts: Array, row_keys: Array) -> Bitmap:
    """Mark the keys that have a neighbour of the same path in some row. A string's date does not count.

    A needless mark costs only time, so the first eight bytes stand for the whole path.
    """
    accompanied = np.zeros((len(keys.starts) + 63) >> 6, np.int64)
    for doc in range(len(row_starts) - 1):
        row = row_keys[row_starts[doc] : row_starts[doc + 1]]
        for at in range(1, len(row)):
            left, right = keys.starts[row[at - 1]], keys.starts[row[at]]
            same_path = eight_bytes(keys.lines, left) == eight_bytes(keys.lines, right)
            if same_path and not is_date(keys.lines, left):
                bitmaps.add_all(accompanied, row[at - 1 : at + 1])
    return accompanied

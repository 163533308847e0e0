"""How the metadata index is stored: the documents of each key, and the keys of each document.

Keys are numbered in their sorted order. The index grows with the number of values that documents hold,
however many different paths they use.
"""

from typing import NamedTuple

import numpy as np

from bm25_service.arrays import bitmaps
from bm25_service.arrays.bitmaps import Bitmap
from bm25_service.arrays.string_table import StringTable
from bm25_service.index.doc_ids import Docs
from bm25_service.index.metadata.narrow import Narrow, count_of, first_at_least, read
from bm25_service.jit import Array, kernel, step

# A key is *dense* if more than one document in this many holds it. Its documents are then a bitmap, which
# takes under 32 bits for each of them. A list would take 24, and 16 more in the chunks.
DENSE_SHARE = 32

# A wide range of sparse keys, such as a year of timestamps, has many postings, and setting a bit for each is
# slow. So the postings are cut into *chunks* of equal size, each also kept as a bitmap. Only those at the two
# ends of a range are then read one by one. A chunk has one posting for every 16 documents of the segment.
_CHUNK_SHARE = 16


class Rows(NamedTuple):
    """The keys of each document, distinct and in order."""

    starts: Narrow  # where each document's row starts in `keys`, and where the last one ends
    keys: Narrow


class Lists(NamedTuple):
    """The documents of each key."""

    starts: Narrow  # where each key's documents start in `docs`; a dense key has none there
    docs: Narrow
    chunks: Array  # [chunk, block]: a bitmap of each whole chunk of `docs`
    dense_keys: Narrow  # in order
    dense_totals: Narrow  # the postings of all the dense keys before each, and of all of them
    dense_docs: Array  # [dense key, block]


class MetadataIndex(NamedTuple):
    keys: StringTable  # in sorted order
    rows: Rows
    lists: Lists
    accompanied: Bitmap  # includes each key that a document holds beside another one of the same path


@step
def dense_range(lists: Lists, first_key: int, end_key: int) -> tuple[int, int]:
    """Return where the dense keys of a range of keys start and end among all the dense ones."""
    count = count_of(lists.dense_keys)
    first = first_at_least(lists.dense_keys, 0, count, first_key)
    return first, first_at_least(lists.dense_keys, first, count, end_key)


@step
def count_postings(lists: Lists, first_key: int, end_key: int) -> int:
    """Return the sum, over a range of keys, of how many documents hold each."""
    first, end = dense_range(lists, first_key, end_key)
    in_bitmaps = read(lists.dense_totals, end) - read(lists.dense_totals, first)
    return in_bitmaps + read(lists.starts, end_key) - read(lists.starts, first_key)


@kernel
def list_docs(lists: Lists, first_key: int, end_key: int) -> Docs:
    """Return the documents of each key of a range, end to end and in no particular order."""
    docs = np.empty(count_postings(lists, first_key, end_key), np.uint32)
    size = 0
    for posting in range(read(lists.starts, first_key), read(lists.starts, end_key)):
        docs[size] = read(lists.docs, posting)
        size += 1
    first, end = dense_range(lists, first_key, end_key)
    for dense in range(first, end):
        size += bitmaps.list_members(lists.dense_docs[dense], 0, docs[size:])
    return docs


@step
def mark_keys(lists: Lists, first_key: int, end_key: int, bitmap: Bitmap) -> None:
    """Add the documents that hold any key of a range to `bitmap`."""
    first_dense, end_dense = dense_range(lists, first_key, end_key)
    for dense in range(first_dense, end_dense):
        bitmaps.unite(bitmap, lists.dense_docs[dense])

    start, end = read(lists.starts, first_key), read(lists.starts, end_key)
    size = _chunk_size(len(bitmap))
    first_chunk = (start + size - 1) // size
    end_chunk = end // size
    if first_chunk < end_chunk:
        _mark_postings(lists.docs, start, first_chunk * size, bitmap)
        for chunk in range(first_chunk, end_chunk):
            bitmaps.unite(bitmap, lists.chunks[chunk])
        start = end_chunk * size
    _mark_postings(lists.docs, start, end, bitmap)


@step
def end_of_held(lists: Lists, first_key: int, end_key: int, docs: Bitmap) -> int:
    """Return the key after the last one of a range that any of the documents holds, or else `first_key`."""
    posting = _end_of_held_postings(lists, read(lists.starts, first_key), read(lists.starts, end_key), docs)
    end_of_sparse = first_at_least(lists.starts, first_key, end_key, posting)
    first_dense, end_dense = dense_range(lists, end_of_sparse, end_key)
    for dense in range(end_dense - 1, first_dense - 1, -1):
        if bitmaps.count_common(lists.dense_docs[dense], docs):
            return read(lists.dense_keys, dense) + 1
    return end_of_sparse


@step
def _end_of_held_postings(lists: Lists, start: int, end: int, docs: Bitmap) -> int:
    """Search backwards, and pass over each chunk that has none of the documents."""
    size = _chunk_size(len(docs))
    while end > start:
        chunk = (end - 1) // size
        first = max(start, chunk * size)
        if chunk == len(lists.chunks) or bitmaps.count_common(lists.chunks[chunk], docs):
            for posting in range(end - 1, first - 1, -1):
                if bitmaps.has(docs, read(lists.docs, posting)):
                    return posting + 1
        end = first
    return start


@kernel
def chunk_bitmaps(docs: Narrow, blocks: int) -> Array:
    size = _chunk_size(blocks)
    chunks = np.zeros((count_of(docs) // size, blocks), np.int64)
    for chunk in range(len(chunks)):
        _mark_postings(docs, chunk * size, (chunk + 1) * size, chunks[chunk])
    return chunks


@step
def _mark_postings(docs: Narrow, start: int, end: int, bitmap: Bitmap) -> None:
    for posting in range(start, end):
        doc = read(docs, posting)
        bitmap[np.uint64(doc >> 6)] |= 1 << (doc & 63)


@step
def _chunk_size(blocks: int) -> int:
    """Return how many postings a chunk has, in a segment whose bitmaps have this many blocks."""
    return max(1, 64 * blocks // _CHUNK_SHARE)

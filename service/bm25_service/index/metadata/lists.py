"""The metadata index, which lists the documents of each key, with the keys in sorted order.

It grows with the number of values that documents hold, however many different paths they use.
"""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from bm25_service.arrays import bitmaps
from bm25_service.arrays.bitmaps import Bitmap
from bm25_service.arrays.json_text import split_members
from bm25_service.arrays.lines import NEWLINE
from bm25_service.arrays.string_order import sorted_ids
from bm25_service.arrays.string_rows import StringRows, expanded, invert, renumber
from bm25_service.index.doc_ids import Docs
from bm25_service.index.metadata.keys import KeyWriter
from bm25_service.jit import Array, byte_array, frozen, kernel, step

# A wide range of keys, such as a year of timestamps, has many postings, and setting a bit for each is slow.
# So the postings are cut into *chunks* of equal size, each also kept as a bitmap. Only those at the two ends
# of a range are then read one by one. A chunk has one posting for every 16 documents of the segment. Its
# postings take 32 bits for every 16 of its bitmap, so the bitmaps add half to the size of the lists.
_CHUNK_SHARE = 16


class MetadataIndex(NamedTuple):
    keys: StringRows  # one row for each document; the ids follow the sorted order of the keys
    starts: Array  # where each key's documents start in `docs`
    docs: Docs
    chunks: Array  # [chunk, block]: a bitmap of each whole chunk of `docs`


def key_stream(metadata: Sequence[str]) -> StringRows:
    """Make a row of keys for each JSON object. A member that many objects share is parsed only once."""
    members, counts = split_members(byte_array("".join(metadata).encode()), len(metadata))
    return expanded(members.tobytes(), counts, _keys_of_members)


def _keys_of_members(members: bytes) -> tuple[bytes, Array]:
    objects = msgspec.json.decode(b"[{%b}]" % members.replace(b"\n", b"},{"))[:-1]
    rows = list(map(KeyWriter().lines, map(dict.items, objects)))
    return b"".join(rows), np.array([row.count(NEWLINE) for row in rows], np.uint32)


def build_metadata_index(keys: StringRows) -> MetadataIndex:
    keys = renumber(keys, sorted_ids(keys.table))
    starts, docs = invert(keys, np.arange(keys.table.size, dtype=np.uint32), keys.table.size, 1)
    chunks = _chunk_bitmaps(docs, bitmaps.block_count(len(keys.starts) - 1))
    return MetadataIndex(keys, frozen(starts), frozen(docs), frozen(chunks))


@step
def mark_keys(index: MetadataIndex, first_key: int, end_key: int, bitmap: Bitmap) -> None:
    """Add the documents that hold any key of a range to `bitmap`."""
    start, end = np.int64(index.starts[first_key]), np.int64(index.starts[end_key])
    size = _chunk_size(len(bitmap))
    first_chunk = (start + size - 1) // size
    end_chunk = end // size
    if first_chunk >= end_chunk:
        bitmaps.add_all(bitmap, index.docs[start:end])
        return
    bitmaps.add_all(bitmap, index.docs[start : first_chunk * size])
    for chunk in range(first_chunk, end_chunk):
        bitmaps.unite(bitmap, index.chunks[chunk])
    bitmaps.add_all(bitmap, index.docs[end_chunk * size : end])


@step
def _chunk_size(blocks: int) -> int:
    """Return how many postings a chunk has, in a segment whose bitmaps have this many blocks."""
    return max(1, 64 * blocks // _CHUNK_SHARE)


@kernel
def _chunk_bitmaps(docs: Docs, blocks: int) -> Array:
    size = _chunk_size(blocks)
    chunks = np.zeros((len(docs) // size, blocks), np.int64)
    for chunk in range(len(chunks)):
        bitmaps.add_all(chunks[chunk], docs[chunk * size : (chunk + 1) * size])
    return chunks

"""The metadata index: sorted keys and their documents. It grows with the values held, not the keys known."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from bm25_service.arrays import bitmaps
from bm25_service.arrays.lines import NEWLINE
from bm25_service.arrays.string_rows import StringRows, expanded, invert, renumber
from bm25_service.arrays.string_table import without_hash_table
from bm25_service.index.metadata.keys import KeyWriter
from bm25_service.jit import Array, byte_array, frozen, kernel, step

_CHUNK_SHARE = 16  # a chunk has one posting for this many documents, so its bitmap is half its size
_QUOTE, _BACKSLASH, _COMMA, _OPEN, _CLOSE, _OPEN_LIST, _CLOSE_LIST = b'"\\,{}[]'


class MetadataIndex(NamedTuple):
    keys: StringRows  # one row for each document; the vocabulary is sorted
    starts: Array  # where each key's documents start in `docs`
    docs: Array
    chunks: Array  # [chunk, word]: `docs` in equal chunks, each as a bitmap, which makes wide ranges cheap


def key_stream(metadata: Sequence[str]) -> StringRows:
    """The keys of each JSON object. Members repeat from one document to the next, and are parsed once."""
    members, counts = _split_members(byte_array("".join(metadata).encode()), len(metadata))
    return expanded(members.tobytes(), counts, _keys_of_members)


def _keys_of_members(members: bytes) -> tuple[bytes, Array]:
    objects = msgspec.json.decode(b"[{%b}]" % members.replace(b"\n", b"},{"))[:-1]
    rows = list(map(KeyWriter().lines, map(dict.items, objects)))
    return b"".join(rows), np.array([row.count(NEWLINE) for row in rows], np.uint32)


@kernel
def _split_members(objects: Array, count: int) -> tuple[Array, Array]:
    """A line for each member of each JSON object, and how many each has. `{}` has one, which is empty.

    The objects are as the store keeps them: valid, end to end, and without a raw newline.
    """
    lines, counts = np.empty(len(objects), np.uint8), np.zeros(count, np.uint32)
    size = row = depth = 0
    in_string = escaped = False
    for byte in objects:
        if in_string:
            in_string, escaped = escaped or byte != _QUOTE, not escaped and byte == _BACKSLASH
        elif depth == 0:
            depth = 1
            continue
        elif depth == 1 and byte in (_COMMA, _CLOSE):
            counts[row] += 1
            depth, row, byte = depth - (byte == _CLOSE), row + (byte == _CLOSE), NEWLINE
        else:
            in_string = byte == _QUOTE
            depth += int(byte in (_OPEN, _OPEN_LIST)) - int(byte in (_CLOSE, _CLOSE_LIST))
        lines[size] = byte
        size += 1
    return lines[:size], counts


def build_metadata_index(keys: StringRows) -> MetadataIndex:
    strings = keys.table.strings()
    keys = renumber(keys, np.array(sorted(range(len(strings)), key=strings.__getitem__), np.int64))
    # Keys are found by binary search, so their hash table can go.
    keys = keys._replace(table=without_hash_table(keys.table))
    starts, docs = invert(keys, np.arange(len(strings), dtype=np.uint32), len(strings), 1)
    chunks = _chunk_bitmaps(docs, bitmaps.block_count(len(keys.starts) - 1))
    return MetadataIndex(keys, frozen(starts), frozen(docs), frozen(chunks))


@step
def mark_keys(index: MetadataIndex, first_key: int, end_key: int, bitmap: Array) -> None:
    """Add the documents that hold any key of a range to `bitmap`."""
    start, end = np.int64(index.starts[first_key]), np.int64(index.starts[end_key])
    size = _chunk_size(len(bitmap))
    first_chunk, end_chunk = (start + size - 1) // size, end // size
    if first_chunk >= end_chunk:
        bitmaps.add_all(bitmap, index.docs[start:end])
        return
    bitmaps.add_all(bitmap, index.docs[start : first_chunk * size])
    for chunk in range(first_chunk, end_chunk):
        bitmaps.unite(bitmap, index.chunks[chunk])
    bitmaps.add_all(bitmap, index.docs[end_chunk * size : end])


@step
def _chunk_size(blocks: int) -> int:
    return max(1, 64 * blocks // _CHUNK_SHARE)


@kernel
def _chunk_bitmaps(docs: Array, blocks: int) -> Array:
    size = _chunk_size(blocks)
    chunks = np.zeros((len(docs) // size, blocks), np.int64)
    for chunk in range(len(chunks)):
        bitmaps.add_all(chunks[chunk], docs[chunk * size : (chunk + 1) * size])
    return chunks

"""Documents by id, without asking the store."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bm25_service.arrays import bitmaps
from bm25_service.arrays.lines import copy_bytes, escaped_lines
from bm25_service.arrays.string_rows import StringRows
from bm25_service.arrays.string_table import ABSENT, find_all, intern
from bm25_service.jit import Array, frozen, kernel


class IdIndex(NamedTuple):
    ids: StringRows  # one token for each document
    docs: Array  # for each id its last document, since any earlier one has been replaced


def id_stream(ids: Sequence[str]) -> StringRows:
    tokens, vocabulary = intern(escaped_lines(ids), len(ids))
    return StringRows(vocabulary, tokens, frozen(np.arange(len(tokens) + 1, dtype=np.uint32)))


def build_id_index(ids: StringRows) -> IdIndex:
    docs = np.zeros(ids.table.size, np.uint32)
    np.maximum.at(docs, frozen(ids.ids), ids.starts[:-1])
    return IdIndex(ids, frozen(docs))


@kernel
def find_doc_ids(
    indexes: Sequence[IdIndex], first_blocks: Array, live: Array, lines: Array, count: int
) -> Array:
    """The live document of each id, or ABSENT. Documents are numbered across segments, from `first_words`."""
    slots, numbers = np.full(count, ABSENT), np.empty(count, np.int64)
    for part, index in enumerate(indexes):
        find_all(index.ids.table, lines, numbers)
        for line, number in enumerate(numbers):
            if number != ABSENT and bitmaps.has(live, 64 * first_blocks[part] + index.docs[number]):
                slots[line] = 64 * first_blocks[part] + index.docs[number]
    return slots


@kernel
def id_lines(indexes: Sequence[IdIndex], first_blocks: Array, slots: Array) -> Array:
    """The inverse of `find_slots`."""
    owners = np.searchsorted(first_blocks, slots >> 6, side="right") - 1
    spans = np.empty((len(slots), 2), np.int64)
    for line, owner in enumerate(owners):
        vocabulary, tokens, _ = indexes[owner].ids
        number = tokens[slots[line] - 64 * first_blocks[owner]]
        spans[line, 0], spans[line, 1] = vocabulary.starts[number], vocabulary.starts[number + 1]
    lines, size = np.empty((spans[:, 1] - spans[:, 0]).sum(), np.uint8), 0
    for line, owner in enumerate(owners):
        size = copy_bytes(indexes[owner].ids.table.lines, spans[line, 0], spans[line, 1], lines, size)
    return lines

"""The lists of common words, as bitmaps, which a query reads 64 documents at a time.

Most postings of such a list are *plain*: the word occurs once, in a document that is not among the list's
shortest. Marking the others as *strong* lets a query assume far less of the plain ones.
"""

from typing import NamedTuple

import numpy as np

from bm25_service.jit import Array, frozen, kernel, step
from bm25_service.jit.intrinsics import popcount

SPARSE = -1
DENSE_SHARE = 64  # a list is dense if it holds more than one document in this many
_SHORT_SHARE = 6  # at most one posting in this many is strong just because its document is short


class DenseLists(NamedTuple):
    rows: Array  # each list's row in the other arrays, or SPARSE
    sizes: Array  # how many documents each row has
    bits: Array  # [row, word]: those documents
    strong: Array  # [row, word]
    ranks: Array  # [row, word]: the index in `tfs` of the first strong posting at or after that word
    tfs: Array  # of the strong postings
    plain_codes: Array  # the least length code of a plain posting


def build_dense_lists(starts: Array, docs: Array, tfs: Array, length_codes: Array, words: int) -> DenseLists:
    sizes = np.diff(starts)
    lists = np.flatnonzero(sizes > 64 * words // DENSE_SHARE)
    rows = np.full(len(starts) - 1, SPARSE, np.int32)
    rows[lists] = np.arange(len(lists))
    return DenseLists(
        *map(frozen, (rows, sizes[lists], *_mark(lists, starts, docs, tfs, length_codes, words)))
    )


@kernel
def _mark(
    lists: Array, starts: Array, docs: Array, tfs: Array, length_codes: Array, words: int
) -> tuple[Array, Array, Array, Array, Array]:
    bits, strong = np.zeros((len(lists), words), np.int64), np.zeros((len(lists), words), np.int64)
    ranks, plain_codes = np.empty((len(lists), words), np.uint32), np.empty(len(lists), np.uint8)
    strong_tfs, size, tally = np.empty(len(tfs) + 1, np.uint8), 0, np.empty(256, np.int64)
    for row, entry in enumerate(lists):
        first, end, rank = starts[entry], starts[entry + 1], size
        plain_codes[row] = cut = _short_code(length_codes[first:end], tally)
        for posting in range(np.uint64(first), np.uint64(end)):
            word, bit = np.uint64(docs[posting] >> 6), docs[posting] & 63
            is_strong = int((tfs[posting] > 1) | (length_codes[posting] < cut))
            bits[row, word] |= 1 << bit
            strong[row, word] |= is_strong << bit
            strong_tfs[np.uint64(size)] = tfs[posting]
            size += is_strong
        for at in range(words):
            ranks[row, at] = rank
            rank += popcount(strong[row, at])
    strong_tfs[size] = 0  # so that there is a first one to read
    return bits, strong, ranks, strong_tfs[: size + 1].copy(), plain_codes


@step
def dense_tf(dense: DenseLists, row: int, doc: int) -> tuple[int, int]:
    """The document's stored tf in a list, or 0, and whether its posting is a strong one.

    There are no branches, which would be guessed wrong half the time. Only a strong posting has to be
    fetched from memory, so the others read the first one instead, which stays in the cache.
    """
    unsigned_row, word, bit = np.uint64(row), np.uint64(doc >> 6), doc & 63
    held, strong = dense.bits[unsigned_row, word] >> bit & 1, dense.strong[unsigned_row, word] >> bit & 1
    before = popcount(dense.strong[unsigned_row, word] & ~(-1 << bit))
    posting = np.uint64((dense.ranks[unsigned_row, word * np.uint64(strong)] + before) * strong)
    return held + strong * (dense.tfs[posting] - 1), strong


@step
def _short_code(codes: Array, tally: Array) -> int:
    """The length code that only the shortest of these are under."""
    tally[:] = 0
    for code in codes:
        tally[code] += 1
    cut, below = 0, tally[0]
    while below * _SHORT_SHARE <= len(codes):
        cut += 1
        below += tally[cut]
    return cut

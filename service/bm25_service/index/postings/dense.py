"""The lists of common terms, stored as bitmaps, which a query reads 64 documents at a time.

Most postings of such a list are *plain*: the term occurs once, in a document that is not among the list's
shortest. The others are *strong*. A second bitmap marks those, and only they store a tf. This lets pruning
assume a low score for most documents without looking at them one by one.
"""

from typing import NamedTuple

import numpy as np

from bm25_service.index.doc_ids import Docs
from bm25_service.jit import Array, frozen, kernel, step
from bm25_service.jit.intrinsics import popcount

SPARSE = -1  # the row of a list that is not dense

# A list is dense if it holds more than one document in this many. It then has a posting in the average
# block of 64, so that handling a whole block at once is less work than handling its postings one by one.
_DENSE_SHARE = 64

# A short document scores high even with tf 1, so a single very short one would raise the bound of every
# plain posting. Calling the shortest documents strong lowers that bound, but each strong posting is assumed
# to be as good as the list's best. At most one posting in six is given up in this way; the number comes from
# timing queries, and no result depends on it.
_SHORT_SHARE = 6


class DenseLists(NamedTuple):
    rows: Array  # for each list, its row in the arrays below, or SPARSE
    sizes: Array  # [row]: how many documents the list has
    held: Array  # [row, block]: a bitmap of those documents
    strong: Array  # [row, block]: a bitmap of those whose posting is strong
    ranks: Array  # [row, block]: the index in `tfs` of the first strong posting in or after that block
    tfs: Array  # of the strong postings, row after row
    plain_length_codes: Array  # [row]: no plain posting has a smaller length code


def build_dense_lists(starts: Array, docs: Docs, tfs: Array, length_codes: Array, blocks: int) -> DenseLists:
    """Make bitmaps of those lists that are long enough. `starts` says where each list starts in the rest."""
    sizes = np.diff(starts)
    dense_lists = np.flatnonzero(sizes > 64 * blocks // _DENSE_SHARE)
    rows = np.full(len(sizes), SPARSE, np.int32)
    rows[dense_lists] = np.arange(len(dense_lists))
    arrays = _fill_rows(dense_lists, starts, docs, tfs, length_codes, blocks)
    return DenseLists(*map(frozen, (rows, sizes[dense_lists], *arrays)))


@step
def dense_posting(dense: DenseLists, row: int, doc: int) -> tuple[int, int]:
    """The document's stored tf in a list, or 0, and whether its posting is strong.

    There are no branches, which the CPU would guess wrong half the time. Only a strong posting's tf has to
    come from memory. For any other document the multiplications by `is_strong` point the read at the first
    tf, which stays in the cache, and then discard it.
    """
    unsigned_row = np.uint64(row)
    block = np.uint64(doc >> 6)
    bit = doc & 63
    is_held = dense.held[unsigned_row, block] >> bit & 1
    is_strong = dense.strong[unsigned_row, block] >> bit & 1
    strong_before = popcount(dense.strong[unsigned_row, block] & ~(-1 << bit))
    rank = dense.ranks[unsigned_row, block * np.uint64(is_strong)]
    posting = np.uint64((rank + strong_before) * is_strong)
    return is_held + is_strong * (dense.tfs[posting] - 1), is_strong


@kernel
def _fill_rows(
    dense_lists: Array, starts: Array, docs: Docs, tfs: Array, length_codes: Array, blocks: int
) -> tuple[Array, Array, Array, Array, Array]:
    """The last five arrays of DenseLists."""
    shape = (len(dense_lists), blocks)
    held = np.zeros(shape, np.int64)
    strong = np.zeros(shape, np.int64)
    ranks = np.empty(shape, np.uint32)
    plain_length_codes = np.empty(len(dense_lists), np.uint8)
    strong_tfs = np.empty(len(tfs) + 1, np.uint8)
    strong_count = 0
    histogram = np.empty(256, np.int64)
    for row, list_id in enumerate(dense_lists):
        first, end = starts[list_id], starts[list_id + 1]
        rank = strong_count
        shortest_plain = _shortest_plain_code(length_codes[first:end], histogram)
        plain_length_codes[row] = shortest_plain
        for posting in range(np.uint64(first), np.uint64(end)):
            block = np.uint64(docs[posting] >> 6)
            bit = docs[posting] & 63
            is_strong = int((tfs[posting] > 1) | (length_codes[posting] < shortest_plain))
            held[row, block] |= 1 << bit
            strong[row, block] |= is_strong << bit
            strong_tfs[np.uint64(strong_count)] = tfs[
                posting
            ]  # the next one overwrites it, unless it is strong
            strong_count += is_strong
        for ranked_block in range(blocks):
            ranks[row, ranked_block] = rank
            rank += popcount(strong[row, ranked_block])
    strong_tfs[strong_count] = 0  # so that `dense_posting` always has a first tf to read
    return held, strong, ranks, strong_tfs[: strong_count + 1].copy(), plain_length_codes


@step
def _shortest_plain_code(length_codes: Array, histogram: Array) -> int:
    """The largest length code that at most one in _SHORT_SHARE of these codes is under."""
    histogram[:] = 0
    for length_code in length_codes:
        histogram[length_code] += 1
    code = 0
    up_to_code = histogram[0]
    while up_to_code * _SHORT_SHARE <= len(length_codes):
        code += 1
        up_to_code += histogram[code]
    return code

"""The lists of common terms, stored as bitmaps, which a query reads 64 documents at a time.

Most postings of such a list are *plain*: the term occurs once, in a document that is not among the list's
shortest. The others are *strong*. A second bitmap marks those, and only they store a tf. This lets pruning
assume a low score for most documents without looking at them one by one.
"""

from typing import NamedTuple

import numpy as np

from bm25_service.index.doc_ids import Docs
from bm25_service.index.lengths import CODED_LENGTHS
from bm25_service.jit import Array, Record, signed, step
from bm25_service.jit.intrinsics import popcount

MAX_TF = 255  # it means "at least this many": the true tf is then among the large ones

# A list is dense if it holds more than one document in this many. Handling a block of 64 at once is less work
# than handling its postings one by one, as soon as it has one on average. But a block takes 20 bytes, and a
# sparse posting 3. At 64 the index is a ninth larger and queries are no faster; at 32 they are 5% slower.
_DENSE_SHARE = 40

# A short document scores high even with tf 1, so a single very short one would raise the bound of every
# plain posting. Calling the shortest documents strong lowers that bound, but each strong posting is assumed
# to be as good as the list's best. At most one posting in six is given up in this way; the number comes from
# timing queries, and no result depends on it.
_SHORT_SHARE = 6

# The columns of a list's summary. No plain posting has a smaller length code than PLAIN_LENGTH_CODE.
LIST_NUMBER, SIZE, PLAIN_LENGTH_CODE, MAX_IMPACT_TF, MAX_IMPACT_LENGTH = range(5)
SUMMARY_COLUMNS = 5


class DenseLists(NamedTuple):
    """Each list has a row, in the order of the lists' numbers."""

    summaries: Array  # [row, column]
    held: Array  # [row, block]: a bitmap of the list's documents
    strong: Array  # [row, block]: a bitmap of those whose posting is strong
    ranks: Array  # [row, block]: the index in `tfs` of the first strong posting in or after that block
    tfs: Array  # of the strong postings, row after row, and a last 0


def most_sparse_postings(blocks: int) -> int:
    """A list with more postings is dense, in a segment whose bitmaps have this many blocks."""
    return 64 * blocks // _DENSE_SHARE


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


@step
def summarize(summary: Record, docs: Docs, tfs: Array, length_codes: Array, histogram: Array) -> None:
    """Find a list's max impact, and which of its documents count as short. `histogram` is scratch space.

    A score rises with tf / (1 - b + b x length/avgdl), which is 1 / ((1 - b)/tf + b/avgdl x length/tf).
    So it rises with tf, and falls with length/tf. The max impact has the list's largest tf and its smallest
    length/tf, and therefore bounds the list for every b and avgdl.
    """
    histogram[:] = 0
    max_tf = 0
    min_length_per_tf = 2.0**32
    for posting in range(len(docs)):
        code = length_codes[docs[posting]]
        histogram[code] += 1
        max_tf = max(max_tf, signed(tfs[posting]))
        if CODED_LENGTHS[code] < min_length_per_tf * tfs[posting]:
            min_length_per_tf = CODED_LENGTHS[code] / tfs[posting]
    summary[MAX_IMPACT_TF] = max_tf
    summary[MAX_IMPACT_LENGTH] = min(max_tf * min_length_per_tf, 2.0**31)

    plain_code = 0
    up_to_code = histogram[0]
    while up_to_code * _SHORT_SHARE <= len(docs):
        plain_code += 1
        up_to_code += histogram[plain_code]
    summary[PLAIN_LENGTH_CODE] = plain_code


@step
def write_row(
    dense: DenseLists, row: int, docs: Docs, tfs: Array, length_codes: Array, tfs_written: int
) -> int:
    """Fill a row whose summary is known. Return how many of `dense.tfs` are then written."""
    held, strong = dense.held[row], dense.strong[row]
    held[:] = 0
    strong[:] = 0
    plain_code = dense.summaries[row, PLAIN_LENGTH_CODE]
    rank = tfs_written
    for posting in range(len(docs)):
        doc, tf = docs[posting], tfs[posting]
        block = np.uint64(doc >> 6)
        is_strong = int((tf > 1) | (length_codes[doc] < plain_code))
        held[block] |= 1 << (doc & 63)
        strong[block] |= is_strong << (doc & 63)
        dense.tfs[np.uint64(tfs_written)] = min(tf, MAX_TF)  # the next one overwrites it, unless it is strong
        tfs_written += is_strong
    for ranked_block in range(len(strong)):
        dense.ranks[row, ranked_block] = rank
        rank += popcount(strong[ranked_block])
    return tfs_written

"""The lengths of fields, in tokens: exact for scores and statistics, and coded in one byte for bounds."""

from typing import NamedTuple

import numpy as np

from bm25_service.arrays import bitmaps
from bm25_service.arrays.bitmaps import Bitmap
from bm25_service.jit import Array, frozen, kernel
from bm25_service.jit.intrinsics import popcount

# The length that each code stands for. A code is rounded down, so a bound that uses it is never too low. It
# is exact up to 32, and at most 4% short up to 190,000. It fits beside a posting, which saves pruning a cache
# miss for each. Scores never use it.
CODED_LENGTHS = np.concatenate([np.arange(32), np.floor(32 * 1.04 ** np.arange(224))])


class Statistics(NamedTuple):
    """What BM25 needs to know of a set of documents, besides each term's df."""

    documents: int
    average_lengths: list[float]  # of each field

    @classmethod
    def of(cls, totals: Array) -> "Statistics":
        """From `length_totals`, summed over the segments."""
        averages = [length / count if count else 0.0 for length, count in totals.tolist()]
        return cls(int(totals[0, 1]), averages)


def padded_lengths(by_document: Array) -> Array:
    """From [doc, field] to [field, doc], with zeros added to fill the last block of 64 documents."""
    documents, fields = by_document.shape
    lengths = np.zeros((fields, 64 * bitmaps.block_count(documents)), np.uint32)
    lengths[:, :documents] = by_document.T
    return frozen(lengths)


def encode_lengths(lengths: Array) -> Array:
    return frozen((np.searchsorted(CODED_LENGTHS, lengths, side="right") - 1).astype(np.uint8))


@kernel
def length_totals(lengths: Array, docs: Bitmap) -> Array:
    """For each field, the total length of some documents and the count that it is averaged over.

    `text` counts every document. Another field counts only those in which it holds a token.
    """
    totals = np.zeros((len(lengths), 2), np.int64)
    for field in range(len(lengths)):
        total = holders = documents = 0
        for block in range(len(docs)):
            bits = docs[block]
            if bits:
                documents += popcount(bits)
                for bit in range(64):
                    mask = -(bits >> bit & 1)  # all ones or all zeros, which lets the loop run as vector code
                    length = lengths[field, np.uint64(64 * block + bit)] & mask
                    total += length
                    holders += length > 0
        totals[field, 0] = total
        totals[field, 1] = holders if field else documents
    return totals

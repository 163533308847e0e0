"""Remove deleted rows from the store, and keep a record of which they were.

A segment that was built earlier still holds those documents, on this node or on a replica that has been away
for a month. The record tells it which to leave out, without a scan for the rows that remain. It cuts the log
into blocks and keeps a compressed bitmap of the removed seqs in each, so it holds nothing of a document.
"""

import base64
import zlib
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from bm25_service.store.database import Database
from bm25_service.store.transaction import CorpusRecord, Transaction

# A block covers 2 MiB of text with a bitmap of 2 KiB. That is cheap to rewrite for one row, and a corpus of
# seven million passages has under 2,000 of them.
_BLOCK_SEQS = 1 << 14
# Other writers wait while a transaction removes rows, so a mass delete is removed in batches.
_ROWS_AT_ONCE = 2000


def remove_some(database: Database, name: str, upto: int) -> bool:
    """Remove a batch of the rows that were deleted up to a seq, and return whether more may remain.

    A row whose deletion is not visible yet stays, because reads still need it.
    """
    with database.writing(name) as transaction:
        corpus = transaction.corpus(name)
        seqs = transaction.remove_deleted(corpus.origin, min(upto, corpus.visible), _ROWS_AT_ONCE)
        for start, in_block in groupby(sorted(seqs), lambda seq: seq - seq % _BLOCK_SEQS):
            _record(transaction, corpus, start, list(in_block))
        if seqs:
            transaction.save(corpus._replace(deleted_rows=corpus.deleted_rows - len(seqs)))
    return len(seqs) == _ROWS_AT_ONCE


def removed_docs(seqs: NDArray[np.int64], blocks: list[tuple[int, str]]) -> NDArray[np.int64]:
    """The indexes of those of a segment's seqs that the blocks mark as removed."""
    docs = [np.empty(0, np.int64)]
    for start, bitmap in blocks:
        first, end = seqs.searchsorted([start, start + _BLOCK_SEQS])
        if first < end:
            is_removed = _decode(bitmap)[seqs[first:end] - start]
            docs.append(first + np.flatnonzero(is_removed))
    return np.concatenate(docs)


def _record(transaction: Transaction, corpus: CorpusRecord, start: int, seqs: list[int]) -> None:
    """Mark seqs as removed in the bitmap of the block that begins at `start`."""
    bitmap = transaction.removal_bitmap(start)
    removed = _decode(bitmap) if bitmap else np.zeros(_BLOCK_SEQS, np.uint8)
    removed[np.array(seqs) - start] = 1
    last = start + _BLOCK_SEQS - 1
    if last <= corpus.head and not transaction.has_rows_between(start - 1, last):
        # The block is empty for good. A bitmap of all ones compresses to almost nothing.
        removed[:] = 1
    transaction.save_removal_bitmap(start, _encode(removed), changed=corpus.visible)


def _encode(removed: NDArray[np.uint8]) -> str:
    compressed = zlib.compress(np.packbits(removed).tobytes(), level=1)
    return base64.b64encode(compressed).decode()


def _decode(bitmap: str) -> NDArray[np.uint8]:
    packed = zlib.decompress(base64.b64decode(bitmap))
    return np.unpackbits(np.frombuffer(packed, np.uint8))

"""Remove deleted rows from the store, and keep a record of which they were.

A segment that was built earlier still holds those documents, on this node or on a replica that has been away
for a month. The record tells it which to leave out, without a scan for the rows that remain. It cuts the log
into blocks and keeps a compressed bitmap of the removed seqs in each, so it holds nothing of a document.
"""

from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from bm25_service.corpora.disk import Disk
from bm25_service.store.database import Database
from bm25_service.store.seq_bitmaps import SPAN, decode, encode
from bm25_service.store.transaction import CorpusRecord, Transaction


def remove_some(database: Database, disk: Disk, known: CorpusRecord, upto: int) -> bool:
    """Remove a step's worth of the rows that were deleted up to a seq, and return whether more may remain.

    A row whose deletion is not visible yet stays, because reads still need it.
    """
    size = disk.make_room()
    with database.writing_to(known) as (transaction, corpus):
        seqs = transaction.remove_deleted(corpus.origin, min(upto, corpus.visible), *size)
        for start, in_block in groupby(sorted(seqs), lambda seq: seq - seq % SPAN):
            _record(transaction, corpus, start, list(in_block))
        if seqs:
            transaction.save(corpus._replace(deleted_rows=corpus.deleted_rows - len(seqs)))
    return bool(seqs)


def remove_some_dropped(database: Database, disk: Disk, origin: int) -> bool:
    """Remove a step's worth of a dropped corpus's rows, and return whether more may remain."""
    size = disk.make_room()
    # Corpora are created under the same name, so the range cannot get a new owner after this check.
    with database.writing("") as transaction:
        if origin not in transaction.dropped_origins():
            return False
        transaction.remove_dropped(origin, *size)
    return True


def removed_docs(seqs: NDArray[np.int64], blocks: list[tuple[int, str]]) -> NDArray[np.int64]:
    """The indexes of those of a segment's seqs that the blocks mark as removed."""
    docs = [np.empty(0, np.int64)]
    for start, bitmap in blocks:
        first, end = seqs.searchsorted([start, start + SPAN])
        if first < end:
            is_removed = decode(bitmap)[seqs[first:end] - start]
            docs.append(first + np.flatnonzero(is_removed))
    return np.concatenate(docs)


def _record(transaction: Transaction, corpus: CorpusRecord, start: int, seqs: list[int]) -> None:
    """Mark seqs as removed in the bitmap of the block that begins at `start`."""
    bitmap = transaction.removal_bitmap(start)
    removed = decode(bitmap) if bitmap else np.zeros(SPAN, np.uint8)
    removed[np.array(seqs) - start] = 1
    last = start + SPAN - 1
    if last <= corpus.head and not transaction.has_rows_between(start - 1, last):
        # The block is empty for good. A bitmap of all ones compresses to almost nothing.
        removed[:] = 1
    transaction.save_removal_bitmap(start, encode(removed), changed=corpus.visible)

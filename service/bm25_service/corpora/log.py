"""Changes to a corpus's log, each within the caller's write transaction.

A document moves the log's head on by a number of seqs that grows with its size. The distance between two seqs
therefore says how much indexing lies between them, and no process needs to read the rows to find that out.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import msgspec

from bm25_service.documents import Document, Json
from bm25_service.errors import DuplicateIdError
from bm25_service.store.transaction import CorpusRecord, Transaction

# Sizes that are worked out from seqs are rounded up by at most this much for each document, which is small
# beside a passage. A corpus's 2^40 seqs then last for 128 TiB of writes.
BYTES_PER_SEQ = 128


class Change(NamedTuple):
    """Documents to write and rows to delete. To replace a document is to do both."""

    # Each document comes with the write order that it keeps, or with None to go last.
    written: Sequence[tuple[int | None, Document]] = ()
    deleted: Collection[int] = ()  # seqs


class Progress(NamedTuple):
    """How many seqs a write has taken beyond the head, and how many rows it has written and deleted."""

    seqs: int = 0
    written: int = 0
    deleted: int = 0


def size_between(after: int, upto: int) -> int:
    """About how many bytes of documents were written between two seqs."""
    return (upto - after) * BYTES_PER_SEQ


def seqs_taken(text: str, fields: str, metadata: str) -> int:
    """How far a document moves the log's head."""
    return 1 + (len(text) + len(fields) + len(metadata)) // BYTES_PER_SEQ


def stage(transaction: Transaction, corpus: CorpusRecord, progress: Progress, change: Change) -> Progress:
    """Put a change after what has been staged so far. It has no effect until the head is moved over it."""
    seq = corpus.head + progress.seqs
    if change.deleted:
        seq += 1  # A delete needs a seq too, so that earlier reads still see the rows.
    rows = []
    for write_order, (id, text, fields, metadata) in change.written:
        seq += seqs_taken(text, fields, metadata)
        rows.append((seq, write_order or seq, id, text, fields, metadata))
    transaction.mark_deleted(change.deleted, at=seq)
    transaction.insert(rows)
    return Progress(seq - corpus.head, progress.written + len(rows), progress.deleted + len(change.deleted))


def advanced(corpus: CorpusRecord, progress: Progress) -> CorpusRecord:
    """The record with its head moved over what has been staged."""
    return corpus._replace(
        head=corpus.head + progress.seqs,
        documents=corpus.documents + progress.written - progress.deleted,
        deleted_rows=corpus.deleted_rows + progress.deleted,
        lease=None,
    )


def addition(
    transaction: Transaction, corpus: CorpusRecord, documents: Sequence[Document], on_duplicate: str
) -> tuple[Change, Json]:
    """The change that adds the documents one after another, and the answer for the caller."""
    ids = [document[0] for document in documents]
    stored = transaction.seqs_by_id(corpus, ids)
    written: dict[str, tuple[None, Document]] = {}
    duplicates = 0
    for index, (id, document) in enumerate(zip(ids, documents, strict=True)):
        if id in stored or id in written:
            duplicates += 1
            if on_duplicate == "fail":
                raise DuplicateIdError(id, index)
            if on_duplicate == "skip":
                continue
            written.pop(id, None)  # so that it moves to the end
        written[id] = (None, document)
    replacing = on_duplicate == "replace"
    answer = {
        "ids": ids,
        "added": len(ids) - duplicates,
        "replaced": duplicates if replacing else 0,
        "skipped": 0 if replacing else duplicates,
    }
    replaced_seqs = list(stored.values()) if replacing else []
    return Change(list(written.values()), replaced_seqs), answer


def metadata_update(transaction: Transaction, seqs: Sequence[int], patch: Json) -> Change:
    """The change that patches the metadata of some rows.

    Rows are never edited. Each one that the patch changes is deleted and written again with its write order.
    """
    written, deleted = [], []
    for row in transaction.rows(seqs):
        patched = _merged(msgspec.json.decode(row.metadata), patch)
        metadata = msgspec.json.encode(patched).decode()
        if metadata != row.metadata:
            written.append((row.write_order, (row.id, row.text, row.fields, metadata)))
            deleted.append(row.seq)
    return Change(written, deleted)


def _merged(target: object, patch: object) -> object:
    """Apply a JSON Merge Patch (RFC 7396)."""
    if not isinstance(patch, dict):
        return patch
    result = dict(target) if isinstance(target, dict) else {}
    for key, value in patch.items():
        if value is None:
            result.pop(key, None)
        else:
            result[key] = _merged(result.get(key), value)
    return result

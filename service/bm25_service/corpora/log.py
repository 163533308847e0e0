"""Changes to a corpus's log, each within the caller's write transaction.

A document moves the log's head on by a number of seqs that grows with its size. The distance between two seqs
therefore says how much indexing lies between them, and no process needs to read the rows to find that out.
"""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import msgspec

from bm25_service.documents import Document, Json
from bm25_service.errors import DuplicateIdError
from bm25_service.store.transaction import CorpusRecord, Transaction

# Sizes that are worked out from seqs are rounded up by at most this much for each document, which is small
# beside a passage. A corpus's 2^40 seqs then last for 128 TiB of writes.
BYTES_PER_SEQ = 128
_ROWS_AT_ONCE = 500


class Change(NamedTuple):
    """Documents to write and rows to delete. To replace a document is to do both."""

    # Each document comes with the write order that it keeps, or with None to go last.
    written: Sequence[tuple[int | None, Document]] = ()
    deleted: Collection[int] = ()  # seqs


def size_between(after: int, upto: int) -> int:
    """About how many bytes of documents were written between two seqs."""
    return (upto - after) * BYTES_PER_SEQ


def seqs_taken(text: str, fields: str, metadata: str) -> int:
    """How far a document moves the log's head."""
    return 1 + (len(text) + len(fields) + len(metadata)) // BYTES_PER_SEQ


def append(transaction: Transaction, corpus: CorpusRecord, change: Change) -> CorpusRecord:
    """Apply a change at the log's head. Return the corpus with its new head, which the caller must save."""
    head = corpus.head
    if change.deleted:
        head += 1  # A delete needs a seq too, so that earlier reads still see the rows.
    rows = []
    for write_order, (id, text, fields, metadata) in change.written:
        head += seqs_taken(text, fields, metadata)
        rows.append((head, write_order or head, id, text, fields, metadata))
    transaction.mark_deleted(change.deleted, at=head)
    transaction.insert(rows)
    documents = corpus.documents + len(rows) - len(change.deleted)
    deleted_rows = corpus.deleted_rows + len(change.deleted)
    return corpus._replace(head=head, documents=documents, deleted_rows=deleted_rows)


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


def metadata_updates(transaction: Transaction, seqs: Sequence[int], patch: Json) -> Iterator[Change]:
    """The changes that patch the metadata of some rows, in batches to bound the memory.

    Rows are never edited. Each one that the patch changes is deleted and written again with its write order.
    """
    for start in range(0, len(seqs), _ROWS_AT_ONCE):
        written, deleted = [], []
        for row in transaction.rows(seqs[start : start + _ROWS_AT_ONCE]):
            patched = _merged(msgspec.json.decode(row.metadata), patch)
            metadata = msgspec.json.encode(patched).decode()
            if metadata != row.metadata:
                written.append((row.write_order, (row.id, row.text, row.fields, metadata)))
                deleted.append(row.seq)
        yield Change(written, deleted)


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

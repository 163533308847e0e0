"""Changes to a corpus's log, each within the caller's write transaction.

A document moves the log's head on by its size. The distance between two seqs therefore says how much
indexing lies between them, and no process needs to read the rows to find that out.
"""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import msgspec

from bm25_service.documents import Document, Json
from bm25_service.errors import DuplicateIdError
from bm25_service.store.transaction import CorpusRecord, Transaction

BYTES_PER_SEQ = 128
_ROWS_AT_ONCE = 500


class Change(NamedTuple):
    """Documents to write, each with the position that it keeps or None for a new one, and rows to kill."""

    written: Sequence[tuple[int | None, Document]] = ()
    deleted: Collection[int] = ()


def size_between(after: int, upto: int) -> int:
    return (upto - after) * BYTES_PER_SEQ


def seqs_taken(text: str, fields: str, metadata: str) -> int:
    return 1 + (len(text) + len(fields) + len(metadata)) // BYTES_PER_SEQ


def append(transaction: Transaction, corpus: CorpusRecord, change: Change) -> CorpusRecord:
    """Returns the corpus with its new head, for the caller to save."""
    head, rows = corpus.head + bool(change.deleted), []
    for write_order, (id, text, fields, metadata) in change.written:
        head += seqs_taken(text, fields, metadata)
        rows.append((head, write_order or head, id, text, fields, metadata))
    transaction.mark_deleted(change.deleted, at=head)
    transaction.insert(rows)
    deleted = len(change.deleted)
    return corpus._replace(
        head=head,
        documents=corpus.documents + len(rows) - deleted,
        deleted_rows=corpus.deleted_rows + deleted,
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
    return Change(list(written.values()), list(stored.values()) if replacing else ()), answer


def metadata_updates(transaction: Transaction, seqs: Sequence[int], patch: Json) -> Iterator[Change]:
    """Write the rows that the patch changes again, at their old positions. In parts, to bound the memory."""
    for start in range(0, len(seqs), _ROWS_AT_ONCE):
        written, deleted = [], []
        for row in transaction.rows(seqs[start : start + _ROWS_AT_ONCE]):
            metadata = msgspec.json.encode(_merged(msgspec.json.decode(row.metadata), patch)).decode()
            if metadata != row.metadata:
                written.append((row.write_order, (row.id, row.text, row.fields, metadata)))
                deleted.append(row.seq)
        yield Change(written, deleted)


def _merged(target: object, patch: object) -> object:
    """JSON Merge Patch, RFC 7396."""
    if not isinstance(patch, dict):
        return patch
    result = dict(target) if isinstance(target, dict) else {}
    for key, value in patch.items():
        if value is None:
            result.pop(key, None)
        else:
            result[key] = _merged(result.get(key), value)
    return result

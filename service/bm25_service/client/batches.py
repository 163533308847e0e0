"""Cuts a stream of documents into request bodies."""

import re
from collections.abc import Iterable, Iterator, Mapping
from uuid import uuid4

from .encoding import encode, without_none
from .types import Fault, NewDocument, OnDuplicate

# Large writes load fastest, and these stay well inside the service's default limits.
BATCH_DOCUMENTS = 10_000
BATCH_BYTES = 8 * 1024 * 1024

_DOCUMENT_POINTER = re.compile(r"/documents/(\d+)(.*)", re.DOTALL)


def with_ids(documents: Iterable[NewDocument]) -> Iterator[NewDocument]:
    if isinstance(documents, str | Mapping):  # it would be stored letter by letter, or key by key
        raise TypeError("documents must be an iterable of documents, not a single one")
    return map(with_id, documents)


def with_id(document: NewDocument) -> NewDocument:
    """Gives an id to a document that has none. Left to the service, a retry would store it twice."""
    if isinstance(document, str):
        return {"id": str(uuid4()), "text": document}
    if isinstance(document, Mapping):
        given = without_none(document)
        return given if "id" in given else {"id": str(uuid4()), **given}
    return document


def batches(documents: Iterable[NewDocument], max_documents: int, max_bytes: int) -> Iterator[list[bytes]]:
    """Encode each document once, and group them. One that is larger than `max_bytes` travels alone."""
    batch: list[bytes] = []
    size = 0
    for encoded in map(encode, documents):
        if batch and (len(batch) >= max_documents or size + len(encoded) > max_bytes):
            yield batch
            batch = []
            size = 0
        batch.append(encoded)
        size += len(encoded)
    if batch:
        yield batch


def request_body(batch: list[bytes], on_duplicate: OnDuplicate) -> bytes:
    return b'{"documents":[%b],"on_duplicate":%b}' % (b",".join(batch), encode(on_duplicate))


def locate(fault: Fault) -> tuple[int, str] | None:
    """The position of the document that a fault is in, and the pointer within that document."""
    match = _DOCUMENT_POINTER.fullmatch(fault["pointer"])
    return (int(match[1]), match[2]) if match else None


def renumber(faults: list[Fault], documents_before: int) -> None:
    """Make pointers into one batch count from the start of the whole stream."""
    for fault in faults:
        if place := locate(fault):
            position, within = place
            fault["pointer"] = f"/documents/{documents_before + position}{within}"

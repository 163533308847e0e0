"""Refuse a document that the indexer has too little memory for, before it is stored."""

from collections.abc import Sequence

import msgspec

from bm25_service.config import Limits
from bm25_service.documents import Document, Json
from bm25_service.errors import invalid


def check_document_sizes(documents: Sequence[Document], limits: Limits) -> None:
    # A character takes at most four bytes in UTF-8, so most documents need not be encoded.
    safe_characters = limits.max_document_bytes // 4
    for index, (_, text, fields, metadata) in enumerate(documents):
        if len(text) + len(fields) + len(metadata) > safe_characters:
            size = sum(len(part.encode()) for part in (text, fields, metadata))
            _check(size, limits, "documents", index)


def check_patch_size(metadata: Json, limits: Limits) -> None:
    _check(len(msgspec.json.encode(metadata)), limits, "metadata")


def _check(size: int, limits: Limits, *path: str | int) -> None:
    if size > limits.max_document_bytes:
        limit = limits.describe("max_document_bytes")
        problem = f"Its {size:,} bytes are over {limit}, which keeps indexing within the service's memory."
        raise invalid(f"{problem} Split the document, or give the service more memory.", *path)

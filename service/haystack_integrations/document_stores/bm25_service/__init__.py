"""A Haystack document store. Haystack loads saved pipelines only from its own namespaces, such as this."""

from .document_store import BM25ServiceDocumentStore

__all__ = ["BM25ServiceDocumentStore"]

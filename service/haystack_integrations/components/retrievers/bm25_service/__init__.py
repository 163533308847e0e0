"""A Haystack retriever over `BM25ServiceDocumentStore`."""

from .retriever import BM25ServiceRetriever

__all__ = ["BM25ServiceRetriever"]

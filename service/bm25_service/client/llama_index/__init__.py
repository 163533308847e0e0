"""A LlamaIndex retriever. Needs `llama-index-core`."""

from .retriever import BM25ServiceRetriever

__all__ = ["BM25ServiceRetriever"]

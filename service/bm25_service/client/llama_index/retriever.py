"""The retriever, and the two writes that keep its corpus in step with a vector index."""

import asyncio
from collections.abc import Iterable
from typing import Unpack

from llama_index.core.callbacks import CallbackManager
from llama_index.core.constants import DEFAULT_SIMILARITY_TOP_K
from llama_index.core.retrievers import BaseRetriever
from llama_index.core.schema import BaseNode, NodeWithScore, QueryBundle
from llama_index.core.vector_stores import MetadataFilters

from ..client import Client
from ..types import SearchOptions
from .filters import to_filter
from .nodes import SOURCE_KEY, to_document, to_node


class BM25ServiceRetriever(BaseRetriever):
    """Searches a corpus. `options` are keys of a query; a `filter` among them binds as well as `filters`."""

    def __init__(
        self,
        corpus: str,
        client: Client | None = None,
        *,
        similarity_top_k: int = DEFAULT_SIMILARITY_TOP_K,
        filters: MetadataFilters | None = None,
        callback_manager: CallbackManager | None = None,
        **options: Unpack[SearchOptions],
    ) -> None:
        super().__init__(callback_manager)
        self.corpus = corpus
        self.similarity_top_k = similarity_top_k
        self._client = client or Client()
        self._options = options
        if filters:
            self._options["filter"] = {"$and": [to_filter(filters), options.get("filter", {})]}

    def insert_nodes(self, nodes: Iterable[BaseNode]) -> None:
        self._client.add_documents(self.corpus, map(to_document, nodes))

    def delete_ref_doc(self, ref_doc_id: str) -> None:
        """Delete the nodes that were cut from a document."""
        self._client.delete_documents(self.corpus, filter={SOURCE_KEY: ref_doc_id})

    def _retrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        result = self._client.query(
            self.corpus,
            query_bundle.query_str,
            top_k=self.similarity_top_k,
            include=["text", "metadata"],
            **self._options,
        )
        return [NodeWithScore(node=to_node(hit), score=hit["score"]) for hit in result["hits"]]

    async def _aretrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        return await asyncio.to_thread(self._retrieve, query_bundle)

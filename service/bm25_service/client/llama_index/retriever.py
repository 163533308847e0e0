"""The retriever, and the two writes that keep its corpus in step with a vector index."""

from collections.abc import Iterable
from typing import Unpack, cast

from llama_index.core.callbacks import CallbackManager
from llama_index.core.constants import DEFAULT_SIMILARITY_TOP_K
from llama_index.core.retrievers import BaseRetriever
from llama_index.core.schema import BaseNode, NodeWithScore, QueryBundle
from llama_index.core.vector_stores import MetadataFilters

from ..async_client import AsyncClient, sync_client
from ..client import Client
from ..selecting import accepted_hits
from ..types import QueryOptions, RetrievalOptions
from .filters import NO_SOURCE, accepts, narrow
from .nodes import SOURCE_KEY, to_document, to_node


class BM25ServiceRetriever(BaseRetriever):
    """Searches a corpus. `options` are keys of a query; a `filter` among them binds as well as `filters`."""

    def __init__(
        self,
        corpus: str,
        client: Client | AsyncClient | None = None,
        *,
        similarity_top_k: int = DEFAULT_SIMILARITY_TOP_K,
        filters: MetadataFilters | None = None,
        callback_manager: CallbackManager | None = None,
        **options: Unpack[RetrievalOptions],
    ) -> None:
        super().__init__(callback_manager)
        self.corpus = corpus
        self.similarity_top_k = similarity_top_k
        self._client = sync_client(client or Client())
        self._async_client = AsyncClient.sharing(self._client)
        self._options = options
        self._filters = filters or MetadataFilters(filters=[])
        self._narrowing = narrow(self._filters)

    def insert_nodes(self, nodes: Iterable[BaseNode]) -> None:
        self._client.add_documents(self.corpus, map(to_document, nodes))

    def delete_ref_doc(self, ref_doc_id: str) -> None:
        """Delete the nodes that were cut from a document."""
        if not isinstance(ref_doc_id, str) or ref_doc_id == NO_SOURCE:
            raise ValueError(f"Give the id of a document, not {ref_doc_id!r}.")
        self._client.delete_documents(self.corpus, filter={SOURCE_KEY: ref_doc_id})

    async def ainsert_nodes(self, nodes: Iterable[BaseNode]) -> None:
        await self._async_client.run(self.insert_nodes, nodes)

    async def adelete_ref_doc(self, ref_doc_id: str) -> None:
        await self._async_client.run(self.delete_ref_doc, ref_doc_id)

    def _retrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        options = cast(QueryOptions, dict(**self._options, top_k=self.similarity_top_k))
        hits = accepted_hits(
            self._client,
            self.corpus,
            query_bundle.query_str,
            options,
            self._narrowing,
            lambda hit: accepts(self._filters, to_node(hit)),
        )
        return [NodeWithScore(node=to_node(hit), score=hit["score"]) for hit in hits]

    async def _aretrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        return await self._async_client.run(self._retrieve, query_bundle)

"""The keyword leg of a Haystack pipeline."""

from typing import Any, Self

from haystack import Document, component, default_from_dict, default_to_dict
from haystack.document_stores.types import FilterPolicy, apply_filter_policy

from bm25_service.client.types import RetrievalOptions
from haystack_integrations.document_stores.bm25_service import BM25ServiceDocumentStore


@component
class BM25ServiceRetriever:
    """`options` are keys of a query. `filter_policy` says whether a run's filters replace or join these."""

    def __init__(
        self,
        document_store: BM25ServiceDocumentStore,
        filters: dict[str, Any] | None = None,
        top_k: int = 10,
        filter_policy: FilterPolicy | str = FilterPolicy.REPLACE,
        options: RetrievalOptions | None = None,
    ) -> None:
        self.document_store = document_store
        self.filters = filters
        self.top_k = top_k
        self.filter_policy = FilterPolicy(filter_policy)
        self.options = options or RetrievalOptions()

    def to_dict(self) -> dict[str, Any]:
        return default_to_dict(
            self,
            document_store=self.document_store,
            filters=self.filters,
            top_k=self.top_k,
            filter_policy=self.filter_policy.value,
            options=self.options,
        )

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        return default_from_dict(cls, data)

    @component.output_types(documents=list[Document])
    def run(
        self, query: str, filters: dict[str, Any] | None = None, top_k: int | None = None
    ) -> dict[str, list[Document]]:
        return {"documents": self.document_store.search(query, **self._arguments(filters, top_k))}

    @component.output_types(documents=list[Document])
    async def run_async(
        self, query: str, filters: dict[str, Any] | None = None, top_k: int | None = None
    ) -> dict[str, list[Document]]:
        return {"documents": await self.document_store.search_async(query, **self._arguments(filters, top_k))}

    def _arguments(self, filters: dict[str, Any] | None, top_k: int | None) -> dict[str, Any]:
        filters = apply_filter_policy(self.filter_policy, self.filters, filters)
        return dict(filters=filters, top_k=self.top_k if top_k is None else top_k, **self.options)

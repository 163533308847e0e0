"""A LangChain retriever and document index. Needs `langchain-core`."""

from collections.abc import Mapping, Sequence
from typing import Any

from langchain_core.documents import Document
from langchain_core.indexing import DeleteResponse, DocumentIndex, UpsertResponse
from langchain_core.retrievers import BaseRetriever
from pydantic import ConfigDict, Field, field_validator

from .async_client import AsyncClient, sync_client
from .client import Client
from .encoding import without_none
from .selecting import id_batches, refuse_facets, with_context
from .types import NewDocument


class BM25ServiceRetriever(BaseRetriever):
    """Searches a corpus. `invoke` takes `k` and any key of a query, which override those given here."""

    model_config = ConfigDict(extra="forbid")  # a misplaced `filter=` must not be dropped in silence

    corpus: str
    client: Client = Field(default_factory=Client, exclude=True)
    k: int = 4
    search_kwargs: dict[str, Any] = Field(default_factory=dict)

    _takes_either_client = field_validator("client", mode="before")(sync_client)

    @property
    def async_client(self) -> AsyncClient:
        return AsyncClient.sharing(self.client)

    def _get_relevant_documents(self, query: str, *, run_manager: object, **kwargs: Any) -> list[Document]:
        result = self.client.query(self.corpus, query, **self._options(kwargs))
        return [_from_service(with_context(hit)) for hit in result["hits"]]

    async def _aget_relevant_documents(
        self, query: str, *, run_manager: object, **kwargs: Any
    ) -> list[Document]:
        result = await self.async_client.query(self.corpus, query, **self._options(kwargs))
        return [_from_service(with_context(hit)) for hit in result["hits"]]

    def _options(self, of_call: Mapping[str, Any]) -> dict[str, Any]:
        """None overrides nothing, so a call's `filter=None` does not lift the retriever's own filter."""
        options: dict[str, Any] = {"include": ["text", "metadata"], "top_k": self.k}
        for given in (self.search_kwargs, of_call):
            options |= {"top_k" if key == "k" else key: value for key, value in without_none(given).items()}
        refuse_facets(options)
        return options


class BM25ServiceIndex(BM25ServiceRetriever, DocumentIndex):
    """A retriever that also writes, so that LangChain's `index` can keep a corpus in step with its source."""

    def upsert(self, items: Sequence[Document], /, **kwargs: Any) -> UpsertResponse:
        written = self.client.add_documents(self.corpus, map(_to_service, items))
        return UpsertResponse(succeeded=written["ids"], failed=[])

    def delete(self, ids: list[str] | None = None, **kwargs: Any) -> DeleteResponse:
        if ids is None:
            raise ValueError("Give the ids to delete.")
        deleted = sum(self.client.delete_documents(self.corpus, ids=batch) for batch in id_batches(ids))
        return DeleteResponse(num_deleted=deleted)

    def get(self, ids: Sequence[str], /, **kwargs: Any) -> list[Document]:
        found = {
            document["id"]: document
            for batch in id_batches(ids)
            for document in self.client.iter_documents(self.corpus, ids=batch)
        }
        return [_from_service(found[id]) for id in ids if id in found]

    async def aupsert(self, items: Sequence[Document], /, **kwargs: Any) -> UpsertResponse:
        return await self.async_client.run(self.upsert, items, **kwargs)

    async def adelete(self, ids: list[str] | None = None, **kwargs: Any) -> DeleteResponse:
        return await self.async_client.run(self.delete, ids, **kwargs)

    async def aget(self, ids: Sequence[str], /, **kwargs: Any) -> list[Document]:
        return await self.async_client.run(self.get, ids, **kwargs)


def _to_service(document: Document) -> NewDocument:
    return {"id": document.id, "text": document.page_content, "metadata": document.metadata}


def _from_service(found: Mapping[str, Any]) -> Document:
    return Document(id=found["id"], page_content=found["text"], metadata=found.get("metadata", {}))

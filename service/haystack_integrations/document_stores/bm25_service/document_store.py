"""A corpus as a Haystack document store."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, Self, Unpack

from haystack import Document, default_from_dict, default_to_dict
from haystack.document_stores.errors import DuplicateDocumentError
from haystack.document_stores.types import DuplicatePolicy
from haystack.utils import Secret

from bm25_service.client import DEFAULT_URL, LOCAL_KEY, AsyncClient, Client, ConflictError
from bm25_service.client.selecting import accepted_hits, id_batches
from bm25_service.client.types import Document as StoredDocument
from bm25_service.client.types import NewDocument, OnDuplicate, QueryOptions, Settings

from .filters import Filters, accepts, check_not_empty, named_ids, narrow, raising_filter_errors

_KEY_FROM_ENVIRONMENT = Secret.from_env_var(["BM25_API_KEY", "BM25_READ_KEY"], strict=False)
_ON_DUPLICATE: dict[DuplicatePolicy, OnDuplicate] = {
    DuplicatePolicy.NONE: "replace",
    DuplicatePolicy.OVERWRITE: "replace",
    DuplicatePolicy.SKIP: "skip",
    DuplicatePolicy.FAIL: "fail",
}


class BM25ServiceDocumentStore:
    """Keeps the id, content and meta of documents, and no embeddings or blobs.

    The first use creates the corpus with `settings`, or checks that the one that exists has them.
    """

    def __init__(
        self,
        corpus: str,
        url: str = DEFAULT_URL,
        api_key: Secret = _KEY_FROM_ENVIRONMENT,
        settings: Settings | None = None,
    ) -> None:
        if not isinstance(api_key, Secret):  # a string would be written into saved pipelines
            raise TypeError("api_key must be a Secret, such as Secret.from_env_var('BM25_API_KEY').")
        self.corpus = corpus
        self.url = url
        self.api_key = api_key
        self.settings = settings or Settings()

    @cached_property
    def _async_client(self) -> AsyncClient:
        fallback = LOCAL_KEY if self.api_key == _KEY_FROM_ENVIRONMENT else None
        return AsyncClient(self.url, self.api_key.resolve_value() or fallback)

    @cached_property
    def _client(self) -> Client:
        """Connects late, so that a pipeline can be built or loaded while the service is down."""
        client = self._async_client.sync
        client.get_or_create_corpus(self.corpus, **self.settings)
        return client

    def to_dict(self) -> dict[str, Any]:
        return default_to_dict(
            self, corpus=self.corpus, url=self.url, api_key=self.api_key, settings=self.settings
        )

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        return default_from_dict(cls, data)

    def count_documents(self) -> int:
        return self._client.get_corpus(self.corpus)["documents"]

    @raising_filter_errors()
    def filter_documents(self, filters: Filters | None = None) -> list[Document]:
        return list(map(_from_service, self._select(filters)))

    @raising_filter_errors()
    def search(
        self, query: str, filters: Filters | None = None, **options: Unpack[QueryOptions]
    ) -> list[Document]:
        """The hits for a query, with their BM25 scores. A `filter` binds as well as `filters`."""
        hits = accepted_hits(
            self._client,
            self.corpus,
            query,
            options,
            narrow(filters),
            lambda hit: accepts(filters, _from_service(hit)),
        )
        return list(map(_from_service, hits))

    def write_documents(
        self, documents: list[Document], policy: DuplicatePolicy = DuplicatePolicy.NONE
    ) -> int:
        """Without a policy, a document replaces one with the same id."""
        checked = [_to_service(document) for document in documents]
        try:
            written = self._client.add_documents(self.corpus, checked, _ON_DUPLICATE[policy])
        except ConflictError as error:
            raise DuplicateDocumentError(error.detail) from error
        return written["added"] + written["replaced"]

    def delete_documents(self, document_ids: list[str]) -> None:
        self._delete(document_ids)

    def delete_all_documents(self) -> None:
        self._client.delete_documents(self.corpus, all=True)

    @raising_filter_errors()
    def delete_by_filter(self, filters: Filters) -> int:
        check_not_empty(filters)
        return self._delete([document["id"] for document in self._select(filters)])

    @raising_filter_errors()
    def update_by_filter(self, filters: Filters, meta: dict[str, Any]) -> int:
        """Set the keys of `meta`, as `dict.update` does."""
        check_not_empty(filters)
        selected = list(self._select(filters))
        if any(value is None or isinstance(value, dict) for value in meta.values()):
            # A merge patch would remove the key or merge the object, so the documents are written anew.
            updated = [{**document, "metadata": {**document["metadata"], **meta}} for document in selected]
            return len(self._client.add_documents(self.corpus, updated)["ids"])
        batches = id_batches(document["id"] for document in selected)
        return sum(self._client.update_metadata(self.corpus, meta, ids=batch) for batch in batches)

    def _select(self, filters: Filters | None) -> Iterator[StoredDocument]:
        narrowed = narrow(filters).filter
        ids = named_ids(filters)
        for batch in [None] if ids is None else id_batches(ids):
            for document in self._client.iter_documents(self.corpus, ids=batch, filter=narrowed):
                if accepts(filters, _from_service(document)):
                    yield document

    def _delete(self, ids: list[str]) -> int:
        return sum(self._client.delete_documents(self.corpus, ids=batch) for batch in id_batches(ids))

    async def count_documents_async(self) -> int:
        return await self._async_client.run(self.count_documents)

    async def filter_documents_async(self, filters: Filters | None = None) -> list[Document]:
        return await self._async_client.run(self.filter_documents, filters)

    async def search_async(
        self, query: str, filters: Filters | None = None, **options: Unpack[QueryOptions]
    ) -> list[Document]:
        return await self._async_client.run(self.search, query, filters, **options)

    async def write_documents_async(
        self, documents: list[Document], policy: DuplicatePolicy = DuplicatePolicy.NONE
    ) -> int:
        return await self._async_client.run(self.write_documents, documents, policy)

    async def delete_documents_async(self, document_ids: list[str]) -> None:
        await self._async_client.run(self.delete_documents, document_ids)


def _to_service(document: Document) -> NewDocument:
    if not isinstance(document, Document) or document.content is None:
        raise ValueError(f"Expected a Document with text content, not {document!r}.")
    return {"id": document.id, "text": document.content, "metadata": document.meta}


def _from_service(found: Mapping[str, Any]) -> Document:
    return Document(
        id=found["id"], content=found["text"], meta=found.get("metadata", {}), score=found.get("score")
    )

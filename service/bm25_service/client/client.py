"""One small method for each endpoint. A new one also needs its line in `AsyncClient`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, Self, Unpack, cast
from urllib.parse import quote

from .batches import BATCH_BYTES, BATCH_DOCUMENTS, batches, renumber, request_body, with_ids
from .errors import ClientError, ConflictError, NotFoundError, ServiceError
from .settings import check_settings
from .transport import LOCAL_KEY, LocalKey, Transport
from .types import (
    Access,
    AccessToken,
    Analyzer,
    Corpus,
    CorpusSummary,
    Document,
    Evaluation,
    Explanation,
    Filter,
    Fusion,
    HybridResult,
    Id,
    Judgment,
    NewDocument,
    OnDuplicate,
    Page,
    Query,
    QueryOptions,
    RankingOptions,
    Reranked,
    Result,
    Selection,
    Settings,
    SparseVector,
    StoredPart,
    StudyOptions,
    Token,
    Tuning,
    VectorHit,
    Written,
)

DEFAULT_URL = "http://127.0.0.1:8000"
PAGE_SIZE = 1000


class Client:
    """A connection to a running service. `timeout` is in seconds, for each attempt.

    Without `api_key`, a service that `serve` runs on this user's data folder gets the key that it made,
    and any other gets none. `api_key=None` sends none at all.

    A request that meets a busy service or a broken connection is sent up to `retries` more times, where
    that is safe. The counts in the answer to a write are those of its last attempt.

    An option that is None is left out, except where None overrides a corpus's default: in `feedback`,
    `delta`, `group_by`, `group_size`, `recency`, `context` and `facets`.
    """

    def __init__(
        self,
        url: str = DEFAULT_URL,
        api_key: str | LocalKey | None = LOCAL_KEY,
        timeout: float | None = 300,
        retries: int = 3,
    ) -> None:
        self._transport = Transport(url, api_key, timeout, retries)
        self._call = self._transport.call

    def close(self) -> None:
        self._transport.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def is_ready(self) -> bool:
        """Whether the service would answer a query now."""
        try:
            self._call("GET", "/readyz", repeatable=False)  # asked once, since "no" is an answer
        except ClientError:
            return False
        return True

    # Corpora. A second attempt to create or delete one would fail because the first succeeded.

    def create_corpus(self, name: str, **settings: Unpack[Settings]) -> Corpus:
        return cast(Corpus, self._call("POST", "/v1/corpora", {"name": name, **settings}, repeatable=False))

    def get_or_create_corpus(self, name: str, **settings: Unpack[Settings]) -> Corpus:
        """A corpus that exists is never changed. If it lacks one of `settings`, that is a `ConflictError`."""
        try:
            corpus = self.get_corpus(name)  # read first, which a read-only key may do
        except NotFoundError:
            with suppress(ConflictError):
                return self.create_corpus(name, **settings)
            corpus = self.get_corpus(name)
        check_settings(corpus, settings)
        return corpus

    def list_corpora(self) -> list[CorpusSummary]:
        return cast(list[CorpusSummary], self._call("GET", "/v1/corpora")["corpora"])

    def get_corpus(self, name: str) -> Corpus:
        return cast(Corpus, self._call("GET", _path(name)))

    def update_corpus(self, name: str, **settings: Unpack[Settings]) -> Corpus:
        """Merge `defaults` and replace `fields`. The service reindexes where it has to."""
        return cast(Corpus, self._call("PATCH", _path(name), settings))

    def delete_corpus(self, name: str) -> None:
        self._call("DELETE", _path(name), repeatable=False)

    def swap(self, name: str, other: str) -> Corpus:
        """Exchange the names of two corpora in one step, and return the one that then has `name`."""
        # A second attempt could swap them back.
        return cast(Corpus, self._call("POST", _path(name, "swap"), {"with": other}, repeatable=False))

    # Tokens

    def create_token(
        self,
        corpora: Sequence[str],
        access: Access = "read",
        *,
        filter: Filter | None = None,
        expires_in: int = 3600,
    ) -> AccessToken:
        """A token to pass as another client's `api_key`. In a name, `*` stands for any characters.

        With a `filter` it only reads, and its holder sees nothing of the other documents.
        """
        body = {"corpora": corpora, "access": access, "filter": filter, "expires_in": expires_in}
        return cast(AccessToken, self._call("POST", "/v1/tokens", body))

    # Documents. Ids travel in bodies, because a path cannot carry an id such as "..".

    def add_documents(
        self,
        corpus: str,
        documents: Iterable[NewDocument],
        on_duplicate: OnDuplicate = "replace",
        *,
        replace: Filter | None = None,
    ) -> Written:
        """Write any number of documents with `add_in_batches`, and sum up its answers.

        With `replace`, they go in one request, whose commit also deletes all others that pass that filter.
        """
        if replace is not None:
            body = {"documents": list(with_ids(documents)), "on_duplicate": on_duplicate, "replace": replace}
            path = _path(corpus, "documents")
            return cast(Written, self._call("POST", path, body, repeatable=on_duplicate != "fail"))
        total = Written(ids=[], added=0, replaced=0, skipped=0)
        for written in self.add_in_batches(corpus, documents, on_duplicate):
            total["ids"] += written["ids"]
            total["added"] += written["added"]
            total["replaced"] += written["replaced"]
            total["skipped"] += written["skipped"]
        return total

    def add_in_batches(
        self,
        corpus: str,
        documents: Iterable[NewDocument],
        on_duplicate: OnDuplicate = "replace",
        *,
        max_documents: int = BATCH_DOCUMENTS,
        max_bytes: int = BATCH_BYTES,
    ) -> Iterator[Written]:
        """Write a batch for each step of the iteration, in flat memory, and yield its answer.

        A batch is all or nothing, and those before a failed one stay. The pointers of an error count
        from the start of `documents`.
        """
        repeatable = on_duplicate != "fail"  # or a second attempt would collide with the first
        accepted = 0
        try:
            for batch in batches(with_ids(documents), max_documents, max_bytes):
                body = request_body(batch, on_duplicate)
                yield self._call("POST", _path(corpus, "documents"), body, repeatable=repeatable)
                accepted += len(batch)
        except ClientError as error:
            if isinstance(error, ServiceError):
                renumber(error.errors, accepted)
            error.add_note(f"The service had accepted the first {accepted} documents.")
            raise

    def get_document(self, corpus: str, id: Id) -> Document:
        for document in self.fetch(corpus, ids=[id])["documents"]:
            return document
        detail = f"Corpus {corpus!r} has no document {id!r}."
        raise NotFoundError({"status": 404, "code": "document_not_found", "detail": detail})

    def fetch(
        self,
        corpus: str,
        *,
        ids: Sequence[Id] | None = None,
        filter: Filter | None = None,
        limit: int | None = None,
        cursor: str | None = None,
        include: Sequence[StoredPart] | None = None,
        facets: Sequence[str] | None = None,
        facet_size: int | None = None,
    ) -> Page:
        """One page of documents, in write order."""
        body = {"ids": ids, "filter": filter, "limit": limit, "cursor": cursor, "include": include}
        body |= {"facets": facets, "facet_size": facet_size}
        return cast(Page, self._call("POST", _path(corpus, "fetch"), body))

    def iter_documents(
        self,
        corpus: str,
        *,
        ids: Sequence[Id] | None = None,
        filter: Filter | None = None,
        include: Sequence[StoredPart] | None = None,
        page_size: int = PAGE_SIZE,
    ) -> Iterator[Document]:
        """The documents of every page."""
        cursor = None
        while True:
            page = self.fetch(corpus, ids=ids, filter=filter, limit=page_size, cursor=cursor, include=include)
            yield from page["documents"]
            if (cursor := page["cursor"]) is None:
                return

    def delete_documents(self, corpus: str, **selection: Unpack[Selection]) -> int:
        return cast(int, self._call("POST", _path(corpus, "delete"), selection)["deleted"])

    def purge(self, corpus: str) -> Corpus:
        """Wait until nothing of the deleted and replaced documents is left in the service's data folder."""
        return cast(Corpus, self._call("POST", _path(corpus, "purge")))

    def update_metadata(
        self, corpus: str, metadata: Mapping[str, Any], **selection: Unpack[Selection]
    ) -> int:
        """Apply a JSON merge patch, in which None removes a key, and count the documents updated."""
        body = {"metadata": metadata, **selection}
        return cast(int, self._call("POST", _path(corpus, "update-metadata"), body)["updated"])

    # Search

    def query(self, corpus: str, text: str, **options: Unpack[QueryOptions]) -> Result:
        return cast(Result, self._call("POST", _path(corpus, "query"), {"query": text, **options}))

    def explain(self, corpus: str, text: str, **options: Unpack[QueryOptions]) -> Explanation:
        """Where a query ranks each of the documents in `ids`, or why it does not find them."""
        return cast(Explanation, self._call("POST", _path(corpus, "explain"), {"query": text, **options}))

    def batch(self, corpus: str, queries: Iterable[Query]) -> list[Result]:
        """Answer several queries from one snapshot of the corpus."""
        body = {"queries": list(queries)}
        return cast(list[Result], self._call("POST", _path(corpus, "batch"), body)["results"])

    def analyze(self, corpus: str, text: str, *, case_sensitive: bool | None = None) -> list[Token]:
        body = {"text": text, "case_sensitive": case_sensitive}
        return cast(list[Token], self._call("POST", _path(corpus, "analyze"), body)["tokens"])

    def score(
        self,
        text: str,
        documents: Sequence[NewDocument],
        *,
        analyzer: Analyzer | None = None,
        **options: Unpack[QueryOptions],
    ) -> Result:
        """Rank `documents` as a corpus of their own, and store nothing."""
        body = {"query": text, "documents": documents, "analyzer": analyzer, **options}
        return cast(Result, self._call("POST", "/v1/score", body))

    # Beside a vector store

    def hybrid(
        self,
        corpus: str,
        text: str,
        vector_hits: Iterable[VectorHit] | Iterable[Id],
        *,
        alpha: float | None = None,
        fusion: Fusion | None = None,
        candidates: int | None = None,
        **options: Unpack[QueryOptions],
    ) -> HybridResult:
        """Fuse a vector store's hits with the keyword hits. `alpha` is the weight of the former."""
        fusing = {"alpha": alpha, "fusion": fusion, "candidates": candidates}
        body = {"query": text, "vector_hits": list(vector_hits), **fusing, **options}
        return cast(HybridResult, self._call("POST", _path(corpus, "hybrid"), body))

    def rerank(
        self, text: str, documents: Sequence[str], *, corpus: str | None = None, top_n: int | None = None
    ) -> list[Reranked]:
        """The positions of `documents`, best first, by the analyzer and statistics of `corpus` if given."""
        body = {"query": text, "documents": documents, "model": corpus, "top_n": top_n}
        return cast(list[Reranked], self._call("POST", "/v2/rerank", body)["results"])

    def document_vectors(
        self, corpus: str, ids: Sequence[Id], **options: Unpack[RankingOptions]
    ) -> list[SparseVector]:
        """Sparse vectors whose dot products with `query_vectors` are BM25 scores."""
        return self._vectors(corpus, {"ids": ids, **options})

    def query_vectors(
        self, corpus: str, texts: Sequence[str], **options: Unpack[RankingOptions]
    ) -> list[SparseVector]:
        return self._vectors(corpus, {"queries": texts, **options})

    def _vectors(self, corpus: str, body: Mapping[str, object]) -> list[SparseVector]:
        return cast(list[SparseVector], self._call("POST", _path(corpus, "vectors"), body)["vectors"])

    # Relevance

    def evaluate(
        self, corpus: str, judgments: Iterable[Judgment], **options: Unpack[StudyOptions]
    ) -> Evaluation:
        body = {"judgments": list(map(_with_text_ids, judgments)), **options}
        return cast(Evaluation, self._call("POST", _path(corpus, "evaluate"), body, slow=True))

    def tune(
        self,
        corpus: str,
        judgments: Iterable[Judgment],
        *,
        apply: bool = False,
        **start: Unpack[StudyOptions],
    ) -> Tuning:
        """Search for the settings that rank best, however long that takes, beginning at `start`.

        `apply` makes them the corpus's defaults if they gain on held-out queries.
        """
        body = {"judgments": list(map(_with_text_ids, judgments)), "apply": apply, **start}
        # After an attempt that applied its result, a second would report no gain.
        return cast(Tuning, self._call("POST", _path(corpus, "tune"), body, repeatable=not apply, slow=True))


def _path(corpus: str, *endpoint: str) -> str:
    return "/".join(["/v1/corpora", quote(corpus, safe="", errors="replace"), *endpoint])


def _with_text_ids(judgment: Judgment) -> Mapping[str, object]:
    """Grades are keyed by id. `json` converts no keys, so it would refuse a UUID or a numpy integer there."""
    match judgment:
        case {"relevant": Mapping() as grades}:
            return {**judgment, "relevant": {str(id): grade for id, grade in grades.items()}}
    return judgment

"""What a server must do to be compared, and the service doing it."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple, Protocol, Self

import psutil

from benchmarks.peers.figures import OURS
from benchmarks.peers.plan import CORPUS, TITLED
from benchmarks.service import Connection, Running, wait_until_merged
from bm25_service.documents import Json
from tests.support.server import Server


class Search(NamedTuple):
    """A query for the best hits with their text and metadata, in no server's own language."""

    text: str
    corpus: str = CORPUS  # the titled one is searched with BM25F
    explain: bool = False
    tenant: str | None = None
    since: int | None = None
    phrase: str | None = None
    facet: str | None = None  # a metadata key, as the next one is
    group_by: str | None = None
    typos: bool = False
    all_words: bool = False
    count: bool = False
    top_k: int = 10


class Request(NamedTuple):
    path: str
    body: Json


class Contender(Running, Protocol):
    name: str
    port: int

    def create(self, corpus: str) -> None: ...

    def drop(self, corpus: str) -> None: ...

    def load(self, corpus: str, lines: Iterable[bytes]) -> None:
        """Each request is durable when answered, and all can be found on return."""

    def merge(self, corpus: str) -> None:
        """Return once the corpus is in its best shape for queries."""

    def search(self, search: Search) -> Request: ...

    def write(self, passage: Json) -> Request:
        """Durable, and visible to the next query."""

    def ids(self, answer: Any) -> list[str]: ...


class Service:
    """With its default settings, request logs included."""

    name = OURS

    def __init__(self, data_dir: Path) -> None:
        self.data_dir = data_dir

    def __enter__(self) -> Self:
        self._start(workers=2)
        return self

    def __exit__(self, *_: object) -> None:
        self.server.__exit__()

    def restart(self, workers: int) -> None:
        self.server.__exit__()
        self._start(workers)

    def _start(self, workers: int) -> None:
        self.server = Server(self.data_dir, workers=workers)
        self.port = self.server.port
        try:
            self.server.start()
        except BaseException:
            self.server.kill()
            raise

    def processes(self) -> list[psutil.Process]:
        return self.server.processes()

    def create(self, corpus: str) -> None:
        Connection(self.port).post("", {"name": corpus, "fields": ["title"] if corpus == TITLED else []})

    def drop(self, corpus: str) -> None:
        Connection(self.port).send(f"/{corpus}", b"", method="DELETE")

    def load(self, corpus: str, lines: Iterable[bytes]) -> None:
        Connection(self.port).load(corpus, lines)

    def merge(self, corpus: str) -> None:
        wait_until_merged(self)

    def search(self, search: Search) -> Request:
        body: Json = {"query": search.text}
        if not search.explain:
            body["include"] = ["text", "fields", "metadata"]
        if search.corpus == TITLED:
            body["fields"] = ["title^2", "text"]
        if search.tenant:
            body["filter"] = {"tenant": search.tenant}
        if search.since:
            body["filter"] = {"year": {"$gte": search.since}}
        if search.phrase:
            body["phrases"] = [search.phrase]
        if search.facet:
            body["facets"] = [search.facet]
        if search.group_by:
            body["group_by"] = search.group_by
        if search.typos:
            body["typos"] = True
        if search.all_words:
            body["operator"] = "and"
        if search.count:
            body["count"] = True
        if search.top_k != 10:
            body["top_k"] = search.top_k
        return Request(f"/v1/corpora/{search.corpus}/query", body)

    def write(self, passage: Json) -> Request:
        return Request(f"/v1/corpora/{CORPUS}/documents", {"documents": [passage]})

    def ids(self, answer: Any) -> list[str]:
        return [hit["id"] for hit in answer["hits"]]

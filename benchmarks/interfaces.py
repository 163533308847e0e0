"""How long a caller waits for each feature: over plain HTTP, in the Python client and on the command line."""

import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import count, islice
from statistics import median
from typing import Any

from benchmarks.inputs import Inputs
from benchmarks.measuring import print_table
from benchmarks.service import Connection, wait_until_merged
from benchmarks.variations import with_places_and_dates
from bm25_service.client import Client
from tests.support.server import Server, command

_KEY = "k" * 32
_CALLS = 100
_SLOW_CALLS = 3  # of a command, or a purge
_QUERY_OPTIONS: dict[str, tuple[dict[str, Any], list[str]]] = {
    "A plain query": ({}, []),
    "`typos`": ({"typos": True}, ["--typos"]),
    "`synonyms`": ({"synonyms": [["who", "which person"]]}, ["--synonyms", "who,which person"]),
    "`group_by`": ({"group_by": "file"}, ["--group-by", "file"]),
    "`context`": ({"context": {"by": "file"}}, ["--context", "by=file"]),
    "`facets`": ({"facets": ["source"]}, ["--facet", "source"]),
    "`recency`": ({"recency": {"key": "updated"}}, ["--recency", "updated"]),
}

Call = Callable[[str], object]  # it gets the text of a query, which most have no use for
Row = tuple[str, ...]


def run(inputs: Inputs) -> None:
    with (
        tempfile.TemporaryDirectory(dir=inputs.work) as folder,
        Server(folder, api_key=_KEY, no_auth=False) as server,
        Client(server.url, _KEY) as client,
    ):
        for name in ("c", "other"):
            client.create_corpus(name)
            Connection(server, key=_KEY).load(name, with_places_and_dates(inputs))
        wait_until_merged(server)
        interfaces = _Interfaces(server, client, inputs.queries())
        rows = [*interfaces.searches(), *interfaces.changes(list(islice(inputs.passages(), 10)))]
        print_table(("Median ms", "HTTP", "Client", "Command line"), *rows)


class _Interfaces:
    def __init__(self, server: Server, client: Client, queries: Sequence[str]) -> None:
        self._url = server.url
        self._post = Connection(server, prefix="/v1", key=_KEY).post
        self._client = client
        self._queries = queries

    def searches(self) -> Iterator[Row]:
        for name, (options, flags) in _QUERY_OPTIONS.items():
            yield self._query(name, options, flags)
        yield self._row(
            "`explain`",
            lambda text: self._post("/corpora/c/explain", {"query": text, "ids": ["p7"]}),
            lambda text: self._client.explain("c", text, ids=["p7"]),
            lambda text: self._command("query", "c", text, "--id", "p7"),
        )

    def changes(self, documents: list[Any]) -> Iterator[Row]:
        yield self._row(
            "Making a token",
            lambda _: self._post("/tokens", {"corpora": ["c"], "access": "read", "expires_in": 60}),
            lambda _: self._client.create_token(["c"]),
            lambda _: self._command("token", "c"),
        )
        yield self._row(
            "`swap`",
            lambda _: self._post("/corpora/c/swap", {"with": "other"}),
            lambda _: self._client.swap("c", "other"),
            lambda _: self._command("swap", "c", "other"),
        )
        file = {"file": "f0"}
        documents = [each | {"metadata": file} for each in documents]
        yield self._row(
            "`replace`, of ten passages",
            lambda _: self._post("/corpora/c/documents", {"documents": documents, "replace": file}),
            lambda _: self._client.add_documents("c", documents, replace=file),
        )
        ids = (f"p{number}" for number in count(1000))
        yield self._row(
            "`purge`, after one delete",
            lambda _: self._post("/corpora/c/purge", {}),
            lambda _: self._client.purge("c"),
            lambda _: self._command("purge", "c"),
            prepare=lambda: self._client.delete_documents("c", ids=[next(ids)]),
        )

    def _query(self, name: str, options: dict[str, Any], flags: list[str]) -> Row:
        return self._row(
            name,
            lambda text: self._post("/corpora/c/query", {"query": text, **options}),
            lambda text: self._client.query("c", text, **options),
            lambda text: self._command("query", "c", text, *flags),
        )

    def _command(self, *arguments: str) -> None:
        command(*arguments, "--url", self._url, BM25_API_KEY=_KEY).check_returncode()

    def _row(
        self,
        name: str,
        over_http: Call,
        in_client: Call,
        by_command: Call | None = None,
        prepare: Callable[[], object] | None = None,
    ) -> Row:
        def timed(call: Call, calls: int) -> str:
            seconds = []
            for text in self._queries[:calls]:
                if prepare:
                    prepare()
                started = time.perf_counter()
                call(text)
                seconds.append(time.perf_counter() - started)
            return f"{1000 * median(seconds):,.1f}"

        calls = _SLOW_CALLS if prepare else _CALLS
        last = timed(by_command, _SLOW_CALLS) if by_command else ""
        return name, timed(over_http, calls), timed(in_client, calls), last

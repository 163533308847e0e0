"""The cases of the `isolation` benchmark. Each returns the statuses that its own requests got."""

import socket
import time
from collections import Counter
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import NamedTuple

import msgspec

from bm25_service.documents import Json

LARGE = "large"  # the corpus of the passages


class Target(NamedTuple):
    port: int
    data_dir: Path

    def call(self, path: str, body: Json | None = None, method: str = "POST", seconds: float = 600) -> str:
        """The answer's status. The caller goes away after `seconds`."""
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=seconds)) as connection:
            try:
                connection.request(method, f"/v1/corpora{path}", msgspec.json.encode(body) if body else None)
                response = connection.getresponse()
                response.read()
            except TimeoutError:
                return "gave up"
            except (OSError, HTTPException):
                return "cut off"
        return str(response.status)

    def create(self, name: str, *texts: str) -> None:
        self.call("", {"name": name})
        for text in texts:
            self.call(f"/{name}/documents", {"documents": [text]})


class Case(NamedTuple):
    run: Callable[[Target], str]
    prepare: Callable[[Target], object] = lambda _: None  # this is not measured


def _prose(size: int) -> str:
    sentence = "The quick brown fox jumps over a lazy dog near the river bank. "
    return sentence * (size // len(sentence))


def _tally(statuses: Iterable[str]) -> str:
    counts = Counter(statuses).items()
    return ", ".join(f"{status} ({count}x)" if count > 1 else status for status, count in counts)


def _add_long_documents(target: Target) -> None:
    target.create("long", *[_prose(1_000_000)] * 10)
    target.create("longest", _prose(20_000_000))


def _long_documents(target: Target) -> str:
    """Plain queries, highlights and feedback, on ten documents of 1 MB and on one of 20 MB."""
    options: list[Json] = [{}, {"include": ["highlights"]}, {"feedback": {}, "include": []}]
    return _tally(
        target.call(f"/{name}/query", {"query": "fox", **each})
        for name in ("long", "longest")
        for each in options
    )


def _long_phrase(target: Target) -> str:
    """A phrase of 60,000 words that nearly matches everywhere, and four longer ones whose callers go."""

    def ask(words: int, seconds: float) -> str:
        body = {"query": "0", "phrases": ["0 " * words + "1 0"], "include": []}
        return target.call("/zeros/query", body, seconds=seconds)

    statuses = [ask(60_000, 600)]
    with ThreadPoolExecutor(4) as threads:
        statuses += threads.map(ask, [200_000] * 4, [0.5] * 4)
    time.sleep(1)
    return _tally(statuses)


def _many_phrases(target: Target) -> str:
    """1,000 phrases, and 1,000 to exclude."""
    phrases = [f"the {number}" for number in range(1000)]
    exclude = [f"of {number}" for number in range(1000)]
    return target.call(f"/{LARGE}/query", {"query": "the", "phrases": phrases, "exclude": exclude})


def _unread_answers(target: Target) -> str:
    """150 callers ask for 10,000 hits, and read no more than the status."""
    body = msgspec.json.encode({"query": "the of a", "top_k": 10_000})
    head = (
        f"POST /v1/corpora/{LARGE}/query HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n"
    )
    with ExitStack() as stack:
        address = ("127.0.0.1", target.port)
        callers = [stack.enter_context(socket.create_connection(address, 600)) for _ in range(150)]
        for caller in callers:
            caller.sendall(head.encode() + body)
        return _tally(sorted(caller.recv(12)[9:].decode() or "cut off" for caller in callers))


def _rebuild(target: Target) -> str:
    """Every segment is removed, and the large corpus gets eight queries and eight writes."""
    for segment in list(target.data_dir.rglob("*.segment")):
        segment.unlink(missing_ok=True)
    paths = [f"/{LARGE}/query", f"/{LARGE}/documents"] * 8
    bodies: list[Json] = [{"query": "fox"}, {"documents": ["fox"]}] * 8
    with ThreadPoolExecutor(len(paths)) as threads:
        return _tally(threads.map(target.call, paths, bodies))


def _fetch_after_writes(target: Target) -> str:
    """Six times, a document is replaced and a page is fetched."""
    statuses = []
    for _ in range(6):
        statuses.append(target.call(f"/{LARGE}/documents", {"documents": [{"id": "p1", "text": "fox"}]}))
        statuses.append(target.call(f"/{LARGE}/fetch", {"limit": 10}))
    return _tally(statuses)


def _distinct_words(target: Target) -> str:
    """A document of 25 MB whose words all differ, then a small write and the document's delete."""
    text = " ".join(f"w{number:07}" for number in range(25_000_000 // 9))
    statuses = [
        target.call("/words/documents", {"documents": [{"id": "a", "text": text}]}),
        target.call("/words/documents", {"documents": ["fox"]}),
        target.call("/words/delete", {"ids": ["a"]}),
    ]
    return ", ".join(statuses)


def _mass_update(target: Target) -> str:
    """The metadata of most passages is patched."""
    body = {"filter": {"year": {"$ne": 2015}}, "metadata": {"seen": True}}
    return target.call(f"/{LARGE}/update-metadata", body)


def _delete_and_purge(target: Target) -> str:
    """Some years' passages are deleted and purged, with a query after each of the two."""
    statuses = [
        target.call(f"/{LARGE}/delete", {"filter": {"year": {"$in": [2015, 2016]}}}),
        target.call(f"/{LARGE}/query", {"query": "fox"}),
        target.call(f"/{LARGE}/purge"),
        target.call(f"/{LARGE}/query", {"query": "fox"}),
    ]
    return _tally(statuses)


def _drop(target: Target) -> str:
    """The large corpus is dropped. The probes go on while its rows are being removed."""
    status = target.call(f"/{LARGE}", method="DELETE")
    time.sleep(15)
    return status


# They run in this order, since the last three use up the large corpus.
CASES = {
    "long-documents": Case(_long_documents, _add_long_documents),
    "long-phrase": Case(_long_phrase, lambda target: target.create("zeros", "1 " + "0 " * 1_000_000)),
    "many-phrases": Case(_many_phrases),
    "unread-answers": Case(_unread_answers),
    "rebuild": Case(_rebuild),
    "fetch-after-writes": Case(_fetch_after_writes),
    "distinct-words": Case(_distinct_words, lambda target: target.create("words")),
    "mass-update": Case(_mass_update),
    "delete-and-purge": Case(_delete_and_purge),
    "drop": Case(_drop),
}

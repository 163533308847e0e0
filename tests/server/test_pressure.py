"""Slow, greedy and many clients."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
import requests

from tests.support.api import Api, Corpus, flaws
from tests.support.server import Server, wait_until

MIB = 1 << 20
HEAD = "POST /v1/corpora/c/{} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {}\r\n\r\n"
WORDS = " ".join(f"w{number}" for number in range(300))
# It must score every document for every term.
SLOW = {"query": WORDS, "count": True, "min_normalized_score": 1e-9, "top_k": 1, "include": []}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """One worker, so that all clients meet."""
    server = Server(
        tmp_path_factory.mktemp("data"),
        workers=1,
        descriptors=700,
        max_query_seconds=2,
        max_queued=6,
        max_unread_seconds=1,
        max_answer_bytes=8 * MIB,
    )
    with server:
        Api(server.url).create("c").add(*[WORDS] * 10_000, "fox")
        yield server


@pytest.fixture
def corpus(api):
    return Corpus(api, "c")


def send(server, stack, data):
    connection = stack.enter_context(socket.create_connection(("127.0.0.1", server.port), timeout=20))
    connection.sendall(data)
    return connection


def test_more_stalled_clients_than_descriptors_keep_nobody_out(server, corpus):
    with ExitStack() as stack:
        for number in range(800):
            send(server, stack, [b"", b"POST /v1/cor", HEAD.format("query", 50).encode() + b"{"][number % 3])
        assert len(corpus.find("fox")) == 1
        assert corpus.put(a="hen")["ids"] == ["a"]


def test_queries_are_answered_during_a_long_batch_and_a_large_upload(server, corpus):
    Api(server.url).create("large")
    upload = json.dumps({"documents": [WORDS] * 48_000}).encode()
    assert 63 * MIB < len(upload) < 64 * MIB
    for path, body in (("large/documents", upload), ("c/batch", json.dumps({"queries": [SLOW] * 1000}))):
        with ThreadPoolExecutor() as threads:
            other, answered = threads.submit(requests.post, f"{server.url}/v1/corpora/{path}", body), 0
            while not other.done():
                answered += len(corpus.find("fox"))
        assert answered > 20
    assert other.result().json()["code"] == "time_limit"
    assert "BM25_MAX_QUERY_SECONDS" in other.result().json()["detail"]
    assert Api(server.url).ok("GET", "/v1/corpora/large")["documents"] == 48_000


def test_a_query_too_slow_for_the_event_loop_is_still_answered_in_full(corpus):
    assert corpus.query(**SLOW)["total"] == 10_000


def test_a_full_queue_refuses_at_once_and_says_when_to_return(server, corpus):
    with ThreadPoolExecutor(12) as threads:
        batch = {"queries": [SLOW] * 30}
        responses = list(
            threads.map(lambda _: requests.post(f"{server.url}/v1/corpora/c/batch", json=batch), range(12))
        )
    refused = [response for response in responses if response.status_code == 503]
    assert 0 < len(refused) <= 6
    assert {(response.json()["code"], response.headers["Retry-After"]) for response in refused} == {
        ("overloaded", "1")
    }


def test_a_caller_who_does_not_read_is_dropped(server, corpus):
    body = b'{"limit": 10000}'
    with ExitStack() as stack:  # it asks several times, for more than the system's buffers hold
        connection = send(server, stack, (HEAD.format("fetch", len(body)).encode() + body) * 10)
        connection.recv(1)
        address = connection.getsockname()
        (worker,) = server.workers()
        wait_until(lambda: address not in [each.raddr for each in worker.net_connections()])


def test_a_request_is_given_up_when_its_caller_goes(server):
    body = json.dumps({"queries": [SLOW] * 1000}).encode()
    with ExitStack() as stack:
        send(server, stack, HEAD.format("batch", len(body)).encode() + body)
        wait_until(lambda: server.workers()[0].cpu_percent(0.1) > 10)
    wait_until(lambda: '"endpoint":"batch","status":499' in server.log())


def test_uploads_cannot_take_unbounded_memory(server, corpus):
    with ExitStack() as stack:
        for _ in range(3):
            connection = send(server, stack, HEAD.format("documents", 60 * MIB).encode() + bytes(50 * MIB))
        assert connection.recv(100).startswith(b"HTTP/1.1 503")
        assert len(corpus.find("fox")) == 1
    wait_until(lambda: corpus.call("documents", data=b'{"documents": []}'.ljust(64 * MIB)).ok)


def test_an_oversized_body_is_refused_before_it_is_sent_and_also_if_it_is(server, corpus):
    with ExitStack() as stack:
        assert (
            send(server, stack, HEAD.format("documents", 10**12).encode())
            .recv(100)
            .startswith(b"HTTP/1.1 413")
        )
    assert corpus.call("documents", data=bytes(64 * MIB + 1)).status_code == 413


def test_a_body_of_tiny_values_is_refused_before_it_is_parsed(corpus):
    response = corpus.call("documents", data=b'{"documents": [' + b"{}," * 20_000_000 + b"{}]}")
    assert (response.status_code, "BM25_MAX_JSON_VALUES" in response.text) == (413, True)
    assert corpus.call("analyze", {"text": '\\",[{' * 100_000, "case_sensitive": True}).ok


def test_an_oversized_answer_is_refused_but_a_page_is_cut_short(corpus):
    assert "BM25_MAX_ANSWER_BYTES" in flaws(corpus.call("query", {"query": WORDS, "top_k": 10_000}))[""]
    page = corpus.post("fetch", limit=10_000)
    assert 0 < len(page["documents"]) < 10_000
    assert page["cursor"]

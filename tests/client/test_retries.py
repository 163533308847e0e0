"""Retries, through a proxy that loses or spoils the service's answers."""

import json
import threading
import time
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from typing import NamedTuple

import pytest
import requests

from bm25_service.client import (
    Client,
    StorageFullError,
    TimeLimitError,
    UnavailableError,
    UnreachableError,
    transport,
)


class Mishap(NamedTuple):
    status: int | None  # None drops the connection
    applied: bool = False
    retry_after: str = ""
    code: str = "overloaded"


class Proxy(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        self.server.connections.add(self.client_address)
        body = self.rfile.read(int(self.headers["Content-Length"]))
        mishap = self.server.mishaps.pop(0) if self.server.mishaps else None
        if not mishap or mishap.applied:
            answer = requests.post(self.server.target + self.path, body, timeout=60)
        if not mishap:
            self._answer(answer.status_code, answer.content, answer.headers["Content-Type"])
        elif mishap.status:
            problem = json.dumps({"code": mishap.code}).encode()
            self._answer(mishap.status, problem, "application/problem+json", mishap.retry_after)
        else:
            self.close_connection = True

    def _answer(self, status, body, content_type, retry_after=""):
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", len(body))
        self.send_header("Retry-After", retry_after)
        self.end_headers()
        self.wfile.write(body)


@pytest.fixture
def proxy(server):
    with ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        proxy.target, proxy.mishaps, proxy.connections = server.url, [], set()
        threading.Thread(target=proxy.serve_forever, args=[0.01]).start()
        yield proxy
        proxy.shutdown()


@pytest.fixture
def client(proxy):
    with Client(f"http://127.0.0.1:{proxy.server_port}") as client:
        yield client


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    pauses = []
    monkeypatch.setattr(transport, "time", SimpleNamespace(sleep=pauses.append))
    return pauses


@pytest.mark.parametrize("on_duplicate", ["replace", "skip"])
@pytest.mark.parametrize("status", [502, 503, 504])
def test_a_write_whose_answers_are_lost_is_stored_once(proxy, client, corpus, on_duplicate, status):
    proxy.mishaps += [Mishap(status, applied=True), Mishap(None, applied=True)]
    written = client.add_documents(corpus.name, ["bare", {"text": "no id"}], on_duplicate)
    assert [document["id"] for document in corpus.post("fetch")["documents"]] == written["ids"]
    assert not proxy.mishaps


@pytest.mark.parametrize(
    ("status", "error"),
    [(502, UnavailableError), (503, UnavailableError), (504, UnavailableError), (None, UnreachableError)],
)
def test_a_write_that_would_collide_with_itself_is_not_repeated(proxy, client, corpus, status, error):
    proxy.mishaps.append(Mishap(status, applied=True))
    with pytest.raises(error):
        client.add_documents(corpus.name, ["text"], "fail")


def test_a_swap_is_not_repeated(proxy, client, api, corpus):
    api.create(f"{corpus.name}-next").put(new="fox")
    proxy.mishaps.append(Mishap(503, applied=True))
    with pytest.raises(UnavailableError):
        client.swap(corpus.name, f"{corpus.name}-next")
    assert corpus.find("fox") == ["new"]


def test_any_request_that_was_turned_away_is_repeated(proxy, client, name):
    proxy.mishaps.append(Mishap(429))
    assert client.create_corpus(name)["name"] == name


@pytest.mark.parametrize("status", [429, 503])
def test_retry_after_is_honoured(proxy, client, corpus, pauses, status):
    values = ["7", formatdate(time.time() + 30, usegmt=True), "soon"]
    proxy.mishaps += [Mishap(status, retry_after=value) for value in values]
    client.query(corpus.name, "x")
    seconds, date, unreadable = pauses
    assert 7 <= seconds < 8
    assert 20 < date < 31
    assert 0 < unreadable < 1


def test_a_long_wait_is_left_to_the_caller(proxy, client, corpus, pauses):
    proxy.mishaps.append(Mishap(503, retry_after="3600"))
    with pytest.raises(UnavailableError) as raised:
        client.query(corpus.name, "x")
    assert (raised.value.retry_after, pauses) == (3600, [])


def test_retries_run_out(proxy, client, corpus, pauses):
    proxy.mishaps += [Mishap(503)] * 5
    with pytest.raises(UnavailableError):
        client.query(corpus.name, "x")
    assert (len(pauses), len(proxy.mishaps)) == (3, 1)


@pytest.mark.parametrize(
    ("status", "code", "error"),
    [(422, "time_limit", TimeLimitError), (507, "storage_full", StorageFullError)],
)
def test_a_lasting_refusal_is_raised_at_once(proxy, client, corpus, status, code, error):
    proxy.mishaps.append(Mishap(status, code=code))
    with pytest.raises(error):
        client.add_documents(corpus.name, ["text"])


def test_one_connection_serves_many_calls(proxy, client, corpus):
    for _ in range(3):
        client.query(corpus.name, "x")
    assert len(proxy.connections) == 1

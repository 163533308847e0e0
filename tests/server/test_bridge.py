"""What runs on the event loop, what waits, and who gets a thread.

The bridge runs in this process with no indexer, so a test decides when a wait ends.
"""

import asyncio
import json
import socket
import threading
from dataclasses import replace
from functools import wraps
from types import SimpleNamespace

import pytest
import requests

from bm25_service.api.access import Access
from bm25_service.api.app import build_app
from bm25_service.api.context import Services
from bm25_service.budget import caller_gone, on_event_loop
from bm25_service.config import Limits
from bm25_service.corpora.catalog import Catalog
from bm25_service.corpora.writing.writer import Writer
from bm25_service.indexer import purging, sealing
from bm25_service.search.searcher import Searcher
from bm25_service.server.bridge import Bridge
from bm25_service.server.early_answers import answering_meanwhile
from tests.support.engine import catalog_in, remove_deleted_rows

LONG = "fox " * 70_000  # too long for a worker to index, and for an answer of one piece
QUEUED = 12  # more than a pool has threads


class Service:
    def __init__(self, folder, database_url=None):
        config = catalog_in(folder, database_url=database_url).config
        limits = Limits(max_queued=QUEUED, max_unread_bytes=4 * len(LONG))
        self.catalog = Catalog(replace(config, limits=limits, log_requests=False))
        self.counted = []  # the endpoint, status and seconds of each request
        metrics = SimpleNamespace(requests=SimpleNamespace(add=lambda *each: self.counted.append(each)))
        supervisor = SimpleNamespace(ensure_started=lambda: None)
        self.writer = Writer(self.catalog)
        self.bridge = Bridge(build_app(Services(self.catalog, self.writer, supervisor, Access(), metrics)))
        for name in ("busy", "other"):
            self.catalog.create(name, {})
            self.writer.add(name, [("a", "fox", "{}", "{}")], "replace")

    def start(self, path, method="POST", reading=None, **body):
        """A task for the status and the JSON. The caller reads nothing until the event `reading` is set."""
        path = path if path.startswith("/") else f"/v1/corpora/{path}"
        scope = {"type": "http", "method": method, "path": path, "query_string": b"", "headers": []}
        scope |= {"server": ("localhost", 80), "client": None, "http_version": "1.1", "scheme": "http"}
        sent = []

        async def receive():
            return {"type": "http.request", "body": json.dumps(body).encode(), "more_body": False}

        async def send(message):
            sent.append(message)
            if reading and "body" in message:
                await reading.wait()

        async def call():
            await self.bridge(scope, receive, send)
            return sent[0]["status"], json.loads(b"".join(each["body"] for each in sent[1:]) or "null")

        return asyncio.create_task(call())

    async def status(self, *arguments, **body):
        status, _ = await self.start(*arguments, **body)
        return status

    async def assert_others_go_on(self):
        assert await self.status("/healthz", "GET") == 200
        assert await self.status("other/query", query="fox") == 200
        assert await self.status("other/fetch") == 200
        assert await self.status("other/documents", documents=["hen"]) == 200

    def seal(self):
        sealing.seal(self.catalog, self.catalog.record("busy"))

    async def add_long(self):
        write = self.start("busy/documents", documents=[{"id": "long", "text": LONG}])
        await until(lambda: self.catalog.record("busy").documents == 2)
        self.seal()
        await write


@pytest.fixture
def service(tmp_path):
    return Service(tmp_path)


@pytest.fixture
def searches(monkeypatch):
    """For each search that began, whether it was on the event loop."""
    places = []
    search = Searcher.search

    def note(*arguments):
        places.append(on_event_loop.get())
        return search(*arguments)

    monkeypatch.setattr(Searcher, "search", note)
    return places


@pytest.fixture
def stall(monkeypatch):
    """Makes a method wait for `release` when it is called for the corpus `busy`, or for none."""
    state = SimpleNamespace(release=threading.Event(), flags=[])

    def stall_method(owner, name):
        method = getattr(owner, name)

        def stalled(*arguments):
            if arguments[:1] != ("other",):
                state.flags.append(caller_gone.get())
                state.release.wait()
            return method(*arguments)

        monkeypatch.setattr(owner, name, stalled)
        return state

    yield stall_method
    state.release.set()


def on_a_loop(test):
    return wraps(test)(lambda **fixtures: asyncio.run(asyncio.wait_for(test(**fixtures), 60)))


async def until(condition):
    while not condition():
        await asyncio.sleep(0.005)


@on_a_loop
async def test_waiting_writes_hold_no_thread_and_are_stored_once(service):
    writes = [service.start("busy/documents", documents=[LONG])]
    await until(lambda: service.catalog.record("busy").documents == 2)
    writes += [service.start("busy/documents", documents=["hen"]) for _ in range(QUEUED)]
    await until(lambda: service.catalog.record("busy").documents == 2 + QUEUED)
    assert await service.status("busy/documents", documents=["one too many"]) == 503
    await service.assert_others_go_on()
    assert not any(write.done() for write in writes)
    service.seal()
    assert [(status, len(body["ids"])) for status, body in await asyncio.gather(*writes)] == [(200, 1)] * 13
    assert service.catalog.record("busy").documents == 2 + QUEUED


@on_a_loop
async def test_requests_that_wait_for_a_rebuild_hold_no_thread(service, tmp_path):
    await service.add_long()
    for segment in tmp_path.rglob("*.segment"):
        segment.unlink()
    queries = [service.start("busy/query", query="fox", include=[]) for _ in range(QUEUED)]
    delete = service.start("busy/delete", filter={"year": 2020})
    await service.assert_others_go_on()
    assert not any(each.done() for each in [*queries, delete])
    service.seal()
    assert [len(body["hits"]) for _, body in await asyncio.gather(*queries)] == [2] * QUEUED
    assert await delete == (200, {"deleted": 0})


@on_a_loop
async def test_what_follows_a_wait_still_happens(service):
    write = service.start("busy/documents", documents=[LONG])
    await until(lambda: service.catalog.record("busy").documents == 2)
    absent = service.start("busy/documents/absent", "DELETE")
    present = service.start("busy/documents/a", "DELETE")
    await until(lambda: service.catalog.record("busy").documents == 1)
    service.seal()
    assert [status for status, _ in await asyncio.gather(write, absent, present)] == [200, 404, 204]

    change = service.start("busy", "PATCH", fields=["title"])
    await until(lambda: service.catalog.record("busy").next_settings)
    sealing.reindex(service.catalog, service.catalog.record("busy"))
    assert (await change)[1]["fields"] == ["title"]

    await service.start("busy/delete", ids=(await write)[1]["ids"])
    purge = service.start("busy/purge")
    await until(lambda: service.catalog.record("busy").purge_upto == service.catalog.record("busy").head)
    assert await service.status("other/purge") == 200
    purging.purge_segments(service.catalog, service.catalog.record("busy"))
    assert (await purge)[1]["documents"] == 0


@on_a_loop
async def test_one_corpus_cannot_fill_a_pool_and_its_time_in_the_queue_counts(service, stall):
    stalled = stall(service.catalog, "snapshot")
    fetches = [service.start("busy/fetch") for _ in range(QUEUED)]
    assert await service.status("busy/fetch") == 503
    await service.assert_others_go_on()
    await asyncio.sleep(0.05)
    service.counted.clear()
    stalled.release.set()
    await asyncio.gather(*fetches)
    assert [seconds >= 0.04 for _, _, seconds in service.counted] == [True] * QUEUED


@pytest.mark.parametrize("is_write", [False, True])
@on_a_loop
async def test_when_callers_go_reads_stop_and_begun_writes_end_and_the_queue_is_dropped(
    service, stall, is_write
):
    stalled = stall(service.writer, "_write") if is_write else stall(service.catalog, "snapshot")
    path, body = ("busy/documents", {"documents": ["hen"]}) if is_write else ("busy/fetch", {})
    calls = [service.start(path, **body) for _ in range(QUEUED)]
    await until(lambda: len(stalled.flags) == 4)
    for call in calls:
        call.cancel()
    await asyncio.wait(calls)
    assert [flag is not None and bool(flag[0]) for flag in stalled.flags] == [not is_write] * 4
    stalled.release.set()
    assert await service.status(path, **body) == 200
    assert len(stalled.flags) == 5
    await until(lambda: service.catalog.record("busy").documents == (6 if is_write else 1))
    assert [status for _, status, _ in service.counted] == [499] * QUEUED + [200]


@on_a_loop
async def test_the_probes_answer_while_the_store_stalls(service, stall):
    stall(service.catalog, "check_ready")
    probes = [service.start("/readyz", "GET") for _ in range(3)]
    assert await service.status("/healthz", "GET") == 200
    assert [status for status, _ in await asyncio.gather(*probes)] == [503] * 3


@on_a_loop
async def test_unread_answers_hold_back_only_the_long_answers_of_their_corpus(service):
    await service.add_long()
    reading = asyncio.Event()
    unread = [service.start("busy/fetch", reading=reading) for _ in range(2)]
    await until(lambda: len(service.counted) == 3)
    while await service.status("busy/fetch") != 503:
        pass
    assert await service.status("busy/fetch", ids=["a"]) == 200
    assert await service.status("other/analyze", text="fox " * 10_000) == 200
    reading.set()
    assert [body["documents"][1]["text"] for _, body in await asyncio.gather(*unread)] == [LONG] * 2
    assert await service.status("busy/fetch") == 200


@on_a_loop
async def test_the_event_loop_builds_only_the_view_after_a_small_write(service, searches):
    async def starts_on_the_loop():
        searches.clear()
        assert await service.status("busy/query", query="hen") == 200
        return searches[0]

    def add(ids, text="owl"):
        service.writer.add("busy", [(id, text, "{}", "{}") for id in ids], "replace")

    await service.add_long()
    assert not await starts_on_the_loop()  # it opens a file
    add(["a"])
    assert await starts_on_the_loop()
    add(["b"], "owl " * 10_000)
    assert not await starts_on_the_loop()
    many = [f"d{number}" for number in range(1100)]
    add(many)
    assert not await starts_on_the_loop()
    service.writer.delete("busy", many)
    assert not await starts_on_the_loop()
    service.writer.delete("busy", ["b"])
    remove_deleted_rows(service.catalog, "busy")
    assert await starts_on_the_loop()


@on_a_loop
async def test_a_search_is_on_the_event_loop_only_if_the_store_is_local(tmp_path, new_database, searches):
    database_url = new_database()
    service = Service(tmp_path, database_url)
    assert await service.status("busy/query", query="fox") == 200
    assert searches[0] == (database_url is None)
    service.catalog.database.close()


def test_a_service_that_is_starting_is_healthy_but_not_ready():
    threads = set(threading.enumerate())
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        with answering_meanwhile(listener):
            assert requests.get(f"{url}/healthz").json() == {"status": "ok"}
            for response in (requests.get(f"{url}/readyz"), requests.post(f"{url}/v1/score", bytes(1 << 20))):
                assert (response.status_code, response.headers["Retry-After"]) == (503, "1")
                assert response.json()["code"] == "unavailable"
        assert set(threading.enumerate()) <= threads
        socket.create_connection(listener.getsockname()).close()  # it still listens

import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest

from tests.support.api import Api, Corpus, ids
from tests.support.server import Server


@pytest.fixture(scope="module")
def server(tmp_path_factory, new_database):
    with Server(tmp_path_factory.mktemp("data"), database_url=new_database(), tail_bytes=8000) as running:
        yield running


def connected(server, name):
    return Corpus(Api(server.url, checked=False), name)


def for_a_while(*steps):
    """Repeat each step in a separate thread."""
    end = time.monotonic() + 2

    def repeat(step):
        for number in count():
            step(number)
            if time.monotonic() > end:
                return

    with ThreadPoolExecutor(len(steps)) as threads:
        list(threads.map(repeat, steps))


def test_a_write_acknowledged_by_one_worker_is_seen_at_once_by_the_other(server, corpus):
    def owner(candidate):
        response = candidate.api.session.get(f"{server.url}/healthz", stream=True)
        port = response.raw.connection.sock.getsockname()[1]
        response.json()  # reading it to its end keeps the connection for the next request
        return next(
            each.pid
            for each in server.workers()
            if any(c.raddr and c.raddr.port == port for c in each.net_connections())
        )

    one, other = {owner(each): each for each in (connected(server, corpus.name) for _ in range(24))}.values()
    for number in range(30):
        one.put(d=f"w{number}" + " pad" * (5000 if number % 5 == 0 else 0))
        assert (other.find(f"w{number}"), other.find(f"w{number - 1}")) == (["d"], [])
        one, other = other, one


def test_writers_racing_on_the_same_ids_never_give_a_mixed_snapshot(server, corpus):
    def writer(mark):
        client = connected(server, corpus.name)
        return lambda number: client.put(
            **dict.fromkeys("abcdef", f"fox {mark}{number}" + " pad" * (number % 4 * 300))
        )

    def read(_):
        result = corpus.query("fox")
        assert len({hit["text"] for hit in result["hits"]}) == 1
        assert (result["stats"]["documents"], result["stats"]["avgdl"]) == (
            6,
            len(result["hits"][0]["text"].split()),
        )

    writer("first")(0)
    for_a_while(writer("x"), writer("y"), writer("z"), read)


def test_racing_metadata_patches_all_land(server, corpus):
    corpus.add({"id": "a", "text": "", "metadata": {"kind": "x"}})
    last = {}

    def patcher(key):
        client = connected(server, corpus.name)

        def patch(number):
            assert client.post("update-metadata", filter={"kind": "x"}, metadata={key: number}) == {
                "updated": 1
            }
            last[key] = number

        return patch

    for_a_while(patcher("p"), patcher("q"))
    assert corpus.post("fetch")["documents"][0]["metadata"] == {"kind": "x", **last}


def test_a_corpus_made_again_under_queries_never_shows_old_documents(server, corpus):
    deleted, reader = [-1], connected(server, corpus.name)

    def remake(number):
        corpus.put(**{str(number): "fox " * (3000 if number % 3 == 0 else 1)})
        corpus.api.ok("DELETE", corpus.path)
        deleted[0] = number
        corpus.api.create(corpus.name)

    def read(_):
        gone, response = deleted[0], reader.call("query", {"query": "fox"})
        assert response.status_code in (200, 404)
        assert all(int(id) > gone for id in ids(response.json().get("hits", [])))

    for_a_while(remake, read)


def test_queries_and_writes_go_on_while_a_corpus_is_reindexed(server, corpus):
    corpus.put(**{str(number): f"cats w{number} " * 30 for number in range(20_000)})
    other, seen = connected(server, corpus.name), []
    with ThreadPoolExecutor() as threads:
        change = threads.submit(corpus.change, analyzer={"language": "english"})
        while not change.done():
            other.put(**{f"new{len(seen)}": "cats"})
            result = other.query("cats", top_k=0, count=True)
            seen.append(result["terms"][0]["term"])
            assert result["total"] == 20_000 + len(seen)
    assert change.result()["analyzer"]["language"] == "english"
    assert seen[0] == "cats"
    assert other.query("cat", top_k=0, count=True)["total"] == 20_000 + len(seen)

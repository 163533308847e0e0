import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import cycle, takewhile

import psycopg

from bm25_service.client import Client
from bm25_service.documents import Row
from bm25_service.index.files import byte_size
from bm25_service.index.layout import Layout
from bm25_service.index.segment import build_segment
from tests.support import load
from tests.support.api import Api, Corpus
from tests.support.cluster import behind_proxy, held_bytes, held_count
from tests.support.postgres import PASSWORD, Postgres, program
from tests.support.server import Server, command, free_port, wait_until


def replica(folder, url, **settings):
    return Server(folder, workers=1, database_url=url, tail_bytes=8000, **settings)


def keep_writing(writers, count=30):
    target = sum(writer.acknowledged for writer in writers) + count
    wait_until(lambda: sum(writer.acknowledged for writer in writers) >= target, 60)


def test_three_replicas_lose_nothing_when_one_is_killed_and_the_database_crashes(tmp_path):
    with Postgres() as postgres, ExitStack() as stack:
        url = postgres.new_database()
        with ThreadPoolExecutor() as threads:  # they start together, on an empty database
            replicas = list(
                threads.map(stack.enter_context, [replica(tmp_path / name, url) for name in "abc"])
            )
        Api(replicas[0].url).create("c")
        writers = [load.Writer(name, [each.url for each in replicas]) for name in "xyz"]
        with load.running(writers):
            keep_writing(writers)
            replicas[0].kill()
            keep_writing(writers, 100)
            postgres.stop()
            for path, body in (("/readyz", None), ("/v1/corpora/c/query", {"query": "a"})):
                response = Api(replicas[1].url).call("POST" if body else "GET", path, body)
                assert (response.status_code, response.headers["Retry-After"]) == (503, "1")
            postgres.start()
            keep_writing(writers)
            replicas[0].start()
            keep_writing(writers)
        held = [load.assert_nothing_lost(Corpus(Api(each.url), "c"), writers) for each in replicas]
        assert held[0] == held[1] == held[2]
        assert all(PASSWORD not in each.log() for each in replicas)


def test_replicas_behind_the_compose_files_nginx_share_the_corpora_and_take_over(tmp_path, postgres):
    url, names = postgres.new_database(), [f"c{number}" for number in range(24)]
    texts = [f"fox w{number} " * 5 for number in range(70)]  # too many for a tail
    size = byte_size(build_segment([Row(1, 1, "", text, "{}", "{}") for text in texts], Layout()))
    budget = size * len(names) // 2
    replicas = [replica(tmp_path / name, url, index_bytes=budget) for name in "abc"]
    written, has_ended = [], threading.Event()

    def keep_writing_through(proxy):
        with Client(proxy) as client:
            for name in takewhile(lambda _: not has_ended.is_set(), cycle(names)):
                written.extend(client.add_documents(name, ["owl"])["ids"])

    def keep_querying_through(proxy):
        with Client(proxy, retries=0) as client:  # nginx itself passes a query on
            for name in takewhile(lambda _: not has_ended.is_set(), cycle(names)):
                assert client.query(name, "fox", count=True)["total"] == len(texts)

    with behind_proxy(replicas) as proxy, Client(proxy) as client, ThreadPoolExecutor() as threads:
        for name in names:
            client.create_corpus(name)
            client.add_documents(name, texts)
            assert client.query(name, "fox")["hits"] == client.query(name, "fox")["hits"]
        counts = [held_count(each.data_dir) for each in replicas]
        assert max(counts) < sum(counts) <= len(names), "each corpus should be on one replica"
        stopped = replicas[counts.index(max(counts))]
        callers = [threads.submit(call, proxy) for call in (keep_writing_through, keep_querying_through)]
        try:
            wait_until(lambda: len(written) > 5)
            stopped.kill()
            count = len(written)
            wait_until(lambda: len(written) > count + len(names))
        finally:
            has_ended.set()
        for caller in callers:
            caller.result()
        assert sum(client.query(name, "owl", count=True)["total"] for name in names) == len(written)
        running = [each for each in replicas if each is not stopped]
        wait_until(lambda: all(held_bytes(each.data_dir) <= budget for each in running))


def test_it_works_behind_pgbouncer_in_transaction_mode(tmp_path, postgres):
    with postgres.behind_pgbouncer() as url, replica(tmp_path, url) as server:
        corpus = Api(server.url).create("c")
        writers = [load.Writer(name, [server.url]) for name in "xyz"]
        with load.running(writers):
            keep_writing(writers, 100)
        load.assert_nothing_lost(corpus, writers)


def test_moving_from_sqlite_keeps_settings_documents_and_order(tmp_path, postgres):
    def state(server):
        corpus = Corpus(Api(server.url), "c")
        return corpus.info(), corpus.post("fetch", limit=10_000), corpus.query("fox")["hits"]

    url = postgres.new_database()
    with Server(tmp_path / "old") as old:
        Api(old.url).create("first")
        corpus = Api(old.url).create("c", fields=["title"], analyzer={"identifiers": True}, defaults={"b": 0})
        corpus.add(
            *(
                {"id": id, "text": "fox\0 " * 50, "fields": {"title": "x"}, "metadata": {"z": 1, "a": 2}}
                for id in range(5000)
            )
        )
        corpus.put(**{"1": "replaced fox"})
        corpus.post("update-metadata", ids=["0"], metadata={"patched": True})
        corpus.post("delete", ids=["2"])
        Api(old.url).ok("DELETE", "/v1/corpora/first")
        expected = state(old)
    moving = ("migrate", "--data-dir", tmp_path / "old", "--database-url", url)
    assert "Copied 1 corpus with 4,999 documents" in command(*moving).stdout
    assert "exists already. Nothing was copied" in command(*moving).stderr
    with replica(tmp_path / "new", url) as new:
        assert any(new.data_dir.rglob("*.segment")), "it said that it was ready before it had caught up"
        assert state(new) == expected


def test_a_bad_url_or_a_newer_database_is_refused_without_showing_the_password(tmp_path, postgres):
    url = postgres.new_database()
    with psycopg.connect(url) as connection:
        connection.execute("CREATE TABLE bm25_format AS SELECT 99 AS version")
    for bad, cause in (
        (url, "A newer bm25-service wrote it"),
        (url.replace(PASSWORD, PASSWORD + "x"), "password authentication failed"),
        (url.replace(PASSWORD, PASSWORD + "%zz"), "malformed"),
        (postgres.url("any", port=free_port()), "cannot be reached"),
    ):
        message = replica(tmp_path, bad).refusal()
        assert cause in message
        assert PASSWORD not in message


def test_a_restored_dump_never_meets_the_index_of_the_lost_writes(tmp_path, postgres):
    url = postgres.new_database()
    with replica(tmp_path, url) as server:
        corpus = Api(server.url).create("c")
        dump = subprocess.run([program("pg_dump"), "--clean", url], capture_output=True, check=True).stdout
        corpus.put(old="apple " * 5000)
        assert corpus.find("apple") == ["old"]
        restore = [program("psql"), "--single-transaction", "--set", "ON_ERROR_STOP=1", url]
        # It may lose a deadlock with the indexer's reads, and then has no effect.
        wait_until(lambda: subprocess.run(restore, input=dump, capture_output=True).returncode == 0)
        corpus.put(new="melon " * 5000)  # it takes the very seq that the lost one had
        assert (corpus.find("apple"), corpus.find("melon")) == ([], ["new"])

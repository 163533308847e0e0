import json
import sqlite3
import subprocess
from contextlib import closing

import pytest
import requests
from prometheus_client.parser import text_string_to_metric_families

from bm25_service.store.schema import FORMAT
from tests.support import load
from tests.support.api import ROOT, Api, Corpus
from tests.support.server import Server, command, wait_until


def test_the_demo_answers_the_line_that_it_prints_and_survives_a_restart(tmp_path):
    server = Server(tmp_path, "--demo")
    with server:
        line = wait_until(lambda: server.log().partition("Try:")[2].partition("\n")[0])
        assert (
            json.loads(subprocess.run(line, shell=True, capture_output=True).stdout)["hits"][0]["id"]
            == "reset"
        )
        Corpus(Api(server.url), "demo").post("delete", ids=["reset"])
    with server:
        assert "reset" not in Corpus(Api(server.url), "demo").find("reset password")


def test_a_start_that_compiles_nothing_does_not_say_that_it_does(server):
    assert "ompil" not in server.log()


def test_the_app_also_runs_under_plain_gunicorn(tmp_path):
    with Server(tmp_path).under_plain_gunicorn() as server:
        corpus = Api(server.url).create("c")
        corpus.put(long="fox " * 200_000)  # this needs the indexer
        assert corpus.find("fox") == ["long"]


def test_metrics_add_up_across_workers(server):
    def counted():
        families = text_string_to_metric_families(requests.get(f"{server.url}/metrics").text)
        samples = [
            sample
            for family in families
            for sample in family.samples
            if sample.labels.get("endpoint") == "score"
        ]
        return [
            sum(each.value for each in samples if each.name == name)
            for name in ("bm25_requests_total", "bm25_request_seconds_count")
        ]

    before = counted()
    for _ in range(20):  # each on a new connection
        requests.post(f"{server.url}/v1/score", json={"query": "a", "documents": ["a"]})
    for _ in range(5):
        assert counted() == [count + 20 for count in before]


def test_logs_are_json_with_request_ids_and_without_users_text(server, corpus):
    corpus.add({"id": "private-id", "text": "private text"})
    corpus.api.call("GET", f"{corpus.path}/documents/private-id?private=1")
    corpus.call("query", {"query": "private", "private": 1})
    traced = corpus.call("query", {"query": "private"}, headers={"X-Request-Id": "trace-7"})
    replaced = corpus.call("query", {"query": "a"}, headers={"X-Request-Id": '"private"\t'})
    entries = {
        each.get("request_id"): each
        for each in map(json.loads, (line for line in server.log().splitlines() if line[:1] == "{"))
    }
    assert traced.headers["X-Request-Id"] == "trace-7"
    assert entries["trace-7"].items() >= {"endpoint": "query", "corpus": corpus.name, "status": 200}.items()
    assert replaced.headers["X-Request-Id"] in entries
    assert "private" not in server.log()


def test_a_backup_taken_under_load_restores_whole(tmp_path):
    with Server(tmp_path / "data", tail_bytes=8000) as server:
        api = Api(server.url, checked=False)
        api.create("c")
        still = api.create("still", fields=["title"], analyzer={"language": "german"}, defaults={"k1": 2})
        still.add(
            {"id": "a", "text": "Häuser " * 5000, "fields": {"title": "Haus"}, "metadata": {"z": 1, "a": 2}}
        )
        expected, writers = (still.info(), still.query("haus")["hits"]), [load.Writer("a", [server.url])]
        with load.running(writers):
            wait_until(lambda: writers[0].acknowledged > 20)
            assert command("backup", tmp_path / "copy", "--data-dir", server.data_dir).returncode == 0
        assert "exists" in command("backup", tmp_path / "copy", "--data-dir", server.data_dir).stderr
    with Server(tmp_path / "copy") as server:
        still = Corpus(Api(server.url), "still")
        assert (still.info(), still.query("haus")["hits"]) == expected
        writers[0].possible = dict.fromkeys(range(load.GROUPS), {None, *range(writers[0].version + 1)})  # noqa: RUF024
        assert load.assert_nothing_lost(Corpus(Api(server.url), "c"), writers)


def test_a_backup_of_nothing_is_refused(tmp_path):
    assert "There is no store" in command("backup", tmp_path / "copy", "--data-dir", tmp_path).stderr


def test_a_taken_port_is_refused_even_if_this_service_holds_it(server, tmp_path):
    assert "Address already in use" in Server(tmp_path, "--port", str(server.port)).refusal()


def test_an_unwritable_folder_is_named():
    assert "Cannot write to the data folder /proc/bm25" in Server("/proc/bm25").refusal()


@pytest.mark.parametrize(
    "settings",
    [
        {"max_batch": "many"},
        {"workers": 0},
        {"log_requests": "loud"},
        {"api_key": "a", "read_key": "a"},
        {"api_key": "é"},
    ],
)
def test_a_bad_setting_is_named(tmp_path, settings):
    assert f"BM25_{list(settings)[-1].upper()}" in Server(tmp_path, **settings).refusal()


def test_a_store_of_the_first_format_opens_whole(tmp_path):
    with closing(sqlite3.connect(tmp_path / "store.sqlite")) as store:
        store.executescript((ROOT / "tests/data/store-1.sql").read_text(encoding="utf-8"))
    with Server(tmp_path) as server:
        corpus = Corpus(Api(server.url), "help")
        assert corpus.post("fetch")["documents"] == [
            {
                "id": "a",
                "text": "Reset a password.",
                "fields": {"title": "Passwords"},
                "metadata": {"z": 1, "a": [True]},
            },
            {"id": "d", "text": "Straße 北京", "fields": {}, "metadata": {"year": 2024}},
            {"id": "b", "text": "A new password.", "fields": {}, "metadata": {}},
        ]
        assert corpus.query("passwords")["params"]["k1"] == 0.9
        corpus.put(e="Yet another password, in a longer text.")
        assert corpus.find("passwords") == ["a", "b", "e"]
        assert Corpus(corpus.api, "empty").info()["documents"] == 0


def test_a_store_from_a_newer_release_is_refused_untouched(tmp_path):
    with closing(sqlite3.connect(tmp_path / "store.sqlite")) as store:
        store.execute(f"PRAGMA user_version = {FORMAT + 1}")
    before = (tmp_path / "store.sqlite").read_bytes()
    assert "A newer bm25-service wrote it" in Server(tmp_path).refusal()
    assert (tmp_path / "store.sqlite").read_bytes() == before

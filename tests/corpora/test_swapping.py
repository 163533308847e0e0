"""A swap exchanges two names at once, and whatever is under way stays with its corpus."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from bm25_service.corpora.swapping import swap
from bm25_service.corpora.writing.selection import Selection
from bm25_service.corpora.writing.steps import MetadataUpdate
from bm25_service.corpora.writing.writer import Writer
from bm25_service.errors import CorpusNotFoundError, InvalidRequestError, UnavailableError
from bm25_service.indexer import purging, sealing
from bm25_service.store.postgres.history import History
from tests.support.api import Api, Corpus
from tests.support.engine import abandon, as_sent, catalog_in, let_lease_run_out, stored
from tests.support.server import Server


def pair(folder, database_url=None, **performance):
    """The corpora `live` and `next`, whose documents say `old` and `new`."""
    catalog = catalog_in(folder, database_url, **performance)
    for name, text, k1 in (("live", "old", 1), ("next", "new", 2)):
        catalog.create(name, {"defaults": {"k1": k1}})
        documents = [{"id": str(id), "text": text, "metadata": {"n": id}} for id in range(3)]
        Writer(catalog).add(name, list(map(stored, documents)), "fail")
    return catalog


def texts(catalog, name):
    with catalog.snapshot(name) as snapshot:
        return [document["text"] for document in as_sent(snapshot.fetch(100)["documents"])]


def before_first_call(monkeypatch, owner, method, action):
    original = getattr(owner, method)

    def act_and_call(*arguments, **options):
        monkeypatch.setattr(owner, method, original)
        action()
        return original(*arguments, **options)

    monkeypatch.setattr(owner, method, act_and_call)


def seal_all(catalog):
    for corpus in catalog.records():
        while sealing.seal(catalog, corpus):
            pass


def test_documents_settings_and_files_go_with_their_corpus_and_a_second_swap_rolls_back(
    tmp_path, new_database
):
    catalog = pair(tmp_path, new_database())
    seal_all(catalog)
    (file,) = catalog.folder(catalog.record("next")).path.iterdir()
    files = set(tmp_path.rglob("*.segment"))

    answer = swap(catalog, "live", "next")
    assert (answer["name"], answer["defaults"], answer["index_bytes"]) == (
        "live",
        {"k1": 2},
        file.stat().st_size,
    )
    assert (texts(catalog, "live"), texts(catalog, "next")) == (["new"] * 3, ["old"] * 3)
    catalog.discard_unused_folders()
    assert set(tmp_path.rglob("*.segment")) == files

    assert swap(catalog, "live", "next")["defaults"] == {"k1": 1}
    assert texts(catalog, "live") == ["old"] * 3


def test_a_swap_that_cannot_be_made_changes_nothing(tmp_path):
    catalog = pair(tmp_path, tail_bytes=1000)
    with pytest.raises(InvalidRequestError, match="with: Must be another"):
        swap(catalog, "live", "live")
    with pytest.raises(CorpusNotFoundError, match="absent"):
        swap(catalog, "live", "absent")
    with pytest.raises(UnavailableError, match="not indexed yet"):  # no indexer runs here
        Writer(catalog).add("next", [stored({"id": "long", "text": "new " * 1000})], "fail")
    with pytest.raises(UnavailableError, match="Nothing was swapped"):
        swap(catalog, "live", "next")
    assert texts(catalog, "live") == ["old"] * 3


def test_a_cursor_from_before_the_swap_is_refused(tmp_path):
    catalog = pair(tmp_path)
    with catalog.snapshot("live") as snapshot:
        cursor = int(snapshot.fetch(1)["cursor"])
    swap(catalog, "live", "next")
    with catalog.snapshot("live") as snapshot, pytest.raises(InvalidRequestError, match="swapped"):
        snapshot.fetch(1, cursor)


def test_a_delete_that_searched_before_the_swap_searches_again(tmp_path, monkeypatch):
    catalog = pair(tmp_path)
    before_first_call(monkeypatch, catalog.disk, "make_room", lambda: swap(catalog, "live", "next"))
    assert Writer(catalog).delete("live", filter={"n": 0}) == {"deleted": 1}
    assert (texts(catalog, "live"), texts(catalog, "next")) == (["new"] * 2, ["old"] * 3)


def test_a_write_that_waits_for_its_seal_is_answered_after_a_swap(tmp_path, monkeypatch):
    catalog = pair(tmp_path, tail_bytes=1000)

    def seal_and_swap():
        seal_all(catalog)
        swap(catalog, "live", "next")

    before_first_call(monkeypatch, Writer, "_is_visible", seal_and_swap)
    assert Writer(catalog).add("next", [stored({"id": "long", "text": "new " * 1000})], "fail")["added"] == 1
    assert len(texts(catalog, "live")) == 4


def test_a_purge_follows_its_corpus(tmp_path, new_database, monkeypatch):
    catalog = pair(tmp_path, new_database())
    Writer(catalog).delete("live", ["0"])
    before_first_call(monkeypatch, catalog, "until", lambda: swap(catalog, "live", "next"))
    purging.purge(catalog, "live")
    assert (catalog.record("next").documents, catalog.record("next").deleted_rows) == (2, 0)


def test_a_swap_waits_for_a_large_change_and_undoes_an_abandoned_one(tmp_path):
    catalog = pair(tmp_path, step_rows=1)
    assert abandon(
        catalog, "next", MetadataUpdate(catalog, Selection(catalog, "next", None, None), {"n": 9}), 1
    )
    with pytest.raises(UnavailableError, match="large change"):
        swap(catalog, "live", "next")
    let_lease_run_out(catalog, "next")
    swap(catalog, "live", "next")
    assert Writer(catalog).delete("live", filter={"n": 9}) == {"deleted": 0}


@pytest.mark.parametrize("read", [lambda each: each.record("next"), lambda each: each.records()[1]])
def test_a_replica_that_catches_up_during_a_swap_finds_each_name_once(tmp_path, postgres, monkeypatch, read):
    url = postgres.new_database()
    catalog, replica = pair(tmp_path / "a", url), catalog_in(tmp_path / "b", url)
    Writer(catalog).delete("next", ["0"])
    before_first_call(monkeypatch, History, "_move", lambda: swap(catalog, "live", "next"))
    assert read(replica)._replace(uid="") == catalog.record("next")._replace(uid="")


def test_a_hundred_swaps_under_queries_and_writes_give_no_error_and_no_mixture(tmp_path, new_database):
    url, has_ended = new_database(), threading.Event()
    sizes = {"old": 200, "new": 300}

    def connected(number, name="live"):
        return Corpus(Api(servers[number % len(servers)].url, checked=False), name)

    def keep_querying(corpus):
        seen = set()
        while not has_ended.is_set():
            result = corpus.query("old new", count=True)
            (version,) = {hit["text"].split()[0] for hit in result["hits"]}
            assert (result["total"], result["params"]["k1"]) == (sizes[version], sizes[version] / 100)
            seen.add(version)
        return seen

    def keep_writing(corpus):
        number = 0
        while not has_ended.is_set():
            number += 1
            corpus.put(**{f"{corpus.name}{number}": "pad " * (3000 if number % 5 == 0 else 1)})
            assert corpus.post("delete", filter={"absent": 1}) == {"deleted": 0}
        return number

    with ExitStack() as stack, ThreadPoolExecutor(4) as threads:
        settings = {"database_url": url, "tail_bytes": 8000, "workers": 1 if url else 2}
        settings["index_bytes"] = 1 if url else None  # The replicas keep only what is in use.
        starting = [Server(tmp_path / name, **settings) for name in ("ab" if url else "a")]
        servers = list(threads.map(stack.enter_context, starting))
        for name, version in (("live", "old"), ("next", "new")):
            corpus = Api(servers[0].url).create(name, defaults={"k1": sizes[version] / 100})
            corpus.put(**{str(id): f"{version} w{id}" for id in range(sizes[version])})
        readers = [threads.submit(keep_querying, connected(number)) for number in range(2)]
        writers = [threads.submit(keep_writing, connected(*each)) for each in enumerate(["live", "next"])]
        try:
            for number in range(100):
                k1 = connected(number).post("swap", **{"with": "next"})["defaults"]["k1"]
                assert k1 == connected(number + 1).query("old")["params"]["k1"] == (2 if number % 2 else 3)
        finally:
            has_ended.set()
        assert [reader.result() for reader in readers] == [{"old", "new"}] * 2
        written = sum(writer.result() for writer in writers)
        assert sum(connected(0, name).info()["documents"] for name in ("live", "next")) == 500 + written

"""A replica with BM25_INDEX_BYTES. These tests run the indexer's rounds by hand."""

import os
from dataclasses import replace

import pytest

from bm25_service.corpora import holds
from bm25_service.corpora.catalog import Catalog
from bm25_service.corpora.swapping import swap
from bm25_service.corpora.waiting import Suspended, as_job, may_suspend
from bm25_service.corpora.writing.writer import Writer
from bm25_service.errors import UnavailableError
from bm25_service.indexer import loops
from bm25_service.indexer.loops import Indexer
from bm25_service.indexer.purging import purge
from bm25_service.server.warming import warm_up
from tests.support.cluster import held_bytes
from tests.support.engine import catalog_in, comparable, stored

LARGE, SMALL = 40, 1  # documents: enough for a file, and few enough for a tail
HOUR = 3600
SETTINGS = {"tail_bytes": 1000, "indexer_wait_seconds": 30}


@pytest.fixture(autouse=True)
def _clocks(monkeypatch):
    monkeypatch.setattr(loops, "_pause_seconds", lambda _: 0)
    monkeypatch.setattr(holds, "_IN_USE_SECONDS", HOUR / 2)


@pytest.fixture
def catalog(tmp_path):
    catalog = catalog_in(tmp_path, index_bytes=1 << 30, **SETTINGS)
    yield catalog
    catalog.database.close()


def with_budget(catalog, index_bytes):
    performance = replace(catalog.config.performance, index_bytes=index_bytes)
    return Catalog(replace(catalog.config, performance=performance))


def documents(count):
    return [
        stored({"id": str(n), "text": f"fox w{n} " * n, "metadata": {"n": n}}) for n in range(1, count + 1)
    ]


def fill(catalog, names, count=LARGE):
    for name in names:
        catalog.create(name, {})
        Writer(catalog).add(name, documents(count), "replace")


def run_indexer(catalog):
    indexer = Indexer(catalog, {}, lambda _: None)
    while indexer.seal_round():
        pass
    indexer.maintain_round()


def let_time_pass(catalog):
    for hold in catalog.config.data_dir.glob("holds/*"):
        os.utime(hold, ns=(0, hold.stat().st_mtime_ns - HOUR * 10**9))


def served(catalog, request):
    """Run a request, and the indexer whenever it waits. An hour passes before each poll."""
    job = as_job(request)
    suspending = may_suspend.set(True)
    try:
        for _ in range(50):
            let_time_pass(catalog)
            next(job)
            run_indexer(catalog)
    except StopIteration as end:
        return end.value
    finally:
        may_suspend.reset(suspending)
    pytest.fail("The request never ends")


def query(catalog, name):
    def request():
        with catalog.snapshot(name) as snapshot:
            return comparable(snapshot.searcher.search({"query": "fox w3"}))

    return served(catalog, request)


def held(catalog):
    return "".join(corpus.name for corpus in catalog.held(catalog.records()))


def size_of_one(catalog, name):
    query(catalog, name)
    return held_bytes(catalog.config.data_dir)


@pytest.mark.parametrize("count", [LARGE, SMALL])
def test_the_corpus_that_was_asked_for_least_recently_goes_and_comes_back_the_same(catalog, count):
    fill(catalog, "abc", count)
    budget = size_of_one(catalog, "a") * 5 // 2
    catalog = with_budget(catalog, budget)
    expected = query(catalog, "b")
    query(catalog, "a")
    query(catalog, "c")
    run_indexer(catalog)
    assert held(catalog) == "ac"
    assert 0 < held_bytes(catalog.config.data_dir) <= budget
    catalog.views.release_stale_files()
    assert len(catalog.views._latest) == 2
    assert query(catalog, "b") == expected
    run_indexer(catalog)
    assert held(catalog) == "bc"


def test_room_is_made_before_a_file_is_written_and_without_a_sweep(catalog, monkeypatch):
    fill(catalog, "abc")
    budget = size_of_one(catalog, "a") * 5 // 2
    catalog = with_budget(catalog, budget)
    query(catalog, "b")
    monkeypatch.setattr(loops, "_pause_seconds", lambda _: 3600)
    indexer = Indexer(catalog, {}, lambda _: None)
    indexer.seal_round()
    assert not catalog._is_rebuilt("c")
    assert indexer.seal_round()
    assert catalog._is_rebuilt("c")
    assert held(catalog) == "bc"


def test_a_corpus_in_use_and_the_last_one_are_kept_whatever_their_size(catalog):
    fill(catalog, "abc")
    catalog = with_budget(catalog, 1)
    query(catalog, "a")
    with catalog.snapshot("a"):
        query(catalog, "b")
        query(catalog, "c")
        run_indexer(catalog)
        assert held(catalog) == "ac"
    let_time_pass(catalog)
    run_indexer(catalog)
    assert held(catalog) == "c"


def test_a_corpus_that_was_just_asked_for_is_in_use(catalog):
    fill(catalog, "ab")
    catalog = with_budget(catalog, 1)
    for corpus in catalog.records():
        catalog.hold(corpus)
    run_indexer(catalog)
    run_indexer(catalog)
    assert held(catalog) == "ab"


def test_writes_to_a_corpus_that_is_not_held_are_visible_at_once_and_build_nothing(catalog):
    fill(catalog, "a")
    writer = Writer(catalog)
    assert writer.update_metadata("a", {"n": 0}, filter={"n": {"$gt": 30}}) == {"updated": 10}
    assert writer.delete("a", filter={"n": {"$lte": 5}}) == {"deleted": 15}
    assert catalog.record("a").visible == catalog.record("a").head
    run_indexer(catalog)
    warm_up(catalog)
    catalog.check_ready()
    assert (held(catalog), list(catalog.config.data_dir.glob("index/*"))) == ("", [])
    assert query(catalog, "a")["stats"]["documents"] == 25


def test_readiness_waits_for_a_corpus_that_is_held(catalog):
    fill(catalog, "a")
    catalog.hold(catalog.record("a"))
    with pytest.raises(UnavailableError):
        catalog.check_ready()
    run_indexer(catalog)
    catalog.check_ready()


def test_a_write_is_left_to_the_replica_that_holds_its_corpus_until_it_is_overdue(catalog, monkeypatch):
    fill(catalog, "a")
    corpus = catalog.hold(catalog.record("a"))
    suspending = may_suspend.set(True)
    with pytest.raises(Suspended):
        Writer(catalog).add("a", documents(LARGE), "replace")
    may_suspend.reset(suspending)
    catalog.holds.release(corpus.uid)  # This is now another replica.
    run_indexer(catalog)
    assert catalog.record("a").visible == corpus.visible
    monkeypatch.setattr(loops, "_OVERDUE_SECONDS", -1)
    run_indexer(catalog)
    assert catalog.record("a").visible == catalog.record("a").head > corpus.visible
    assert not any(catalog.config.data_dir.glob("index/*"))


def test_a_corpus_that_is_not_held_can_be_reindexed_and_purged(catalog):
    fill(catalog, "ab")
    served(catalog, lambda: catalog.change("a", {"fields": ["title"]}))
    assert catalog.settings("a").layout.fields == ("title",)
    Writer(catalog).delete("b", ids=["1"])
    served(catalog, lambda: purge(catalog, "b"))
    assert catalog.record("b").deleted_rows == 0


def test_a_swap_keeps_both_corpora_until_it_is_done_even_if_neither_fits(catalog):
    fill(catalog, "a")
    fill(catalog, "b", 2 * LARGE)
    catalog = with_budget(catalog, 1)
    query(catalog, "a")
    assert served(catalog, lambda: swap(catalog, "a", "b"))["documents"] == 2 * LARGE
    assert held(catalog) == "ab"


def test_setting_a_budget_keeps_the_index_and_a_drop_leaves_no_hold(tmp_path):
    unlimited = catalog_in(tmp_path, **SETTINGS)
    unlimited.create("a", {})
    served(unlimited, lambda: Writer(unlimited).add("a", documents(LARGE), "replace"))
    catalog = catalog_in(tmp_path, index_bytes=1 << 30, **SETTINGS)
    catalog.discard_unused_folders()
    assert catalog.is_indexed(catalog.record("a"))
    catalog.drop("a")
    catalog.discard_unused_folders()
    assert not [*tmp_path.glob("index/*"), *tmp_path.glob("holds/*")]

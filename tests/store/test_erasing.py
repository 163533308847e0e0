"""What is deleted leaves the store's files, and views still learn of it cheaply."""

import multiprocessing
import shutil
import sqlite3
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import closing
from random import Random

import numpy as np
import pytest

from bm25_service.corpora.writing.writer import Writer
from bm25_service.errors import UnavailableError
from bm25_service.indexer import purging, sealing
from bm25_service.store.database import Database
from bm25_service.store.moving import copy_corpora
from bm25_service.store.sqlite.backup import back_up
from bm25_service.store.transaction import Transaction
from tests.support.api import ROOT
from tests.support.engine import catalog_in, remove_deleted_rows, remove_dropped_rows, stored
from tests.support.markers import marked, markers_in
from tests.support.server import wait_until

FORMAT_1 = (ROOT / "tests/data/store-1.sql").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def elsewhere():
    """Runs a function in another process: closing a store's file in this one would drop SQLite's locks."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        yield lambda function, *arguments: pool.submit(function, *arguments).result()


def integrity(folder):
    with closing(sqlite3.connect(f"file:{folder}/store.sqlite?mode=ro", uri=True)) as store:
        return store.execute("PRAGMA integrity_check").fetchall()


def filled(folder, count, database_url=None, **tuning):
    catalog = catalog_in(folder, database_url, tail_bytes=1 << 30, **tuning)
    catalog.create("c", {"fields": ["title"]})
    add(catalog, "c", map(marked, range(count)))
    return catalog


def add(catalog, name, documents):
    Writer(catalog).add(name, list(map(stored, documents)), "replace")


def delete(catalog, numbers):
    Writer(catalog).delete("c", [marked(number)["id"] for number in numbers])


def ids_in(catalog, name="c"):
    with catalog.snapshot(name) as snapshot:
        return [document.id for document in snapshot.fetch(100_000)["documents"]]


@pytest.mark.parametrize("seed", range(3))
def test_any_history_leaves_only_live_documents_in_the_store(tmp_path, elsewhere, seed):
    random, catalog, numbers = Random(seed), catalog_in(tmp_path, tail_bytes=1 << 30), iter(range(10**6))
    live = {name: {} for name in "ab"}  # by id: the numbers in the id, the text and the metadata's value
    for name in live:
        catalog.create(name, {"fields": ["title"]})
    for _ in range(30):
        name = random.choice("ab")
        documents = live[name]

        def some(share, documents=documents):
            return random.sample(sorted(documents), int(len(documents) * share))

        written = []
        for id in [*some(0.1), *[None] * 1000]:
            number = next(numbers)
            words = 6000 if random.random() < 0.01 else random.randrange(60)  # some fill overflow pages
            written.append(marked(number, words, id))
            documents[written[-1]["id"]] = [documents[id][0] if id else number, number, number]
        add(catalog, name, written)
        patched, number = some(0.05), next(numbers)
        Writer(catalog).update_metadata(name, {"value": f"zqv{number}qz"}, patched)
        for id in patched:
            documents[id][2] = number
        deleted = some(random.choice([0.01, 0.2, 0.7]))
        Writer(catalog).delete(name, deleted)
        for id in deleted:
            del documents[id]
        remove_deleted_rows(catalog, name)
        if random.random() < 0.5:
            catalog.database.release_space()
        assert catalog.database.erase()
        expected = [each for documents in live.values() for each in documents.values()]
        for place, parts in enumerate(["i", "etfk", "v"]):
            assert elsewhere(markers_in, tmp_path, "*", parts) == {each[place] for each in expected}
        assert elsewhere(integrity, tmp_path) == [("ok",)]
    for name, documents in live.items():
        assert sorted(ids_in(catalog, name)) == sorted(documents)
        catalog.drop(name)
    remove_dropped_rows(catalog)
    assert catalog.database.erase()
    assert not elsewhere(markers_in, tmp_path)


def test_a_reader_keeps_its_rows_and_holds_no_writer_back(tmp_path, elsewhere, monkeypatch):
    catalog = filled(tmp_path, 100)
    with catalog.snapshot("c") as snapshot:
        delete(catalog, range(50))
        remove_deleted_rows(catalog, "c")
        with monkeypatch.context() as patch:
            patch.setattr("fcntl.flock", lambda *_: pytest.fail("it took the writers' lock"))
            assert not catalog.database.erase()
        assert len(snapshot.fetch(100)["documents"]) == 100
    assert catalog.database.erase()
    assert elsewhere(markers_in, tmp_path) == set(range(50, 100))


def test_a_backup_holds_only_live_documents_and_forgets_them_in_turn(tmp_path, elsewhere):
    catalog = filled(tmp_path / "data", 5000)
    delete(catalog, range(0, 5000, 100))
    live = {number for number in range(5000) if number % 100}
    assert back_up(tmp_path / "data", tmp_path / "copy") == (1, len(live))
    assert [path.name for path in (tmp_path / "copy").iterdir()] == ["store.sqlite"]
    assert markers_in(tmp_path / "copy") == live

    restored = catalog_in(tmp_path / "copy", tail_bytes=1 << 30)
    assert ids_in(restored) == ids_in(catalog)
    delete(restored, range(2500))
    remove_deleted_rows(restored, "c")
    assert restored.database.erase()
    assert elsewhere(markers_in, tmp_path / "copy") == live - set(range(2500))


def store_of_format_1(folder):
    """With deleted rows in its free space and on free pages, as that format left them."""
    folder.mkdir()
    with closing(sqlite3.connect(folder / "store.sqlite", isolation_level=None)) as store:
        store.executescript(FORMAT_1 + "PRAGMA secure_delete = off; PRAGMA journal_mode = wal; BEGIN;")
        rows = [(number + 1, *stored(marked(number, number))) for number in range(1000)]
        store.executemany("INSERT INTO bm25_documents VALUES (?, NULL, 0, ?, ?, ?, ?)", rows)
        store.execute("COMMIT")
        store.execute("DELETE FROM bm25_documents WHERE seq <= 1000")
    assert len(markers_in(folder)) > 500
    return folder


def test_an_upgrade_erases_what_format_1_had_left_in_free_space(tmp_path, elsewhere):
    with closing(sqlite3.connect(store_of_format_1(tmp_path / "data") / "store.sqlite")) as store, store:
        rows = [(number, *stored(marked(number))) for number in range(2000, 4000)]
        store.executemany("INSERT INTO bm25_documents VALUES (?, NULL, 0, ?, ?, ?, ?)", rows)
        store.execute(
            "UPDATE bm25_corpora SET head = 4000, visible = 4000, documents = 2000 WHERE name = 'empty'"
        )
    catalog = catalog_in(tmp_path / "data")
    assert catalog.database.erase()
    assert elsewhere(markers_in, tmp_path) == set(range(2000, 4000))
    catalog.drop("empty")
    remove_dropped_rows(catalog)
    assert catalog.database.erase()
    assert not elsewhere(markers_in, tmp_path)
    assert elsewhere(integrity, tmp_path / "data") == [("ok",)]
    assert ids_in(catalog, "help") == ["a", "d", "b"]
    assert catalog.record("help").uid not in FORMAT_1, "its old segments would be trusted"


def test_backup_and_migrate_copy_the_live_documents_of_format_1_without_upgrading_it(tmp_path, postgres):
    folder, url = store_of_format_1(tmp_path / "data"), postgres.new_database()
    before = (folder / "store.sqlite").read_bytes()
    back_up(folder, tmp_path / "copy")
    assert not markers_in(tmp_path / "copy")
    assert b"deleted password" not in (tmp_path / "copy/store.sqlite").read_bytes()
    moved = catalog_in(tmp_path / "replica", url)
    with closing(Database(folder)) as source:
        copy_corpora(source, moved.database)
    for catalog in (catalog_in(tmp_path / "copy"), moved):
        assert ids_in(catalog, "help") == ["a", "d", "b"]
        with catalog.database.reading() as transaction:
            corpus = transaction.corpus("help")
            assert len(transaction.seqs_between(corpus.origin, corpus.head, live_at=corpus.origin)) == 3
    assert (folder / "store.sqlite").read_bytes() == before


def test_postgresql_is_upgraded_from_format_1(tmp_path, postgres):
    psycopg, url = pytest.importorskip("psycopg"), postgres.new_database()
    script = FORMAT_1.replace("TEXT", "bytea").replace("INTEGER", "bigint")
    with psycopg.connect(url, autocommit=True, client_encoding="utf8") as connection:
        connection.execute(
            script.replace("PRAGMA user_version = 1", "CREATE TABLE bm25_format AS SELECT 1 AS version")
        )
    for _ in range(2):
        catalog = catalog_in(tmp_path, url)
        assert ids_in(catalog, "help") == ["a", "d", "b"]
        assert catalog.record("help").uid not in FORMAT_1, "its old segments would be trusted"
        remove_deleted_rows(catalog, "help")


def test_no_view_scans_the_table_after_rows_are_removed(tmp_path, new_database, monkeypatch):
    url = new_database()
    catalog = filled(tmp_path / "a", 20_000, url)
    sealing.seal(catalog, catalog.record("c"))
    idle = catalog_in(tmp_path / "a", url)
    assert len(ids_in(idle)) == 20_000
    shutil.copytree(tmp_path / "a", tmp_path / "b", ignore=shutil.ignore_patterns("store.*"))
    for numbers in (range(12_000), range(12_000, 20_000, 7), [19_999]):  # whole blocks, and parts of others
        delete(catalog, numbers)
        remove_deleted_rows(catalog, "c")
    expected = [marked(number)["id"] for number in range(12_000, 19_999) if (number - 12_000) % 7]
    restarted, long_away = catalog_in(tmp_path / "a", url), catalog_in(tmp_path / ("b" if url else "a"), url)
    rows_read, run = [], Transaction._run

    def counting(*arguments):
        rows = run(*arguments)
        rows_read.extend(rows)
        return rows

    monkeypatch.setattr(Transaction, "_run", counting)
    for each in (idle, restarted, long_away):
        rows_read.clear()
        with each.snapshot("c"):
            assert len(rows_read) < 10
        assert ids_in(each) == expected


def test_a_fetch_after_a_write_sorts_no_more_than_its_page(tmp_path, monkeypatch):
    catalog, sorted_sizes, argsort = filled(tmp_path, 2000), [], np.argsort
    sealing.seal(catalog, catalog.record("c"))
    ids_in(catalog)
    delete(catalog, [0])
    Writer(catalog).update_metadata("c", {"n": 1}, [marked(2)["id"]])
    with catalog.snapshot("c") as snapshot:
        monkeypatch.setattr(
            np, "argsort", lambda a, **options: sorted_sizes.append(len(a)) or argsort(a, **options)
        )
        page = snapshot.fetch(3)["documents"]
    assert [document.id for document in page] == [marked(number)["id"] for number in (1, 2, 3)]
    assert max(sorted_sizes) < 10


def test_a_purge_waits_for_a_seal_that_read_the_documents_before_their_deletion(
    tmp_path, elsewhere, monkeypatch
):
    catalog, build, purges = filled(tmp_path, 100), sealing.build_segment, []

    def delete_and_purge_meanwhile(rows, layout):
        delete(catalog, range(50))
        purges.append(threads.submit(purging.purge, catalog, "c"))
        wait_until(lambda: catalog.record("c").purge_upto)
        return build(rows, layout)

    with ThreadPoolExecutor() as threads:
        monkeypatch.setattr(sealing, "build_segment", delete_and_purge_meanwhile)
        sealing.seal(catalog, catalog.record("c"))
        with pytest.raises(UnavailableError, match="still being purged"):  # no indexer runs here
            purges[0].result()
    assert purging.purge_segments(catalog, catalog.record("c"))
    purging.purge(catalog, "c")
    assert elsewhere(markers_in, tmp_path) == set(range(50, 100))

"""An index is kept while PostgreSQL has all the writes that it was built from, and no longer."""

import psycopg
import pytest

from bm25_service.corpora.writing.writer import Writer
from bm25_service.errors import StartupError, UnavailableError
from bm25_service.indexer import sealing
from bm25_service.store.postgres import history
from tests.support.engine import catalog_in, stored
from tests.support.postgres import Postgres


def write(catalog, *ids):
    for id in ids:
        Writer(catalog).add("c", [stored({"id": id, "text": "fox"})], "replace")


def indexed_ids(catalog, ids="abcxyz"):
    """The ids that the index has. It holds them itself, so a stale one would show."""
    with catalog.snapshot("c") as snapshot:
        return "".join(id for id in ids if snapshot.fetch(1, ids=[id])["total"])


def sealed_replica(folder, url):
    catalog = catalog_in(folder, url)
    catalog.create("c", {})
    write(catalog, "a")
    sealing.seal(catalog, catalog.record("c"))
    return catalog


def copy_database(postgres, source, target):
    """Copy the files, as a disk snapshot does. Transaction ids, object ids and the timeline stay the same."""
    source, target = (url.rpartition("/")[2] for url in (source, target))
    with psycopg.connect(postgres.url("postgres"), autocommit=True) as admin:
        admin.execute("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = %s", [source])
        admin.execute(f"DROP DATABASE IF EXISTS {target} WITH (FORCE)")
        admin.execute(f"CREATE DATABASE {target} TEMPLATE {source}")


@pytest.mark.parametrize(("later", "was_stopped"), [("", False), ("x", False), ("xyz", True)])
def test_a_snapshot_that_is_put_back_is_noticed(tmp_path, postgres, later, was_stopped):
    url = postgres.new_database()
    catalog = sealed_replica(tmp_path / "replica", url)
    copy_database(postgres, url, f"{url}_copy")
    write(catalog, "b")
    sealing.seal(catalog, catalog.record("c"))
    assert indexed_ids(catalog) == "ab"
    uid = catalog.record("c").uid

    copy_database(postgres, f"{url}_copy", url)
    write(catalog_in(tmp_path / "other", url), *later)
    if was_stopped:
        catalog = catalog_in(tmp_path / "replica", url)
    assert indexed_ids(catalog) == "a" + later
    assert catalog.record("c").uid != uid


def test_a_read_that_began_before_another_moved_the_bookmark_keeps_the_index(tmp_path, postgres):
    catalog = sealed_replica(tmp_path, postgres.new_database())
    uid = catalog.record("c").uid
    with catalog.database.reading() as early:
        early.ping()
        write(catalog, "b")
        assert catalog.record("c").uid == uid
        assert early.corpus("c") == catalog.record("c")
    assert catalog.record("c").uid == uid


def test_old_marks_go_and_only_a_replica_that_missed_them_all_rebuilds(tmp_path, postgres, monkeypatch):
    monkeypatch.setattr(history, "_MARKS_KEPT", 3)
    url = postgres.new_database()
    busy, away = sealed_replica(tmp_path / "busy", url), catalog_in(tmp_path / "away", url)
    busy_uid, away_uid = busy.record("c").uid, away.record("c").uid
    write(busy, *"bc")
    assert away.record("c").uid == away_uid
    write(busy, *"xyz")
    assert (busy.record("c").uid == busy_uid, away.record("c").uid == away_uid) == (True, False)
    with psycopg.connect(url) as connection:
        assert connection.execute("SELECT count(*) FROM bm25_history").fetchone() == (3,)
        busy.drop("c")
        assert connection.execute("SELECT count(*) FROM bm25_history").fetchone() == (0,)


def test_a_standby_serves_reads_and_its_promotion_keeps_the_index(tmp_path):
    with Postgres() as postgres:
        url = postgres.url("postgres")
        catalog = sealed_replica(tmp_path, url)
        files = list(tmp_path.rglob("*.segment"))
        rules = postgres.folder / "data/pg_hba.conf"
        rules.write_text("hostnossl secure all all reject\n" + rules.read_text())
        postgres.restart_as_standby()
        with pytest.raises(StartupError, match="may require SSL"):
            catalog_in(tmp_path / "empty", postgres.url("secure"))

        catalog = catalog_in(tmp_path, url)
        catalog.check_ready()
        assert indexed_ids(catalog) == "a"
        with pytest.raises(UnavailableError, match="read-only or a standby"):
            write(catalog, "b")
        with pytest.raises(StartupError, match="read-only or a standby"):
            catalog_in(tmp_path / "empty", postgres.url("template1"))

        with psycopg.connect(url) as admin:
            admin.execute("SELECT pg_promote()")
        write(catalog, "b")
        catalog.discard_unused_folders()
        assert indexed_ids(catalog) == "ab"
        assert list(tmp_path.rglob("*.segment")) == files != []

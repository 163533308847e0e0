"""A database that is stalled, locked, full or set up wrongly gives an error that says so."""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import psycopg
import pytest

from bm25_service.errors import StartupError, UnavailableError
from bm25_service.store.database import Database
from bm25_service.store.postgres import connections
from bm25_service.store.postgres import session as store
from tests.support.postgres import PASSWORD
from tests.support.relay import Relay
from tests.support.server import wait_until


@pytest.fixture(scope="module")
def url(postgres, tmp_path_factory):
    url = postgres.new_database()
    with closing(Database(tmp_path_factory.mktemp("data"), url)) as database:
        database.prepare()
        with database.writing("") as transaction:
            transaction.create_corpus("c", "{}")
    return url


@pytest.fixture
def admin(url):
    with psycopg.connect(url, autocommit=True) as connection:
        yield connection


@pytest.fixture
def database(tmp_path, url):
    with closing(Database(tmp_path, f"{url}?application_name=tested", connections=2)) as database:
        yield database


@pytest.fixture(autouse=True)
def _short_waits(monkeypatch):
    monkeypatch.setattr(connections, "_RECONNECT_SECONDS", 0.05)
    monkeypatch.setattr(store, "_FAIL_FAST_SECONDS", 0)


def read(database):
    with database.reading() as transaction:
        transaction.ping()


def write(database):
    with database.writing("c") as transaction:
        transaction.save(transaction.corpus("c"))


def open_connections(admin):
    sql = "SELECT pid, wait_event FROM pg_stat_activity WHERE application_name = 'tested'"
    return dict(admin.execute(sql).fetchall())


@pytest.mark.parametrize("use", [read, write])
def test_a_stalled_database_times_out_and_then_works_again(tmp_path, postgres, url, monkeypatch, use):
    with Relay(postgres.port) as relay, closing(Database(tmp_path, relay.before(url))) as database:
        use(database)
        with relay.stalled(), monkeypatch.context() as patch:
            patch.setattr(store, "PROMPT_SECONDS", 0.1)
            for cause in ("has not answered", "does not answer"):  # on an open connection, then a new one
                with pytest.raises(UnavailableError, match=cause):
                    use(database)
        use(database)


def test_a_locked_table_fails_reads_writes_and_the_probe(database, admin):
    with admin.transaction(), ThreadPoolExecutor() as threads:
        admin.execute("LOCK TABLE bm25_documents")
        for attempt in [threads.submit(use, database) for use in (read, write)]:
            assert "holds a lock" in str(attempt.exception())
    write(database)


def test_a_full_pool_times_out_and_the_requests_behind_fail_at_once(database, monkeypatch):
    monkeypatch.setattr(store, "_FAIL_FAST_SECONDS", 60)
    with ExitStack() as stack:
        for _ in range(2):
            stack.enter_context(database.reading()).ping()
        with monkeypatch.context() as patch:
            patch.setattr(store, "PROMPT_SECONDS", 0.1)
            with pytest.raises(UnavailableError, match="BM25_DATABASE_CONNECTIONS"):
                read(database)
    with pytest.raises(UnavailableError, match="BM25_DATABASE_CONNECTIONS"):
        read(database)
    write(database)


def test_a_slow_statement_of_a_write_is_not_cut_off(database, monkeypatch):
    with database.writing("c") as transaction:
        monkeypatch.setattr(store, "PROMPT_SECONDS", 0.01)
        transaction._run_for([1], "SELECT pg_sleep(0.3) WHERE 1 IN")


def test_writers_that_wait_for_their_turn_leave_connections_for_reads(database, admin):
    with ThreadPoolExecutor() as threads:
        with database.writing("c"):
            waiting = threads.submit(write, database)
            wait_until(lambda: "advisory" in open_connections(admin).values())
            read(database)
            assert not waiting.done()
        waiting.result()


def test_idle_connections_are_closed(database, admin, monkeypatch):
    monkeypatch.setattr(connections, "_IDLE_SECONDS", 0.05)
    read(database)
    wait_until(lambda: not open_connections(admin))
    read(database)


def test_a_forked_process_leaves_its_parents_connections_alone(database, admin):
    read(database)
    before = open_connections(admin).keys()
    if not (child := os.fork()):
        try:
            write(database)
            database.close()
            os._exit(0)
        finally:
            os._exit(1)
    assert os.waitpid(child, 0)[1] == 0
    read(database)
    assert before <= open_connections(admin).keys()


def test_errors_name_their_cause_and_not_the_password(tmp_path, url, admin, name, caplog, monkeypatch):
    monkeypatch.delenv("PGPASSWORD", raising=False)
    admin.execute(f"CREATE USER {name} PASSWORD '{PASSWORD}'")
    admin.execute(f"CREATE USER {name}_full PASSWORD '{PASSWORD}' CONNECTION LIMIT 0")
    for bad, cause in (
        (url.replace("bm25:", f"{name}_full:"), "too many connections"),
        (url.replace(f":{PASSWORD}", ""), "asks for a password"),
        (url.replace(PASSWORD, f"{PASSWORD}x"), "password authentication failed"),
        (f"{url}?sslmode=require", "requires SSL"),
        (f"{url}x", "does not exist"),
        (f"{url}?options=-csearch_path%3Dnowhere", "no schema"),
        (url.replace("bm25:", f"{name}:"), "permission denied"),
    ):
        with closing(Database(tmp_path, bad)) as database:
            with pytest.raises(StartupError, match=cause) as at_start:
                database.prepare()
            with pytest.raises(UnavailableError, match=f"{cause}|tables are missing") as in_answer:
                read(database)
        assert PASSWORD not in f"{at_start.value} {in_answer.value} {caplog.text}"

"""The store in PostgreSQL, which replicas share.

Text is kept as `bytea`, since `text` refuses NUL and `jsonb` reorders keys. No prepared statement, lock or
setting outlives a transaction, so this works behind PgBouncer in transaction mode.
"""

import time
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import psycopg
from psycopg_pool import PoolTimeout

from bm25_service.errors import StartupError, StorageFullError, UnavailableError
from bm25_service.store import schema
from bm25_service.store.postgres import causes, history
from bm25_service.store.postgres.connections import PROMPT_SECONDS, Connection, Connections

_TYPES = {"text": "bytea", "integer": "bigint"}
_LOCKS = int.from_bytes(b"BM25")  # the first half of our advisory locks' keys

# How long the database may be silent over a statement whose work grows with the data, such as a scan or the
# commit of a large write. Nothing limits a transaction as a whole.
_PATIENT_SECONDS = 60.0
# How long a writer waits for the other writers of its corpus.
_TURN_SECONDS = 120.0
# A time-out holds a thread for seconds, and the requests queued behind it would each wait as long again. So
# for this long after one, transactions of the same kind fail at once, which empties the queue. It is shorter
# than the second that `Retry-After` asks for.
_FAIL_FAST_SECONDS = 0.5

# This is shorter than `PROMPT_SECONDS`, so that a locked table is not taken for a stalled database.
_LOCK_TIMEOUT = "SET LOCAL lock_timeout = '2s';"
_BEGIN_READING = f"BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY; {_LOCK_TIMEOUT}"
# The time-out frees the corpus if a replica freezes while it has the turn.
_BEGIN_WRITING = f"""BEGIN ISOLATION LEVEL READ COMMITTED; {_LOCK_TIMEOUT}
    SET LOCAL idle_in_transaction_session_timeout = '60s';"""
# Writers ask for the tables before their turn, so that all of them learn of a locked table at the same time.
_TRY_TURN = """LOCK TABLE bm25_corpora, bm25_documents IN ROW EXCLUSIVE MODE;
    SELECT pg_try_advisory_xact_lock(?, ?)"""
_AWAIT_TURN = f"SET LOCAL lock_timeout = '400ms'; SELECT pg_advisory_xact_lock(?, ?); {_LOCK_TIMEOUT}"


class Postgres:
    """What one process's sessions share."""

    def __init__(self, data_dir: Path, url: str, connections: int) -> None:
        self.data_dir = data_dir
        self.connections = Connections(url, connections)
        # For reads and for writes: until when they fail at once, and why.
        self.time_outs: dict[str, tuple[float, str]] = {}


class PostgresSession:
    """It holds a connection only during a transaction."""

    by_id_hint = ""

    def __init__(self, postgres: Postgres) -> None:
        self._postgres = postgres
        self._loan = ExitStack()  # closing it rolls back, and returns the connection to the pool
        self._connection: Connection | None = None
        self._is_writing = False
        self._changed_origins: set[int] = set()

    def prepare(self) -> None:
        try:
            with self._loan:
                self._begin(_BEGIN_READING, (), _PATIENT_SECONDS)
                if self._format() == schema.FORMAT:
                    return  # Nothing is written, so a read-only database can serve reads.
            with self._loan:
                # The lock lets replicas that start together set the database up once.
                self._begin(f"{_BEGIN_WRITING} SET LOCAL lock_timeout = '50s'", (), _PATIENT_SECONDS)
                self.run("SELECT pg_advisory_xact_lock(?, ?)", _turn(""))
                self._set_up(self._format())
                self.run("COMMIT", ())
        except psycopg.Error as error:
            raise StartupError(_unavailable(error)) from None

    @contextmanager
    def reading(self) -> Iterator[None]:
        with self._transaction("read"):
            yield
            if self._connection:
                self.look_up("COMMIT", ())

    @contextmanager
    def writing(self, *names: str) -> Iterator[None]:
        with self._transaction("write"):
            self._take_turn(names)
            yield
            marks = "".join(map(history.marking, self._changed_origins))
            try:
                self.run(f"{marks} COMMIT", ())
            except psycopg.errors.DiskFull:
                raise
            except causes.UNAVAILABLE as error:
                raise UnavailableError(
                    f"{_unavailable(error)} The write may or may not have been stored."
                ) from error

    def corpora(self, condition: str, values: Sequence[Any], columns: str = "corpus.*") -> list[Any]:
        reader = history.History(self._postgres.data_dir, self._run_promptly, self._run_afresh)
        return reader.corpora(condition, values, columns)

    def note_change(self, origin: int) -> None:
        self._changed_origins.add(origin)

    def run(self, sql: str, values: Sequence[Any]) -> list[Any]:
        if not self._connection:
            self._begin(_BEGIN_READING, (), PROMPT_SECONDS)
        return self._execute(sql, values, _PATIENT_SECONDS)

    def look_up(self, sql: str, values: Sequence[Any]) -> list[Any]:
        # In a write, the rows with these keys may be changed too, which takes time if they are large.
        return self.run(sql, values) if self._is_writing else self._run_promptly(sql, values)

    def insert(self, table: str, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
        assert self._connection
        self._connection.silence_seconds = _PATIENT_SECONDS
        with self._connection.cursor().copy(f"COPY {table} ({', '.join(columns)}) FROM STDIN") as copy:
            for row in rows:
                copy.write_row(_encoded(row))

    def release_space(self) -> None:
        """Autovacuum does this."""

    def erase(self, is_urgent: bool) -> bool:
        """PostgreSQL has no way to overwrite removed rows, and they are not in the data folder."""
        return True

    def close(self) -> None:
        self._postgres.connections.close()

    def _format(self) -> int:
        """The version of the store's format, which is 0 for an empty database."""
        if not self.run(
            "SELECT FROM pg_class WHERE relname = 'bm25_format' AND pg_table_is_visible(oid)", ()
        ):
            return 0
        found: int = self.run("SELECT version FROM bm25_format", ())[0][0]
        schema.check_format(found, "The database")
        return found

    def _set_up(self, found: int) -> None:
        if found == 0:
            self.run(schema.TABLES.format_map(_TYPES) + history.TABLE, ())
            self.run("CREATE TABLE bm25_format AS SELECT ? AS version", (schema.FORMAT,))
        elif found == 1:
            self.run(schema.FROM_FORMAT_1.format_map(_TYPES) + history.TABLE, ())
            self.run("UPDATE bm25_format SET version = ?", (schema.FORMAT,))

    @contextmanager
    def _transaction(self, kind: str) -> Iterator[None]:
        """Return the connection at the end, and report the database's failures as ServiceErrors."""
        until, message = self._postgres.time_outs.get(kind, (0, ""))
        if time.monotonic() < until:
            raise UnavailableError(message)
        self._is_writing = kind == "write"
        self._changed_origins.clear()
        try:
            with self._loan:
                try:
                    yield
                except psycopg.errors.ReadOnlySqlTransaction:
                    if self._connection:  # After a switchover, a new connection may reach the primary.
                        self._connection.close()
                    raise
        except psycopg.errors.DiskFull as error:
            raise StorageFullError("The database's disk is full, so nothing was written.") from error
        except causes.UNAVAILABLE as error:
            message = _unavailable(error)
            if isinstance(error, causes.SilenceError | PoolTimeout | psycopg.errors.LockNotAvailable):
                self._postgres.time_outs[kind] = (time.monotonic() + _FAIL_FAST_SECONDS, message)
            raise UnavailableError(message) from error

    def _take_turn(self, names: Sequence[str]) -> None:
        """Begin a write once no other writer has any of the names.

        The wait is cut into short ones, and the connection goes back to the pool between them. Writers that
        queue behind a long write thus cannot use the pool up, and they notice if the database stalls.
        """
        turns = sorted(map(_turn, names))  # in one order, so that two swaps never wait for each other
        deadline = time.monotonic() + _TURN_SECONDS
        while time.monotonic() < deadline:
            ((has_first,),) = self._begin(_BEGIN_WRITING + _TRY_TURN, turns[0], PROMPT_SECONDS)
            with suppress(psycopg.errors.LockNotAvailable):
                for turn in turns[1:] if has_first else turns:
                    self._run_promptly(_AWAIT_TURN, turn)
                return
            self._loan.close()
        raise UnavailableError("Another write to this corpus is taking long. Nothing was changed.")

    def _begin(self, sql: str, values: Sequence[Any], seconds: float) -> list[Any]:
        """Borrow a connection, and run the statements that begin a transaction. Each may take so long."""
        connection = self._borrow(seconds)
        try:
            return self._execute(sql, values, seconds)
        except psycopg.OperationalError:
            if not connection.broken:
                raise
        self._loan.close()  # The connection broke while it was idle, so it is safe to try again.
        self._borrow(seconds)
        return self._execute(sql, values, seconds)

    def _borrow(self, seconds: float) -> Connection:
        self._connection = self._loan.enter_context(self._postgres.connections.borrowed(seconds))
        self._loan.callback(setattr, self, "_connection", None)
        return self._connection

    def _run_promptly(self, sql: str, values: Sequence[Any]) -> list[Any]:
        if self._connection:
            return self._execute(sql, values, PROMPT_SECONDS)
        # BEGIN travels with the first statement, which saves a round trip.
        return self._begin(_BEGIN_READING + sql, values, PROMPT_SECONDS)

    def _run_afresh(self, sql: str, values: Sequence[Any]) -> list[Any]:
        """Run a statement that sees every commit so far. All in a write do, but a read must begin again."""
        return self._run_promptly(sql if self._is_writing else f"COMMIT; {_BEGIN_READING} {sql}", values)

    def _execute(self, sql: str, values: Sequence[Any], silence_seconds: float) -> list[Any]:
        """Run one or more statements, and return the rows of the last."""
        assert self._connection
        self._connection.silence_seconds = silence_seconds
        cursor = self._connection.execute(sql.replace("?", "%s"), _encoded(values))
        cursor.set_result(-1)
        rows = cursor.fetchall() if cursor.rownumber is not None else []
        return [[value.decode() if type(value) is bytes else value for value in row] for row in rows]


def _turn(name: str) -> tuple[int, int]:
    """The key of a name's advisory lock. Each half must fit a signed 32-bit integer."""
    return _LOCKS, zlib.crc32(name.encode()) >> 1


def _unavailable(error: psycopg.Error) -> str:
    return f"Cannot use the database: {causes.why_failed(error)}."


def _encoded(values: Sequence[Any]) -> list[Any]:
    return [value.encode() if type(value) is str else value for value in values]

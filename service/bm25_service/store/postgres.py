"""The store in PostgreSQL, which replicas share.

Text is kept as `bytea`, since `text` refuses NUL and `jsonb` reorders keys. No prepared statement, lock or
setting outlives a transaction, so this works behind PgBouncer in transaction mode.
"""

import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from bm25_service.errors import StartupError, StorageFullError, UnavailableError
from bm25_service.store import schema

# These keep a database that has vanished from holding a request for long. The URL may override them.
_DEFAULTS = {
    "connect_timeout": 3,
    "tcp_user_timeout": 10_000,
    "keepalives_idle": 5,
    "application_name": "bm25-service",
}
_TYPES = {"text": "bytea", "integer": "bigint"}
_LOCKS = int.from_bytes(b"BM25")  # the first half of our advisory locks' keys
_BEGIN_READING = "BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY; "
# The time-out frees the lock if a replica freezes while it holds it.
_BEGIN_WRITING = """BEGIN ISOLATION LEVEL READ COMMITTED;
    SET LOCAL idle_in_transaction_session_timeout = '60s';
    SELECT pg_advisory_xact_lock({}, {}); """


class PostgresSession:
    # A restored or promoted database may reuse seqs for other writes, so no segment from before may be used.
    # A restored dump shows in the format's row, and a failover or point-in-time recovery in the timeline.
    uid_sql = """convert_from(uid, 'UTF8') || '-' || left(pg_walfile_name(pg_current_wal_lsn()), 8)
        || (SELECT concat('-', tableoid, '-', xmin) FROM bm25_format)"""
    by_id_hint = ""

    def __init__(self, url: str) -> None:
        try:
            self._options: dict[str, Any] = _DEFAULTS | conninfo_to_dict(url)
        except psycopg.Error:  # its message may quote the password
            raise StartupError(
                "The database URL is malformed. It looks like postgresql://user:password@host/name."
            ) from None
        self._cursor: psycopg.ClientCursor[Any] | None = None
        self._begin = ""

    def prepare(self) -> None:
        try:
            with self.writing(""):  # so that replicas which start together set it up once
                if not self.run(
                    "SELECT 1 FROM pg_class WHERE relname = 'bm25_format' AND pg_table_is_visible(oid)", ()
                ):
                    self.run(schema.TABLES.format_map(_TYPES), ())
                    self.run("CREATE TABLE bm25_format AS SELECT ? AS version", (schema.FORMAT,))
                ((found,),) = self.run("SELECT version FROM bm25_format", ())
                schema.check_format(found, "The database")
                if found == 1:
                    self.run(schema.FROM_FORMAT_1.format_map(_TYPES), ())
                    self.run("UPDATE bm25_format SET version = ?", (schema.FORMAT,))  # changes every uid
        except (UnavailableError, psycopg.Error) as error:
            # A password with an unescaped `@` or `/` ends up in the host's name, so only a server is quoted.
            refusal = re.search(r"(?<=FATAL:  ).*|^permission denied.*", str(error.__cause__ or error))
            reason = refusal[0] if refusal else "it cannot be reached. Check the URL's host and port"
            raise StartupError(f"Cannot use the database: {reason}.") from None

    def reading(self) -> AbstractContextManager[None]:
        return self._transaction(_BEGIN_READING)

    def writing(self, name: str) -> AbstractContextManager[None]:
        lock = zlib.crc32(name.encode()) >> 1  # The key must fit a signed 32-bit integer.
        return self._transaction(_BEGIN_WRITING.format(_LOCKS, lock))

    def run(self, sql: str, values: Sequence[Any]) -> list[Any]:
        # BEGIN travels with the first statement, which saves a round trip.
        begin = self._begin
        self._begin = ""
        statement = begin + sql.replace("?", "%s")
        parameters = _encoded(values)
        try:
            cursor = self._connected().execute(statement, parameters)
        except psycopg.OperationalError:
            if not (begin and self._cursor and self._cursor.connection.broken):
                raise
            self.close()  # The connection broke while it was idle, so it is safe to try again.
            cursor = self._connected().execute(statement, parameters)
        cursor.set_result(-1)
        rows = cursor.fetchall() if cursor.rownumber is not None else []
        return [[value.decode() if type(value) is bytes else value for value in row] for row in rows]

    def insert(self, table: str, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
        assert not self._begin, "a write reads its corpus first"
        with self._connected().copy(f"COPY {table} ({', '.join(columns)}) FROM STDIN") as copy:
            for row in rows:
                copy.write_row(_encoded(row))

    def release_space(self) -> None:
        """Autovacuum does this."""

    def erase(self) -> bool:
        """PostgreSQL has no way to overwrite removed rows, and they are not in the data folder."""
        return True

    def close(self) -> None:
        if self._cursor:
            self._cursor.connection.close()
        self._cursor = None

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[None]:
        self._begin = begin
        try:
            yield
            if not self._begin:
                self._connected().connection.commit()
        except psycopg.errors.DiskFull as error:
            self.close()
            raise StorageFullError("The database's disk is full, so nothing was written.") from error
        except (
            psycopg.OperationalError,
            psycopg.errors.ReadOnlySqlTransaction,
            psycopg.errors.UndefinedTable,  # while a dump is being restored
            psycopg.errors.IdleInTransactionSessionTimeout,
        ) as error:
            self.close()
            raise UnavailableError(
                "The database cannot be reached. A write may or may not have been stored."
            ) from error
        except BaseException:
            if self._cursor:
                with suppress(psycopg.Error):
                    self._cursor.connection.rollback()
            raise

    def _connected(self) -> psycopg.ClientCursor[Any]:
        if self._cursor is None or self._cursor.connection.closed:
            connection = psycopg.connect(autocommit=True, prepare_threshold=None, **self._options)
            self._cursor = psycopg.ClientCursor(connection)
        return self._cursor


def _encoded(values: Sequence[Any]) -> list[Any]:
    return [value.encode() if type(value) is str else value for value in values]

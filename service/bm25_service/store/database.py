"""Connections and transactions on the SQLite file."""

import fcntl
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import apsw

from bm25_service.errors import StartupError, StorageFullError, UnavailableError
from bm25_service.store import schema
from bm25_service.store.transaction import Transaction

FILE_NAME = "store.sqlite"
_VACUUM_PAGES = 2048  # freed in one transaction, which is as long as other writers must wait


class Database:
    """Each thread has its own connection. Call `close` before a fork: a shared connection loses writes."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / FILE_NAME
        self._local = threading.local()

    def prepare(self) -> None:
        try:
            with self._write_lock():
                schema.prepare(self._connection())
        except apsw.Error as error:
            raise StartupError(f"Cannot open {self._path}: {error}.") from error
        finally:
            self.close()

    def close(self) -> None:
        if connection := vars(self._local).pop("connection", None):
            connection.close()

    @contextmanager
    def reading(self) -> Iterator[Transaction]:
        connection = self._connection()
        with connection, closing(Transaction(connection)) as transaction:
            yield transaction

    @contextmanager
    def writing(self) -> Iterator[Transaction]:
        """All or nothing, and on disk when the block ends."""
        connection = self._connection()
        with self._write_lock():
            try:
                connection.execute("BEGIN IMMEDIATE")
                with closing(Transaction(connection)) as transaction:
                    yield transaction
                connection.execute("COMMIT")
            except (apsw.FullError, apsw.IOError) as error:
                raise StorageFullError(
                    "The disk is full or refuses writes, so nothing was written."
                ) from error
            finally:
                if connection.in_transaction:
                    connection.execute("ROLLBACK")

    def ping(self) -> None:
        try:
            self._connection().execute("SELECT 1 FROM corpora LIMIT 1").fetchall()
        except apsw.Error as error:
            raise UnavailableError(f"The store cannot be read: {error}.") from error

    def release_space(self) -> None:
        """Give free pages back to the file system."""
        connection = self._connection()
        if connection.pragma("freelist_count") * 10 > connection.pragma("page_count"):
            while connection.pragma("freelist_count"):
                with self.writing():
                    connection.execute(f"PRAGMA incremental_vacuum({_VACUUM_PAGES})").fetchall()
            connection.wal_checkpoint(mode=apsw.SQLITE_CHECKPOINT_PASSIVE)

    @contextmanager
    def _write_lock(self) -> Iterator[None]:
        """Writers queue in the kernel. SQLite's own lock makes them sleep and retry, and can starve one."""
        with self._path.with_suffix(".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def _connection(self) -> apsw.Connection:
        try:
            connection: apsw.Connection = self._local.connection
        except AttributeError:
            connection = self._local.connection = apsw.Connection(str(self._path))
            connection.set_busy_timeout(30_000)
            connection.pragma("synchronous", "full")
            connection.pragma("journal_size_limit", 8 << 20)
        return connection

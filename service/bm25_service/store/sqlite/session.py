"""The store in SQLite: one file in the data folder, for a single node."""

import fcntl
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import apsw

from bm25_service import private_files
from bm25_service.errors import StartupError, StorageFullError, UnavailableError
from bm25_service.store import schema
from bm25_service.store.sqlite import checkpoints, scrubbing

FILE_NAME = "store.sqlite"
NEW_UID = "lower(hex(randomblob(16)))"
_TYPES = {"text": "TEXT", "integer": "INTEGER"}
_PAGE_BYTES = 16384
# A writer checkpoints once the write-ahead log has this many pages, which is SQLite's default. On a nearly
# full disk it does so earlier, since the log only starts again from its beginning after a checkpoint.
_CHECKPOINT_PAGES = 1000
# SQLite reads the mapped part of the file without a copy. All of it counts as memory in use, so it is small.
_MAPPED_BYTES = 32 << 20
# Other writers wait while pages are freed, so one transaction frees only this many (8 MiB).
_VACUUM_PAGES = 512


def existing_store(data_dir: Path) -> Path:
    """Find the store's file, and check that this release can read it. The store is not upgraded."""
    path = data_dir / FILE_NAME
    if not path.is_file():
        raise StartupError(f"There is no store in {data_dir}. See --data-dir.")
    try:
        with closing(scrubbing.connect(path)) as connection:
            schema.check_format(connection.pragma("user_version"), str(path))
    except apsw.Error as error:
        raise StartupError(f"Cannot use {path}: {error}.") from error
    return path


def create_tables(connection: apsw.Connection) -> None:
    # With pages of four times the default size, a bulk load makes a quarter of the system calls.
    connection.pragma("page_size", _PAGE_BYTES)
    connection.pragma("auto_vacuum", "incremental")
    with connection:
        connection.execute(schema.TABLES.format_map(_TYPES))
        connection.pragma("user_version", schema.FORMAT)


@dataclass(slots=True)
class _Reading:
    """A read transaction. It is cheaper than apsw's `with connection`, whose statements are never cached."""

    connection: apsw.Connection

    def __enter__(self) -> None:
        self.connection.execute("BEGIN")

    def __exit__(self, *_: object) -> None:
        if self.connection.in_transaction:
            self.connection.execute("ROLLBACK")


class SqliteSession:
    by_id_hint = "INDEXED BY bm25_documents_by_id"  # Given many ids, SQLite would scan the corpus.

    def __init__(self, data_dir: Path) -> None:
        self._path = data_dir / FILE_NAME
        self._wal_pages = 0  # as of this connection's last commit
        private_files.create_file(self._path)  # SQLite gives its other files the same mode
        with self._reporting():
            self._connection = scrubbing.connect(self._path)
            self._connection.set_wal_hook(self._note_wal_pages)
            self._connection.pragma("max_page_count", scrubbing.MAX_PAGES)
            self._connection.pragma("synchronous", "full")
            self._connection.pragma("journal_size_limit", 4 << 20)
            self._connection.pragma("mmap_size", _MAPPED_BYTES)
        self._reading = _Reading(self._connection)

    def prepare(self) -> None:
        connection = self._connection
        with self._reporting(), self._write_lock():
            found = connection.pragma("user_version")
            schema.check_format(found, str(self._path))
            if connection.pragma("page_count") > scrubbing.MAX_PAGES:
                raise StartupError(f"{self._path} is over 512 GiB. Use `migrate` to move it to PostgreSQL.")
            if not found:
                create_tables(connection)
            connection.pragma("journal_mode", "wal")
            if found == 1:
                self._upgrade_format_1()

    def reading(self) -> _Reading:
        return self._reading

    @contextmanager
    def writing(self, *names: str) -> Iterator[None]:
        connection = self._connection
        with self._write_lock():
            try:
                connection.execute("BEGIN IMMEDIATE")
                yield
                connection.execute("COMMIT")
            except (apsw.FullError, apsw.IOError) as error:
                raise StorageFullError(
                    "The disk is full or refuses writes, so nothing was written."
                ) from error
            finally:
                if connection.in_transaction:
                    connection.execute("ROLLBACK")
            if self._wal_pages >= min(_CHECKPOINT_PAGES, self._free_disk_pages() // 2):
                with suppress(apsw.Error):  # the write is durable either way
                    checkpoints.checkpoint(self._path)

    def corpora(self, condition: str, values: Sequence[Any], columns: str = "corpus.*") -> list[Any]:
        return self.run(f"SELECT uid, {columns} FROM bm25_corpora AS corpus WHERE {condition}", values)

    def note_change(self, origin: int) -> None:
        """No history is needed: the index lies beside the store, and a backup gives its copies new uids."""

    def run(self, sql: str, values: Sequence[Any]) -> list[Any]:
        return self._connection.execute(sql, tuple(values)).fetchall()

    look_up = run

    def insert(self, table: str, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
        sql = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
        self._connection.executemany(sql, map(tuple, rows))

    def release_space(self) -> None:
        connection = self._connection
        # New rows reuse free pages, so the file is only shrunk once over a tenth of it is free, or once it
        # has more free pages than the disk.
        tolerated = min(connection.pragma("page_count") // 10, self._free_disk_pages())
        if connection.pragma("freelist_count") > tolerated:
            while connection.pragma("freelist_count"):
                # To move a page also changes those that point to it, and all must fit the write-ahead log.
                pages = min(_VACUUM_PAGES, 1 + self._free_disk_pages() // 8)
                with self.writing(""):
                    self.run(f"PRAGMA incremental_vacuum({pages})", ())
        # The file only shrinks at a checkpoint. Making one here also saves a writer from making it.
        checkpoints.checkpoint(self._path)

    def erase(self, is_urgent: bool) -> bool:
        with self._reporting():
            return checkpoints.empty_wal(self._path, self._write_lock(), is_urgent)

    def close(self) -> None:
        self._connection.close()

    def _upgrade_format_1(self) -> None:
        """Format 1 left deleted rows in free space all over the file, so every page is written anew."""
        connection = self._connection
        try:
            connection.pragma("auto_vacuum", "incremental")
            connection.execute("VACUUM")
        except apsw.FullError as error:
            raise StartupError(
                f"Upgrading {self._path} needs as much free room as it takes, both beside it and in the "
                "temporary folder (SQLITE_TMPDIR). Nothing was changed."
            ) from error
        with connection:
            connection.execute(schema.FROM_FORMAT_1.format_map(_TYPES))
            connection.execute(f"UPDATE bm25_corpora SET uid = {NEW_UID}")
            connection.pragma("user_version", schema.FORMAT)

    def _free_disk_pages(self) -> int:
        return shutil.disk_usage(self._path.parent).free // _PAGE_BYTES

    def _note_wal_pages(self, _connection: apsw.Connection, _name: str, pages: int) -> int:
        self._wal_pages = pages
        return apsw.SQLITE_OK

    @contextmanager
    def _write_lock(self) -> Iterator[None]:
        """Writers queue in the kernel. SQLite's lock makes them sleep and retry, and can starve one.

        A writer that goes in steps could take a single lock again before the one that waits for it has woken.
        So the next writer holds a second lock while it waits, which keeps the last one from passing it.
        """
        with private_files.open_for_writing(self._path.with_suffix(".lock")) as lock:
            with private_files.open_for_writing(self._path.with_suffix(".next")) as next_in_line:
                fcntl.flock(next_in_line, fcntl.LOCK_EX)
                fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except apsw.Error as error:
            raise UnavailableError(f"Cannot use {self._path}: {error}.") from error

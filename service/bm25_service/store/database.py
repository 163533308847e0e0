"""Open transactions on the store, which is PostgreSQL if a URL is given and SQLite otherwise."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bm25_service.errors import StartupError, UnavailableError
from bm25_service.store.session import Session
from bm25_service.store.sqlite import SqliteSession
from bm25_service.store.transaction import Transaction


class Database:
    """A pool of connections. Call `close` before a fork, since sharing a connection loses writes."""

    def __init__(self, data_dir: Path, url: str | None = None) -> None:
        self._data_dir = data_dir
        self._url = url
        self._idle: list[Session] = []

    def prepare(self) -> None:
        try:
            with self._session() as session:
                session.prepare()
        except UnavailableError as error:
            raise StartupError(str(error)) from error
        finally:
            self.close()

    @contextmanager
    def reading(self) -> Iterator[Transaction]:
        with self._session() as session, session.reading():
            yield Transaction(session)

    @contextmanager
    def writing(self, name: str) -> Iterator[Transaction]:
        """A transaction that is all or nothing, and durable when the block ends.

        Writers that give the same name take turns. It is the corpus's name, or an empty one for creating
        corpora.
        """
        with self._session() as session, session.writing(name):
            yield Transaction(session)

    def release_space(self) -> None:
        """Give free pages back to the file system."""
        with self._session() as session:
            session.release_space()

    def erase(self) -> bool:
        """Leave no trace of removed rows in the data folder. Return False if a reader prevents that."""
        with self._session() as session:
            return session.erase()

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    @contextmanager
    def _session(self) -> Iterator[Session]:
        try:
            session = self._idle.pop()
        except IndexError:
            session = _postgres(self._url) if self._url else SqliteSession(self._data_dir)
        try:
            yield session
        finally:
            self._idle.append(session)


def _postgres(url: str) -> Session:
    try:
        from bm25_service.store.postgres import PostgresSession
    except ImportError as error:
        raise StartupError("A database URL needs the `postgres` extra: pip install '.[postgres]'.") from error
    return PostgresSession(url)

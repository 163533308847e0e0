"""Open transactions on the store, which is PostgreSQL if a URL is given and SQLite otherwise."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from bm25_service.config import Performance
from bm25_service.errors import StartupError, UnavailableError
from bm25_service.store.session import Session
from bm25_service.store.sqlite.session import SqliteSession
from bm25_service.store.transaction import CorpusRecord, Transaction

# A process that is not told how many workers there are takes the share that it would have among this many,
# which is the most that `serve` starts by itself.
_ASSUMED_WORKERS = 8


class Database:
    """A pool of sessions. Call `close` before a fork, since sharing a connection loses writes."""

    def __init__(
        self, data_dir: Path, url: str | None = None, connections: int = Performance.database_connections
    ) -> None:
        self._data_dir = data_dir
        self._url = url
        self._connections = connections
        self._idle: list[Session] = []
        self.share_among(_ASSUMED_WORKERS)

    def share_among(self, workers: int) -> None:
        """Close all connections, and from now on use one worker's share of those to PostgreSQL."""
        self.close()
        self._new_session: Callable[[], Session] = partial(SqliteSession, self._data_dir)
        if self._url:
            # With two, a long transaction does not hold up all others.
            self._new_session = _postgres(self._data_dir, self._url, max(2, self._connections // workers))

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
    def writing(self, *names: str) -> Iterator[Transaction]:
        """A transaction that is all or nothing, and durable when the block ends.

        Writers that give the same name take turns. It is the corpus's name, or an empty one for creating
        corpora. A swap gives two.
        """
        with self._session() as session, session.writing(*names):
            yield Transaction(session)

    @contextmanager
    def writing_to(self, known: CorpusRecord) -> Iterator[tuple[Transaction, CorpusRecord]]:
        """A write to a corpus that was read earlier, under whatever name it has now, and its record."""
        while True:
            with self.writing(known.name) as transaction:
                corpus = transaction.current(known)
                if corpus.name == known.name:
                    yield transaction, corpus
                    return
            known = corpus

    def release_space(self) -> None:
        """Give free pages back to the file system."""
        with self._session() as session:
            session.release_space()

    def erase(self, is_urgent: bool = True) -> bool:
        """Leave no trace of removed rows in the data folder. Return False if a reader prevents that.

        Writers wait meanwhile: for up to a second if it is urgent, and otherwise only for a moment.
        """
        with self._session() as session:
            return session.erase(is_urgent)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def _session(self) -> "_Borrowed":
        try:
            return _Borrowed(self._idle.pop(), self._idle)
        except IndexError:
            return _Borrowed(self._new_session(), self._idle)


@dataclass(slots=True)
class _Borrowed:
    """A session that goes back to its pool. Every query has one, and a generator would cost far more."""

    session: Session
    pool: list[Session]

    def __enter__(self) -> Session:
        return self.session

    def __exit__(self, *_: object) -> None:
        self.pool.append(self.session)


def _postgres(data_dir: Path, url: str, connections: int) -> Callable[[], Session]:
    try:
        from bm25_service.store.postgres.session import Postgres, PostgresSession
    except ImportError as error:
        raise StartupError("A database URL needs the `postgres` extra: pip install '.[postgres]'.") from error
    return partial(PostgresSession, Postgres(data_dir, url, connections))

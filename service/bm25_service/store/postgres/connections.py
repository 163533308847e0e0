"""One process's connections to PostgreSQL: a bounded pool, in which no wait lasts for good."""

import logging
import os
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self, TypeVar

import psycopg
from psycopg.abc import PQGen
from psycopg.conninfo import conninfo_to_dict
from psycopg_pool import ConnectionPool, PoolTimeout

from bm25_service.errors import StartupError
from bm25_service.store.postgres.causes import SilenceError, why_refused

# How long a request waits for a connection, or for the answer to a statement that does little work. A healthy
# database needs milliseconds, so this leaves room for a slow moment and still ends before callers give up.
PROMPT_SECONDS = 3.0
# The pool closes one unused connection at the end of each period of this length.
_IDLE_SECONDS = 10.0
# A request that waits for a connection asks again this often, which makes the pool try to connect again.
_RECONNECT_SECONDS = 0.5

# These notice a host that has vanished, even during a long statement. The URL may override them.
_DEFAULTS = {
    "connect_timeout": 3,
    "tcp_user_timeout": 10_000,
    "keepalives_idle": 5,
    "keepalives_interval": 2,
    "application_name": "bm25-service",
}

# The pool would log each failure in a format of its own. They reach the caller as errors instead.
logging.getLogger("psycopg.pool").setLevel(logging.ERROR)

_Result = TypeVar("_Result")


class Connection(psycopg.Connection[Any]):
    """A connection that closes itself if the database is silent for `silence_seconds`.

    The server's own time-outs cannot do this, since their errors do not get through a stalled network. A
    large transfer may take any time, as long as it moves.
    """

    silence_seconds = PROMPT_SECONDS

    @classmethod
    def connect(cls, conninfo: str = "", **options: Any) -> Self:
        """Connect, and note in `refusals` why that failed. The pool connects in a thread and tells nobody."""
        refusals = options.pop("refusals")
        try:
            connection = super().connect(conninfo, **options)
        except psycopg.Error as error:
            refusals.append(why_refused(error))
            raise
        refusals.clear()
        return connection

    def wait(self, gen: PQGen[_Result], *args: Any, **kwargs: Any) -> _Result:
        """psycopg does all its waiting for the socket through this method."""
        try:
            return super().wait(_until_silent(gen, self.silence_seconds), *args, **kwargs)
        except SilenceError:
            self.close()
            raise


def _until_silent(exchange: PQGen[_Result], seconds: float) -> PQGen[_Result]:
    """Pass an exchange with the server through. psycopg resumes it ten times a second, ready or not."""
    last_ready = time.monotonic()
    try:
        awaited = next(exchange)
        while True:
            ready = yield awaited
            if ready:
                last_ready = time.monotonic()
            elif time.monotonic() - last_ready > seconds:
                raise SilenceError(f"it has not answered for {seconds:g} seconds")
            awaited = exchange.send(ready)
    except StopIteration as end:
        result: _Result = end.value
        return result


class Connections:
    """The pool opens on first use in each process, so no connection is shared across a fork."""

    def __init__(self, url: str, size: int) -> None:
        try:
            self._options: dict[str, Any] = _DEFAULTS | conninfo_to_dict(url)
        except psycopg.Error:  # its message may quote the password
            raise StartupError(
                "The database URL is malformed. It looks like postgresql://user:password@host/name."
            ) from None
        self._size = size
        self._refusals: deque[str] = deque(maxlen=1)  # why the last attempt to connect failed, if it did
        self._lock = threading.Lock()
        self._pools: dict[int, ConnectionPool[Connection]] = {}  # by process id

    @contextmanager
    def borrowed(self, seconds: float) -> Iterator[Connection]:
        """Lend a connection, after waiting at most so long for one. Its transaction is rolled back."""
        pool = self._pool()
        connection = self._take(pool, time.monotonic() + seconds)
        try:
            yield connection
        finally:
            try:
                connection.silence_seconds = PROMPT_SECONDS
                connection.rollback()  # This sends nothing if the transaction has ended.
            except psycopg.Error:
                connection.close()
            if connection.closed:
                pool.drain()  # What ended this connection has probably ended the idle ones too.
            pool.putconn(connection)

    def close(self) -> None:
        if pool := self._pools.pop(os.getpid(), None):
            pool.close()

    def _take(self, pool: ConnectionPool[Connection], deadline: float) -> Connection:
        while True:
            try:
                return pool.getconn(_RECONNECT_SECONDS)
            except PoolTimeout:
                refusal = "".join(self._refusals)
                counts = pool.get_stats()
                if refusal and not counts["pool_size"]:  # No connection is open or being opened.
                    raise PoolTimeout(refusal) from None
                if time.monotonic() >= deadline:
                    busy = f"this process's {self._size} connections are busy (BM25_DATABASE_CONNECTIONS)"
                    is_full = counts["pool_size"] >= self._size
                    raise PoolTimeout(refusal or (busy if is_full else "it does not answer")) from None

    def _pool(self) -> ConnectionPool[Connection]:
        with self._lock:
            if os.getpid() not in self._pools:
                self._pools[os.getpid()] = ConnectionPool(
                    connection_class=Connection,
                    kwargs={
                        **self._options,
                        "autocommit": True,
                        "prepare_threshold": None,
                        "cursor_factory": psycopg.ClientCursor,
                        "refusals": self._refusals,
                    },
                    min_size=0,
                    max_size=self._size,
                    max_idle=_IDLE_SECONDS,
                    reconnect_timeout=0,  # Its pauses would grow to minutes, so `_take` does the retrying.
                    open=True,
                )
            return self._pools[os.getpid()]

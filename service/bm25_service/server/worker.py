"""gunicorn's asyncio worker, made to let go of connections that have no request under way.

The stock worker keeps a connection that never finishes its first request, takes connections until it has
no descriptor left for the store, waits for ever for a caller to read, and waits for idle connections at
shutdown. This is the only module that relies on gunicorn's internals. pyproject.toml therefore holds gunicorn
to one major version, and tests/server/test_worker.py checks that they are still there.
"""

import asyncio
import os
import socket
from typing import Any

from gunicorn.app.base import BaseApplication
from gunicorn.arbiter import Arbiter
from gunicorn.asgi.protocol import ASGIProtocol
from gunicorn.workers import gasgi

from bm25_service.corpora.views import ViewCache
from bm25_service.resources import descriptor_limit

# Each connection takes a file descriptor, and the store and the index fail when none is left. So a worker
# reserves a hundred for the store, its logs and the segments that are being opened. Under a low system limit,
# connections still get a quarter of the descriptors. Under a high one, the cap bounds their memory.
_MAX_CONNECTIONS = 4096
_RESERVED_DESCRIPTORS = 100


class _Connection(ASGIProtocol):  # type: ignore[misc]
    _unread_timer: asyncio.TimerHandle | None = None  # runs while the socket takes no more of an answer

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._arm_keepalive_timer()
        self.worker.admit(self)

    def connection_lost(self, error: Exception | None) -> None:
        self.worker.connections.pop(self, None)
        self._stop_unread_timer()
        super().connection_lost(error)

    def pause_writing(self) -> None:
        super().pause_writing()
        self._unread_timer = self.worker.loop.call_later(self.worker.max_unread_seconds, self.transport.abort)

    def resume_writing(self) -> None:
        super().resume_writing()
        self._stop_unread_timer()

    def _stop_unread_timer(self) -> None:
        if self._unread_timer:
            self._unread_timer.cancel()

    def is_idle(self) -> bool:
        return self._current_request is None

    def is_waiting_for_body(self) -> bool:
        return self._body_receiver is not None and not self._body_receiver._complete

    def drop(self) -> None:
        self.worker.connections.pop(self, None)
        self._keepalive_timeout()


class Worker(gasgi.ASGIWorker):  # type: ignore[misc]
    max_unread_seconds: int  # after this, a caller that reads no more of its answer is dropped

    @property
    def is_first(self) -> bool:
        """Whether this is the first worker since the service started."""
        return bool(self.age == 1)

    def init_process(self) -> None:
        gasgi.ASGIProtocol = _Connection
        self.connections: dict[_Connection, None] = {}  # oldest first
        descriptors = descriptor_limit()
        spare = max(descriptors // 4, descriptors - _RESERVED_DESCRIPTORS)
        self._max_connections = min(_MAX_CONNECTIONS, spare)
        super().init_process()

    def take_over(self, listener: socket.socket) -> None:
        """Serve this listener, and the connections that wait in it, in place of the worker's new one."""
        os.dup2(listener.fileno(), self.sockets[0].fileno(), inheritable=False)
        listener.close()

    def admit(self, connection: _Connection) -> None:
        self.connections[connection] = None
        if len(self.connections) > self._max_connections:
            # The newcomer is idle too, so it goes if every other connection is being answered.
            droppable = (each for each in self.connections if each.is_idle() or each.is_waiting_for_body())
            next(droppable).drop()

    async def _shutdown(self) -> None:
        for connection in [each for each in self.connections if each.is_idle()]:
            connection.drop()
        await super()._shutdown()


class Master(Arbiter):  # type: ignore[misc]
    """gunicorn's master. It has opened the largest corpora, and a mapped file keeps its disk space."""

    def __init__(self, app: BaseApplication, views: ViewCache) -> None:
        self._views = views
        super().__init__(app)

    def manage_workers(self) -> None:
        """gunicorn calls this once a second."""
        self._views.release_stale_files()
        super().manage_workers()

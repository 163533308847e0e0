"""gunicorn's asyncio worker, made to let go of connections that have no request under way.

The stock worker keeps a connection that never finishes its first request, takes connections until it has
no descriptor left for the store, and waits for idle ones at shutdown. This is the only module that
relies on gunicorn's internals. pyproject.toml therefore holds gunicorn to one major version, and
tests/server/test_worker.py checks that they are still there.
"""

from typing import Any

from gunicorn.asgi.protocol import ASGIProtocol
from gunicorn.workers import gasgi

from bm25_service.resources import descriptor_limit

# Each connection takes a file descriptor, and the store and the index fail when none is left. So a worker
# reserves a hundred for the store, its logs and the segments that are being opened. Under a low system limit,
# connections still get a quarter of the descriptors. Under a high one, the cap bounds their memory.
_MAX_CONNECTIONS = 4096
_RESERVED_DESCRIPTORS = 100


class _Connection(ASGIProtocol):  # type: ignore[misc]
    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._arm_keepalive_timer()
        self.worker.admit(self)

    def connection_lost(self, error: Exception | None) -> None:
        self.worker.connections.pop(self, None)
        super().connection_lost(error)

    def is_idle(self) -> bool:
        return self._current_request is None

    def is_waiting_for_body(self) -> bool:
        return self._body_receiver is not None and not self._body_receiver._complete

    def drop(self) -> None:
        self.worker.connections.pop(self, None)
        self._keepalive_timeout()


class Worker(gasgi.ASGIWorker):  # type: ignore[misc]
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

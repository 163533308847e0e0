"""Runs the WSGI app under gunicorn's asyncio worker, where a stalled client costs only a socket.

A short search runs right on the event loop, since handing it to a thread would add a third to its cost.
All else runs in a thread pool, by kind, so that no kind of work can crowd out another.
"""

import asyncio
import io
import sys
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from bm25_service.api.context import EXTENSION, REFUSAL, Services
from bm25_service.api.lean_flask import LeanFlask
from bm25_service.api.operations import Kind, kind_of
from bm25_service.budget import Deferred, on_event_loop
from bm25_service.errors import OverloadedError, ServiceError

Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]

_SHORT_BODY_BYTES = 1 << 17
_DRAIN_SECONDS = 5


class _Answer(NamedTuple):
    status: int
    headers: list[tuple[bytes, bytes]]
    body: bytes


class _Pool:
    def __init__(self, threads: int, max_requests: int) -> None:
        self.executor = ThreadPoolExecutor(threads)  # they start on first use, which is after the fork
        self.free_places = max_requests


class Bridge:
    def __init__(self, app: LeanFlask) -> None:
        self._app = app
        self._services: Services = app.extensions[EXTENSION]
        config = self._services.catalog.config
        self._max_body_bytes = config.limits.max_body_bytes
        self._free_body_bytes = 2 * self._max_body_bytes  # for all the long bodies in this worker together
        queue = config.limits.max_queued
        reads, self._bulk_pool = _Pool(4, queue), _Pool(2, queue)
        self._pools: dict[Kind, _Pool] = {
            "search": reads,
            "read": reads,
            "batch": reads,
            "write": _Pool(4, queue),
            "purge": _Pool(1, queue),
            "study": _Pool(1, min(queue, 4)),
            "probe": _Pool(1, queue),
        }

    async def __call__(
        self, scope: Message, receive: Receive, send: Callable[[Message], Awaitable[None]]
    ) -> None:
        if scope["type"] != "http":
            return
        environ, body = _environ(scope), io.BytesIO()
        try:
            unread = await self._receive_body(environ, receive, body)
            answer = (
                self._call(environ, b"") if REFUSAL in environ else await self._run(environ, body.getvalue())
            )
        except ConnectionAbortedError:
            return
        finally:
            self._free_body_bytes += _long_part(body.tell())
            body.close()
        await send({"type": "http.response.start", "status": answer.status, "headers": answer.headers})
        await send({"type": "http.response.body", "body": answer.body})
        if (
            unread
        ):  # closing on a client that is still sending would reset the connection, and lose the answer
            with suppress(TimeoutError):
                async with asyncio.timeout(_DRAIN_SECONDS):
                    while (await receive()).get("more_body"):
                        pass

    async def _receive_body(self, environ: Message, receive: Receive, body: io.BytesIO) -> bool:
        """Returns whether it stopped early, which it does where the app will refuse the request."""
        if int(environ.get("CONTENT_LENGTH", 0)) > self._max_body_bytes:
            return True
        while True:
            message = await receive()
            if message["type"] == "http.disconnect":
                raise ConnectionAbortedError
            held = _long_part(body.tell())
            body.write(message["body"])
            self._free_body_bytes -= _long_part(body.tell()) - held
            if not message["more_body"]:
                return False
            if body.tell() > self._max_body_bytes or (
                body.tell() > _SHORT_BODY_BYTES and self._refuses_more(environ)
            ):
                return True

    def _refuses_more(self, environ: Message) -> bool:
        try:
            self._services.access.check(environ, writing=False)  # a stranger gets no memory
            if self._free_body_bytes < 0:
                raise OverloadedError
        except ServiceError as error:
            environ[REFUSAL] = error.with_traceback(None)
        return REFUSAL in environ

    async def _run(self, environ: Message, body: bytes) -> _Answer:
        is_short = len(body) <= _SHORT_BODY_BYTES and "HTTP_CONTENT_ENCODING" not in environ
        kind = kind_of(self._app, environ["PATH_INFO"], environ["REQUEST_METHOD"])
        if is_short and kind == "search":
            on_event_loop.set(True)  # for this task alone: threads do not inherit it
            with suppress(Deferred):
                return self._call(dict(environ), body)
        pool = self._bulk_pool if kind in ("write", "batch") and not is_short else self._pools[kind]
        if not pool.free_places:
            return self._call(environ | {REFUSAL: OverloadedError()}, b"")
        pool.free_places -= 1
        try:
            return await asyncio.get_running_loop().run_in_executor(pool.executor, self._call, environ, body)
        finally:
            pool.free_places += 1

    def _call(self, environ: Message, body: bytes) -> _Answer:
        started: list[Any] = []
        environ["wsgi.input"] = io.BytesIO(body)
        chunks: Any = self._app(environ, lambda *start: started.extend(start))  # type: ignore[arg-type]
        try:
            content = b"".join(chunks)
        finally:
            chunks.close()
        headers = [(name.encode("latin-1"), value.encode("latin-1")) for name, value in started[1]]
        return _Answer(int(started[0][:3]), headers, content)


def _long_part(size: int) -> int:
    return max(0, size - _SHORT_BODY_BYTES)


def _environ(scope: Message) -> Message:
    host, port = scope["server"]
    environ = {
        "REQUEST_METHOD": scope["method"],
        "PATH_INFO": scope["path"].encode().decode("latin-1"),
        "QUERY_STRING": scope["query_string"].decode("latin-1"),
        "REMOTE_ADDR": (scope["client"] or ("unknown",))[0],
        "SERVER_NAME": host,
        "SERVER_PORT": str(port),
        "SERVER_PROTOCOL": f"HTTP/{scope['http_version']}",
        "wsgi.url_scheme": scope["scheme"],
        "wsgi.errors": sys.stderr,
        "wsgi.input_terminated": True,
    }
    for name, value in scope["headers"]:
        environ[_variable(name)] = value.decode("latin-1")
    return environ


@lru_cache(maxsize=64)
def _variable(header: bytes) -> str:
    key = header.decode("latin-1").upper().replace("-", "_")
    return key if key in ("CONTENT_LENGTH", "CONTENT_TYPE") else f"HTTP_{key}"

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

# Parsing a body cannot be interrupted, so a long one would stall the event loop, and many long ones would
# fill the memory. Up to this size a body is short: its search may run on the loop, and it does not count
# against the worker's memory for bodies. 128 KiB holds a query with its filter or its vector hits.
_SHORT_BODY_BYTES = 1 << 17
# Closing on a client that is still sending resets the connection, and the client loses the answer. So the
# rest of a refused body is read and thrown away, for long enough to deliver the answer but not for ever.
_DRAIN_SECONDS = 5


class _Answer(NamedTuple):
    status: int
    headers: list[tuple[bytes, bytes]]
    body: bytes


class _Pool:
    """A thread pool that holds a bounded number of requests, running or waiting."""

    def __init__(self, threads: int, max_requests: int) -> None:
        self.executor = ThreadPoolExecutor(threads)  # they start on first use, which is after the fork
        self.free_places = max_requests


class Bridge:
    def __init__(self, app: LeanFlask) -> None:
        self._app = app
        self._services: Services = app.extensions[EXTENSION]
        config = self._services.catalog.config
        self._max_body_bytes = config.limits.max_body_bytes
        # All the long bodies in this worker share the memory for two of the largest, so that one can arrive
        # while another is being worked on.
        self._free_body_bytes = 2 * self._max_body_bytes
        # The pools are small, since threads share the GIL. Reads and writes get four threads each, so that
        # one slow request does not hold up the rest. Long writes and batches take much memory, and get two.
        # A study can take minutes, so only a few may wait for their one thread.
        queue = config.limits.max_queued
        reads = _Pool(4, queue)
        self._bulk_pool = _Pool(2, queue)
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
        environ = _environ(scope)
        body = io.BytesIO()
        try:
            has_unread_body = await self._receive_body(environ, receive, body)
            if REFUSAL in environ:
                answer = self._call(environ, b"")
            else:
                answer = await self._run(environ, body.getvalue())
        except ConnectionAbortedError:
            return
        finally:
            self._free_body_bytes += _long_part(body.tell())
            body.close()
        await send({"type": "http.response.start", "status": answer.status, "headers": answer.headers})
        await send({"type": "http.response.body", "body": answer.body})
        if has_unread_body:
            await _drain(receive)

    async def _receive_body(self, environ: Message, receive: Receive, body: io.BytesIO) -> bool:
        """Reads the body. It stops early, and returns True, if the app is going to refuse the request."""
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
            if body.tell() > self._max_body_bytes:
                return True
            if body.tell() > _SHORT_BODY_BYTES and self._refuses_more(environ):
                return True

    def _refuses_more(self, environ: Message) -> bool:
        """Whether a long body is refused. If so, the reason is left in `environ` for the app."""
        try:
            self._services.access.check(environ, writing=False)  # only a known caller may take up memory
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
            with suppress(Deferred):  # a search that takes too long starts again in a thread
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
        status_line, text_headers = started[:2]
        headers = [(name.encode("latin-1"), value.encode("latin-1")) for name, value in text_headers]
        return _Answer(int(status_line[:3]), headers, content)


async def _drain(receive: Receive) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(_DRAIN_SECONDS):
            while (await receive()).get("more_body"):
                pass


def _long_part(size: int) -> int:
    """The bytes of a body that count against the worker's memory for bodies."""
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

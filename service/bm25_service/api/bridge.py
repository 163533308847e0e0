"""Runs the WSGI app under gunicorn's asyncio worker, where a stalled client costs only a socket.

A short query runs right on the event loop, since handing it to a thread would add a third to its cost.
All else runs in threads, where it may block.
"""

import asyncio
import io
import sys
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

from flask import Flask

from bm25_service.corpora.patience import may_wait

Message = dict[str, Any]

_SHORT_BODY = 2048
_THREADS = 8


class _Answer(NamedTuple):
    status: int
    headers: list[tuple[bytes, bytes]]
    body: bytes


class Bridge:
    def __init__(self, app: Flask, max_body_bytes: int) -> None:
        self._app = app
        self._max_body_bytes = max_body_bytes
        self._threads = ThreadPoolExecutor(_THREADS)  # they start on first use, which is after the fork

    async def __call__(
        self,
        scope: Message,
        receive: Callable[[], Awaitable[Message]],
        send: Callable[[Message], Awaitable[None]],
    ) -> None:
        if scope["type"] != "http":
            return
        environ = _environ(scope)
        body = await self._receive_body(environ, receive)
        if body is None:
            return
        answer = None
        if (
            len(body) <= _SHORT_BODY
            and scope["path"].endswith("/query")
            and "HTTP_CONTENT_ENCODING" not in environ
        ):
            may_wait.set(False)  # for this task alone: threads of the pool do not inherit it
            answer = self._call(dict(environ), body)
        if answer is None or answer.status == 503:
            answer = await asyncio.get_running_loop().run_in_executor(
                self._threads, self._call, environ, body
            )
        await send({"type": "http.response.start", "status": answer.status, "headers": answer.headers})
        await send({"type": "http.response.body", "body": answer.body})

    async def _receive_body(
        self, environ: Message, receive: Callable[[], Awaitable[Message]]
    ) -> bytes | None:
        """None if the client left. Reading stops past the limit, and the app then refuses the request."""
        if int(environ.get("CONTENT_LENGTH", 0)) > self._max_body_bytes:
            return b""
        chunks, size = [], 0
        while size <= self._max_body_bytes:
            message = await receive()
            if message["type"] == "http.disconnect":
                return None
            chunks.append(message["body"])
            size += len(chunks[-1])
            if not message["more_body"]:
                break
        return b"".join(chunks)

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


def _environ(scope: Message) -> Message:
    host, port = scope["server"]
    environ = {
        "REQUEST_METHOD": scope["method"],
        "PATH_INFO": scope["path"].encode().decode("latin-1"),
        "QUERY_STRING": scope["query_string"].decode("latin-1"),
        "SERVER_NAME": host,
        "SERVER_PORT": str(port),
        "SERVER_PROTOCOL": f"HTTP/{scope['http_version']}",
        "wsgi.url_scheme": scope["scheme"],
        "wsgi.errors": sys.stderr,
        "wsgi.input_terminated": True,
    }
    for name, value in scope["headers"]:
        key = name.decode("latin-1").upper().replace("-", "_")
        environ[key if key in ("CONTENT_LENGTH", "CONTENT_TYPE") else f"HTTP_{key}"] = value.decode("latin-1")
    return environ

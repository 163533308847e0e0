"""Runs the WSGI app under gunicorn's asyncio worker, where a stalled client costs only a socket.

`/healthz` and a short search run right on the event loop, since handing a search to a thread would add a
third to its cost. All else runs in a thread pool, by kind, so that no kind of work can crowd out another.
A request that waits for the indexer does so on the loop. gunicorn cancels a request when its caller goes.
"""

import asyncio
import io
import sys
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any

import numpy as np

from bm25_service.api.app import record
from bm25_service.api.context import ARRIVED, CHECK_ROOM, EXTENSION, GIVEN_UP, JOB, REFUSAL, Services
from bm25_service.api.lean_flask import LeanFlask
from bm25_service.api.operations import Destination, Kind, destination_of
from bm25_service.budget import Deferred, caller_gone, on_event_loop
from bm25_service.corpora.waiting import Suspended, may_suspend
from bm25_service.errors import OverloadedError, ServiceError, UnavailableError
from bm25_service.jit import Array
from bm25_service.server.answers import Answer, Outbox, Send
from bm25_service.server.pools import Pool

Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]

# Parsing a body cannot be interrupted, so a long one would stall the event loop, and many long ones would
# fill the memory. Up to this size a body is short: its search may run on the loop, and it does not count
# against the worker's memory for bodies. 128 KiB holds a query with its filter or its vector hits.
_SHORT_BODY_BYTES = 1 << 17
# Closing on a client that is still sending resets the connection, and the client loses the answer. So the
# rest of a refused body is read and thrown away, for long enough to deliver the answer but not for ever.
_DRAIN_SECONDS = 5
# `/readyz` gives the store this long, so that it answers within the second that probes commonly allow.
_READINESS_SECONDS = 0.8
# A hundred searches that arrive together would each take their 20 ms before the loop saw another request. So
# after a search that took over this long, the next one of its corpus lets the loop go round first. If the
# search was deferred, its time was wasted, and the next one stays back for as long again.
_SLOW_SEARCH_SECONDS = 0.002
_CALLER_GONE = 499  # the status in the log and the metrics, as in nginx
_REPEATABLE_KINDS = ("search", "read", "batch")  # these change nothing, so their answers may be refused


class Bridge:
    def __init__(self, app: LeanFlask) -> None:
        self._app = app
        self._services: Services = app.extensions[EXTENSION]
        config = self._services.catalog.config
        self._max_body_bytes = config.limits.max_body_bytes
        # All the long bodies in this worker share the memory for two of the largest, so that one can arrive
        # while another is being worked on.
        self._free_body_bytes = 2 * self._max_body_bytes
        self._outbox = Outbox(config.limits.max_unread_bytes)
        self._is_store_local = config.database_url is None
        self._held_back: dict[str, asyncio.Event] = {}  # by corpus; see _SLOW_SEARCH_SECONDS
        # The pools are small, since threads share the GIL. A corpus gets four threads for reads and four for
        # writes, so that one slow request does not hold up the rest. With a database server, a read mostly
        # waits for the network, and eight keep the CPU busy. Long writes and batches take much memory, and
        # get two. A study can take minutes, so only a few may wait. No corpus can take a whole pool.
        queue = config.limits.max_queued
        reads = Pool(8, 4, queue) if self._is_store_local else Pool(12, 8, queue)
        self._bulk_pool = Pool(3, 2, queue)
        self._pools: dict[Kind, Pool] = {
            "search": reads,
            "read": reads,
            "batch": reads,
            "write": Pool(8, 4, queue),
            "purge": Pool(2, 1, queue),
            "study": Pool(2, 1, min(queue, 4)),
            "readiness": Pool(1, 1, queue),
        }

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return
        environ = _environ(scope)
        destination = destination_of(self._app, environ["PATH_INFO"], environ["REQUEST_METHOD"])
        body = io.BytesIO()
        try:
            has_unread_body = await self._receive_body(environ, receive, body)
            environ[ARRIVED] = time.perf_counter()
            if destination.corpus_key and body.tell() <= _SHORT_BODY_BYTES:
                destination = destination.with_corpus_of(body.getvalue())
            if REFUSAL in environ or destination.kind == "health":
                answer = self._call(environ, b"")
            else:
                answer = await self._run(destination, environ, body.getvalue())
        except ConnectionAbortedError:
            return
        except asyncio.CancelledError:
            if ARRIVED in environ:
                record(self._services, environ, destination.endpoint, destination.corpus, _CALLER_GONE)
            raise
        finally:
            self._free_body_bytes += _long_part(body.tell())
            body.close()
        await self._outbox.send(destination.corpus, answer, send)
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
            self._services.access.grant_of(environ)  # only a known caller may take up memory
            if self._free_body_bytes < 0:
                raise OverloadedError
        except ServiceError as error:
            environ[REFUSAL] = error.with_traceback(None)
        return REFUSAL in environ

    async def _run(self, destination: Destination, environ: Message, body: bytes) -> Answer:
        kind = destination.kind
        is_short = len(body) <= _SHORT_BODY_BYTES and "HTTP_CONTENT_ENCODING" not in environ
        if kind in _REPEATABLE_KINDS:
            environ[CHECK_ROOM] = partial(self._outbox.check_room, destination.corpus)
        if is_short and kind == "search" and self._is_store_local:
            with suppress(Deferred):  # a search that would take too long starts again in a thread
                return await self._run_on_loop(destination.corpus, dict(environ), body)
        pool = self._bulk_pool if kind in ("write", "batch") and not is_short else self._pools[kind]
        refusal: ServiceError
        try:
            async with asyncio.timeout(_READINESS_SECONDS if kind == "readiness" else None):
                return await self._run_in_pool(pool, destination, dict(environ), body)
        except OverloadedError:
            refusal = OverloadedError()
        except TimeoutError:
            refusal = UnavailableError("The store did not answer in time.")
        return self._call(environ | {REFUSAL: refusal}, b"")

    async def _run_on_loop(self, corpus: str, environ: Message, body: bytes) -> Answer:
        while corpus in self._held_back:
            await self._held_back[corpus].wait()
        on_event_loop.set(True)  # for this task alone: threads do not inherit it
        started = time.perf_counter()
        try:
            answer = self._call(environ, body)
        except Deferred:
            self._hold_back(corpus, time.perf_counter() - started)
            raise
        if time.perf_counter() - started > _SLOW_SEARCH_SECONDS:
            self._hold_back(corpus, 0)
        return answer

    def _hold_back(self, corpus: str, seconds: float) -> None:
        self._held_back[corpus] = asyncio.Event()
        asyncio.get_running_loop().call_later(seconds, lambda: self._held_back.pop(corpus).set())

    async def _run_in_pool(
        self, pool: Pool, destination: Destination, environ: Message, body: bytes
    ) -> Answer:
        gone = np.zeros(1, np.uint8)
        is_write = destination.kind in ("write", "purge")  # once begun, it is never interrupted
        work = partial(self._call_in_thread, environ, body, None if is_write else gone)
        # The requests that name no corpus have a queue for each endpoint.
        with pool.place(destination.corpus or destination.endpoint) as queue:
            try:
                while isinstance(outcome := await queue.run(work), Suspended):
                    environ[JOB] = outcome.job
                    await queue.pause(outcome.seconds)
            except asyncio.CancelledError:
                environ[GIVEN_UP] = True
                gone[0] = 1
                raise
        assert outcome is not None
        return outcome

    def _call_in_thread(self, environ: Message, body: bytes, gone: Array | None) -> Answer | Suspended | None:
        """Returns None if the request was given up while it waited for the thread."""
        if GIVEN_UP in environ:
            return None
        may_suspend.set(True)
        caller_gone.set(gone)
        try:
            return self._call(environ, body)
        except Suspended as suspended:
            return suspended.with_traceback(None)

    def _call(self, environ: Message, body: bytes) -> Answer:
        started: list[Any] = []
        environ["wsgi.input"] = io.BytesIO(body)
        chunks: Any = self._app(environ, lambda *start: started.extend(start))  # type: ignore[arg-type]
        try:
            content = b"".join(chunks)
        finally:
            if hasattr(chunks, "close"):
                chunks.close()
        status_line, text_headers = started[:2]
        headers = [(name.encode("latin-1"), value.encode("latin-1")) for name, value in text_headers]
        return Answer(int(status_line[:3]), headers, content)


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

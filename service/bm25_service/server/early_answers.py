"""Answers on the service's port while it starts, which can take a minute.

`/healthz` gets its 200, so that an orchestrator does not kill the service. All else gets a 503.
"""

import asyncio
import socket
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import closing, contextmanager, suppress

from bm25_service.api.bodies import json_response
from bm25_service.api.problems import service_problem
from bm25_service.api.routes.probes import HEALTHY
from bm25_service.errors import UnavailableError

# A connection gets this long to send its request and take the answer. The start waits for those that are
# open, so that no worker inherits one.
_CONNECTION_SECONDS = 2


@contextmanager
def answering_meanwhile(listener: socket.socket) -> Iterator[None]:
    """Afterwards no thread is left, so the process may fork. New connections then wait in the listener."""
    started: Future[None] = Future()
    thread = threading.Thread(target=asyncio.run, args=[_serve(listener.dup(), started)])
    thread.start()
    try:
        yield
    finally:
        started.set_result(None)
        thread.join()


async def _serve(listener: socket.socket, started: Future[None]) -> None:
    loop = asyncio.get_running_loop()

    def accept() -> None:
        with suppress(OSError):  # the caller has given up already
            connection, _ = listener.accept()
            answers.create_task(_answer(connection))

    listener.setblocking(False)
    async with asyncio.TaskGroup() as answers:
        with listener:
            loop.add_reader(listener, accept)
            await asyncio.wrap_future(started)
            loop.remove_reader(listener)


async def _answer(connection: socket.socket) -> None:
    with suppress(OSError, EOFError, asyncio.LimitOverrunError):  # a time-out is an OSError too
        reader, writer = await asyncio.open_connection(sock=connection)
        with closing(writer):
            async with asyncio.timeout(_CONNECTION_SECONDS):
                writer.write(_response(await reader.readuntil(b"\r\n\r\n")))
                writer.write_eof()
                while await reader.read(1 << 16):  # closing on an unread body would reset the connection
                    pass


def _response(request: bytes) -> bytes:
    method, _, rest = request.partition(b" ")
    if rest.startswith((b"/healthz ", b"/healthz?")):
        response = json_response(HEALTHY)
    else:
        response = service_problem(UnavailableError("The service is starting."))
    response.headers["Connection"] = "close"
    head = f"HTTP/1.1 {response.status}\r\n{response.headers}".encode()
    return head if method == b"HEAD" else head + response.get_data()

"""The service under test: a real `bm25-service serve` on loopback, and what it costs the machine."""

import http.client
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any, Protocol

import msgspec
import psutil

from benchmarks.measuring import Run
from bm25_service.documents import Json
from tests.support.server import Server

MIB = 1 << 20
LOAD_BATCH = 10_000


class Running(Protocol):
    """Any server whose cost can be read."""

    data_dir: Path

    def processes(self) -> list[psutil.Process]: ...


class Connection:
    """One keep-alive connection, on the lightest client there is, since it shares the CPUs."""

    def __init__(self, server: Server | int, prefix: str = "/v1/corpora", key: str | None = None) -> None:
        """`server` may be just a port, which another process can be given."""
        port = server if isinstance(server, int) else server.port
        self._http, self._prefix = http.client.HTTPConnection("127.0.0.1", port, timeout=1800), prefix
        self._headers = {"Authorization": f"Bearer {key}"} if key else {}

    def send(
        self, path: str, body: bytes, content_type: str = "application/json", method: str = "POST"
    ) -> bytes:
        self._http.request(method, self._prefix + path, body, {"Content-Type": content_type, **self._headers})
        response = self._http.getresponse()
        answer = response.read()
        if response.status >= 300:
            raise RuntimeError(answer.decode())
        return answer

    def post(self, path: str, body: Json) -> Any:
        return msgspec.json.decode(self.send(path, msgspec.json.encode(body)))

    def load(self, corpus: str, lines: Iterable[bytes]) -> None:
        for batch in batches(lines):
            self.send(f"/{corpus}/documents", batch, "application/x-ndjson")


def batches(lines: Iterable[bytes]) -> Iterator[bytes]:
    remaining = iter(lines)
    while batch := b"".join(islice(remaining, LOAD_BATCH)):
        yield batch


def posting(server: Server, path: str, requests: Sequence[Json], key: str | None = None) -> Run:
    """The work of sending the requests one by one, and a clock that shows the server's CPU time."""
    bodies = list(map(msgspec.json.encode, requests))

    def work() -> None:
        connection = Connection(server, prefix="", key=key)
        for body in bodies:
            connection.send(path, body)

    return work, lambda: cpu_time(server)


def querying(server: Server, corpus: str, requests: Sequence[Json]) -> Run:
    return posting(server, f"/v1/corpora/{corpus}/query", requests)


def disk_use(server: Running) -> int:
    total = 0
    for path in server.data_dir.rglob("*"):
        with suppress(FileNotFoundError):
            total += path.stat().st_size
    return total


def cpu_time(server: Running) -> float:
    """From the clocks that clock_getcpuclockid(3) names, since /proc counts only hundredths of a second."""
    return sum(time.clock_gettime(~process.pid << 3 | 2) for process in server.processes())


def wait_until_merged(server: Running) -> None:
    """Merging is done once the service has been idle for longer than it waits before it starts one."""
    while True:
        before = cpu_time(server)
        time.sleep(3)
        syncing = any(server.data_dir.rglob("*.draft"))  # which takes time but no CPU
        if cpu_time(server) - before < 0.15 and not syncing:
            return


def memory(server: Running, *kinds: str) -> float:
    """The sum over the service's processes of some lines of /proc/PID/smaps_rollup, in MiB."""
    total = 0
    for process in server.processes():
        with suppress(OSError), open(f"/proc/{process.pid}/smaps_rollup") as rollup:  # noqa: PTH123
            total += sum(int(line.split()[1]) for line in rollup if line.partition(":")[0] in kinds)
    return total / 1024


@contextmanager
def sampling(measure: Callable[[], float], seconds: float) -> Iterator[list[float]]:
    samples: list[float] = []
    done = threading.Event()

    def sample() -> None:
        while not done.wait(seconds):
            with suppress(psutil.NoSuchProcess):
                samples.append(measure())

    thread = threading.Thread(target=sample)
    thread.start()
    try:
        yield samples
    finally:
        done.set()
        thread.join()

"""Queries sent by wrk, which takes far less of the shared CPUs than a Python client."""

import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

from benchmarks.peers.contender import Contender, Search
from bm25_service.documents import Json

CONNECTIONS = 16
_DEADLINE_SECONDS = 300


class Speed(NamedTuple):
    per_second: float
    p50: float
    p99: float


def send_once(server: Contender, searches: Sequence[Search]) -> None:
    if not _wrk(server, searches, CONNECTIONS, _DEADLINE_SECONDS, "once")["finished"]:
        raise RuntimeError(f"{server.name} did not answer all queries in {_DEADLINE_SECONDS} s")


def send_for(
    server: Contender, searches: Sequence[Search], seconds: int, connections: int = CONNECTIONS
) -> Speed:
    result = _wrk(server, searches, connections, seconds, "cycle")
    if result["errors"]:
        raise RuntimeError(f"{result['errors']} connections to {server.name} failed")
    return Speed(result["per_second"], result["p50"], result["p99"])


def _wrk(server: Contender, searches: Sequence[Search], connections: int, seconds: int, mode: str) -> Json:
    with tempfile.NamedTemporaryFile() as file:
        for path, body in map(server.search, searches):
            file.write(b"%b\t%b\n" % (path.encode(), msgspec.json.encode(body)))
        file.flush()
        options = ["-t1", f"-c{connections}", f"-d{seconds}s", "--timeout", "60s"]
        script, url = Path(__file__).with_suffix(".lua"), f"http://127.0.0.1:{server.port}"
        output = subprocess.check_output(["wrk", *options, "-s", script, url, "--", file.name, mode])
    return msgspec.json.decode(output.splitlines()[-1])

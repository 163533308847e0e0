"""How long a restart takes until it is ready, and until its first answer."""

import os
import time
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path

import msgspec

from benchmarks.inputs import Inputs
from benchmarks.measuring import print_table
from benchmarks.service import Connection, cpu_time, wait_until_merged
from bm25_service.corpora.folders import index_root
from tests.support.server import Server


def run(inputs: Inputs, size: int) -> None:
    folder = inputs.work / f"restart-{size}"
    with Server(folder) as server:  # This also rebuilds an index that other code wrote.
        if not (folder / "loaded").exists():
            Connection(server).post("", {"name": "c"})
            Connection(server).load("c", islice(_repeated(inputs), size))
            (folder / "loaded").touch()
        wait_until_merged(server)
    files = list(index_root(folder).rglob("*.segment"))
    print(f"{size:,} passages, in {len(files)} files of {sum(each.stat().st_size for each in files):,} bytes")
    rows = [_restart(folder, inputs, "In the page cache") for _ in range(3)]
    for path in files:
        _evict_from_page_cache(path)
    rows.append(_restart(folder, inputs, "On disk only"))
    print_table(("The index", "Until ready", "CPU until then", "The first query"), *rows)


def _repeated(inputs: Inputs) -> Iterator[bytes]:
    for turn in count():
        for passage in inputs.passages():
            yield msgspec.json.encode(passage | {"id": f"{passage['id']}-{turn}"}) + b"\n"


def _restart(folder: Path, inputs: Inputs, label: str) -> tuple[str, ...]:
    request = {"query": inputs.queries()[0]}
    started = time.monotonic()
    with Server(folder) as server:
        ready = time.monotonic()
        cpu = cpu_time(server)
        Connection(server).post("/c/query", request)
        answered = time.monotonic()
    return label, f"{ready - started:.1f} s", f"{cpu:.1f} s", f"{1000 * (answered - ready):,.0f} ms"


def _evict_from_page_cache(path: Path) -> None:
    with path.open("rb") as file:
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)

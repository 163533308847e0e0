"""The first query's time on a corpus that the replica does not hold, under BM25_INDEX_BYTES."""

import tempfile
import time
from itertools import islice
from pathlib import Path

from benchmarks.inputs import Inputs
from benchmarks.measuring import print_table
from benchmarks.service import Connection, wait_until_merged
from tests.support.postgres import Postgres
from tests.support.server import Server

_SIZES = {"warm-up": 1000, "small": 10_000, "all": None}  # The first makes the indexer load its kernels.


def run(inputs: Inputs) -> None:
    request = {"query": inputs.queries()[0]}
    rows = []
    with (
        tempfile.TemporaryDirectory(dir=inputs.work) as folder,
        Postgres() as postgres,
        Server(Path(folder), database_url=postgres.new_database(), index_bytes=1 << 40) as server,
    ):
        connection = Connection(server)
        for name, size in _SIZES.items():
            connection.post("", {"name": name})
            connection.load(name, islice(inputs.lines(), size))
        for name in _SIZES:
            wait_until_merged(server)
            started = time.monotonic()
            passages = connection.post(f"/{name}/query", request)["stats"]["documents"]
            rows.append((f"{passages:,}", f"{time.monotonic() - started:.2f} s"))
    print_table(("Passages in a cold corpus", "Its first query"), *rows[1:])

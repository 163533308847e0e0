"""What a query costs the service on PostgreSQL against SQLite, and how soon a new replica is ready."""

import tempfile
import time
from pathlib import Path

import psycopg

from benchmarks.inputs import Inputs
from benchmarks.measuring import cpu_seconds, print_table
from benchmarks.service import Connection, disk_use, querying, wait_until_merged
from tests.support.postgres import Postgres
from tests.support.server import Server


def run(inputs: Inputs) -> None:
    requests = [{"query": text} for text in inputs.queries()]
    with tempfile.TemporaryDirectory(dir=inputs.work) as folder, Postgres() as postgres:
        url = postgres.new_database()
        with Server(Path(folder, "a")) as embedded, Server(Path(folder, "b"), database_url=url) as replica:
            for server in (embedded, replica):
                Connection(server).post("", {"name": "c"})
                Connection(server).load("c", inputs.lines())
                wait_until_merged(server)
            seconds = cpu_seconds(
                {"SQLite": querying(embedded, "c", requests), "PostgreSQL": querying(replica, "c", requests)}
            )
            count = Connection(replica).post("/c/query", {"query": ""})["stats"]["documents"]
            index = disk_use(replica)
            stored = disk_use(embedded) - index
        started = time.monotonic()
        with Server(Path(folder, "c"), database_url=url), psycopg.connect(url) as connection:
            ready = time.monotonic() - started
            ((shared,),) = connection.execute("SELECT pg_total_relation_size('bm25_documents')")
    print_table(
        ("Store", "Server CPU for a query", "Bytes a passage: store", "Bytes a passage: index"),
        *(
            (
                name,
                f"{1e6 * spent / len(requests):,.0f} us, {spent / seconds['SQLite']:.2f}x",
                size // count,
                index // count,
            )
            for (name, spent), size in zip(seconds.items(), (stored, shared), strict=True)
        ),
    )
    print(f"A new replica was ready in {ready:.0f} s.")

"""Twenty minutes of mixed queries and writes. A failed request ends it."""

import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random
from statistics import median

from benchmarks.inputs import Inputs
from benchmarks.measuring import print_table
from benchmarks.service import MIB, Connection, disk_use, memory, sampling, wait_until_merged
from bm25_service.search.query.options import INCLUDES
from tests.support.server import Server

MINUTES, PERIODS = 20, 5
_OPTIONS = [
    {},
    {"case_sensitive": True, "k1": 2},
    {"filter": {"year": {"$gte": 2020}}, "statistics": "filter"},
    {"operator": "and", "count": True},
    {"phrases": ["of the"], "include": INCLUDES},
    {"feedback": {}},
]


def run(inputs: Inputs) -> None:
    lines, queries, random = list(inputs.lines()), inputs.queries(), Random(1)

    def read(connection: Connection) -> None:
        connection.post("/c/query", {"query": random.choice(queries), **random.choice(_OPTIONS)})
        time.sleep(0.005)

    def write(connection: Connection) -> None:
        connection.load("c", random.sample(lines, random.choice([1, 1, 1, 10, 100, 1000])))
        ids = [f"p{random.randrange(len(lines))}" for _ in range(5)]
        connection.post("/c/update-metadata", {"ids": ids[1:], "metadata": {"seen": True}})
        connection.post("/c/delete", {"ids": ids[:1]})
        time.sleep(0.2)

    def repeat(step: Callable[[Connection], None]) -> int:
        connection, end, count = Connection(server), time.monotonic() + 60 * MINUTES, 0
        while time.monotonic() < end:
            step(connection)
            count += 1
        return count

    with tempfile.TemporaryDirectory(dir=inputs.work) as folder, Server(Path(folder)) as server:
        Connection(server).post("", {"name": "c"})
        Connection(server).load("c", lines)
        wait_until_merged(server)
        with (
            sampling(lambda: memory(server, "Pss_Anon"), 2) as private,
            sampling(lambda: disk_use(server) / MIB, 2) as disk,
            ThreadPoolExecutor(4) as threads,
        ):
            *reads, writes = threads.map(repeat, [read, read, read, write])
        errors = [line for line in server.log().splitlines() if '"level":"error"' in line]

    def by_period(samples: list[float]) -> list[str]:
        size = len(samples) // PERIODS
        return [f"{median(samples[size * period : size * (period + 1)]):,.0f}" for period in range(PERIODS)]

    minutes = [f"to minute {MINUTES * (period + 1) // PERIODS}" for period in range(PERIODS)]
    print_table(("Median MiB", *minutes), ("Private memory", *by_period(private)), ("Disk", *by_period(disk)))
    print(f"{sum(reads):,} queries and {3 * writes:,} writes. Errors in the log: {len(errors)}")
    print(*errors[:5], sep="\n")

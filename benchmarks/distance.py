"""Queries a second from one worker whose PostgreSQL is 2 ms away, for one caller and for sixteen."""

import tempfile
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from itertools import cycle
from multiprocessing import get_context
from statistics import median

import psycopg

from benchmarks.inputs import Inputs
from benchmarks.measuring import print_table
from benchmarks.service import Connection, wait_until_merged
from tests.support.postgres import Postgres
from tests.support.relay import Relay
from tests.support.server import Server

ROUND_TRIP_SECONDS = 0.002
CALLERS = (1, 16)
ROUNDS = 3
ROUND_SECONDS = 3


def run(inputs: Inputs) -> None:
    queries = inputs.queries()
    with (
        tempfile.TemporaryDirectory(dir=inputs.work) as folder,
        Postgres() as postgres,
        Relay(postgres.port) as relay,
        # The callers get a process of their own, or they would delay the relay's threads.
        ProcessPoolExecutor(1, get_context("fork")) as process,
    ):
        url = relay.before(postgres.new_database())
        with Server(folder, workers=1, database_url=url) as server:
            Connection(server).post("", {"name": "c"})
            Connection(server).load("c", inputs.lines())
            wait_until_merged(server)
            relay.round_trip_seconds = ROUND_TRIP_SECONDS
            round_trip = _round_trip_seconds(url)
            rounds = [
                [process.submit(_rate, server.port, queries, callers).result() for callers in CALLERS]
                for _ in range(ROUNDS)
            ]
    rates = [median(column) for column in zip(*rounds, strict=True)]
    print_table(
        ("Callers", "Queries a second", "Against one caller"),
        *(
            (count, f"{rate:,.0f}", f"{rate / rates[0]:.1f}x")
            for count, rate in zip(CALLERS, rates, strict=True)
        ),
    )
    print(f"A round trip to the database took {1000 * round_trip:.1f} ms.")


def _round_trip_seconds(url: str, count: int = 100) -> float:
    with psycopg.connect(url, autocommit=True) as connection:
        started = time.monotonic()
        for _ in range(count):
            connection.execute("SELECT 1")
        return (time.monotonic() - started) / count


def _rate(port: int, queries: list[str], callers: int) -> float:
    remaining = cycle(queries)
    started = time.monotonic()

    def call(connection: Connection) -> int:
        answers = 0
        while time.monotonic() < started + ROUND_SECONDS:
            connection.post("/c/query", {"query": next(remaining)})
            answers += 1
        return answers

    with ThreadPoolExecutor(callers) as threads:
        answers = sum(threads.map(call, [Connection(port) for _ in range(callers)]))
    return answers / (time.monotonic() - started)

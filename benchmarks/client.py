"""What the Python client adds to a bare `requests` call."""

import time
from collections.abc import Callable
from itertools import islice
from tempfile import TemporaryDirectory

import requests

from benchmarks.inputs import Inputs
from benchmarks.measuring import cpu_seconds, print_table
from benchmarks.service import wait_until_merged
from bm25_service.client import Client
from tests.support.server import Server

CORPUS = "passages"
PASSAGES = 10_000  # few, so that the server's time does not hide the client's
QUERIES = 500
CLOCKS = {"The caller's CPU": time.process_time, "Elapsed": time.perf_counter}


def run(inputs: Inputs) -> None:
    queries = inputs.queries()[:QUERIES]
    with (
        TemporaryDirectory(dir=inputs.work) as folder,
        Server(folder, workers=1) as server,
        Client(server.url) as client,
        requests.Session() as session,
    ):
        client.create_corpus(CORPUS)
        client.add_documents(CORPUS, islice(inputs.passages(), PASSAGES))
        wait_until_merged(server)
        url = f"{server.url}/v1/corpora/{CORPUS}/query"

        def bare() -> None:
            for query in queries:
                session.post(url, json={"query": query}).json()

        def through_client() -> None:
            for query in queries:
                client.query(CORPUS, query)

        def compare(clock: Callable[[], float]) -> tuple[str, ...]:
            taken = cpu_seconds({"bare": (bare, clock), "client": (through_client, clock)})
            each = (f"{seconds / len(queries) * 1e6:,.0f}" for seconds in taken.values())
            return (*each, f"{taken['client'] / taken['bare'] - 1:+.0%}")

        print_table(
            ("µs a query", "requests.Session", "Client", "Added"),
            *((name, *compare(clock)) for name, clock in CLOCKS.items()),
        )

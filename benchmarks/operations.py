"""Restart time, memory, queries during a bulk load, rewrites, and thousands of corpora."""

import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from itertools import cycle, islice
from pathlib import Path
from statistics import quantiles

import msgspec

from benchmarks.inputs import Inputs
from benchmarks.measuring import cpu_seconds, print_table
from benchmarks.service import Connection, disk_use, memory, querying, wait_until_merged
from tests.support.server import Server


def run(inputs: Inputs) -> None:
    queries, rows = inputs.queries(), [("Measure", "Result")]
    with tempfile.TemporaryDirectory(dir=inputs.work) as folder:
        with Server(Path(folder)) as server:
            Connection(server).post("", {"name": "c"})
            Connection(server).load("c", inputs.lines())
            wait_until_merged(server)
        rows += _restart_and_memory(Path(folder), queries)
        with Server(Path(folder)) as server:
            rows += _during_a_load(server, inputs)
    rows += _rewritten(inputs) + _many_corpora(inputs)
    print_table(*rows)


def _latencies(connection: Connection, queries: Sequence[str], go_on: Callable[[int], bool]) -> list[float]:
    milliseconds: list[float] = []
    for text in cycle(queries):
        if not go_on(len(milliseconds)):
            break
        body, started = msgspec.json.encode({"query": text}), time.perf_counter()
        connection.send("/c/query", body)
        milliseconds.append(1000 * (time.perf_counter() - started))
    return milliseconds


def _restart_and_memory(folder: Path, queries: list[str]) -> list[tuple[str, str]]:
    sizes = {}
    for workers in (4, 2):
        started = time.monotonic()
        with Server(folder, workers=workers) as server, ThreadPoolExecutor(16) as threads:
            ready = time.monotonic() - started
            (first,) = _latencies(Connection(server), queries, lambda done: not done)
            list(
                threads.map(
                    lambda _: _latencies(Connection(server), queries, lambda done: done < len(queries)),
                    range(16),
                )
            )
            sizes[workers] = memory(server, "Pss")
    return [
        ("Restart until ready", f"{ready:.1f} s"),
        ("The first query", f"{first:.1f} ms"),
        ("PSS under load, two workers and the indexer", f"{sizes[2]:,.0f} MiB"),
        ("Each further worker", f"{(sizes[4] - sizes[2]) / 2:,.0f} MiB"),
    ]


def _load(port: int, inputs: Inputs) -> None:
    Connection(port).load("more", islice(inputs.lines(), 300_000))


def _during_a_load(server: Server, inputs: Inputs) -> list[tuple[str, str]]:
    """Queries take turns on several connections, so that some meet the worker that is loading."""
    connections, queries = [Connection(server) for _ in range(8)], inputs.queries()
    connections[0].post("", {"name": "more"})

    def sample(go_on: Callable[[], bool]) -> str:
        taken = []
        for connection, start in zip(cycle(connections), cycle(range(0, len(queries) - 10, 10))):
            if not go_on():
                break
            taken += _latencies(connection, queries[start:], lambda done: done < 10)
        cuts = quantiles(taken, n=100)
        return f"{cuts[49]:.2f} and {cuts[98]:.2f} ms"

    def for_seconds(seconds: float) -> Callable[[], bool]:
        end = time.monotonic() + seconds
        return lambda: time.monotonic() < end

    sample(for_seconds(3))
    idle = sample(for_seconds(5))
    with ProcessPoolExecutor(1) as other:  # or the loader would hold this process's GIL
        load = other.submit(_load, server.port, inputs)
        loading = sample(lambda: not load.done())
        load.result()
    return [("Query p50 and p99, idle", idle), ("Query p50 and p99, during a bulk load", loading)]


def _rewritten(inputs: Inputs) -> list[tuple[str, str]]:
    lines, requests = list(islice(inputs.lines(), 100_000)), [{"query": text} for text in inputs.queries()]
    with (
        tempfile.TemporaryDirectory(dir=inputs.work) as folder,
        Server(Path(folder, "a")) as fresh,
        Server(Path(folder, "b")) as worn,
    ):
        for server, times in ((fresh, 1), (worn, 11)):
            Connection(server).post("", {"name": "c"})
            for turn in range(times):
                Connection(server).load("c", lines[turn * 7919 :] + lines[: turn * 7919])
            wait_until_merged(server)
        seconds = cpu_seconds(
            {"fresh": querying(fresh, "c", requests), "worn": querying(worn, "c", requests)}
        )
        cpu, disk = seconds["worn"] / seconds["fresh"], disk_use(worn) / disk_use(fresh)
    return [("100,000 passages after ten rewrites", f"{cpu:.2f}x the CPU, {disk:.2f}x the disk")]


def _many_corpora(inputs: Inputs) -> list[tuple[str, str]]:
    lines, count = inputs.lines(), 5000
    with (
        tempfile.TemporaryDirectory(dir=inputs.work) as folder,
        Server(Path(folder), descriptors=1024) as server,
    ):
        connection = Connection(server)
        for number in range(count):
            connection.post("", {"name": f"c{number}"})
            connection.load(f"c{number}", islice(lines, 100))
        started = time.monotonic()
        for number in range(count):
            assert connection.post(f"/c{number}/query", {"query": "the of a"})["stats"]["documents"] == 100
        milliseconds = 1000 * (time.monotonic() - started) / count
        descriptors = max(process.num_fds() for process in server.processes())
        found = f"{milliseconds:.1f} ms a query, {descriptors} descriptors, {memory(server, 'Pss'):,.0f} MiB"
    return [("5,000 corpora of 100, each queried in turn, 1,024 descriptors allowed", found)]

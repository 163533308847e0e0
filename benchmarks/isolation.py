"""What one caller's heavy or careless requests cost the callers of another corpus, with one worker."""

import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from http.client import HTTPException
from pathlib import Path

from benchmarks.inputs import Inputs
from benchmarks.isolation_cases import CASES, LARGE, Case, Target
from benchmarks.measuring import print_table
from benchmarks.service import Connection, memory, sampling, wait_until_merged
from tests.support.server import Server

_PROBES: dict[str, Callable[[Server], object]] = {
    "/healthz": lambda server: Connection(server, prefix="").send("/healthz", b"", method="GET"),
    "Query": lambda server: Connection(server).post("/other/query", {"query": "fox"}),
    "Fetch": lambda server: Connection(server).post("/other/fetch", {"ids": ["a"]}),
    "Write": lambda server: Connection(server).post(
        "/other/documents", {"documents": [{"id": "a", "text": "a red fox"}]}
    ),
}
_PROBE_PAUSE_SECONDS = 0.03


def run(inputs: Inputs, names: Sequence[str]) -> None:
    rows: list[tuple[str, ...]] = [("Case", *_PROBES, "Memory added", "Worker replaced", "The caller got")]
    with (
        tempfile.TemporaryDirectory(dir=inputs.work) as folder,
        ProcessPoolExecutor(1) as caller,  # or a case would hold this process's GIL, and slow the probes
    ):
        caller.submit(int).result()  # it forks now, before there are threads
        with Server(Path(folder), workers=1) as server:
            for name in ("other", LARGE):
                Connection(server).post("", {"name": name})
            Connection(server).load(LARGE, inputs.lines())
            wait_until_merged(server)
        for name, case in CASES.items():
            if name in names:
                with Server(Path(folder), workers=1) as server:  # so that no case reuses another's memory
                    rows.append((name, *_measure(server, caller, case)))
    print("The slowest answer to each kind of request to another corpus, during each case:\n")
    print_table(*rows)


def _measure(server: Server, caller: ProcessPoolExecutor, case: Case) -> list[str]:
    def private_memory() -> float:
        return memory(server, "Pss_Anon")

    target = Target(server.port, server.data_dir)
    case.prepare(target)
    wait_until_merged(server)
    workers = server.workers()
    before = private_memory()
    with (
        sampling(private_memory, 0.1) as sizes,
        ThreadPoolExecutor(len(_PROBES)) as threads,
    ):
        outcome = caller.submit(case.run, target)
        slowest = list(threads.map(lambda probe: _slowest(probe, server, outcome), _PROBES.values()))
    added = max([*sizes, private_memory()]) - before
    return [*slowest, f"{added:,.0f} MiB", "no" if server.workers() == workers else "yes", outcome.result()]


def _slowest(probe: Callable[[Server], object], server: Server, case: Future[str]) -> str:
    """Probe until the case has ended, each time on a new connection."""
    seconds = []
    failures = 0
    while not seconds or not case.done():
        started = time.monotonic()
        try:
            probe(server)
        except (RuntimeError, OSError, HTTPException):
            failures += 1
        seconds.append(time.monotonic() - started)
        time.sleep(_PROBE_PAUSE_SECONDS)
    return f"{1000 * max(seconds):,.0f} ms" + (f", {failures} failed" if failures else "")

"""Writes over HTTP: a bulk load, and single documents."""

import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import count, islice

from benchmarks.measuring import cpu_seconds
from benchmarks.peers.contender import Contender, Search
from benchmarks.peers.figures import Recorder
from benchmarks.peers.plan import CORPUS, Plan
from benchmarks.service import (
    LOAD_BATCH,
    MIB,
    Connection,
    cpu_time,
    disk_use,
    memory,
    sampling,
    wait_until_merged,
)

_WARM_UP_LOADS = 10
_REMOVAL_SECONDS = 11  # the service removes dropped rows every ten, which must not count as part of the load
_WRITES = 400  # in a round: enough that each includes the sealing of a tail
_WARM_UP_ROUNDS = 3


def load_all(servers: Sequence[Contender], corpus: str, lines: Callable[[], Iterable[bytes]]) -> None:
    """A load that is not timed, so the servers need not take turns."""

    def load(server: Contender) -> None:
        server.create(corpus)
        server.load(corpus, lines())
        server.merge(corpus)

    with ThreadPoolExecutor() as threads:
        list(threads.map(load, servers))


def compare_loads(plan: Plan, servers: Sequence[Contender], recorder: Recorder) -> None:
    seconds = {}
    for server in servers:
        _warm_up(plan, server)
        server.create(CORPUS)
        with sampling(partial(memory, server, "Pss_Anon"), 0.25) as private:
            before, started = cpu_time(server), time.monotonic()
            server.load(CORPUS, plan.inputs.lines())
            elapsed, unmerged = time.monotonic() - started, cpu_time(server) - before
            server.merge(CORPUS)
            seconds[server.name] = cpu_time(server) - before
        peak = max([*private, memory(server, "Pss_Anon")])
        cost = f"{elapsed:.1f} s, and {unmerged:.1f} s of CPU"
        recorder.observe("Bulk load until all can be found, without the last merge", server.name, cost)
        recorder.observe("Peak private memory in the load", server.name, f"{peak:,.0f} MiB")
        recorder.observe("Disk", server.name, f"{disk_use(server) / MIB:,.0f} MiB")
    recorder.compare("load", seconds)


def _warm_up(plan: Plan, server: Contender) -> None:
    """Or the load would pay for compiling Java."""
    for _ in range(_WARM_UP_LOADS):
        server.create("warm")
        server.load("warm", islice(plan.inputs.lines(), LOAD_BATCH))
        server.drop("warm")
    time.sleep(_REMOVAL_SECONDS)
    wait_until_merged(server)


def compare_single_writes(plan: Plan, servers: Sequence[Contender], recorder: Recorder) -> None:
    passages, numbers = plan.some_passages(_WRITES), count()

    def write_and_find(server: Contender) -> None:
        connection = Connection(server.port, prefix="")
        for passage in passages:
            word = f"fresh{next(numbers)}x"
            connection.post(*server.write({**passage, "id": word, "text": f"{passage['text']} {word}"}))
            if server.ids(connection.post(*server.search(Search(word)))) != [word]:
                raise RuntimeError(f"{server.name} did not find what it had just written")

    runs = {server.name: (partial(write_and_find, server), partial(cpu_time, server)) for server in servers}
    seconds = cpu_seconds(runs, warm_ups=_WARM_UP_ROUNDS)
    recorder.compare("write", {name: spent / _WRITES for name, spent in seconds.items()})

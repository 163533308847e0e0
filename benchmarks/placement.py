"""Three replicas behind nginx share 300 corpora, whose indexes total twice one's budget. Then one stops."""

import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import islice
from pathlib import Path
from random import Random

from benchmarks.inputs import Inputs
from benchmarks.measuring import print_table
from benchmarks.service import sampling
from bm25_service.client import Client, ServiceError
from tests.support.cluster import behind_proxy, held_bytes, held_count
from tests.support.postgres import Postgres
from tests.support.server import Server

# Every tenth corpus is twenty times as large, so that some have files even where the others fit in a tail.
_SHARES = {f"c{number}": 1 if number % 10 else 20 for number in range(300)}
_CALLERS = 4


def run(inputs: Inputs) -> None:
    with tempfile.TemporaryDirectory(dir=inputs.work) as folder, Postgres() as postgres:
        url = postgres.new_database()

        def replica(name: str, budget: int) -> Server:
            return Server(Path(folder, name), workers=1, database_url=url, index_bytes=budget)

        budget = _load(replica("all", 1 << 50), inputs) // 2
        replicas = [replica(name, budget) for name in "abc"]
        with behind_proxy(replicas) as proxy:
            rows = [_measure(proxy, inputs, replicas, budget)]
            rows.append(_measure(proxy, inputs, replicas[1:], budget, stopped=replicas[0]))
    print(f"Each replica's budget is {budget:,} bytes.")
    header = (
        "Replicas",
        "Failed calls",
        "Corpora held",
        "Of the budget, at most",
        "Of the budget, afterwards",
    )
    print_table(header, *rows)


def _load(server: Server, inputs: Inputs) -> int:
    """Fill the corpora, and return the size of all their indexes."""
    unit = sum(1 for _ in inputs.lines()) // sum(_SHARES.values())
    passages = inputs.passages()
    with server, Client(server.url) as client:
        for name, share in _SHARES.items():
            client.create_corpus(name)
            client.add_documents(name, islice(passages, unit * share))
            client.query(name, "the")
        return _settled_bytes(server)


def _settled_bytes(server: Server) -> int:
    """What the server holds, once that has stayed the same for longer than a merge or an eviction waits."""
    while True:
        before = held_bytes(server.data_dir)
        time.sleep(4)
        if held_bytes(server.data_dir) == before:
            return before


def _measure(
    proxy: str, inputs: Inputs, replicas: list[Server], budget: int, stopped: Server | None = None
) -> tuple[object, ...]:
    def largest_share() -> float:
        return max(held_bytes(each.data_dir) for each in replicas) / budget

    with sampling(largest_share, 0.1) as samples, ThreadPoolExecutor(_CALLERS) as threads:
        callers = [threads.submit(_call, proxy, inputs.queries(), seed) for seed in range(_CALLERS)]
        if stopped:
            time.sleep(0.5)
            stopped.kill()
        calls = _CALLERS * len(_SHARES)
        failed = calls - sum(caller.result() for caller in callers)
    settled = [_settled_bytes(each) / budget for each in replicas]
    return (
        "One of three is killed" if stopped else "Three",
        f"{failed} of {calls:,}",
        ", ".join(str(held_count(each.data_dir)) for each in replicas),
        f"{max(samples):.0%}",
        ", ".join(f"{share:.0%}" for share in settled),
    )


def _call(proxy: str, queries: list[str], seed: int) -> int:
    """Query every corpus, write to every tenth, and return for how many that succeeded."""
    random = Random(seed)
    succeeded = 0
    with Client(proxy) as client:
        for turn, name in enumerate(random.sample(list(_SHARES), len(_SHARES))):
            with suppress(ServiceError):
                if turn % 10 == 0:
                    client.add_documents(name, [{"id": "new", "text": random.choice(queries)}])
                succeeded += client.query(name, random.choice(queries))["stats"]["documents"] > 0
    return succeeded

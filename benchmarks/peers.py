"""Loading over HTTP, then the engine and whole HTTP queries beside PISA and bm25s."""

import tempfile
import time
from pathlib import Path
from statistics import mean

from benchmarks.inputs import Inputs
from benchmarks.measuring import cpu_seconds, here, print_table
from benchmarks.rivals import Bm25s, Pisa
from benchmarks.service import (
    MIB,
    Connection,
    cpu_time,
    disk_use,
    memory,
    querying,
    sampling,
    wait_until_merged,
)
from bm25_service.budget import Budget
from bm25_service.config import Config
from bm25_service.corpora.catalog import Catalog
from bm25_service.search.explanation import identify
from bm25_service.search.feedback import weigh_query
from bm25_service.search.query import Query
from bm25_service.search.ranking import Ranker
from tests.support.server import Server


def run(inputs: Inputs) -> None:
    texts = inputs.texts()
    pisa = Pisa(texts, inputs.work / f"pisa-{len(texts)}")
    bm25s = Bm25s(texts, inputs.work / f"bm25s-{len(texts)}")
    with tempfile.TemporaryDirectory(dir=inputs.work) as folder, Server(Path(folder)) as server:
        _load(server, inputs)
        _compare(server, inputs, pisa, bm25s)


def _load(server: Server, inputs: Inputs) -> None:
    connection = Connection(server)
    connection.post("", {"name": "passages"})
    cpu, started = cpu_time(server), time.monotonic()
    with sampling(lambda: memory(server, "Pss_Anon"), 0.1) as private:
        connection.load("passages", inputs.lines())
        seconds = time.monotonic() - started
        wait_until_merged(server)
    print_table(
        ("Load over HTTP", "Server CPU, merges included", "Peak private memory", "Disk"),
        (
            f"{seconds:.1f} s",
            f"{cpu_time(server) - cpu:.1f} s",
            f"{max(private):,.0f} MiB",
            f"{disk_use(server) / MIB:,.0f} MiB",
        ),
    )


def _compare(server: Server, inputs: Inputs, pisa: Pisa, bm25s: Bm25s) -> None:
    queries, config = inputs.queries(), Config(server.data_dir)
    with Catalog(config).snapshot("passages") as snapshot:
        collection, layout = snapshot.collection, snapshot.settings.layout
        numbers = {seq: number for number, seq in enumerate(collection.in_write_order(collection.live))}

    def top_ten(text: str) -> list[int]:
        ranker = Ranker(
            collection, layout, Query.resolve({"query": text}, {}, layout), config, Budget(config.limits)
        )
        weighting, contest = weigh_query(ranker)
        return identify(ranker.parts, ranker.best(weighting.scorer, contest, 10))[0].tolist()

    def engine() -> list[list[int]]:
        return list(map(top_ten, queries))

    seconds = cpu_seconds(
        {
            "Engine": here(engine),
            "HTTP, with text and contributions": querying(
                server, "passages", [{"query": text} for text in queries]
            ),
            "PISA": here(lambda: pisa.search(queries)),
            "bm25s": here(lambda: bm25s.search(queries)),
        }
    )
    print_table(
        (f"{len(numbers):,} passages", "CPU for a query", "Speed against PISA", "Speed against bm25s"),
        *(
            (
                name,
                f"{1e6 * own / len(queries):,.0f} us",
                f"{seconds['PISA'] / own:.2f}x",
                f"{seconds['bm25s'] / own:.2f}x",
            )
            for name, own in seconds.items()
        ),
    )
    ours = [{numbers[seq] for seq in hits} for hits in engine()]
    for name, peer in (("PISA", pisa), ("bm25s", bm25s)):
        shared = mean(
            len(own & set(other)) / len(own)
            for own, other in zip(ours, peer.search(queries), strict=True)
            if own
        )
        print(f"{name} also returns {shared:.1%} of the service's top 10.")

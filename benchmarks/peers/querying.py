"""The CPU that a query over HTTP costs each server."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain
from random import Random

from benchmarks.measuring import cpu_seconds
from benchmarks.peers import wrk
from benchmarks.peers.agreement import CHECKED, Reference
from benchmarks.peers.contender import Contender, Search, Service
from benchmarks.peers.figures import Recorder
from benchmarks.peers.plan import TITLED, WORDS, Plan
from benchmarks.service import Connection, cpu_time
from benchmarks.variations import MEDIAN_YEAR, two_words


def plain_searches(plan: Plan) -> list[Search]:
    """Each word once, since OpenSearch would count repeats and the service would not."""
    return [Search(" ".join(dict.fromkeys(_words(text)))) for text in plan.short_queries()]


def searches_by_kind(plan: Plan) -> dict[str, list[Search]]:
    plain, random, kinds = plain_searches(plan), Random(1), {}
    if plan.wants("http"):
        kinds["explained"] = [search._replace(explain=True) for search in plain]
        kinds["plain"] = plain
    if plan.wants("options"):
        tenants = (passage["metadata"]["tenant"] for passage in plan.some_passages(len(plain)))
        phrases = (two_words(" ".join(_words(text)), random) for text in plan.short_queries())
        kinds["tenant"] = [search._replace(tenant=next(tenants)) for search in plain]
        kinds["years"] = [search._replace(since=MEDIAN_YEAR) for search in plain]
        kinds["phrase"] = [search._replace(phrase=next(phrases)) for search in plain]
        if not plan.is_huge:
            kinds["bm25f"] = [search._replace(corpus=TITLED) for search in plain]
    return kinds


def warm_up(plan: Plan, peer: Contender, kinds: dict[str, list[Search]]) -> None:
    """Cold, the JVM is under half as fast."""
    mixed = list(chain.from_iterable(kinds.values())) or plain_searches(plan)
    Random(1).shuffle(mixed)
    # Few connections, which leaves its compiler a share of the CPUs.
    wrk.send_for(peer, mixed, plan.warm_up_seconds, connections=2)


def compare_queries(
    plan: Plan,
    service: Service,
    peers: Sequence[Contender],
    kinds: dict[str, list[Search]],
    send: Callable[[Contender, Sequence[Search]], None],
    recorder: Recorder,
) -> None:
    for key, searches in kinds.items():
        agreement = {peer.name: _agreement(service, peer, searches[:CHECKED]) for peer in peers}
        runs = {
            server.name: (partial(send, server, searches), partial(cpu_time, server))
            for server in (service, *peers)
        }
        seconds = cpu_seconds(runs, plan.rounds)
        recorder.compare(key, {name: spent / len(searches) for name, spent in seconds.items()}, agreement)


def _agreement(service: Service, peer: Contender, searches: Sequence[Search]) -> float:
    bodies = [service.search(each).body for each in searches]
    reference = Reference(service, bodies, searches[0].top_k, searches[0].corpus)
    connection = Connection(peer.port, prefix="")
    return reference.share([peer.ids(connection.post(*peer.search(each))) for each in searches])


def _words(text: str) -> list[str]:
    return re.findall(WORDS, text.lower())

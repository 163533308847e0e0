"""The order of a run: whatever changes the corpus comes last."""

import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import click

from benchmarks.peers import loading, observing, one_caller, querying, wrk
from benchmarks.peers.chart import draw_chart
from benchmarks.peers.contender import Contender, Service
from benchmarks.peers.engines import compare_engines
from benchmarks.peers.figures import Figures, Recorder
from benchmarks.peers.indexers import compare_indexers
from benchmarks.peers.opensearch import OpenSearch
from benchmarks.peers.plan import CORPUS, PARTS, TITLED, Plan
from benchmarks.peers.tables import write_tables
from benchmarks.service import wait_until_merged
from benchmarks.variations import with_titles

_WITH_OPENSEARCH = ("load", "http", "options", "one", "latency", "write", "churn")


def measure(plan: Plan, keep: bool) -> None:
    work = plan.source.work
    path = work / f"figures-{plan.size}.json"
    if keep and plan.parts == PARTS:
        path.unlink(missing_ok=True)  # or a failure would leave the figures of two runs mixed
    recorder = Recorder(plan.size, path if keep else None)
    if plan.wants("indexing") and not plan.is_huge:
        compare_indexers(plan, recorder)
    if plan.wants("engine", "startup", *_WITH_OPENSEARCH):
        with ExitStack() as stack:

            def folder() -> Path:
                return Path(stack.enter_context(tempfile.TemporaryDirectory(dir=work)))

            service, peers = stack.enter_context(Service(folder())), []
            if plan.opensearch and plan.wants(*_WITH_OPENSEARCH):
                peers.append(stack.enter_context(OpenSearch(plan.opensearch, folder())))
            _measure_servers(plan, service, peers, recorder)
    _check_agreement(recorder.figures)


def publish(work: Path, docs: Path) -> None:
    sizes = sorted(map(Figures.read, work.glob("figures-*.json")), key=lambda figures: figures.size)
    if not sizes:
        raise click.ClickException(f"There are no figures in {work} yet. Give a --size.")
    for figures in sizes:
        _check_agreement(figures)
    write_tables(sizes, docs / "benchmarks.md")
    draw_chart(sizes, docs / "benchmarks.svg")


def _measure_servers(plan: Plan, service: Service, peers: Sequence[Contender], recorder: Recorder) -> None:
    servers = [service, *peers]
    if plan.wants("load"):
        loading.compare_loads(plan, servers, recorder)
    else:
        loading.load_all(servers, CORPUS, plan.inputs.lines)
    if plan.wants("http", "options", "one", "latency", "write", "churn"):
        _measure_queries(plan, service, peers, recorder)
    if plan.wants("latency"):
        observing.observe_latency(plan, servers, recorder)
        if not plan.is_huge:
            observing.observe_scaling(plan, service, recorder)
    if plan.wants("engine"):  # after memory is read, since this process would take a share of the PSS
        compare_engines(plan, service, recorder)
    if plan.wants("churn") and not (plan.is_small or plan.is_huge):
        observing.observe_churn(plan, servers, recorder)
    if plan.wants("write"):
        loading.compare_single_writes(plan, servers, recorder)
    if plan.wants("startup"):
        observing.observe_startup(service, recorder)


def _measure_queries(plan: Plan, service: Service, peers: Sequence[Contender], recorder: Recorder) -> None:
    servers, kinds = [service, *peers], querying.searches_by_kind(plan)
    if "bm25f" in kinds:
        loading.load_all(servers, TITLED, partial(with_titles, plan.inputs))
    single_kinds = one_caller.searches_by_kind(plan) if plan.wants("one") else {}
    for peer in peers:
        querying.warm_up(plan, peer, kinds | single_kinds)
    querying.compare_queries(plan, service, peers, kinds, wrk.send_once, recorder)
    querying.compare_queries(plan, service, peers, single_kinds, one_caller.send_singly, recorder)
    if "bm25f" in kinds:
        for server in servers:
            server.drop(TITLED)  # or it would count as memory
        wait_until_merged(service)


def _check_agreement(figures: Figures) -> None:
    if problems := figures.disagreements():
        raise click.ClickException("\n".join(problems))

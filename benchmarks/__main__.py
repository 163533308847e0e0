"""`python -m benchmarks NAME PASSAGES QUERIES`"""

import importlib
import signal
import sys
import tempfile
from pathlib import Path

import click

from benchmarks.inputs import Inputs
from benchmarks.isolation_cases import CASES
from benchmarks.peers.plan import PARTS, Plan

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_FOLDER = click.Path(file_okay=False, path_type=Path)
_passages, _queries = click.argument("passages", type=_FILE), click.argument("queries", type=_FILE)
_work = click.option(
    "--work",
    type=_FOLDER,
    default=Path(tempfile.gettempdir(), "bm25-benchmarks"),
    help="For data folders, and for what later runs on the same passages reuse.",
)
_most_passages = click.option("--most-passages", type=click.IntRange(1), help="Use only the first so many.")


@click.group()
def main() -> None:
    """Run a benchmark on PASSAGES (JSON Lines) and QUERIES (one a line), and print its tables."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("Terminated"))  # so that the servers are stopped


@main.command()
@_passages
@_queries
@_work
@click.option("--size", "sizes", type=click.IntRange(1000), multiple=True, help="Passages. Repeatable.")
@click.option("--long-queries", type=_FILE, help="JSON Lines, each with a `text`.")
@click.option("--opensearch", type=_FILE, help="Its bin/opensearch.")
@click.option("--only", type=click.Choice(PARTS), multiple=True, help="Run just this part. Repeatable.")
@click.option("--half", type=click.Choice(["tune", "report"]), default="report", help="Of the queries.")
@click.option("--record", is_flag=True, help="Let the figures of a partial run replace those kept.")
@click.option("--warm-up", type=click.IntRange(1), default=90, help="Seconds of queries for OpenSearch.")
@click.option(
    "--docs", type=_FOLDER, default=Path(__file__).parents[1] / "docs", help="For tables and chart."
)
def peers(
    passages: Path,
    queries: Path,
    work: Path,
    sizes: tuple[int, ...],
    long_queries: Path | None,
    opensearch: Path | None,
    only: tuple[str, ...],
    half: str,
    record: bool,
    warm_up: int,
    docs: Path,
) -> None:
    """Compare with PISA, bm25s, tantivy and OpenSearch, and write the tables and chart of the docs.

    The figures of each size are kept in --work, and the docs show all that are there. Without --size,
    nothing is measured anew. A run that lacks a part or a peer, or uses the tuning half, only prints.
    """
    from benchmarks.peers.running import measure, publish  # the peers take seconds to import

    if record and half == "tune":
        raise click.UsageError("Figures from the tuning half cannot be recorded.")
    work.mkdir(parents=True, exist_ok=True)
    inputs = Inputs(passages, queries, None, work, tuning=half == "tune")
    complete = bool(long_queries and opensearch and not only and half == "report")
    for size in sizes:
        measure(Plan(inputs, size, only or PARTS, long_queries, opensearch, warm_up), complete or record)
    if complete or record or not sizes:
        publish(work, docs)


@main.command()
@_passages
@_queries
@_work
@_most_passages
@click.option("--case", "cases", type=click.Choice(list(CASES)), multiple=True, help="Just this. Repeatable.")
def isolation(
    passages: Path, queries: Path, work: Path, most_passages: int | None, cases: tuple[str, ...]
) -> None:
    """Show what heavy or careless requests cost the callers of another corpus."""
    from benchmarks.isolation import run

    work.mkdir(parents=True, exist_ok=True)
    run(Inputs(passages, queries, most_passages, work), cases or tuple(CASES))


@main.command()
@_passages
@_queries
@_work
@click.option("--size", type=click.IntRange(1), required=True, help="Passages, repeated as often as needed.")
def restart(passages: Path, queries: Path, work: Path, size: int) -> None:
    """Time restarts. The data folder stays in --work, so only the first run at a size loads it."""
    from benchmarks.restart import run

    work.mkdir(parents=True, exist_ok=True)
    run(Inputs(passages, queries, None, work), size)


def _add_benchmark(name: str) -> None:
    @main.command(name)
    @_passages
    @_queries
    @_work
    @_most_passages
    def run(passages: Path, queries: Path, work: Path, most_passages: int | None) -> None:
        work.mkdir(parents=True, exist_ok=True)
        importlib.import_module(f"benchmarks.{name}").run(Inputs(passages, queries, most_passages, work))


for _name in (
    *("options", "indexing", "sizes", "rerank", "client", "interfaces", "tokens"),
    *("operations", "memory", "soak", "replicas", "distance"),
    *("placement", "cold"),
):
    _add_benchmark(_name)
main()

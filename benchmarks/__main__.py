"""`python -m benchmarks NAME PASSAGES QUERIES`"""

import importlib
import tempfile
from pathlib import Path

import click

from benchmarks.inputs import Inputs

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.argument(
    "name",
    type=click.Choice(["peers", "options", "indexing", "operations", "soak", "replicas", "rerank", "client"]),
)
@click.argument("passages", type=_FILE)
@click.argument("queries", type=_FILE)
@click.option("--most-passages", type=click.IntRange(1), help="Use only the first so many.")
@click.option(
    "--work",
    type=click.Path(file_okay=False, path_type=Path),
    default=Path(tempfile.gettempdir(), "bm25-benchmarks"),
    help="For data folders, and for the peers' indexes, which later runs on the same passages reuse.",
)
def main(name: str, passages: Path, queries: Path, most_passages: int | None, work: Path) -> None:
    """Run a benchmark on PASSAGES (JSON Lines) and QUERIES (one a line), and print its tables."""
    work.mkdir(parents=True, exist_ok=True)
    importlib.import_module(f"benchmarks.{name}").run(Inputs(passages, queries, most_passages, work))


main()

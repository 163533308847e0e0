"""The `bm25-service` command. Nothing here imports the engine at start-up, so that commands start at once."""

import click

from .export import export
from .ingest import ingest
from .purge import purge
from .query import query
from .relevance import evaluate, tune
from .serve import serve
from .storage import backup, migrate


@click.group(
    commands=[serve, ingest, query, export, purge, evaluate, tune, backup, migrate],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="bm25-service")
def main() -> None:
    """Exact, explainable BM25 over REST."""

"""The `bm25-service` command. Nothing here imports the engine at start-up, so that commands start at once."""

import click

from .backup import backup
from .export import export
from .ingest import ingest
from .query import query
from .serve import serve


@click.group(
    commands=[serve, ingest, query, export, backup], context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(package_name="bm25-service")
def main() -> None:
    """Exact, explainable BM25 over REST."""

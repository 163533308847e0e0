"""The `bm25-service` command. Nothing here imports the engine at start-up, so that commands start at once."""

import click

from bm25_service.cli.commands.export import export
from bm25_service.cli.commands.ingest import ingest
from bm25_service.cli.commands.mcp import mcp
from bm25_service.cli.commands.purge import purge
from bm25_service.cli.commands.query import query
from bm25_service.cli.commands.relevance import evaluate, tune
from bm25_service.cli.commands.serve import serve
from bm25_service.cli.commands.storage import backup, migrate
from bm25_service.cli.commands.swap import swap
from bm25_service.cli.commands.tokens import token


@click.group(
    commands=[serve, ingest, query, export, purge, swap, token, evaluate, tune, mcp, backup, migrate],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="bm25-service")
def main() -> None:
    """Exact, explainable BM25 over REST."""

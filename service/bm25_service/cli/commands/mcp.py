"""`bm25-service mcp`."""

from importlib.util import find_spec

import click

from bm25_service.cli.connection import with_client
from bm25_service.cli.output.terminal import CommandError
from bm25_service.client import AsyncClient, Client


@click.command()
@with_client
def mcp(client: Client) -> None:
    """Let an agent search a running service: an MCP server on standard input and output.

    Its tools are list_corpora, search and fetch. None of them writes.
    """
    if not find_spec("mcp"):
        raise CommandError("this command needs the extra `mcp`. In a clone: pip install '.[mcp]'")
    # Imported late, since the SDK is optional and slow to load.
    from bm25_service.cli.agents.server import build_server

    build_server(AsyncClient.sharing(client)).run("stdio")

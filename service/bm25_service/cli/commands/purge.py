"""`bm25-service purge`."""

import click

from bm25_service.cli.connection import with_client
from bm25_service.cli.output.terminal import counted
from bm25_service.client import Client


@click.command()
@click.argument("corpus")
@with_client
def purge(client: Client, corpus: str) -> None:
    """Erase what is left on disk of the deleted and replaced documents of CORPUS."""
    purged = client.purge(corpus)
    click.echo(f"Purged {purged['name']}, which has {counted(purged['documents'], 'document')}.")

"""`bm25-service swap`."""

import click

from bm25_service.cli.connection import with_client
from bm25_service.cli.output.terminal import counted
from bm25_service.client import Client


@click.command()
@click.argument("corpus")
@click.argument("other")
@with_client
def swap(client: Client, corpus: str, other: str) -> None:
    """Exchange the names of CORPUS and OTHER in one step. Run it again to roll back."""
    swapped = client.swap(corpus, other)
    click.echo(f"Swapped {corpus} and {other}. {corpus} now has {counted(swapped['documents'], 'document')}.")

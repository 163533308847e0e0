"""`bm25-service token`."""

import click

from bm25_service.cli.connection import with_client
from bm25_service.cli.output.terminal import tell
from bm25_service.cli.readers.rows.json_files import parse_json
from bm25_service.client import Client
from bm25_service.client.types import Filter


def _filter(text: str) -> Filter:
    """`null` must not pass for a filter that was left out, since the token would then show everything."""
    filter = parse_json(text)
    if not isinstance(filter, dict):
        raise ValueError("expected a JSON object")
    return filter


@click.command()
@click.argument("corpora", metavar="CORPUS...", nargs=-1, required=True)
@click.option("--write", is_flag=True, help="Allow all that the full key does to these corpora.")
@click.option("--filter", type=_filter, metavar="JSON", help='Show only these documents: {"tenant": "acme"}.')
@click.option("--expires-in", default=3600, metavar="SECONDS", show_default=True, help="How long it lasts.")
@with_client
def token(
    client: Client, corpora: tuple[str, ...], write: bool, filter: Filter | None, expires_in: int
) -> None:
    """Print a token for some corpora. In a name, * stands for any characters: quote it."""
    made = client.create_token(corpora, "write" if write else "read", filter=filter, expires_in=expires_in)
    click.echo(made["token"])
    tell(f"It expires at {made['expires_at']}.")

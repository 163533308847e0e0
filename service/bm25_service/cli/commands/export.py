"""`bm25-service export`."""

import gzip
from pathlib import Path

import click

from bm25_service.cli.connection import with_client
from bm25_service.cli.output.terminal import json_bytes
from bm25_service.cli.settings import write_settings
from bm25_service.client import Client

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command()
@click.argument("corpus")
@click.option("-o", "--output", type=_FILE, default="-", help="Write to this file; gzip if it ends in .gz.")
@click.option("--settings", type=_FILE, help="Also save the fields, analyzer and defaults to this file.")
@with_client
def export(client: Client, corpus: str, output: Path, settings: Path | None) -> None:
    """Write the documents of CORPUS as JSON Lines, in write order."""
    found = client.get_corpus(corpus)  # first, so that a mistyped name empties no file
    if settings:
        write_settings(found, settings)
    opener = gzip.open if output.suffix.lower() == ".gz" else click.open_file
    with opener(output, "wb") as file:
        file.writelines(map(json_bytes, client.iter_documents(corpus)))

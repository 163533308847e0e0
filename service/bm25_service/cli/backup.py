"""`backup`: copy the store, also while the service runs."""

from pathlib import Path

import click

from bm25_service.errors import StartupError

from .serve import data_dir_option


@click.command(context_settings={"auto_envvar_prefix": "BM25", "show_default": True})
@click.argument("out", type=click.Path(path_type=Path))
@data_dir_option
def backup(out: Path, data_dir: Path) -> None:
    """Copy all corpora, as of one moment, to the new folder OUT.

    OUT is a data folder itself. To restore, serve it or a copy of it with --data-dir.
    """
    from bm25_service.store.backup import back_up

    try:
        corpora, documents = back_up(data_dir, out)
    except StartupError as error:
        raise click.ClickException(str(error)) from error
    click.echo(f"{out} holds {corpora:,} corpora with {documents:,} documents.")

"""`backup` and `migrate`, which work on the store itself and need no running service."""

import os
from contextlib import closing
from pathlib import Path

import click

from bm25_service.cli.commands.serve import data_dir_option
from bm25_service.cli.output.terminal import counted
from bm25_service.errors import ServiceError, StartupError


@click.command(context_settings={"show_default": True})
@click.argument("out", type=click.Path(path_type=Path))
@data_dir_option
def backup(out: Path, data_dir: Path) -> None:
    """Copy all corpora, as of one moment, to the new folder OUT.

    OUT is a data folder itself. To restore, serve it or a copy of it with --data-dir.
    """
    from bm25_service.store.sqlite.backup import back_up

    if os.getenv("BM25_DATABASE_URL"):
        raise click.ClickException(
            "BM25_DATABASE_URL is set, so the corpora are in PostgreSQL. Back that up with pg_dump."
        )
    try:
        corpora, documents = back_up(data_dir, out)
    except StartupError as error:
        raise click.ClickException(str(error)) from error
    click.echo(f"{out} holds {_summary(corpora, documents)}.")


@click.command(context_settings={"show_default": True})
@data_dir_option
@click.option(
    "--database-url",
    required=True,
    envvar="BM25_DATABASE_URL",
    show_envvar=True,
    help="The PostgreSQL database to copy to.",
)
def migrate(data_dir: Path, database_url: str) -> None:
    """Copy all corpora from the data folder's SQLite store to PostgreSQL.

    Stop writing first: later writes are not copied. The data folder is left as it is.
    """
    from bm25_service.store.database import Database
    from bm25_service.store.moving import copy_corpora
    from bm25_service.store.sqlite.session import existing_store

    source = Database(data_dir)
    try:
        existing_store(data_dir)
        with closing(Database(data_dir, database_url)) as target:
            target.prepare()
            corpora, documents = copy_corpora(source, target)
    except (StartupError, ServiceError) as error:
        raise click.ClickException(f"{error} Nothing was copied.") from error
    finally:
        source.close()
    click.echo(f"Copied {_summary(corpora, documents)}.")


def _summary(corpora: int, documents: int) -> str:
    return f"{corpora:,} {'corpus' if corpora == 1 else 'corpora'} with {counted(documents, 'document')}"

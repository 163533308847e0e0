"""`serve`: run the service."""

from pathlib import Path

import click

from bm25_service.errors import StartupError
from bm25_service.keys import UnusableKeyError, default_data_dir


def _default_data_dir() -> Path:
    try:
        return default_data_dir()
    except RuntimeError as error:
        raise click.UsageError("This user has no home folder, so --data-dir is needed.") from error


data_dir_option = click.option(
    "--data-dir",
    default=_default_data_dir,
    show_default="~/.local/share/bm25-service on Linux",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    envvar="BM25_DATA_DIR",
    show_envvar=True,
    help="Where the corpora are kept.",
)


@click.command(context_settings={"show_default": True})
@click.option(
    "--host", default="127.0.0.1", envvar="BM25_HOST", show_envvar=True, help="The address to listen on."
)
@click.option(
    "--port",
    default=8000,
    type=click.IntRange(1, 65535),
    envvar="BM25_PORT",
    show_envvar=True,
    help="The port to listen on.",
)
@data_dir_option
@click.option(
    "--workers",
    type=click.IntRange(1),
    show_default="one a CPU, up to 8, as memory allows",
    envvar="BM25_WORKERS",
    show_envvar=True,
    help="Processes that answer.",
)
@click.option(
    "--database-url",
    envvar="BM25_DATABASE_URL",
    show_envvar=True,
    help="Keep the corpora in this PostgreSQL database, shared with other replicas.",
)
@click.option(
    "--demo",
    is_flag=True,
    envvar="BM25_DEMO",
    show_envvar=True,
    help="Create a small corpus named demo. On loopback, with no key set, ask for none.",
)
@click.option(
    "--no-auth",
    is_flag=True,
    envvar="BM25_NO_AUTH",
    show_envvar=True,
    help="Where no key is set, make none, and let in all who can connect.",
)
def serve(
    host: str,
    port: int,
    data_dir: Path,
    workers: int | None,
    database_url: str | None,
    demo: bool,
    no_auth: bool,
) -> None:
    """Run the service."""
    # These are imported late, so that the other commands start fast.
    from bm25_service.config import Config
    from bm25_service.process import relax_garbage_collector

    relax_garbage_collector()
    from bm25_service.server.runner import Server

    try:
        config = Config.from_environment(data_dir=data_dir, database_url=database_url, no_auth=no_auth)
        Server(config, host, port).run(workers, demo)
    except (StartupError, UnusableKeyError) as error:
        raise click.ClickException(str(error)) from error

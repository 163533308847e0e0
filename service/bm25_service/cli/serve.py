"""`serve`: run the service."""

import logging
from pathlib import Path

import click

from bm25_service.config import Config, default_data_dir
from bm25_service.errors import StartupError

_TRY_IT = """Try:  curl {url}/v1/corpora/demo/query -d '{{"query": "reset password", "top_k": 2}}'"""


@click.command(context_settings={"auto_envvar_prefix": "BM25", "show_default": True})
@click.option("--host", default="127.0.0.1", show_envvar=True, help="The address to listen on.")
@click.option(
    "--port", default=8000, type=click.IntRange(1, 65535), show_envvar=True, help="The port to listen on."
)
@click.option(
    "--data-dir",
    default=default_data_dir(),
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    show_envvar=True,
    help="Where the corpora are kept.",
)
@click.option(
    "--workers",
    type=click.IntRange(1),
    show_default="one a CPU, up to 8",
    show_envvar=True,
    help="Processes that answer.",
)
@click.option(
    "--demo", is_flag=True, show_envvar=True, help="Create a small corpus named demo, unless there is one."
)
def serve(host: str, port: int, data_dir: Path, workers: int | None, demo: bool) -> None:
    """Run the service."""
    # Imported late, so that the other commands start fast.
    from bm25_service.api import server
    from bm25_service.api.app import build_app
    from bm25_service.api.context import EXTENSION
    from bm25_service.corpora.demo import add_demo

    url = f"http://{server.address(host, port)}"

    def announce() -> None:
        click.echo(f"Serving {data_dir} at {url}, with the API reference at {url}/docs")
        if demo:
            click.echo(_TRY_IT.format(url=url))

    logging.basicConfig(level=logging.WARNING)
    try:
        config = Config.from_environment(data_dir=data_dir)
        server.check_port(host, port)
        click.echo("Starting. The first start compiles the search kernels, which takes up to a minute.")
        app = build_app(config)
        server.check_port(host, port)  # again, since compiling may have taken a while
    except StartupError as error:
        raise click.ClickException(str(error)) from error
    if demo:
        add_demo(app.extensions[EXTENSION].catalog)
    server.run(app, host, port, workers, announce)

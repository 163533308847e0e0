"""What the commands that talk to a running service share: its address, the key and one-line errors."""

import functools
import os
import sys
from collections.abc import Callable
from typing import Any

import click

from bm25_service.client import DEFAULT_URL, AccessDeniedError, Client, ClientError, UnreachableError

from .terminal import printable


class CommandError(click.ClickException):
    def __init__(self, message: str) -> None:
        super().__init__(printable(message))


def with_client(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the `--url` option, and a `Client` as its first argument."""

    @click.option(
        "--url", envvar="BM25_URL", default=DEFAULT_URL, show_default=True, help="The service (or BM25_URL)."
    )
    @functools.wraps(command)
    def run(url: str, **arguments: Any) -> None:
        key = os.environ.get("BM25_API_KEY") or os.environ.get("BM25_READ_KEY")
        try:
            with Client(url if "://" in url else f"http://{url}", key) as client:
                command(client, **arguments)
            sys.stdout.flush()
        except UnreachableError as error:
            raise CommandError(f"{error}. Start it with `bm25-service serve`, or set --url.") from error
        except AccessDeniedError as error:
            raise CommandError(f"{error} (The key comes from BM25_API_KEY or BM25_READ_KEY.)") from error
        except BrokenPipeError as error:
            # Python flushes standard output on exit, and would report the closed pipe again.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise CommandError("the output was closed before everything was written") from error
        except (ClientError, OSError, UnicodeError) as error:
            raise CommandError(str(error)) from error

    return run

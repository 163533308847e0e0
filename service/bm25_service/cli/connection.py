"""What the commands that talk to a running service share: its address, the key and one-line errors."""

import functools
import os
import sys
from collections.abc import Callable
from typing import Any

import click

from bm25_service.cli.output.terminal import CommandError
from bm25_service.client import (
    DEFAULT_URL,
    LOCAL_KEY,
    AccessDeniedError,
    Client,
    ClientError,
    UnreachableError,
)
from bm25_service.errors import StartupError
from bm25_service.keys import UnusableKeyError, read_keys

_WHERE_KEYS_COME_FROM = (
    "The key comes from BM25_API_KEY or BM25_READ_KEY. For a service on this machine that made its own, "
    "set BM25_DATA_DIR to its data folder."
)


def with_client(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the `--url` option, and a `Client` as its first argument."""

    @click.option(
        "--url", envvar="BM25_URL", default=DEFAULT_URL, show_default=True, help="The service (or BM25_URL)."
    )
    @functools.wraps(command)
    def run(url: str, **arguments: Any) -> None:
        try:
            keys = read_keys("BM25_API_KEY") or read_keys("BM25_READ_KEY")
            key = keys[0] if keys else LOCAL_KEY
            with Client(url if "://" in url else f"http://{url}", key) as client:
                command(client, **arguments)
            sys.stdout.flush()
        except UnreachableError as error:
            raise CommandError(f"{error}. Start it with `bm25-service serve`, or set --url.") from error
        except AccessDeniedError as error:
            raise CommandError(f"{error} ({_WHERE_KEYS_COME_FROM})") from error
        except BrokenPipeError as error:
            # Python flushes standard output on exit, and would report the closed pipe again.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise CommandError("the output was closed before everything was written") from error
        except (ClientError, StartupError, UnusableKeyError, OSError, UnicodeError) as error:
            raise CommandError(str(error)) from error

    return run

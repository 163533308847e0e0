"""Progress bars, on standard error and only on a terminal."""

import itertools
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from click._termui_impl import ProgressBar

Item = TypeVar("Item")

_TICKS_PER_SECOND = 10


def progress_bar(items: Iterable[Item], **style: Any) -> "ProgressBar[Item]":
    return click.progressbar(items, file=sys.stderr, hidden=not sys.stderr.isatty(), **style)


@contextmanager
def waiting(label: str) -> Iterator[None]:
    """Show a moving bar and the seconds that have passed, for work of unknown length."""
    done = threading.Event()

    def animate() -> None:
        with progress_bar(
            itertools.count(),
            label=label,
            item_show_func=lambda tick: f"{(tick or 0) // _TICKS_PER_SECOND} s",
        ) as ticks:
            for _ in ticks:
                if done.wait(1 / _TICKS_PER_SECOND):
                    return

    thread = threading.Thread(target=animate)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()

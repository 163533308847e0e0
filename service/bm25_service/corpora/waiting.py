"""Waiting for the indexer."""

import time
from collections.abc import Iterator

from bm25_service.budget import Deferred, on_event_loop
from bm25_service.errors import UnavailableError


def attempts(seconds: float, reason: str) -> Iterator[None]:
    """Yields at once and then at growing intervals, and raises when the time is up."""
    yield
    if on_event_loop.get():
        raise Deferred
    started = time.monotonic()
    while (waited := time.monotonic() - started) < seconds:
        time.sleep(min(0.05, 0.001 + waited / 50))
        yield
    raise UnavailableError(reason)

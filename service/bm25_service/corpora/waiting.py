"""Waiting for the indexer."""

import time
from collections.abc import Iterator

from bm25_service.budget import Deferred, in_a_hurry
from bm25_service.errors import UnavailableError


def attempts(seconds: float, reason: str) -> Iterator[None]:
    """Yields at once and then at growing intervals, and raises when the time is up."""
    yield
    if in_a_hurry.get():
        raise Deferred
    started = time.monotonic()
    while (waited := time.monotonic() - started) < seconds:
        time.sleep(min(0.05, 0.001 + waited / 50))
        yield
    raise UnavailableError(reason)

"""Waiting for the indexer."""

import time
from collections.abc import Iterator
from contextvars import ContextVar

from bm25_service.errors import UnavailableError

# False where a wait would hold up other requests. The caller then tries again from a thread of its own.
may_wait = ContextVar("may_wait", default=True)


def attempts(seconds: float, reason: str) -> Iterator[None]:
    """Yields at once and then at growing intervals, and raises when the time is up."""
    yield
    started = time.monotonic()
    while may_wait.get() and (waited := time.monotonic() - started) < seconds:
        time.sleep(min(0.05, 0.001 + waited / 50))
        yield
    raise UnavailableError(reason)

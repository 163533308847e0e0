"""What one request may spend: time, and room for its answer."""

import time
from contextvars import ContextVar

from bm25_service.config import Limits
from bm25_service.errors import Flaw, TimeLimitError, invalid

_EVENT_LOOP_SECONDS = 0.02  # seconds

# True where running long or waiting would hold up other requests.
on_event_loop = ContextVar("on_event_loop", default=False)


def now() -> float:
    """The clock that kernels read too. On some systems `time.monotonic` is another one."""
    return time.clock_gettime(time.CLOCK_MONOTONIC)


class Deferred(BaseException):
    """A request in a hurry needs more than a moment. It has changed nothing, and is run again in a thread.

    It is no Exception, so that no error handler on the way takes it for a failure.
    """


class Budget:
    def __init__(self, limits: Limits, time_limit: str = "max_query_seconds") -> None:
        self._limits, self._time_limit = limits, time_limit
        self._bytes_left = limits.max_answer_bytes
        self.deadline: float = now() + (
            _EVENT_LOOP_SECONDS if on_event_loop.get() else getattr(limits, time_limit)
        )

    def check_time(self) -> None:
        if now() >= self.deadline:
            if on_event_loop.get():
                raise Deferred
            raise TimeLimitError(
                Flaw((), f"It took more seconds than {self._limits.describe(self._time_limit)}.")
            )

    def spend_bytes(self, count: int) -> None:
        self._bytes_left -= count
        if self._bytes_left < 0:
            limit = self._limits.describe("max_answer_bytes")
            raise invalid(
                f"The answer would have more bytes than {limit}. Ask for fewer hits, or `include` less."
            )

"""What one request may spend: seconds of work, and bytes of answer."""

import time
from collections.abc import Iterable
from contextvars import ContextVar

import numpy as np

from bm25_service.config import Limits
from bm25_service.errors import Flaw, TimeLimitError, invalid
from bm25_service.jit import Array
from bm25_service.jit.deadline import Deadline

# A search runs on the worker's event loop, which saves the handover to a thread but makes the worker's other
# requests wait. So it may only run there for a short time, and then starts again in a thread. 20 ms is far
# more than an ordinary search needs. It is also a short wait for the other requests, and little work for a
# long search to repeat.
_EVENT_LOOP_SECONDS = 0.02
_CHARACTERS_ON_EVENT_LOOP = 4096  # analysing so many takes a few milliseconds

# This is true while a request runs on the event loop, where a long wait would hold up other requests.
on_event_loop = ContextVar("on_event_loop", default=False)

# One byte, which the server sets when the caller of the current request has disconnected.
caller_gone: ContextVar[Array | None] = ContextVar("caller_gone", default=None)
_NEVER_GONE = np.zeros(1, np.uint8)


def now() -> float:
    """Read the clock that kernels read too. On some systems `time.monotonic` is a different one."""
    return time.clock_gettime(time.CLOCK_MONOTONIC)


class Deferred(BaseException):
    """A request on the event loop needs more time or must wait, so it is to be run again in a thread.

    The request has changed nothing so far. This is not an `Exception`, so that no error handler on the way
    takes it for a failure.
    """


def keep_off_event_loop() -> None:
    """Call this before a step that may take long and cannot be interrupted."""
    if on_event_loop.get():
        raise Deferred


def keep_long_texts_off_event_loop(texts: Iterable[str]) -> None:
    """Call this before analysing texts, which cannot be interrupted."""
    if sum(map(len, texts)) > _CHARACTERS_ON_EVENT_LOOP:
        keep_off_event_loop()


class Budget:
    """The deadline and the remaining answer size of one request. `time_limit` names a field of `Limits`."""

    def __init__(self, limits: Limits, time_limit: str = "max_query_seconds") -> None:
        self._limits = limits
        self._time_limit = time_limit
        self._bytes_left = limits.max_answer_bytes
        seconds = _EVENT_LOOP_SECONDS if on_event_loop.get() else getattr(limits, time_limit)
        flag = caller_gone.get()
        self.deadline = Deadline(now() + seconds, _NEVER_GONE if flag is None else flag)

    def check_time(self) -> None:
        if now() >= self.deadline.seconds or self.deadline.caller_gone[0]:
            keep_off_event_loop()
            limit = self._limits.describe(self._time_limit)
            raise TimeLimitError(Flaw((), f"It took more seconds than {limit}."))

    def spend_bytes(self, count: int) -> None:
        self._bytes_left -= count
        if self._bytes_left < 0:
            limit = self._limits.describe("max_answer_bytes")
            raise invalid(
                f"The answer would have more bytes than {limit}. Ask for fewer hits, or `include` less."
            )

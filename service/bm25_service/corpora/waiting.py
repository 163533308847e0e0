"""Wait for the indexer without holding a thread.

The indexer is another process, so a request polls for its work. That is written as a *job*: a generator that
yields the seconds to pause before it goes on. `finish` runs a job to its end. By default it sleeps through
the pauses. Under `serve` it raises `Suspended`, which leaves the thread free, and the server goes on with the
job after the pause.

`Suspended` unwinds the callers of `finish`, so the job's result becomes the request's answer. A caller that
has more to do after a write must therefore say so with `then`.
"""

import time
from collections.abc import Callable, Generator
from contextvars import ContextVar
from typing import Any, TypeVar

from bm25_service.errors import UnavailableError

First = TypeVar("First")
Result = TypeVar("Result")
Job = Generator[float, None, Result]

# This is true where a server will catch `Suspended` and go on with the job.
may_suspend = ContextVar("may_suspend", default=False)


class Suspended(BaseException):
    """The job is to go on after a pause. This is no `Exception`, so that no error handler catches it."""

    def __init__(self, job: Job[Any], seconds: float, starts_over: bool) -> None:
        self.job = job
        self.seconds = seconds
        self.starts_over = starts_over


def polling(is_done: Callable[[], bool], seconds: float, reason: str) -> Job[None]:
    """Ask at once and then at growing intervals, and raise with the reason when the time is up.

    Each pause is 1 ms plus a fifteenth of the time waited so far, and at most 50 ms. Polling thus adds only a
    small share to a wait, and a long wait asks the store only 20 times a second.
    """
    started = time.monotonic()
    while not is_done():
        waited = time.monotonic() - started
        if waited >= seconds:
            raise UnavailableError(reason)
        yield min(0.05, 0.001 + waited / 15)


def finish(job: Job[Result], starts_over: bool = False) -> Result:
    """Run the job, and return its result.

    With `starts_over`, work that was suspended here is run again from its start once the job has ended.
    That is only for work that has changed nothing so far.
    """
    while True:
        try:
            seconds = next(job)
        except StopIteration as end:
            result: Result = end.value
            return result
        if may_suspend.get():
            raise Suspended(job, seconds, starts_over)
        time.sleep(seconds)


def as_job(work: Callable[[], Result]) -> Job[Result]:
    """Call a function that may be suspended, and see it through to its result."""
    while True:
        try:
            return work()
        except Suspended as raised:
            suspended = raised.with_traceback(None)  # its frames may hold a whole parsed body
        yield suspended.seconds
        result: Result = yield from suspended.job
        if not suspended.starts_over:
            return result


def then(first: Callable[[], First], second: Callable[[First], Result]) -> Result:
    """Return `second(first())`. Either may be suspended, and `first` is not run again once it has ended."""

    def job() -> Job[Result]:
        result = yield from as_job(first)
        return (yield from as_job(lambda: second(result)))

    return finish(job())

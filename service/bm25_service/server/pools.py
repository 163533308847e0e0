"""Thread pools in which each corpus has a share, so that one corpus's requests cannot crowd out another's."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import Context
from typing import TypeVar
from weakref import WeakValueDictionary

from bm25_service.errors import OverloadedError

Result = TypeVar("Result")

# A request holds its body while it waits, so all the queues of a pool together are bounded too. They may
# hold this many times as much as one, so that it takes several overloaded corpora to refuse the rest.
_FULL_QUEUES = 8
# Each request that waits for the indexer polls by itself. Its pauses are stretched by the number that wait in
# its queue, so that together they cost what one would, but to no more than this many seconds.
_MAX_PAUSE_SECONDS = 0.5


class Queue:
    """One corpus's requests in a pool: those that run, wait for a thread, or wait for the indexer."""

    def __init__(self, executor: ThreadPoolExecutor, threads: int) -> None:
        self.requests = 0
        self._executor = executor
        self._free_threads = asyncio.Semaphore(threads)
        self._pausing = 0

    async def run(self, work: Callable[[], Result]) -> Result:
        """Run the work in its turn. If this is cancelled, work under way keeps its thread until it ends."""
        await self._free_threads.acquire()
        # In a context of its own, the work leaves no variable set for the thread's next request.
        future = asyncio.get_running_loop().run_in_executor(self._executor, Context().run, work)
        future.add_done_callback(lambda _: self._free_threads.release())
        return await asyncio.shield(future)

    async def pause(self, seconds: float) -> None:
        self._pausing += 1
        try:
            await asyncio.sleep(min(_MAX_PAUSE_SECONDS, seconds * self._pausing))
        finally:
            self._pausing -= 1


class Pool:
    def __init__(self, threads: int, threads_per_corpus: int, max_queued: int) -> None:
        self._executor = ThreadPoolExecutor(threads)  # they start on first use, which is after the fork
        self._threads_per_corpus = threads_per_corpus
        self._max_queued = max_queued
        self._requests = 0
        # A queue lasts as long as a request or a thread is using it.
        self._queues: WeakValueDictionary[str, Queue] = WeakValueDictionary()

    @contextmanager
    def place(self, corpus: str) -> Iterator[Queue]:
        """Hold a place in the corpus's queue, or raise if there is none."""
        queue = self._queues.get(corpus)
        if queue is None:
            queue = self._queues[corpus] = Queue(self._executor, self._threads_per_corpus)
        if queue.requests >= self._max_queued or self._requests >= _FULL_QUEUES * self._max_queued:
            raise OverloadedError
        queue.requests += 1
        self._requests += 1
        try:
            yield queue
        finally:
            queue.requests -= 1
            self._requests -= 1

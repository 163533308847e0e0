"""Corpora take turns at one kind of work, a step each, so that none waits for the whole of another's."""

import logging
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial

from bm25_service.errors import CorpusNotFoundError, UnavailableError
from bm25_service.indexer.deaths import BEGIN, END, Setback
from bm25_service.store.transaction import CorpusRecord

# The pause after a failure keeps a lasting one from filling the log or taking a whole core.
_RETRY_SECONDS = 1.0

# A step is told how many times to halve its usual size, and returns whether the corpus needs another.
Step = Callable[[CorpusRecord, int], bool]

_logger = logging.getLogger("bm25_service.indexer")


class Turns:
    def __init__(
        self, kind: str, step: Step, setbacks: Mapping[str, Setback], report: Callable[[str], None]
    ) -> None:
        self._kind = kind
        self._step = step
        self._setbacks = setbacks
        self._report = report
        self._queue: dict[str, CorpusRecord] = {}  # by job
        self._paused_until = {job: setback.paused_until for job, setback in setbacks.items()}

    def add(self, corpus: CorpusRecord) -> None:
        """Queue a corpus, unless its job is paused. One that is queued already keeps its earlier record."""
        job = f"{self._kind} {corpus.name} ({corpus.uid})"
        if time.monotonic() >= self._paused_until.get(job, 0):
            self._paused_until.pop(job, None)
            self._queue.setdefault(job, corpus)

    def go_round(self) -> bool:
        """Give each queued corpus one step, and return whether there was any."""
        queued = self._queue
        self._queue = {}
        for job, corpus in queued.items():
            self._report(f"{BEGIN} {job}")
            with tolerating_failure(partial(self._pause, job)):
                if self._step(corpus, self._setbacks.get(job, Setback()).halvings):
                    self._queue[job] = corpus
            self._report(f"{END} {job}")
        return bool(queued)

    def _pause(self, job: str) -> None:
        self._paused_until[job] = time.monotonic() + _RETRY_SECONDS


@contextmanager
def tolerating_failure(pause: Callable[[], None] = lambda: time.sleep(_RETRY_SECONDS)) -> Iterator[None]:
    """Log a failure, such as a full disk, pause, and go on. A later round finds the same work again."""
    try:
        yield
    except CorpusNotFoundError:
        pass
    except MemoryError:
        raise  # This ends the process, so that the next one tries a smaller step.
    except UnavailableError as error:
        _logger.warning("%s", error)
        pause()
    except Exception:
        _logger.exception("Indexing failed and will be tried again")
        pause()

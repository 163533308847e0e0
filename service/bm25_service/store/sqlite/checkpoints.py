"""Moving SQLite's write-ahead log (WAL) into the main file, and emptying it of old versions of pages."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager, closing, suppress
from pathlib import Path

import apsw

from bm25_service.store.sqlite.scrubbing import connect_scrubbing

# The WAL can only be emptied at a moment when nobody reads from it, and while writes go on, that moment
# never comes. So writers are held back until the reads under way have ended. Most take milliseconds, so
# writers are normally held only for the shorter time. An urgent erasure holds them for the longer, which is
# thus the longest that reads may take if they also never pause.
_HOLD_SECONDS = 0.15
_WAIT_SECONDS = 1.0
_RETRY_SECONDS = 0.002  # about as long as a short read takes


def checkpoint(path: Path) -> None:
    """Copy as much of the WAL into the main file as readers allow, without waiting for them."""
    with suppress(apsw.BusyError), closing(connect_scrubbing(path)) as connection:
        _checkpoint(connection, apsw.SQLITE_CHECKPOINT_PASSIVE)


def empty_wal(path: Path, write_lock: AbstractContextManager[None], is_urgent: bool) -> bool:
    """Cut the WAL to zero bytes, and return False if a reader prevents that.

    A checkpoint is not enough: SQLite then reuses the WAL from its start, and old pages stay in the rest of
    it.
    """
    with closing(connect_scrubbing(path)) as connection:
        lengths: list[int] = []

        def earlier_readers_have_ended() -> bool:
            length, copied = _checkpoint(connection, apsw.SQLITE_CHECKPOINT_PASSIVE)
            lengths.append(length)
            return copied >= min(lengths)  # The WAL gets shorter when a writer restarts it.

        def truncate() -> bool:
            _checkpoint(connection, apsw.SQLITE_CHECKPOINT_TRUNCATE)
            return True

        # Writers go on during the first wait, so a long reader does not hold them up in vain.
        if not _succeeds(earlier_readers_have_ended, _WAIT_SECONDS):
            return False
        with write_lock:
            return _succeeds(truncate, _WAIT_SECONDS if is_urgent else _HOLD_SECONDS)


def _checkpoint(connection: apsw.Connection, mode: int) -> tuple[int, int]:
    """Return how many pages the WAL has, and how many of them have been copied."""
    # A connection that has read nothing has no WAL open, so its checkpoint would do nothing.
    connection.pragma("user_version")
    return connection.wal_checkpoint(mode=mode)


def _succeeds(attempt: Callable[[], bool], seconds: float) -> bool:
    """Repeat an attempt until it succeeds or the wait is over."""
    deadline = time.monotonic() + seconds
    while True:
        with suppress(apsw.BusyError):
            if attempt():
                return True
        if time.monotonic() > deadline:
            return False
        time.sleep(_RETRY_SECONDS)

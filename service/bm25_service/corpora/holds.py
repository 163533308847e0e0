"""Which corpora this replica holds, that is, keeps an index of. Without `BM25_INDEX_BYTES` it holds all.

With it, each held corpus has a *hold*: a file under `holds/`, named by its uid, which all processes see.

- Its time of modification says when the corpus was last asked for.
- A shared lock on it says that a request is reading the corpus.
- Its length is the size of the tail's index, which workers keep in memory. It has no content.
"""

import fcntl
import os
import time
from contextlib import AbstractContextManager, ExitStack, nullcontext, suppress
from typing import NamedTuple

from bm25_service import private_files
from bm25_service.config import Config

HOLDS = "holds"  # the folder's name

# A request that waits for the indexer holds no lock, but asks again at least twice a second. So a corpus also
# counts as in use for this long after it was asked for, which leaves room for a late poll. That also keeps a
# corpus between the queries of a steady caller.
_IN_USE_SECONDS = 2


class Hold(NamedTuple):
    asked_at: int  # in nanoseconds
    uid: str
    tail_bytes: int


class Holds:
    """A failure to write a hold, as on a full disk, fails no request. The corpus is then just not held."""

    def __init__(self, config: Config) -> None:
        self._folder = config.data_dir / HOLDS
        self._is_limited = config.performance.index_bytes is not None

    def has(self, uid: str) -> bool:
        return not self._is_limited or (self._folder / uid).exists()

    def take(self, uid: str) -> None:
        """Hold the corpus, as the one that was asked for last."""
        if not self.renew(uid):
            with suppress(OSError):
                private_files.create_folder(self._folder)
                private_files.create_file(self._folder / uid)

    def renew(self, uid: str) -> bool:
        """If the corpus is held, note that it was asked for. Return whether it is."""
        try:
            if self._is_limited:
                os.utime(self._folder / uid)
        except OSError:
            return False
        return True

    def using(self, uid: str, tail_bytes: int) -> AbstractContextManager[object]:
        """Hold the corpus, and keep it from being released during the block."""
        if not self._is_limited:
            return nullcontext()
        self.take(uid)
        with suppress(OSError), ExitStack() as stack:
            file = stack.enter_context((self._folder / uid).open("r+b", buffering=0))
            fcntl.flock(file, fcntl.LOCK_SH)
            if os.fstat(file.fileno()).st_size != tail_bytes:
                file.truncate(tail_bytes)
            return stack.pop_all()
        return nullcontext()

    def all(self) -> list[Hold]:
        """The holds, from the one that was asked for least recently."""
        holds = []
        for path in self._folder.glob("*"):
            with suppress(FileNotFoundError):
                status = path.stat()
                holds.append(Hold(status.st_mtime_ns, path.name, status.st_size))
        return sorted(holds)

    def release_if_idle(self, hold: Hold) -> bool:
        """Release it unless the corpus is in use or was asked for since `all`. Return whether it did."""
        if abs(time.time_ns() - hold.asked_at) < _IN_USE_SECONDS * 1e9:  # The clock may have been put back.
            return False
        with suppress(BlockingIOError, FileNotFoundError), (self._folder / hold.uid).open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if os.fstat(file.fileno()).st_mtime_ns == hold.asked_at:
                self.release(hold.uid)
                return True
        return False

    def release(self, uid: str) -> None:
        (self._folder / uid).unlink(missing_ok=True)

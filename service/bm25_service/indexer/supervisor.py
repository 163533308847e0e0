"""Keep one indexer running for each data folder."""

import fcntl
import logging
import os
import signal
import subprocess
import sys
import threading
import time

import msgspec

from bm25_service import private_files
from bm25_service.corpora.catalog import Catalog
from bm25_service.corpora.opening import INDEXER_LOCK
from bm25_service.indexer import deaths

_logger = logging.getLogger(__name__)

# glibc keeps freed blocks of up to 32 MiB for later, so the stages of a merge would add up in memory.
# With these settings, a block of over 4 MiB goes back to the system at once. Smaller ones, as in a seal, are
# still reused. Other C libraries ignore them.
_ALLOCATOR = {"MALLOC_MMAP_THRESHOLD_": str(4 << 20), "MALLOC_TRIM_THRESHOLD_": str(16 << 20)}


class Supervisor:
    """Each worker runs one of these. Whichever gets the lock runs the indexer for as long as it lives."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._process_id: int | None = None
        self._witness = deaths.Witness()

    def ensure_started(self) -> None:
        if self._process_id != os.getpid():  # threads do not survive a fork
            self._process_id = os.getpid()
            for loop in (self._supervise, self._release_files):
                threading.Thread(target=loop, name="supervisor", daemon=True).start()

    def _release_files(self) -> None:
        """Once a second, let go of the files that the indexer has merged away."""
        while True:
            self._catalog.views.release_stale_files()
            time.sleep(1)

    def _supervise(self) -> None:
        while True:
            try:
                with private_files.open_for_writing(self._catalog.config.data_dir / INDEXER_LOCK) as lock:
                    fcntl.flock(lock, fcntl.LOCK_EX)
                    self._replace_indexers(lock.fileno())
            except OSError:
                _logger.exception("Cannot start the indexer")
            time.sleep(1)

    def _replace_indexers(self, lock: int) -> None:
        """Run one indexer after another. The pause between them grows while they die before they report."""
        deaths_in_a_row = 0
        while True:
            with self._start_indexer(lock) as indexer:
                assert indexer.stdout is not None
                for line in indexer.stdout:
                    deaths_in_a_row = 0
                    self._witness.note_report(line)
            deaths_in_a_row += 1
            self._record_death(indexer.returncode)
            time.sleep(deaths.pause_seconds(deaths_in_a_row))

    def _start_indexer(self, lock: int) -> subprocess.Popen[str]:
        """The indexer shares the lock, so that no second one starts if it outlives this worker."""
        config = self._catalog.config
        settings = msgspec.json.encode((config.performance, self._witness.setbacks)).decode()
        command = [sys.executable, "-P", "-m", "bm25_service.indexer.main", str(config.data_dir), settings]
        # The URL may hold a password, and every user of the machine can read a command's arguments.
        environment = _ALLOCATOR | os.environ | {"BM25_DATABASE_URL": config.database_url or ""}
        pipe = subprocess.PIPE
        return subprocess.Popen(command, env=environment, stdin=pipe, stdout=pipe, text=True, pass_fds=[lock])

    def _record_death(self, status: int) -> None:
        message = f"The indexer died with status {status}."
        if status == -signal.SIGKILL:
            message = "The indexer was killed, as happens when memory runs out."
        if jobs := self._witness.note_death():
            message += f" It was {' and '.join(jobs)}, which will pause and go on in smaller steps."
        _logger.error(message)
        deaths.count_death(self._catalog.config.data_dir)

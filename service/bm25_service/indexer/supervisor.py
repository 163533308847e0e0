"""Keep one indexer running for each data folder."""

import fcntl
import logging
import os
import subprocess
import sys
import threading
import time

import msgspec

from bm25_service import private_files
from bm25_service.corpora.catalog import Catalog
from bm25_service.corpora.opening import INDEXER_LOCK


class Supervisor:
    """Each worker runs one of these. Whichever gets the lock starts the indexer, which holds it until it
    ends.
    """

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._process_id: int | None = None
        self._indexer: subprocess.Popen[bytes] | None = None

    def ensure_started(self) -> None:
        if self._process_id != os.getpid():  # threads do not survive a fork
            self._process_id = os.getpid()
            threading.Thread(target=self._watch, name="supervisor", daemon=True).start()

    def _watch(self) -> None:
        """Once a second, replace an indexer that has ended, and let go of files that it has merged away."""
        while True:
            try:
                if self._indexer is None or self._indexer.poll() is not None:
                    self._indexer = self._start_indexer()
            except OSError:
                logging.getLogger(__name__).exception("Cannot start the indexer")
            self._catalog.views.release_stale_files()
            time.sleep(1)

    def _start_indexer(self) -> subprocess.Popen[bytes] | None:
        """Start the indexer, or return None if one is running already."""
        config = self._catalog.config
        with private_files.open_for_writing(config.data_dir / INDEXER_LOCK) as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return None
            arguments = [str(config.data_dir), msgspec.json.encode(config.performance).decode()]
            command = [sys.executable, "-P", "-m", "bm25_service.indexer.main", *arguments]
            # The URL may hold a password, and every user of the machine can read a command's arguments.
            environment = os.environ | {"BM25_DATABASE_URL": config.database_url or ""}
            return subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, pass_fds=[lock.fileno()])

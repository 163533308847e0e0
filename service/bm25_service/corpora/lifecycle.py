"""Starting up: check the data folder, and keep one indexer running."""

import fcntl
import logging
import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import msgspec

from bm25_service import private_files
from bm25_service.config import Config
from bm25_service.corpora.catalog import Catalog
from bm25_service.corpora.folders import index_root
from bm25_service.errors import StartupError
from bm25_service.index import files

_INDEXER_LOCK = "indexer.lock"


def open_catalog(config: Config) -> Catalog:
    """Leaves no connection open, so the caller may fork."""
    make_data_dir(config)
    catalog = Catalog(config)
    try:
        _restrict_files(config.data_dir)
        private_files.open_for_writing(config.data_dir / _INDEXER_LOCK).close()  # fails if it is not writable
        catalog.database.prepare()
        _check_segments(catalog)
    except OSError as error:
        raise _unusable(config, error) from error
    finally:
        catalog.database.close()
    return catalog


def make_data_dir(config: Config) -> None:
    try:
        config.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise _unusable(config, error) from error


def _unusable(config: Config, error: OSError) -> StartupError:
    return StartupError(
        f"Cannot write to the data folder {config.data_dir}: {error.strerror}. See --data-dir."
    )


def _restrict_files(data_dir: Path) -> None:
    """An earlier release, or a copy of the folder, may have left the service's files open to all."""
    index = index_root(data_dir)
    for path in (*data_dir.glob("store.*"), data_dir / _INDEXER_LOCK, index, *sorted(index.rglob("*"))):
        with suppress(FileNotFoundError, PermissionError):  # only a file's owner may change its mode
            private_files.restrict(path)


def _check_segments(catalog: Catalog) -> None:
    for corpus in catalog.records():
        for folder in catalog.folders(corpus):
            for span in folder.spans():
                with suppress(FileNotFoundError):  # another process may be serving, and merging
                    if span.upto > corpus.head or span.as_of > corpus.visible:  # an older store was put back
                        folder.file(span).unlink()
                    else:
                        _check_segment(folder.file(span))


def _check_segment(path: Path) -> None:
    try:
        files.check(path)
    except PermissionError:  # another user id wrote it, so it is built again
        path.unlink()


class Supervisor:
    """Each worker runs one. Whichever gets the lock starts the indexer, which then holds it until it ends."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._process_id: int | None = None
        self._indexer: subprocess.Popen[bytes] | None = None

    def ensure_started(self) -> None:
        if self._process_id != os.getpid():  # threads do not survive a fork
            self._process_id = os.getpid()
            threading.Thread(target=self._watch, name="supervisor", daemon=True).start()

    def _watch(self) -> None:
        while True:
            try:
                if self._indexer is None or self._indexer.poll() is not None:
                    self._indexer = self._start_indexer()
            except OSError:
                logging.getLogger(__name__).exception("Cannot start the indexer")
            self._catalog.views.release_removed_files()
            time.sleep(1)

    def _start_indexer(self) -> subprocess.Popen[bytes] | None:
        config = self._catalog.config
        with private_files.open_for_writing(config.data_dir / _INDEXER_LOCK) as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return None
            arguments = [str(config.data_dir), msgspec.json.encode(config.performance).decode()]
            command = [sys.executable, "-P", "-m", "bm25_service.indexer.main", *arguments]
            # Not an argument, which every user of the machine could read.
            environment = os.environ | {"BM25_DATABASE_URL": config.database_url or ""}
            return subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, pass_fds=[lock.fileno()])

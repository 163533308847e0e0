"""The entry point of the indexer process, which `supervisor.py` starts."""

import os
import signal
import sys
import threading
from pathlib import Path

import msgspec

from bm25_service.config import Config, Performance
from bm25_service.corpora.catalog import Catalog
from bm25_service.corpora.folders import index_root
from bm25_service.indexer.loops import Indexer
from bm25_service.process import log_as_json, tune_garbage_collector


def main(data_dir: str, performance: str) -> None:
    """Run until standard input closes, which it does when the worker that started this process ends."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    log_as_json("bm25_service")
    os.nice(5)  # queries come first
    config = Config(
        Path(data_dir),
        performance=msgspec.json.decode(performance, type=Performance),
        database_url=os.getenv("BM25_DATABASE_URL"),
    )
    # A draft is a file that an earlier indexer did not finish.
    for draft in index_root(config.data_dir).glob("*/*.draft"):
        draft.unlink()
    indexer = Indexer(Catalog(config))
    tune_garbage_collector()
    for loop in (indexer.seal_forever, indexer.maintain_forever, indexer.erase_forever):
        threading.Thread(target=loop, daemon=True).start()
    sys.stdin.read()
    os._exit(0)  # stopping at any point is safe, and a merge could take long to finish


if __name__ == "__main__":
    main(*sys.argv[1:])

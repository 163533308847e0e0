"""The entry point of the indexer process, which `supervisor.py` starts."""

import logging
import os
import signal
import sys
import threading
from contextlib import suppress
from pathlib import Path

import msgspec

from bm25_service.config import Config, Performance
from bm25_service.corpora.catalog import Catalog
from bm25_service.corpora.folders import index_root
from bm25_service.indexer.deaths import Setback
from bm25_service.indexer.loops import Indexer
from bm25_service.process import log_as_json, tune_garbage_collector


def main(data_dir: str, settings: str) -> None:
    """Run until standard input closes, which it does when the worker that started this process ends."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    log_as_json("bm25_service")
    os.nice(5)  # queries come first
    with suppress(OSError):  # If memory runs out, Linux should kill this process, which no request runs in.
        Path("/proc/self/oom_score_adj").write_text("1000")
    threading.excepthook = _die
    performance, setbacks = msgspec.json.decode(settings, type=tuple[Performance, dict[str, Setback]])
    config = Config(Path(data_dir), performance=performance, database_url=os.getenv("BM25_DATABASE_URL"))
    # A draft is a file that an earlier indexer did not finish.
    for draft in index_root(config.data_dir).glob("*/*.draft"):
        draft.unlink()
    indexer = Indexer(Catalog(config), setbacks, _report)
    tune_garbage_collector()
    for loop in (indexer.seal_forever, indexer.maintain_forever, indexer.erase_forever):
        threading.Thread(target=loop, daemon=True).start()
    _report("started")
    sys.stdin.read()
    os._exit(0)  # stopping at any point is safe, and a merge could take long to finish


def _report(line: str) -> None:
    """Tell the supervisor, in one write so that threads do not mix their lines."""
    with suppress(BrokenPipeError):  # The worker has ended, and this process is about to.
        os.write(sys.stdout.fileno(), f"{line}\n".encode())


def _die(failure: threading.ExceptHookArgs) -> None:
    """End the process when one of its loops has, so that the supervisor replaces it."""
    logging.getLogger("bm25_service.indexer").error("The indexer cannot go on", exc_info=failure.exc_value)
    os._exit(1)


if __name__ == "__main__":
    main(*sys.argv[1:])

"""What each of the service's processes sets up for itself: its log, and Python's garbage collector.

Logs are JSON lines on standard error. They never hold users' text, ids or keys.
"""

import gc
import logging
import os
import time
import traceback
from contextlib import suppress

import msgspec

from bm25_service.documents import Json


def log_as_json(*logger_names: str) -> None:
    """Sends these loggers' records through `write_entry`."""
    for logger in map(logging.getLogger, logger_names):
        logger.handlers = [JsonHandler()]
        logger.propagate = False


def write_entry(level: str, entry: Json) -> None:
    """Logs a line in one write, so that processes do not mix their lines. It is cheaper than `logging`."""
    line = msgspec.json.encode({"time": time.time_ns() // 10**6 / 1000, "level": level, **entry}) + b"\n"
    with suppress(OSError):  # a full disk must not stop reads
        os.write(2, line)


class JsonHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        entry: Json = {"logger": record.name, "message": record.getMessage()}
        if hasattr(record, "request_id"):
            entry["request_id"] = record.request_id
        if record.exc_info and (error := record.exc_info[1]):
            # An exception's message may quote its input, so only the system's own words are kept.
            entry["error"] = type(error).__name__
            if isinstance(error, OSError):
                entry["error"] += f": {error.strerror}"
            frames = traceback.extract_tb(error.__traceback__)
            entry["stack"] = [f"{frame.filename}:{frame.lineno} {frame.name}" for frame in frames]
        write_entry(record.levelname.lower(), entry)


def relax_garbage_collector() -> None:
    """Call it before the large imports. Searching their objects, which all stay, is a tenth of a start."""
    gc.set_threshold(100_000)


def tune_garbage_collector() -> None:
    """Call it once start-up is done, and before any fork."""
    # The collector writes to each object that it visits, which would make every worker copy the pages that
    # it shares with the others. Frozen objects are never visited.
    gc.freeze()
    # A bulk request makes many objects that all live until it ends, and by default the collector searches
    # them for cycles again and again. With these thresholds an object is searched once while young, and the
    # survivors only after 200 such rounds, where Python's default is 10.
    gc.set_threshold(1000, 200)

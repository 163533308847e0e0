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


def write_entry(level: str, entry: Json) -> None:
    """One write, so that lines of different processes do not mix. It is far cheaper than `logging`."""
    with suppress(OSError):  # a full disk must not stop reads
        os.write(2, msgspec.json.encode({"time": round(time.time(), 3), "level": level, **entry}) + b"\n")


class JsonHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        entry: Json = {"logger": record.name, "message": record.getMessage()}
        if hasattr(record, "request_id"):
            entry["request_id"] = record.request_id
        if record.exc_info and (error := record.exc_info[1]):
            # An exception's message may quote its input, so only the system's own words are kept.
            entry["error"] = type(error).__name__ + (
                f": {error.strerror}" if isinstance(error, OSError) else ""
            )
            frames = traceback.extract_tb(error.__traceback__)
            entry["stack"] = [f"{frame.filename}:{frame.lineno} {frame.name}" for frame in frames]
        write_entry(record.levelname.lower(), entry)


def log_as_json(*logger_names: str) -> None:
    for logger in map(logging.getLogger, logger_names):
        logger.handlers, logger.propagate = [JsonHandler()], False


def tune_garbage_collector() -> None:
    """Call it once start-up is done, and before any fork."""
    gc.freeze()  # it would otherwise write to the pages that workers share
    gc.set_threshold(1000, 200)  # or a bulk request's documents are searched for cycles again and again

"""Logs are JSON lines on standard error. They never hold users' text, ids or keys."""

import logging
import os
import time
import traceback
from contextlib import suppress

import msgspec

from bm25_service.model import Json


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

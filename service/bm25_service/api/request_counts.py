"""Counts of answered requests, shared among the workers.

A worker counts in its own memory, and copies each change to a file of its own in a shared folder. The
files are only a way to tell the others, so nothing that happens to them can fail a request, and a worker
whose file is gone writes it again, whole, at its next request.

prometheus_client's multiprocess mode does not give that. It keeps the counts in mapped files alone, so they
are lost with the folder, and a full file system kills the process that writes to one.
"""

import hashlib
import logging
import os
import secrets
import shutil
import struct
import tempfile
import threading
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

# The histogram's bounds are in seconds. They are closest around a millisecond, where most queries end.
BUCKET_BOUNDS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1, 5, 30, float("inf"))

# A file holds one record for each Series: the endpoint's name, the status, the seconds and the buckets.
_RECORD = struct.Struct(f"48sqd{len(BUCKET_BOUNDS)}q")


@dataclass
class Series:
    """The requests to one endpoint that got one status from one worker."""

    endpoint: str
    status: int
    seconds: float = 0.0
    buckets: list[int] = field(default_factory=lambda: [0] * len(BUCKET_BOUNDS))  # not cumulative

    def pack(self) -> bytes:
        return _RECORD.pack(self.endpoint.encode(), self.status, self.seconds, *self.buckets)


class RequestCounts:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._start_afresh()
        os.register_at_fork(after_in_child=self._start_afresh)

    def add(self, endpoint: str, status: int, seconds: float) -> None:
        with self._lock:
            if (endpoint, status) not in self._series:
                offset = len(self._series) * _RECORD.size
                self._series[endpoint, status] = Series(endpoint, status), offset
            series, offset = self._series[endpoint, status]
            series.seconds += seconds
            series.buckets[bisect_left(BUCKET_BOUNDS, seconds)] += 1
            try:
                self._publish(series, offset)
            except OSError:
                self._give_up_file()
            else:
                self._is_failing = False

    def of_all_workers(self) -> Iterator[Series]:
        with self._lock:
            records = self._records()
        yield from _unpack(records)
        with suppress(OSError):
            self._make_folder()
            for path in self._folder.iterdir():
                if path != self._path:
                    with suppress(OSError):
                        yield from _unpack(path.read_bytes())

    def remove_files(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def _start_afresh(self) -> None:
        self._lock = threading.Lock()
        self._series: dict[tuple[str, int], tuple[Series, int]] = {}  # each with its offset in the file
        self._path = self._folder / secrets.token_hex(8)  # not the process id, which a later worker may get
        self._file: int | None = None
        self._is_failing = False

    def _publish(self, series: Series, offset: int) -> None:
        if self._file is not None and _is_whole(self._file, len(self._series)):
            os.pwrite(self._file, series.pack(), offset)
            return
        self._close_file()
        self._make_folder()
        self._file = os.open(self._path, os.O_WRONLY | os.O_CREAT, 0o600)
        os.pwrite(self._file, self._records(), 0)

    def _records(self) -> bytes:
        return b"".join(series.pack() for series, _ in self._series.values())

    def _make_folder(self) -> None:
        self._folder.mkdir(mode=0o700, exist_ok=True)
        if _is_another_users(self._folder):
            raise PermissionError

    def _give_up_file(self) -> None:
        self._close_file()
        if not self._is_failing:
            logging.getLogger(__name__).exception("Cannot share this worker's metrics in %s", self._folder)
        self._is_failing = True

    def _close_file(self) -> None:
        file = self._file
        self._file = None
        if file is not None:
            os.close(file)


def shared_folder(data_dir: Path, port: int | None = None) -> Path:
    """A name that a service's workers agree on, and that a second service on its data folder does not get."""
    parent = "/dev/shm" if os.access("/dev/shm", os.W_OK) else tempfile.gettempdir()
    digest = hashlib.sha256(f"{data_dir.resolve()!r} {port}".encode()).hexdigest()
    folder = Path(parent, f"bm25-metrics-{digest[:16]}")
    return folder.with_suffix(f".{secrets.token_hex(8)}") if _is_another_users(folder) else folder


def _is_another_users(path: Path) -> bool:
    try:
        return path.lstat().st_uid != os.getuid()
    except FileNotFoundError:
        return False


def _is_whole(file: int, records: int) -> bool:
    """Whether an open file is still in its folder, and has a place for every record."""
    status = os.fstat(file)
    return status.st_nlink > 0 and status.st_size >= records * _RECORD.size


def _unpack(data: bytes) -> Iterator[Series]:
    whole_records = data[: len(data) - len(data) % _RECORD.size]
    for name, status, seconds, *buckets in _RECORD.iter_unpack(whole_records):
        if 100 <= status < 600:  # any other record was not written by a worker
            yield Series(name.rstrip(b"\0").decode(errors="replace"), status, seconds, buckets)

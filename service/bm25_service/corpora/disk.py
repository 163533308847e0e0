"""The data folder's disk, with a reserve that lets deletes and drops work when it is full.

To delete from SQLite is to write first. So a file holds some room, which nothing else on the disk can take.
Work that frees space deletes the file when it must. Other work then counts that room as taken, and the next
write that finds enough space puts the file back.
"""

import shutil
from contextlib import suppress
from typing import NamedTuple

from bm25_service import private_files
from bm25_service.config import Config
from bm25_service.errors import StorageFullError, UnavailableError
from bm25_service.store.database import Database
from bm25_service.store.sqlite.session import FILE_NAME

RESERVE = "reserve"  # the file's name

# Steps shrink to the room that there is, so the reserve need not grow with the store. 4 MiB allow steps of 64
# rows, and a disk of under 100 MiB gives a twenty-fifth of itself.
_RESERVE_BYTES = 4 << 20
_RESERVE_SHARE = 25

# A write that is committed but cannot be indexed stays invisible until the disk has space. It is better to
# refuse it, so a write first checks the free space. Its text goes to the write-ahead log, the store and the
# index, which together take several times its size. Twelve times is a generous allowance for most text, not a
# bound, and 1 MiB is added for fixed costs.
_DISK_BYTES_PER_BYTE = 12
_MIN_FREE_BYTES = 1 << 20

# A changed row puts up to four pages into the write-ahead log, since its entries in the table and the indexes
# lie apart. Long rows add their own size, so a step also ends at 8 MiB, or at a quarter of the room.
_DISK_BYTES_PER_ROW = 64 << 10
_STEP_BYTES = 8 << 20


class StepSize(NamedTuple):
    """The most that one transaction of a large change handles. It always handles one row."""

    rows: int
    bytes: int


class Disk:
    def __init__(self, config: Config, database: Database) -> None:
        self._config = config
        self._database = database
        self._reserve = config.data_dir / RESERVE
        self._wal = config.data_dir / f"{FILE_NAME}-wal"
        self._holds_store = not config.database_url

    def free_bytes(self) -> int:
        """The room for writes, seals and merges."""
        return max(0, self._room() - self._missing_reserve())

    def is_full(self) -> bool:
        """Whether even the room of a released reserve is used up."""
        return self._room() < _MIN_FREE_BYTES

    def admit(self, size: int, needs_indexer: bool = False) -> None:
        """Raise unless there is room to write this many bytes of documents."""
        if not (self._holds_store or needs_indexer):
            return
        if self.free_bytes() < _MIN_FREE_BYTES + _DISK_BYTES_PER_BYTE * size:
            raise StorageFullError("The disk has no room for this, so nothing was written.")
        self.restore_reserve()

    def admit_segment(self, size: int, is_awaited: bool) -> None:
        """Raise unless there is room to seal a segment of this size.

        Only a seal that a write waits for may use a released reserve, since that write may be a delete.
        """
        kept_free = 0 if is_awaited else self._missing_reserve()
        if size + kept_free > shutil.disk_usage(self._config.data_dir).free:
            raise StorageFullError("The disk has no room for a segment.")

    def restore_reserve(self) -> None:
        if self._missing_reserve() and self.free_bytes() >= _MIN_FREE_BYTES:
            # If the disk fills meanwhile, the file stays short, and the rest still counts as missing.
            with suppress(OSError), private_files.open_for_writing(self._reserve) as file:
                file.write(bytes(self._reserve_bytes()))

    def make_room(self) -> StepSize:
        """Call this before a transaction that frees space. It returns how much that may handle."""
        if self._holds_store and self.is_full():
            self._reserve.unlink(missing_ok=True)
            if self._wal.exists():
                with suppress(UnavailableError):  # The transaction may fit all the same.
                    self._database.erase()
        return self.step_size()

    def step_size(self) -> StepSize:
        rows = self._config.performance.step_rows
        if not self._holds_store:
            return StepSize(rows, _STEP_BYTES)
        room = self._room()
        return StepSize(min(rows, max(1, room // _DISK_BYTES_PER_ROW)), min(_STEP_BYTES, room // 4))

    def _room(self) -> int:
        """The free space, less what the store may grow by when its write-ahead log is copied into it."""
        free = shutil.disk_usage(self._config.data_dir).free
        with suppress(FileNotFoundError):
            return free - self._wal.stat().st_size
        return free

    def _missing_reserve(self) -> int:
        with suppress(FileNotFoundError):
            return max(0, self._reserve_bytes() - self._reserve.stat().st_size)
        return self._reserve_bytes()

    def _reserve_bytes(self) -> int:
        if not self._holds_store:
            return 0
        return min(_RESERVE_BYTES, shutil.disk_usage(self._config.data_dir).total // _RESERVE_SHARE)

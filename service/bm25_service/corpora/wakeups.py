"""How a request tells its own replica's indexer that it is waiting: by touching a file.

The indexer can look at a file often for next to nothing, so it need not keep asking the store. A request that
waits for a corpus's index to be built also adds that corpus's name to the file, so that the indexer need not
search all corpora for it. A name may get lost, so the request sends it again at each poll.
"""

import os
import time
from contextlib import suppress
from pathlib import Path

from bm25_service import private_files

_POLL_SECONDS = 0.025


class Wakeup:
    def __init__(self, data_dir: Path) -> None:
        self._path = data_dir / "indexer.wakeup"
        self._last_seen = 0

    def send(self, name: str | None = None) -> None:
        with suppress(OSError):  # The indexer then finds the work at its next look at the store.
            private_files.create_file(self._path)
            self._path.touch()
            if name:
                with self._path.open("a", encoding="ascii") as file:
                    file.write(f"{name}\n")

    def take_names(self) -> set[str]:
        """The names that have been sent since the last call."""
        with suppress(OSError):
            if names := self._path.read_text("ascii", "ignore").split():
                os.truncate(self._path, 0)
                return set(names)
        return set()

    def wait(self, seconds: float) -> bool:
        """Sleep until one has been sent since the last call, or the time is up. Return whether one was."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            with suppress(OSError):
                sent = self._path.stat().st_mtime_ns
                if sent != self._last_seen:
                    self._last_seen = sent
                    return True
            time.sleep(_POLL_SECONDS)
        return False

"""What is remembered when the indexer dies, so that the next one does not die in the same way.

The usual cause is a lack of memory, and the kernel then kills the process without warning. So the indexer
reports to its supervisor whenever it begins or ends a step of a *job*, which is the sealing or the
maintenance of one corpus. A job that was in mid-step at a death gets a *setback*: it pauses, and then takes
smaller steps. Other jobs go on as before.
"""

import os
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from bm25_service import private_files

BEGIN, END = "begin", "end"

# A pause doubles with each death in a row, since every try may starve the workers of memory for a moment. It
# stops at half of a request's default patience, so that a delete which removes the cause is answered in time.
_MAX_PAUSE_SECONDS = 60

# Small steps leave many segments, which slow queries down, and the shortage may have been a passing one. So
# steps shrink to a 64th at most, and have their full size again after an hour without a death.
_MAX_HALVINGS = 6
_SETBACK_SECONDS = 3600

# The count is this file's length. All workers can read it, and it can grow on a full disk.
_COUNT_FILE = "indexer.deaths"


class Setback(NamedTuple):
    deaths: int = 0
    deaths_in_a_row: int = 0  # since the job last ended a step
    last_death: float = 0.0  # on the monotonic clock, which all processes share

    @property
    def halvings(self) -> int:
        """How many times the size of the job's steps is halved."""
        is_recent = time.monotonic() - self.last_death < _SETBACK_SECONDS
        return min(self.deaths, _MAX_HALVINGS) if is_recent else 0

    @property
    def paused_until(self) -> float:
        return self.last_death + pause_seconds(self.deaths_in_a_row)


class Witness:
    """Follows the reports of one indexer after another, and keeps the setback of each job."""

    def __init__(self) -> None:
        self.setbacks: dict[str, Setback] = {}
        self._in_step: set[str] = set()

    def note_report(self, line: str) -> None:
        event, _, job = line.strip().partition(" ")
        if event == BEGIN:
            self._in_step.add(job)
        elif event == END:
            self._in_step.discard(job)
            if job in self.setbacks:
                self.setbacks[job] = self.setbacks[job]._replace(deaths_in_a_row=0)

    def note_death(self) -> list[str]:
        """Set back the jobs that were in mid-step, and return their names."""
        jobs = sorted(self._in_step)
        self._in_step.clear()
        for job in jobs:
            before = self.setbacks.get(job, Setback())
            self.setbacks[job] = Setback(before.halvings + 1, before.deaths_in_a_row + 1, time.monotonic())
        return jobs


def pause_seconds(deaths_in_a_row: int) -> int:
    return min(1 << max(0, deaths_in_a_row - 1), _MAX_PAUSE_SECONDS)


def count_death(data_dir: Path) -> None:
    with suppress(OSError):  # The death is in the log all the same.
        private_files.create_file(data_dir / _COUNT_FILE)
        os.truncate(data_dir / _COUNT_FILE, death_count(data_dir) + 1)


def death_count(data_dir: Path) -> int:
    with suppress(FileNotFoundError):
        return (data_dir / _COUNT_FILE).stat().st_size
    return 0

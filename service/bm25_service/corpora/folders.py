"""The folder of a corpus's segment files. A file's name says what it covers, so no manifest is needed."""

import fcntl
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from bm25_service import private_files
from bm25_service.corpora.settings import layout_of
from bm25_service.index.files import write_segment
from bm25_service.index.segment import Segment
from bm25_service.store.transaction import CorpusRecord


class Coverage(NamedTuple):
    """What a segment holds: the rows with `after < seq <= upto` that were live at the seq `as_of`."""

    after: int
    upto: int
    as_of: int


def contiguous(coverages: Iterable[Coverage], origin: int) -> list[Coverage]:
    """Choose segments that cover the log from its origin up to the first gap.

    Of several that start at the same seq, the longest is taken, and of those the newest. So a merged segment
    takes the place of its inputs as soon as its file exists.
    """
    longest = {coverage.after: coverage for coverage in sorted(coverages)}
    chosen = []
    while origin in longest:
        chosen.append(longest[origin])
        origin = chosen[-1].upto
    return chosen


def covered_upto(coverages: Iterable[Coverage], origin: int) -> int:
    """The seq up to which the segments cover the log without a gap."""
    chosen = contiguous(coverages, origin)
    return chosen[-1].upto if chosen else origin


class SegmentFolder:
    """The files of one corpus under one layout. Other fields or another analyzer get another folder."""

    def __init__(self, data_dir: Path, corpus: CorpusRecord) -> None:
        self.path = index_root(data_dir) / f"{corpus.uid}-{layout_of(corpus).fingerprint}"
        self._origin = corpus.origin

    def file(self, coverage: Coverage) -> Path:
        return self.path / f"{coverage.after:x}-{coverage.upto:x}-{coverage.as_of:x}.segment"

    def write(self, segment: Segment, coverage: Coverage) -> None:
        with suppress(FileNotFoundError):  # The folder has fallen out of use and was discarded.
            write_segment(segment, self.file(coverage))

    @contextmanager
    def sealing(self) -> Iterator[None]:
        """Create the folder, and lock it. A seal holds this lock from reading rows until their file is in
        place.
        """
        private_files.create_folder(self.path.parent)
        private_files.create_folder(self.path)
        descriptor = os.open(self.path, os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield
        finally:
            os.close(descriptor)

    def drafts(self) -> list[Path]:
        """The files that are still being written."""
        return list(self.path.glob("*.draft"))

    def coverages(self) -> list[Coverage]:
        with suppress(FileNotFoundError):
            names = [path.stem for path in self.path.iterdir() if path.suffix == ".segment"]
            return [Coverage(*(int(number, 16) for number in name.split("-"))) for name in names]
        return []

    def file_bytes(self) -> int:
        total = 0
        for coverage in self.coverages():
            with suppress(FileNotFoundError):  # It was merged away just now.
                total += self.file(coverage).stat().st_size
        return total

    def sealed(self) -> int:
        """The seq up to which files cover the log."""
        return covered_upto(self.coverages(), self._origin)

    def first_gap(self, head: int) -> tuple[int, int] | None:
        """The first range of the log that no file covers. If a file was lost, this ends before the head."""
        coverages = self.coverages()
        after = covered_upto(coverages, self._origin)
        if after >= head:
            return None
        later_starts = [each.after for each in coverages if each.after > after]
        return after, min([head, *later_starts])

    def discard_superseded(self) -> None:
        """Discard the files whose rows a merged file now covers."""
        coverages = self.coverages()
        chosen = contiguous(coverages, self._origin)
        for coverage in set(coverages).difference(chosen):
            if chosen and coverage.upto <= chosen[-1].upto:
                self.file(coverage).unlink(missing_ok=True)


def index_root(data_dir: Path) -> Path:
    return data_dir / "index"

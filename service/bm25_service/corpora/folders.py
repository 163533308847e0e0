"""Where a corpus's segment files are. Their names say what they cover, so the listing is the manifest."""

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
    """A segment holds the rows of a stretch of the log that were still alive at one moment."""

    after: int
    upto: int
    as_of: int


def contiguous(coverages: Iterable[Coverage], origin: int) -> list[Coverage]:
    """The widest spans that cover the log from its origin on, up to the first gap."""
    widest = {coverage.after: coverage for coverage in sorted(coverages)}
    chosen = []
    while origin in widest:
        chosen.append(widest[origin])
        origin = chosen[-1].upto
    return chosen


def covered_upto(coverages: Iterable[Coverage], origin: int) -> int:
    chosen = contiguous(coverages, origin)
    return chosen[-1].upto if chosen else origin


class SegmentFolder:
    def __init__(self, data_dir: Path, corpus: CorpusRecord) -> None:
        self.path = index_root(data_dir) / f"{corpus.uid}-{layout_of(corpus).fingerprint}"
        self._origin = corpus.origin

    def file(self, coverage: Coverage) -> Path:
        return self.path / f"{coverage.after:x}-{coverage.upto:x}-{coverage.as_of:x}.segment"

    def write(self, segment: Segment, coverage: Coverage) -> None:
        with suppress(FileNotFoundError):  # the folder has fallen out of use, and was removed
            write_segment(segment, self.file(coverage))

    @contextmanager
    def sealing(self) -> Iterator[None]:
        """A lock that is held from reading rows until their file is in place. It creates the folder."""
        private_files.create_folder(self.path.parent)
        private_files.create_folder(self.path)
        descriptor = os.open(self.path, os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield
        finally:
            os.close(descriptor)

    def drafts(self) -> list[Path]:
        return list(self.path.glob("*.draft"))

    def coverages(self) -> list[Coverage]:
        with suppress(FileNotFoundError):
            names = [path.stem for path in self.path.iterdir() if path.suffix == ".segment"]
            return [Coverage(*(int(number, 16) for number in name.split("-"))) for name in names]
        return []

    def sealed(self) -> int:
        """The seq up to which files cover the log."""
        return covered_upto(self.coverages(), self._origin)

    def first_gap(self, head: int) -> tuple[int, int] | None:
        """The first stretch of the log that no file covers. Where one was lost, it ends before the head."""
        coverages = self.coverages()
        after = covered_upto(coverages, self._origin)
        return (
            (after, min([head, *(coverage.after for coverage in coverages if coverage.after > after)]))
            if after < head
            else None
        )

    def discard_superseded(self) -> None:
        coverages = self.coverages()
        chosen = contiguous(coverages, self._origin)
        for coverage in set(coverages).difference(chosen):
            if chosen and coverage.upto <= chosen[-1].upto:
                self.file(coverage).unlink(missing_ok=True)


def index_root(data_dir: Path) -> Path:
    return data_dir / "index"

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
from bm25_service.store.transaction import Corpus


class Span(NamedTuple):
    """A segment holds the rows of a stretch of the log that were still alive at one moment."""

    after: int
    upto: int
    as_of: int


def chain(spans: Iterable[Span], origin: int) -> list[Span]:
    """The widest spans that cover the log from its origin on, up to the first gap."""
    widest = {span.after: span for span in sorted(spans)}
    linked = []
    while origin in widest:
        linked.append(widest[origin])
        origin = linked[-1].upto
    return linked


def reach(spans: Iterable[Span], origin: int) -> int:
    linked = chain(spans, origin)
    return linked[-1].upto if linked else origin


class SegmentFolder:
    def __init__(self, data_dir: Path, corpus: Corpus) -> None:
        self.path = index_root(data_dir) / f"{corpus.uid}-{layout_of(corpus).fingerprint}"
        self._origin = corpus.origin

    def file(self, span: Span) -> Path:
        return self.path / f"{span.after:x}-{span.upto:x}-{span.as_of:x}.segment"

    def write(self, segment: Segment, span: Span) -> None:
        with suppress(FileNotFoundError):  # the folder has fallen out of use, and was removed
            write_segment(segment, self.file(span))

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

    def spans(self) -> list[Span]:
        with suppress(FileNotFoundError):
            names = [path.stem for path in self.path.iterdir() if path.suffix == ".segment"]
            return [Span(*(int(number, 16) for number in name.split("-"))) for name in names]
        return []

    def sealed(self) -> int:
        """The seq up to which files cover the log."""
        return reach(self.spans(), self._origin)

    def first_gap(self, head: int) -> tuple[int, int] | None:
        """The first stretch of the log that no file covers. Where one was lost, it ends before the head."""
        spans = self.spans()
        after = reach(spans, self._origin)
        return (
            (after, min([head, *(span.after for span in spans if span.after > after)]))
            if after < head
            else None
        )

    def remove_superseded(self) -> None:
        spans = self.spans()
        linked = chain(spans, self._origin)
        for span in set(spans).difference(linked):
            if linked and span.upto <= linked[-1].upto:
                self.file(span).unlink(missing_ok=True)


def index_root(data_dir: Path) -> Path:
    return data_dir / "index"

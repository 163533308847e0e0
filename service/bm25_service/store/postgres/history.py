"""Notice when PostgreSQL has gone back in time, so that no index of the lost writes is ever used.

After a restore or a lossy failover, new writes take the seqs of the lost ones, so seqs cannot tell. Instead,
every commit that changes a corpus leaves a numbered, random *mark* in `bm25_history`. The data folder keeps a
*bookmark* for each corpus: the newest mark that any of its processes has read, and the uid under which they
index the corpus. While the store still has that mark, it has every commit that the index was built from, and
the bookmark moves on. Once it does not, the corpus gets a new uid, and with that new views and files.

Only the store's rows are consulted, so a switchover or a restore that loses nothing keeps the index.
"""

import fcntl
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, Self
from uuid import uuid4

from bm25_service import private_files
from bm25_service.errors import StorageFullError

TABLE = """
    CREATE TABLE bm25_history (
        origin bigint REFERENCES bm25_corpora (origin) ON DELETE CASCADE,
        number bigint,
        mark uuid NOT NULL DEFAULT gen_random_uuid(),
        PRIMARY KEY (origin, number)
    );
    INSERT INTO bm25_history (origin, number) SELECT origin, 1 FROM bm25_corpora;
"""

# Old marks are deleted, or the table would grow with every write. A replica that has missed more commits than
# this cannot tell what happened meanwhile, and rebuilds the corpus's index. This many take about 10 MB, and
# last for a day at one write a second.
_MARKS_KEPT = 100_000

_NEWEST = "FROM bm25_history WHERE origin = corpus.origin ORDER BY number DESC LIMIT 1"
_CORPORA = f"""SELECT corpus.origin, newest.number, newest.mark::text, {{has_mark}}, {{columns}}
    FROM bm25_corpora AS corpus, LATERAL (SELECT number, mark {_NEWEST}) AS newest WHERE {{condition}}"""
_HAS_MARK = """EXISTS (SELECT FROM bm25_history
    WHERE origin = corpus.origin AND number = ? AND mark::text = convert_from(?, 'UTF8'))"""

# A bookmark is overwritten in place and fits in one sector, so it needs no free space and is never torn.
_BOOKMARK_BYTES = 128

Run = Callable[[str, Sequence[Any]], list[Any]]


def marking(origin: int) -> str:
    """The statements that mark a commit to the corpus with this origin, unless the commit drops it."""
    newest = f"(SELECT max(number) FROM bm25_history WHERE origin = {origin})"
    return f"""INSERT INTO bm25_history (origin, number)
            SELECT origin, coalesce({newest}, 0) + 1 FROM bm25_corpora WHERE origin = {origin};
        DELETE FROM bm25_history WHERE origin = {origin} AND number = {newest} - {_MARKS_KEPT};"""


class _Bookmark(NamedTuple):
    uid: str = ""
    number: int = 0
    mark: str = ""

    @classmethod
    def read(cls, descriptor: int) -> Self:
        """A new or damaged file gives a bookmark that no store has."""
        try:
            uid, number, mark = os.pread(descriptor, _BOOKMARK_BYTES, 0).decode().split()
            return cls(uid, int(number), mark)
        except ValueError:
            return cls()

    def write(self, descriptor: int) -> None:
        os.pwrite(descriptor, " ".join(map(str, self)).ljust(_BOOKMARK_BYTES).encode(), 0)


class History:
    """Reads corpora, and gives each the uid that its history calls for in this data folder.

    `run` runs a statement in the current transaction. `run_afresh` runs one that sees every commit so far.
    """

    def __init__(self, data_dir: Path, run: Run, run_afresh: Run) -> None:
        self._folder = data_dir / "bookmarks"
        self._run = run
        self._run_afresh = run_afresh

    def corpora(self, condition: str, values: Sequence[Any], wanted: str) -> list[Any]:
        rows = None
        while rows is None:
            rows = self._read(condition, values, wanted)
        return rows

    def _read(self, condition: str, values: Sequence[Any], wanted: str) -> list[Any] | None:
        """None if the read moved on to a later moment, and found a corpus dropped or swapped by then."""
        rows = []
        found = self._run(_CORPORA.format(has_mark="NULL", columns=wanted, condition=condition), values)
        for origin, _, mark, _, *columns in found:
            with self._bookmark_file(origin) as descriptor:
                fcntl.flock(descriptor, fcntl.LOCK_SH)
                bookmark = _Bookmark.read(descriptor)
                if bookmark.mark != mark:
                    fcntl.flock(descriptor, fcntl.LOCK_EX)
                    bookmark = _Bookmark.read(descriptor)  # Another thread may have moved it meanwhile.
                if bookmark.mark == mark:
                    rows.append([bookmark.uid, *columns])
                elif row := self._move(bookmark, descriptor, origin, name=columns[0]):
                    rows.append(row)
                else:
                    return None
        return rows

    def _move(self, bookmark: _Bookmark, descriptor: int, origin: int, name: str) -> list[Any] | None:
        """Move the locked bookmark to the corpus's newest mark, and return its row if it still has the name.

        The corpus is read again, because a snapshot from before the bookmark last moved would lack its mark
        although nothing was lost.
        """
        sql = _CORPORA.format(has_mark=_HAS_MARK, columns="corpus.*", condition="origin = ? AND name = ?")
        found = self._run_afresh(sql, (bookmark.number, bookmark.mark, origin, name))
        if not found:
            return None
        ((_, number, mark, has_mark, *columns),) = found
        uid = bookmark.uid if has_mark else uuid4().hex
        _Bookmark(uid, number, mark).write(descriptor)
        return [uid, *columns]

    @contextmanager
    def _bookmark_file(self, origin: int) -> Iterator[int]:
        """Open a bookmark. New corpora reuse the origins of dropped ones, so the files do not pile up."""
        path = self._folder / f"{origin:x}"
        try:
            if not path.exists():
                private_files.create_folder(self._folder)
                private_files.create_file(path)
            # A bookmark must be on disk before any segment file that relies on it.
            descriptor = os.open(path, os.O_RDWR | os.O_DSYNC)
            try:
                yield descriptor
            finally:
                os.close(descriptor)
        except OSError as error:
            raise StorageFullError(f"Cannot write to the data folder: {error.strerror}.") from error

"""The statements that read and write corpora. All reads in one transaction see the same moment.

A range of the log is given as `after` and `upto`: it leaves out the first seq and includes the second. A row
is live at a seq if it had not been deleted by then.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice, starmap
from typing import Any, NamedTuple
from uuid import uuid4

import numpy as np
from numpy.typing import NDArray

from bm25_service.documents import Row
from bm25_service.errors import CorpusExistsError, CorpusNotFoundError
from bm25_service.store import long_settings, schema, seq_bitmaps
from bm25_service.store.session import Session

LOG_RANGE = 1 << 40  # how many seqs each corpus has for its log


class CorpusRecord(NamedTuple):
    """A corpus's row in the store: its settings, and how far its log has got."""

    name: str
    uid: str  # tells a corpus from an earlier one of the same name
    settings: str  # JSON
    next_settings: str | None  # settings that take over once their index is built
    origin: int  # the seq just before its first change
    head: int  # the seq of its last committed change
    visible: int  # the seq at which reads happen; a write is acknowledged once this has reached it
    purge_upto: int  # segments must not keep documents that were deleted up to this seq
    documents: int  # how many are live at `head`
    deleted_rows: int  # how many rows are deleted but not yet removed
    lease: int | None = None  # set while a change is staged beyond the head


# The column `dead` holds the field `deleted_rows`, and the column `position` holds `write_order`.
_CHANGING_COLUMNS = (
    "settings",
    "next_settings",
    "head",
    "visible",
    "purge_upto",
    "documents",
    "dead",
    "lease",
)
_CORPUS_COLUMNS = ("name", "uid", "origin", *_CHANGING_COLUMNS)
_ABRIDGED_COLUMNS = ", ".join(
    ("name", "uid", long_settings.ABRIDGED, "next_settings", "origin", *_CHANGING_COLUMNS[2:])
)
_ROW_COLUMNS = ("seq", "position", "id", "text", "fields", "metadata")
_ROWS = f"SELECT {', '.join(_ROW_COLUMNS)} FROM bm25_documents"
_SEQS = "SELECT seq FROM bm25_documents"
_BETWEEN = "seq > ? AND seq <= ?"
_LIVE = "(killed IS NULL OR killed > ?)"
_SIZE = "octet_length(text) + octet_length(fields) + octet_length(metadata)"
_as_row = partial(tuple.__new__, Row)  # Row._make, without a Python call for each row

# A statement's whole result is held in memory, so long reads are cut into several statements and the caller
# can stop between them. Rows are read 32 at a time because one row may be very large. A range of 32,768 seqs
# is about 4 MiB of text. A list of 500 keys is far below either database's limit on parameters.
_ROWS_AT_ONCE = 32
_SEQS_AT_ONCE = 1 << 15
_KEYS_AT_ONCE = 500


class Transaction:
    def __init__(self, session: Session) -> None:
        self._session = session

    def ping(self) -> None:
        """Fail if a query would, by asking for the tables that it reads."""
        self._session.corpora("origin = 0", ())
        self._session.look_up("SELECT 1 FROM bm25_documents, bm25_removals, bm25_deletions LIMIT 0", ())

    def allow_format_1(self) -> None:
        """Let this transaction read rows from a SQLite store that may not have been upgraded."""
        if self._run("PRAGMA user_version") == [(1,)]:
            self._run(schema.NO_DELETIONS)

    def corpus(self, name: str) -> CorpusRecord:
        corpus = self._corpus(name, _ABRIDGED_COLUMNS)
        if not long_settings.is_head(corpus.settings):
            return corpus
        if settings := long_settings.recall(corpus.settings):
            return corpus._replace(settings=settings)
        corpus = self._corpus(name, "corpus.*")
        long_settings.remember(corpus.settings)
        return corpus

    def _corpus(self, name: str, columns: str) -> CorpusRecord:
        found = self._session.corpora("name = ?", (name,), columns)
        if not found:
            raise CorpusNotFoundError(name)
        return _as_corpus(*found[0])

    def current(self, known: CorpusRecord) -> CorpusRecord:
        """The present record of a corpus that was read earlier. A swap may have given it another name."""
        for corpus in starmap(_as_corpus, self._session.corpora("origin = ?", (known.origin,))):
            if corpus.uid == known.uid:
                return corpus
        raise CorpusNotFoundError(known.name)

    def corpora(self) -> list[CorpusRecord]:
        return sorted(starmap(_as_corpus, self._session.corpora("true", ())))

    def corpora_behind(self) -> list[CorpusRecord]:
        """The corpora that have committed writes which reads do not see yet."""
        return list(starmap(_as_corpus, self._session.corpora("visible < head", ())))

    def create_corpus(self, name: str, settings: str) -> CorpusRecord:
        """Create an empty corpus in the first range of seqs that no other corpus has, or has left rows in."""
        if self._run("SELECT 1 FROM bm25_corpora WHERE name = ?", name):
            raise CorpusExistsError(name)
        first_free = """
            WITH taken AS (SELECT origin FROM bm25_corpora UNION ALL SELECT origin FROM bm25_dropped)
            SELECT min(origin) FROM (SELECT 0 AS origin UNION ALL SELECT origin + ? FROM taken) AS starts
            WHERE origin NOT IN (SELECT origin FROM taken)"""
        ((origin,),) = self._run(first_free, LOG_RANGE)
        corpus = CorpusRecord(
            name=name,
            uid=uuid4().hex,
            settings=settings,
            next_settings=None,
            origin=origin,
            head=origin,
            visible=origin,
            purge_upto=origin,
            documents=0,
            deleted_rows=0,
        )
        values = (name, corpus.uid, origin, *_changing_values(corpus))
        self._session.insert("bm25_corpora", _CORPUS_COLUMNS, [values])
        self._session.note_change(origin)
        return corpus

    def save(self, corpus: CorpusRecord) -> None:
        assignments = ", ".join(f"{column} = ?" for column in _CHANGING_COLUMNS)
        sql = f"UPDATE bm25_corpora SET {assignments} WHERE name = ?"
        self._run(sql, *_changing_values(corpus), corpus.name)
        self._session.note_change(corpus.origin)

    def swap_names(self, first: CorpusRecord, second: CorpusRecord) -> None:
        """Both databases check for unique names after each row, so one corpus goes by way of a third name."""
        rename = "UPDATE bm25_corpora SET name = ? WHERE origin = ?"
        self._run(rename, f"swapping {first.name}", first.origin)  # no corpus's name has a space
        self._run(rename, first.name, second.origin)
        self._run(rename, second.name, first.origin)

    def drop_corpus(self, corpus: CorpusRecord) -> None:
        """Delete the corpus's record, and leave its rows to `remove_dropped`."""
        self._run("DELETE FROM bm25_corpora WHERE name = ?", corpus.name)
        self._run("INSERT INTO bm25_dropped (origin) VALUES (?)", corpus.origin)

    def dropped_origins(self) -> list[int]:
        return _column(self._run("SELECT origin FROM bm25_dropped"))

    def remove_dropped(self, origin: int, most: int, most_bytes: int) -> None:
        """Remove some rows of a dropped corpus. If none are left, free its range of seqs."""
        last = origin + LOG_RANGE - 1
        if not self._remove_between(origin, last, most, most_bytes):
            self._run("DELETE FROM bm25_removals WHERE start >= ? AND start <= ?", origin, last)
            self._run("DELETE FROM bm25_deletions WHERE start >= ? AND start <= ?", origin, last)
            self._run("DELETE FROM bm25_dropped WHERE origin = ?", origin)

    def unstage(self, corpus: CorpusRecord, most: int, most_bytes: int) -> bool:
        """Undo some of what lies beyond the corpus's head, and return False if nothing is left."""
        last = corpus.origin + LOG_RANGE - 1
        self._run("DELETE FROM bm25_deletions WHERE killed > ? AND killed <= ?", corpus.head, last)
        if self._remove_between(corpus.head, last, most, most_bytes):
            return True
        seqs = self.fitting(self._marked_between(corpus.head, last, most), most_bytes)
        self._run_for(seqs, "UPDATE bm25_documents SET killed = NULL WHERE seq IN")
        return bool(seqs)

    def fitting(self, seqs: Sequence[int], most_bytes: int) -> Sequence[int]:
        """The first of the seqs, as many as have rows of this size in all, and at least one."""
        sizes = dict(self._run_for(seqs, f"SELECT seq, {_SIZE} FROM bm25_documents WHERE seq IN"))
        totals = np.cumsum([sizes.get(seq, 0) for seq in seqs])
        return seqs[: max(1, int(totals.searchsorted(most_bytes, side="right")))]

    def size_of(self, seqs: Sequence[int]) -> int:
        """The bytes of text, fields and metadata in these rows."""
        return sum(_column(self._run_for(seqs, f"SELECT {_SIZE} FROM bm25_documents WHERE seq IN")))

    def rows(self, seqs: Sequence[int]) -> Iterator[Row]:
        """The rows with these seqs, in the order given."""
        for start in range(0, len(seqs), _ROWS_AT_ONCE):
            some = seqs[start : start + _ROWS_AT_ONCE]
            found = {row[0]: row for row in self._run_for(some, f"{_ROWS} WHERE seq IN")}
            yield from map(_as_row, map(found.__getitem__, some))

    def rows_between(self, after: int, upto: int, live_at: int) -> Iterator[Row]:
        """The rows in a range of the log that are live at a seq, in the log's order."""
        while after < upto:
            end = min(upto, after + _SEQS_AT_ONCE)
            rows = self._run(f"{_ROWS} WHERE {_BETWEEN} AND {_LIVE} ORDER BY seq", after, end, live_at)
            listed = self._listed_deleted([row[0] for row in rows], live_at)
            yield from map(_as_row, (row for row in rows if row[0] not in listed) if listed else rows)
            if not rows and end < upto:  # Jump over a range whose rows have all been removed.
                ((following,),) = self._run(
                    f"SELECT min(seq) FROM bm25_documents WHERE {_BETWEEN}", end, upto
                )
                end = following - 1 if following else upto
            after = end

    def seqs_between(self, after: int, upto: int, live_at: int) -> NDArray[np.int64]:
        """The seqs of the rows that `rows_between` gives."""
        parts = [np.empty(0, np.int64)]
        sql = f"{_SEQS} WHERE {_BETWEEN} AND {_LIVE} ORDER BY seq LIMIT ?"
        while seqs := _column(self._run(sql, after, upto, live_at, _SEQS_AT_ONCE)):
            listed = self._listed_deleted(seqs, live_at)
            parts.append(np.array([seq for seq in seqs if seq not in listed], np.int64))
            after = seqs[-1]
        return np.concatenate(parts)

    def has_rows_between(self, after: int, upto: int) -> bool:
        return bool(self._run(f"{_SEQS} WHERE {_BETWEEN} ORDER BY seq LIMIT 1", after, upto))

    def seqs_deleted_between(self, after: int, upto: int) -> NDArray[np.int64]:
        """The rows that were marked as deleted between two seqs. `removals_between` has all others."""
        parts = []
        while True:
            seqs = self._marked_between(after, upto, _SEQS_AT_ONCE)
            parts.append(np.array(seqs, np.int64))
            if len(seqs) < _SEQS_AT_ONCE:
                return np.concatenate(parts)
            # The limit may have cut the rows of one delete, so those are read again, whole.
            ((after,),) = self._run("SELECT killed FROM bm25_documents WHERE seq = ?", seqs[-1])
            parts.append(np.array(_column(self._run(f"{_SEQS} WHERE killed = ?", after)), np.int64))

    def live_among(self, corpus: CorpusRecord, seqs: Iterable[int]) -> list[int]:
        """Those of the seqs whose rows are live at the log's head, in the log's order."""
        unmarked = sorted(_column(self._run_for(seqs, f"{_SEQS} WHERE killed IS NULL AND seq IN")))
        listed = self._listed_deleted(unmarked, corpus.head) if corpus.deleted_rows else set()
        return [seq for seq in unmarked if seq not in listed]

    def seqs_by_id(self, corpus: CorpusRecord, ids: Iterable[str]) -> dict[str, int]:
        """The seq of each of the ids that has a live row at the log's head."""
        sql = f"""SELECT seq, id FROM bm25_documents {self._session.by_id_hint}
            WHERE {_BETWEEN} AND killed IS NULL AND id IN"""
        unmarked = dict(self._run_for(ids, sql, corpus.origin, corpus.head))
        listed = self._listed_deleted(sorted(unmarked), corpus.head) if corpus.deleted_rows else set()
        return {id: seq for seq, id in unmarked.items() if seq not in listed}

    def insert(self, rows: Iterable[tuple[int, int, str, str, str, str]]) -> None:
        self._session.insert("bm25_documents", _ROW_COLUMNS, rows)

    def mark_deleted(self, seqs: Iterable[int], at: int) -> None:
        self._run_for(seqs, "UPDATE bm25_documents SET killed = ? WHERE seq IN", at)

    def list_deleted(self, seqs: Sequence[int], at: int) -> None:
        """Delete rows without writing to them, which takes next to no space however large they are."""
        rows = [(start, at, bitmap) for start, bitmap in seq_bitmaps.covering(seqs)]
        self._session.insert("bm25_deletions", ("start", "killed", "bitmap"), rows)

    def remove_deleted(self, after: int, upto: int, most: int, most_bytes: int) -> Sequence[int]:
        """Remove some of the rows that were deleted between two seqs, and return their seqs."""
        marked = self._marked_between(after, upto, most)
        seqs = self.fitting(marked, most_bytes) if marked else self._unlist(after, upto, most, most_bytes)
        self._remove(seqs)
        return seqs

    def removals_between(self, after: int, upto: int) -> list[tuple[int, str]]:
        """The start and bitmap of each set of rows that was last removed or listed between two seqs."""
        sql = """SELECT start, bitmap FROM bm25_removals WHERE changed > ? AND changed <= ?
            UNION ALL SELECT start, bitmap FROM bm25_deletions WHERE killed > ? AND killed <= ?"""
        return self._run(sql, after, upto, after, upto)

    def deletes_exceed(self, after: int, upto: int, rows: int, removals: int) -> bool:
        """Whether a range of the log has more deleted rows or more removals than given. It reads no more."""
        sql = """SELECT
            EXISTS (SELECT 1 FROM bm25_documents WHERE killed > ? AND killed <= ? LIMIT 1 OFFSET ?)
            OR EXISTS (SELECT 1 FROM bm25_removals WHERE changed > ? AND changed <= ? LIMIT 1 OFFSET ?)
            OR EXISTS (SELECT 1 FROM bm25_deletions WHERE killed > ? AND killed <= ?)"""
        return bool(self._run(sql, after, upto, rows, after, upto, removals, after, upto)[0][0])

    def removal_bitmap(self, start: int) -> str | None:
        found = self._run("SELECT bitmap FROM bm25_removals WHERE start = ?", start)
        return found[0][0] if found else None

    def save_removal_bitmap(self, start: int, bitmap: str, changed: int) -> None:
        sql = """INSERT INTO bm25_removals (start, changed, bitmap) VALUES (?, ?, ?)
            ON CONFLICT (start) DO UPDATE SET changed = excluded.changed, bitmap = excluded.bitmap"""
        self._run(sql, start, changed, bitmap)

    def _marked_between(self, after: int, upto: int, most: int) -> list[int]:
        sql = f"{_SEQS} WHERE killed > ? AND killed <= ? ORDER BY killed LIMIT ?"
        return _column(self._run(sql, after, upto, most))

    def _listed_deleted(self, seqs: Sequence[int], at: int) -> set[int]:
        """A set with those of the sorted seqs that `bm25_deletions` lists as deleted by a seq."""
        listed: set[int] = set()
        if not seqs:
            return listed
        sql = "SELECT start, bitmap FROM bm25_deletions WHERE start > ? AND start <= ? AND killed + 0 <= ?"
        # The `+ 0` keeps the database from choosing the index of `killed`.
        for start, bitmap in self._run(sql, seqs[0] - seq_bitmaps.SPAN, seqs[-1], at):
            near = seqs[bisect_left(seqs, start) : bisect_left(seqs, start + seq_bitmaps.SPAN)]
            if near:
                listed |= set(near).intersection(seq_bitmaps.members(start, bitmap))
        return listed

    def _unlist(self, after: int, upto: int, most: int, most_bytes: int) -> Sequence[int]:
        """Take some of the rows that were deleted between two seqs out of `bm25_deletions`."""
        sql = """SELECT start, killed, bitmap FROM bm25_deletions
            WHERE killed > ? AND killed <= ? ORDER BY killed LIMIT 1"""
        found = self._run(sql, after, upto)
        if not found:
            return []
        start, killed, bitmap = found[0]
        listed = seq_bitmaps.members(start, bitmap)
        seqs = self.fitting(listed[:most], most_bytes)
        self._run("DELETE FROM bm25_deletions WHERE start = ?", start)
        self.list_deleted(listed[len(seqs) :], at=killed)
        return seqs

    def _remove_between(self, after: int, upto: int, most: int, most_bytes: int) -> bool:
        """Remove the first rows of a range, and return whether it had any."""
        seqs = _column(self._run(f"{_SEQS} WHERE {_BETWEEN} ORDER BY seq LIMIT ?", after, upto, most))
        self._remove(self.fitting(seqs, most_bytes))
        return bool(seqs)

    def _remove(self, seqs: Sequence[int]) -> None:
        self._run_for(seqs, "DELETE FROM bm25_documents WHERE seq IN")

    def _run(self, sql: str, *values: Any) -> list[Any]:
        return self._session.run(sql, values)

    def _run_for(self, keys: Iterable[Any], sql: str, *values: Any) -> list[Any]:
        """Run a statement that ends in `IN`, for any number of keys."""
        rows = []
        remaining = iter(keys)
        while some := tuple(islice(remaining, _KEYS_AT_ONCE)):
            placeholders = ",".join("?" * len(some))
            rows += self._session.look_up(f"{sql} ({placeholders})", values + some)
        return rows


def _as_corpus(uid: str, name: str, _stored_uid: str, *others: Any) -> CorpusRecord:
    """The columns are taken in order, not by name, so that `migrate` reads format 1 without upgrading it."""
    return CorpusRecord(name, uid, *others)


def _changing_values(corpus: CorpusRecord) -> tuple[str | int | None, ...]:
    """The values for `_CHANGING_COLUMNS`, in that order."""
    return (
        corpus.settings,
        corpus.next_settings,
        corpus.head,
        corpus.visible,
        corpus.purge_upto,
        corpus.documents,
        corpus.deleted_rows,
        corpus.lease,
    )


def _column(rows: list[Any]) -> list[int]:
    return list(chain.from_iterable(rows))

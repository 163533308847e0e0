"""The statements that read and write corpora. All reads in one transaction see the same moment.

A range of the log is given as `after` and `upto`: it leaves out the first seq and includes the second. A row
is live at a seq if it had not been deleted by then.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice, starmap
from typing import Any, NamedTuple
from uuid import uuid4

from bm25_service.documents import Row
from bm25_service.errors import CorpusExistsError, CorpusNotFoundError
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


# The column `dead` holds the field `deleted_rows`, and the column `position` holds `write_order`.
_CHANGING_COLUMNS = ("settings", "next_settings", "head", "visible", "purge_upto", "documents", "dead")
_CORPUS_COLUMNS = ("name", "uid", "origin", *_CHANGING_COLUMNS)
_ROW_COLUMNS = ("seq", "position", "id", "text", "fields", "metadata")
_ROWS = f"SELECT {', '.join(_ROW_COLUMNS)} FROM bm25_documents"
_SEQS = "SELECT seq FROM bm25_documents"
_BETWEEN = "seq > ? AND seq <= ?"
_LIVE = "(killed IS NULL OR killed > ?)"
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
        self._session.look_up("SELECT 1 FROM bm25_documents, bm25_removals LIMIT 0", ())

    def corpus(self, name: str) -> CorpusRecord:
        found = self._session.corpora("name = ?", (name,))
        if not found:
            raise CorpusNotFoundError(name)
        return _as_corpus(*found[0])

    def corpora(self) -> list[CorpusRecord]:
        return sorted(starmap(_as_corpus, self._session.corpora("true", ())))

    def corpora_behind(self) -> list[CorpusRecord]:
        """The corpora that have committed writes which reads do not see yet."""
        return list(starmap(_as_corpus, self._session.corpora("visible < head", ())))

    def create_corpus(self, name: str, settings: str) -> CorpusRecord:
        """Create an empty corpus in the first range of seqs that no other corpus has."""
        if self._run("SELECT 1 FROM bm25_corpora WHERE name = ?", name):
            raise CorpusExistsError(name)
        first_free = """SELECT min(origin)
            FROM (SELECT 0 AS origin UNION ALL SELECT origin + ? FROM bm25_corpora) AS starts
            WHERE origin NOT IN (SELECT origin FROM bm25_corpora)"""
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

    def drop_corpus(self, corpus: CorpusRecord) -> None:
        self._run(f"DELETE FROM bm25_documents WHERE {_BETWEEN}", corpus.origin, corpus.head)
        self._run("DELETE FROM bm25_removals WHERE start >= ? AND start <= ?", corpus.origin, corpus.head)
        self._run("DELETE FROM bm25_corpora WHERE name = ?", corpus.name)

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
            yield from map(_as_row, rows)
            if not rows and end < upto:  # Jump over a range whose rows have all been removed.
                ((following,),) = self._run(
                    f"SELECT min(seq) FROM bm25_documents WHERE {_BETWEEN}", end, upto
                )
                end = following - 1 if following else upto
            after = end

    def seqs_between(self, after: int, upto: int, live_at: int) -> list[int]:
        return _column(self._run(f"{_SEQS} WHERE {_BETWEEN} AND {_LIVE}", after, upto, live_at))

    def has_rows_between(self, after: int, upto: int) -> bool:
        return bool(self._run(f"{_SEQS} WHERE {_BETWEEN} ORDER BY seq LIMIT 1", after, upto))

    def seqs_deleted_between(self, after: int, upto: int) -> list[int]:
        return _column(self._run(f"{_SEQS} WHERE killed > ? AND killed <= ?", after, upto))

    def live_among(self, seqs: Iterable[int]) -> list[int]:
        """Those of the seqs whose rows are live at the log's head."""
        return _column(self._run_for(seqs, f"{_SEQS} WHERE killed IS NULL AND seq IN"))

    def seqs_by_id(self, corpus: CorpusRecord, ids: Iterable[str]) -> dict[str, int]:
        """The seq of each of the ids that has a live row at the log's head."""
        sql = f"""SELECT id, seq FROM bm25_documents {self._session.by_id_hint}
            WHERE {_BETWEEN} AND killed IS NULL AND id IN"""
        return dict(self._run_for(ids, sql, corpus.origin, corpus.head))

    def insert(self, rows: Iterable[tuple[int, int, str, str, str, str]]) -> None:
        self._session.insert("bm25_documents", _ROW_COLUMNS, rows)

    def mark_deleted(self, seqs: Iterable[int], at: int) -> None:
        self._run_for(seqs, "UPDATE bm25_documents SET killed = ? WHERE seq IN", at)

    def remove_deleted(self, after: int, upto: int, most: int) -> list[int]:
        """Remove some of the rows that were deleted between two seqs, and return their seqs."""
        sql = f"{_SEQS} WHERE killed > ? AND killed <= ? ORDER BY killed LIMIT ?"
        seqs = _column(self._run(sql, after, upto, most))
        self._run_for(seqs, "DELETE FROM bm25_documents WHERE seq IN")
        return seqs

    def removals_between(self, after: int, upto: int) -> list[tuple[int, str]]:
        """The start and bitmap of each block from which rows were last removed between two seqs."""
        return self._run(
            "SELECT start, bitmap FROM bm25_removals WHERE changed > ? AND changed <= ?", after, upto
        )

    def removal_bitmap(self, start: int) -> str | None:
        found = self._run("SELECT bitmap FROM bm25_removals WHERE start = ?", start)
        return found[0][0] if found else None

    def save_removal_bitmap(self, start: int, bitmap: str, changed: int) -> None:
        sql = """INSERT INTO bm25_removals (start, changed, bitmap) VALUES (?, ?, ?)
            ON CONFLICT (start) DO UPDATE SET changed = excluded.changed, bitmap = excluded.bitmap"""
        self._run(sql, start, changed, bitmap)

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
    )


def _column(rows: list[Any]) -> list[int]:
    return list(chain.from_iterable(rows))

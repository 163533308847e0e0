"""Every statement that the service runs. All reads in one transaction see the same moment."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import starmap
from typing import Any, NamedTuple
from uuid import uuid4

import apsw

from bm25_service.errors import CorpusExistsError, CorpusNotFoundError
from bm25_service.model import Row

LOG_RANGE = 1 << 40  # the seqs that each corpus owns


class Corpus(NamedTuple):
    name: str
    uid: str  # tells a corpus from an earlier one of the same name
    settings: str  # JSON
    next_settings: str | None  # they take over once their index is built
    origin: int  # the seq before its first
    head: int  # the seq of its last committed change
    visible: int  # the seq at which reads happen; a write is acknowledged once this has reached it
    purged: int  # rows that were killed up to this seq may be gone
    documents: int  # as of `head`
    dead: int  # killed rows that are still stored


_CORPUS = f"SELECT {', '.join(Corpus._fields)} FROM corpora"
_ROW = f"SELECT {', '.join(Row._fields)} FROM documents"
_ALIVE = "(killed IS NULL OR killed > ?)"


class Transaction:
    def __init__(self, connection: apsw.Connection) -> None:
        self._connection = connection
        self._cursors: list[apsw.Cursor] = []

    def close(self) -> None:
        """A cursor that was not read to its end would hold the connection's later reads at this moment."""
        for cursor in self._cursors:
            cursor.close(force=True)

    def corpus(self, name: str) -> Corpus:
        found = self._run(f"{_CORPUS} WHERE name = ?", name).fetchall()
        if not found:
            raise CorpusNotFoundError(name)
        return Corpus._make(found[0])

    def corpora(self) -> list[Corpus]:
        return list(starmap(Corpus, self._run(f"{_CORPUS} ORDER BY name")))

    def corpora_behind(self) -> list[Corpus]:
        """Those with committed writes that reads do not see yet."""
        return list(starmap(Corpus, self._run(f"{_CORPUS} INDEXED BY corpora_behind WHERE visible < head")))

    def create_corpus(self, name: str, settings: str) -> Corpus:
        if self._run("SELECT 1 FROM corpora WHERE name = ?", name).fetchall():
            raise CorpusExistsError(name)
        first_free = """SELECT min(origin) FROM (SELECT 0 AS origin UNION ALL SELECT origin + ? FROM corpora)
            WHERE origin NOT IN (SELECT origin FROM corpora)"""
        origin = self._run(first_free, LOG_RANGE).get
        corpus = Corpus(name, uuid4().hex, settings, None, origin, origin, origin, origin, 0, 0)
        self.save(corpus)
        return corpus

    def save(self, corpus: Corpus) -> None:
        self._run(
            f"REPLACE INTO corpora ({', '.join(Corpus._fields)}) VALUES ({', '.join('?' * len(corpus))})",
            *corpus,
        )

    def drop_corpus(self, corpus: Corpus) -> None:
        self._run("DELETE FROM documents WHERE seq > ? AND seq <= ?", corpus.origin, corpus.head)
        self._run("DELETE FROM corpora WHERE name = ?", corpus.name)

    def rows(self, seqs: Sequence[int]) -> Iterator[Row]:
        return starmap(Row, self._run_many(f"{_ROW} WHERE seq = ?", zip(seqs)))

    def rows_between(self, after: int, upto: int, alive_at: int) -> Iterator[Row]:
        sql = f"{_ROW} WHERE seq > ? AND seq <= ? AND {_ALIVE} ORDER BY seq"
        return starmap(Row, self._run(sql, after, upto, alive_at))

    def seqs_between(self, after: int, upto: int, alive_at: int) -> list[int]:
        sql = f"SELECT seq FROM documents WHERE seq > ? AND seq <= ? AND {_ALIVE}"
        return [seq for (seq,) in self._run(sql, after, upto, alive_at)]

    def seqs_killed_between(self, after: int, upto: int) -> list[int]:
        return [
            seq
            for (seq,) in self._run("SELECT seq FROM documents WHERE killed > ? AND killed <= ?", after, upto)
        ]

    def alive_among(self, seqs: Iterable[int]) -> list[int]:
        return [
            seq
            for (seq,) in self._run_many(
                "SELECT seq FROM documents WHERE seq = ? AND killed IS NULL", zip(seqs)
            )
        ]

    def seqs_by_id(self, corpus: Corpus, ids: Iterable[str], at: int) -> dict[str, int]:
        """The seq of each of the documents that existed at a moment."""
        sql = f"""SELECT id, seq FROM documents INDEXED BY documents_by_id
            WHERE id = ? AND seq > ? AND seq <= ? AND {_ALIVE}"""
        return dict(self._run_many(sql, ((id, corpus.origin, at, at) for id in ids)))

    def insert(self, rows: Iterable[tuple[int, int, str, str, str, str]]) -> None:
        self._run_many(f"INSERT INTO documents ({', '.join(Row._fields)}) VALUES (?, ?, ?, ?, ?, ?)", rows)

    def kill(self, seqs: Iterable[int], at: int) -> None:
        self._run_many("UPDATE documents SET killed = ? WHERE seq = ?", ((at, seq) for seq in seqs))

    def purge(self, corpus: Corpus, most: int) -> int:
        """Remove rows that no read can see any more, and return how many."""
        killed = "SELECT seq FROM documents WHERE killed > ? AND killed <= ? LIMIT ?"
        self._run(f"DELETE FROM documents WHERE seq IN ({killed})", corpus.origin, corpus.visible, most)
        return self._connection.changes()

    def _run(self, sql: str, *values: Any) -> Any:
        self._cursors.append(self._connection.execute(sql, values))
        return self._cursors[-1]

    def _run_many(self, sql: str, values: Iterable[Any]) -> Any:
        self._cursors.append(self._connection.executemany(sql, values))
        return self._cursors[-1]

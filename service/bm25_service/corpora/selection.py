"""Find the documents that a delete or an update applies to, as they are at the log's head."""

from collections.abc import Callable, Iterable, Sequence

from bm25_service.budget import Budget
from bm25_service.config import Limits
from bm25_service.corpora.catalog import Catalog
from bm25_service.documents import Json, Row
from bm25_service.errors import CorpusNotFoundError
from bm25_service.index.index_reader import IndexReader, LiveSegment
from bm25_service.index.layout import Layout
from bm25_service.index.segment import build_segment
from bm25_service.search.matching.filters import passing
from bm25_service.store.transaction import CorpusRecord, Transaction

# A writer calls this inside its transaction, and gets the seqs of the selected rows.
Selection = Callable[[Transaction, CorpusRecord], list[int]]


def selection(catalog: Catalog, name: str, ids: Sequence[str] | None, filter: Json | None) -> Selection:
    """Select the documents that have one of the ids and pass the filter. With neither given, select all."""
    if filter and ids is None:
        return _by_filter(catalog, name, filter)

    def select(transaction: Transaction, corpus: CorpusRecord) -> list[int]:
        if ids is None:
            return transaction.seqs_between(corpus.origin, corpus.head, live_at=corpus.head)
        seqs = sorted(transaction.seqs_by_id(corpus, ids).values())
        return _passing_rows(transaction.rows(seqs), filter, catalog.config.limits) if filter else seqs

    return select


def _by_filter(catalog: Catalog, name: str, filter: Json) -> Selection:
    """Select by filter without holding the write lock for long.

    The index is searched before the lock is taken. Under the lock, only what was written or deleted since
    then is left to check.
    """
    with catalog.snapshot(name) as snapshot:
        seen = snapshot.corpus
        index = snapshot.index
        matches = index.in_write_order(passing(index, filter, snapshot.searcher.budget))

    def select(transaction: Transaction, corpus: CorpusRecord) -> list[int]:
        if corpus.uid != seen.uid:
            raise CorpusNotFoundError(name)
        newer = transaction.rows_between(seen.visible, corpus.head, live_at=corpus.head)
        return transaction.live_among(matches) + _passing_rows(newer, filter, catalog.config.limits)

    return select


def _passing_rows(rows: Iterable[Row], filter: Json, limits: Limits) -> list[int]:
    """Filter rows through an index of just their metadata."""
    segment = build_segment([row._replace(text="") for row in rows], Layout())
    index = IndexReader([LiveSegment.whole(segment)])
    return index.in_write_order(passing(index, filter, Budget(limits)))

"""A swap: two corpora exchange their names in one commit.

Nothing else changes. Rows belong to a corpus by its range of seqs, and files and views by its uid. A read
looks the name up in the transaction that it then reads from, so it sees one corpus or the other, whole. Work
that spans several transactions finds its corpus again with `Transaction.current`.
"""

from bm25_service.corpora.catalog import Catalog
from bm25_service.corpora.waiting import Job, as_job, finish
from bm25_service.corpora.writing import staging
from bm25_service.documents import Json
from bm25_service.errors import invalid
from bm25_service.store.transaction import CorpusRecord


def swap(catalog: Catalog, name: str, other: str) -> Json:
    """Exchange the names once both corpora are indexed here, and describe the one that then has `name`."""
    if name == other:
        raise invalid("Must be another corpus.", "with")
    return finish(_swapping(catalog, name, other))


def _swapping(catalog: Catalog, name: str, other: str) -> Job[Json]:
    asked = [catalog.record(name), catalog.record(other)]

    def have_caught_up() -> bool:
        current = [catalog.hold(catalog.current(corpus)) for corpus in asked]
        return all(now.visible >= before.head for now, before in zip(current, asked, strict=True))

    yield from catalog.until(have_caught_up, "The corpora are still being indexed. Nothing was swapped.")
    return (yield from as_job(lambda: _exchange(catalog, name, other)))


def _exchange(catalog: Catalog, name: str, other: str) -> Json:
    """The answer is made before the commit, so that no error can follow a swap that has taken effect."""
    while True:
        # A large change finds its corpus by name at each step, so it must end first.
        staging.await_turn(catalog, name)
        staging.await_turn(catalog, other)
        catalog.await_index(name, other)  # One at a time, each could evict the other for ever.
        outgoing, _ = _indexed(catalog, name)
        incoming, description = _indexed(catalog, other)
        with catalog.database.writing(name, other) as transaction:
            first, second = transaction.corpus(name), transaction.corpus(other)
            are_indexed = (first.uid, second.uid) == (outgoing.uid, incoming.uid)
            if are_indexed and first.lease is None and second.lease is None:
                transaction.swap_names(first, second)
                return description | {"name": name}


def _indexed(catalog: Catalog, name: str) -> tuple[CorpusRecord, Json]:
    """Wait until this replica can search the corpus, and return its record and its description."""
    with catalog.snapshot(name) as snapshot:
        return snapshot.corpus, snapshot.describe()

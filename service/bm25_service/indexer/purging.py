"""A purge: leave nothing of a corpus's deleted documents in the data folder.

Deleted rows leave the store without being asked, but a segment keeps its deleted documents until it is
merged. `purge` runs in the worker that got the request: it sets the corpus's `purge_upto`, and waits. The
indexer of every replica then runs `purge_segments`, which rewrites the older segments.
"""

from collections.abc import Sequence

from bm25_service.corpora import removals
from bm25_service.corpora.catalog import Catalog
from bm25_service.corpora.views import OpenSegment
from bm25_service.corpora.waiting import Job, finish
from bm25_service.errors import StorageFullError
from bm25_service.indexer import merging
from bm25_service.store.transaction import CorpusRecord

_STILL_PURGING = "The corpus is still being purged. Repeat the request to go on waiting."


def purge(catalog: Catalog, name: str) -> None:
    """Return once everything that was deleted before the call has left this node's index and the store."""
    catalog.disk.make_room()
    with catalog.database.writing(name) as transaction:
        corpus = transaction.corpus(name)
        corpus = corpus._replace(purge_upto=corpus.head)
        transaction.save(corpus)
    finish(_purging(catalog, corpus))


def purge_segments(catalog: Catalog, known: CorpusRecord) -> bool:
    """Rewrite one of the segments that a purge calls for, and return whether it called for any."""
    with catalog.database.reading() as transaction:
        corpus = transaction.current(known)
        folder = catalog.folder(corpus)
        older = {
            coverage
            for coverage in folder.coverages()
            if coverage.as_of < corpus.purge_upto <= corpus.visible
        }
        view = catalog.views.get(transaction, corpus) if older else None
    if view is None:
        return False
    for coverage in older.difference(each.coverage for each in view.segments):
        if coverage.upto <= corpus.visible:  # The file is superseded, or follows one that was lost.
            folder.file(coverage).unlink(missing_ok=True)
    unpurged = _unpurged(view.segments, corpus.purge_upto)
    for each in unpurged:
        if _has_space_for(catalog, each):
            merging.merge(catalog, corpus, [each])
            break
    return bool(unpurged)


def _purging(catalog: Catalog, asked: CorpusRecord) -> Job[None]:
    yield from _await_index(catalog, asked)
    catalog.discard_unused_folders()
    while removals.remove_some(catalog.database, catalog.disk, asked, asked.purge_upto):
        yield 0  # another purge may have the thread
    for origin in catalog.dropped_origins():  # An earlier corpus of this name may be among them.
        while removals.remove_some_dropped(catalog.database, catalog.disk, origin):
            yield 0
    yield from catalog.until(catalog.database.erase, _STILL_PURGING)


def _await_index(catalog: Catalog, asked: CorpusRecord) -> Job[None]:
    """Wait until no file of the index, finished or not, holds a document that the purge applies to."""

    def has_caught_up() -> bool:
        corpus = catalog.hold(catalog.current(asked))
        return corpus.visible >= asked.purge_upto and not corpus.next_settings

    yield from catalog.until(has_caught_up, _STILL_PURGING)
    folder = catalog.folder(catalog.current(asked))
    # A seal that is under way may have read the deleted documents, so wait for its lock. No later one can.
    with folder.sealing():
        drafts = folder.drafts()
    yield from catalog.until(lambda: not any(draft.exists() for draft in drafts), _STILL_PURGING)
    yield from catalog.until(lambda: _is_index_purged(catalog, asked), _STILL_PURGING)


def _is_index_purged(catalog: Catalog, asked: CorpusRecord) -> bool:
    with catalog.database.reading() as transaction:
        corpus = catalog.hold(transaction.current(asked))
        view = catalog.views.get(transaction, corpus)
    if view is None:
        return False
    unpurged = _unpurged(view.segments, asked.purge_upto)
    folder = catalog.folder(corpus)
    has_space = any(_has_space_for(catalog, each) for each in unpurged)
    # While a draft is being written, the shortage may pass: its inputs are discarded when it is done.
    if unpurged and not has_space and not folder.drafts():
        raise StorageFullError("The disk has no room to rewrite the index. The purge resumes once it has.")
    older = {coverage for coverage in folder.coverages() if coverage.as_of < asked.purge_upto}
    return not unpurged and older <= {each.coverage for each in view.segments}


def _unpurged(segments: Sequence[OpenSegment], upto: int) -> list[OpenSegment]:
    """The segment files that were written before the purge was asked for and hold deleted documents."""
    return [each for each in segments if each.file and each.coverage.as_of < upto and each.live.deleted_share]


def _has_space_for(catalog: Catalog, segment: OpenSegment) -> bool:
    return merging.live_bytes(segment) <= merging.max_merge_bytes(catalog)

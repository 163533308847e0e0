"""A purge: leave nothing of a corpus's deleted documents in the data folder.

The store gives them up by itself, but a segment keeps its deleted documents until it is merged. A request
sets the corpus's `purge_upto`, and the indexer of every replica then rewrites the segments that are older.
"""

from collections.abc import Sequence

from bm25_service.corpora import removals
from bm25_service.corpora.catalog import Catalog
from bm25_service.corpora.views import Piece
from bm25_service.errors import CorpusNotFoundError, StorageFullError
from bm25_service.index.files import byte_size
from bm25_service.indexer import merging
from bm25_service.store.transaction import Corpus

_STILL_PURGING = "The corpus is still being purged. Repeat the request to go on waiting."


def purge(catalog: Catalog, name: str) -> None:
    """Returns when what was deleted before the call has left this node's index and store."""
    with catalog.database.writing(name) as transaction:
        corpus = transaction.corpus(name)
        corpus = corpus._replace(purge_upto=corpus.head)
        transaction.save(corpus)
    _await_index(catalog, corpus)
    catalog.remove_unused_folders()
    while removals.remove_some(catalog.database, name, corpus.purge_upto):
        pass
    for _ in catalog.waiting(_STILL_PURGING):
        if catalog.database.erase():
            return


def purge_segments(catalog: Catalog, name: str) -> bool:
    """The indexer's part: rewrite the segments that a purge calls for. Returns whether there were any."""
    with catalog.database.reading() as transaction:
        corpus = transaction.corpus(name)
        folder = catalog.folder(corpus)
        older = {span for span in folder.spans() if span.as_of < corpus.purge_upto <= corpus.visible}
        view = catalog.views.get(transaction, corpus) if older else None
    if view is None:
        return False
    for span in older.difference(piece.span for piece in view.pieces):
        if span.upto <= corpus.visible:  # it was superseded, or cut off by a lost file
            folder.file(span).unlink(missing_ok=True)
    unpurged = _unpurged(view.pieces, corpus.purge_upto)
    for piece in unpurged:
        if _has_room_for(catalog, piece):
            merging.merge(catalog, corpus, [piece])
    return bool(unpurged)


def _await_index(catalog: Catalog, asked: Corpus) -> None:
    for _ in catalog.waiting(_STILL_PURGING):
        corpus = catalog.record(asked.name)
        if corpus.visible >= asked.purge_upto and not corpus.next_settings:
            break
    folder = catalog.folder(corpus)
    with folder.sealing():  # a seal under way may have read the documents, but no later one can
        drafts = folder.drafts()
    for _ in catalog.waiting(_STILL_PURGING):
        if not any(draft.exists() for draft in drafts) and _is_index_purged(catalog, asked):
            return


def _is_index_purged(catalog: Catalog, asked: Corpus) -> bool:
    with catalog.database.reading() as transaction:
        corpus = transaction.corpus(asked.name)
        if corpus.uid != asked.uid:
            raise CorpusNotFoundError(asked.name)
        view = catalog.views.get(transaction, corpus)
    if view is None:
        return False
    unpurged = _unpurged(view.pieces, asked.purge_upto)
    folder = catalog.folder(corpus)
    has_room = any(_has_room_for(catalog, piece) for piece in unpurged)
    if unpurged and not has_room and not folder.drafts():  # a draft's room comes back
        raise StorageFullError("The disk has no room to rewrite the index. The purge resumes once it has.")
    older = {span for span in folder.spans() if span.as_of < asked.purge_upto}
    return not unpurged and older <= {piece.span for piece in view.pieces}


def _unpurged(pieces: Sequence[Piece], upto: int) -> list[Piece]:
    return [piece for piece in pieces if piece.file and piece.span.as_of < upto and piece.live.deleted_share]


def _has_room_for(catalog: Catalog, piece: Piece) -> bool:
    return byte_size(piece.live.segment) * (1 - piece.live.deleted_share) <= merging.room(catalog)

"""Sealing: write the tail of a corpus's log into segment files, and then let reads see it."""

from bm25_service.corpora import log
from bm25_service.corpora.catalog import Catalog
from bm25_service.corpora.folders import Coverage
from bm25_service.corpora.settings import decode_settings, layout_of
from bm25_service.index.files import byte_size
from bm25_service.index.segment import build_segment
from bm25_service.store.transaction import CorpusRecord


def is_due(catalog: Catalog, corpus: CorpusRecord) -> bool:
    """Whether the tail has passed half of its limit.

    A write that takes the tail over its limit must wait for a seal, so the indexer seals earlier. Sealing
    much earlier would make many tiny files. At half the limit, the other half is free for the writes that
    come in during the seal, so small writes seldom wait.
    """
    half = catalog.config.performance.tail_bytes // 2
    if log.size_between(corpus.origin, corpus.head) <= half:
        return False  # The whole log is that short, so the folder need not be listed.
    return log.size_between(catalog.folder(corpus).sealed(), corpus.head) > half


def seal(catalog: Catalog, corpus: CorpusRecord, halvings: int = 0) -> bool:
    """Take one step towards covering the log up to the given head, and return whether another is needed.

    The last step makes that head visible. For a corpus that this replica does not hold, it is the only one.
    """
    if _cover_gap(catalog, corpus, halvings):
        return True
    if corpus.visible < corpus.head:
        with catalog.database.writing(corpus.name) as transaction:
            current = transaction.corpus(corpus.name)
            if current.uid == corpus.uid:
                transaction.save(current._replace(visible=max(current.visible, corpus.head)))
    return False


def reindex(catalog: Catalog, corpus: CorpusRecord, halvings: int = 0) -> None:
    """Take one step in building the index that the next settings need.

    The last step switches to them, if they are still wanted.
    """
    assert corpus.next_settings is not None
    corpus = corpus._replace(settings=corpus.next_settings)
    if _cover_gap(catalog, corpus, halvings):
        return
    with catalog.database.writing(corpus.name) as transaction:
        current = transaction.corpus(corpus.name)
        if (
            current.uid == corpus.uid
            and current.next_settings
            and decode_settings(current.next_settings).layout == layout_of(corpus)
        ):
            transaction.save(current._replace(settings=current.next_settings, next_settings=None))


def _cover_gap(catalog: Catalog, corpus: CorpusRecord, halvings: int) -> bool:
    """Write one file of about `seal_bytes` of text at most, and return whether a gap remains before the head.

    Rows that are deleted at the head are left out, so a document that cannot be indexed can still be deleted.
    Reads at an earlier seq still need those rows, and never use a file whose `as_of` lies ahead of them.
    """
    folder = catalog.folder(corpus)
    gap = folder.first_gap(corpus.head)
    if gap is None or not catalog.holds.has(corpus.uid):
        return False
    after, upto = gap
    rows = []
    seqs_left = (catalog.config.performance.seal_bytes >> halvings) // log.BYTES_PER_SEQ
    with folder.sealing():
        with catalog.database.reading() as transaction:
            current = transaction.current(corpus)
            if folder.path not in [wanted.path for wanted in catalog.folders(current)]:
                return False  # The corpus's settings have changed again.
            as_of = max(corpus.head, current.visible)
            for row in transaction.rows_between(after, upto, live_at=as_of):
                rows.append(row)
                seqs_left -= log.seqs_taken(row.text, row.fields, row.metadata)
                if seqs_left <= 0:
                    upto = row.seq
                    break
        segment = build_segment(rows, layout_of(corpus))
        catalog.evictor.make_room(byte_size(segment))
        catalog.disk.admit_segment(byte_size(segment), is_awaited=current.visible < current.head)
        folder.write(segment, Coverage(after, upto, as_of))
    return folder.sealed() < corpus.head

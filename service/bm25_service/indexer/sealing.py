"""Sealing: write the tail of a corpus's log into segment files, and then let reads see it."""

from bm25_service.corpora import log
from bm25_service.corpora.catalog import Catalog
from bm25_service.corpora.folders import Coverage
from bm25_service.corpora.settings import decode_settings, layout_of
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


def seal(catalog: Catalog, corpus: CorpusRecord) -> None:
    """Cover the log up to the given head with files, and make it visible."""
    _cover(catalog, corpus)
    if corpus.visible < corpus.head:
        with catalog.database.writing(corpus.name) as transaction:
            current = transaction.corpus(corpus.name)
            if current.uid == corpus.uid:
                transaction.save(current._replace(visible=max(current.visible, corpus.head)))


def reindex(catalog: Catalog, corpus: CorpusRecord) -> None:
    """Build the index that the next settings need, and switch to them if they are still wanted."""
    assert corpus.next_settings is not None
    wanted = corpus.next_settings
    _cover(catalog, corpus._replace(settings=wanted))
    corpus = catalog.record(corpus.name)._replace(settings=wanted)
    _cover(catalog, corpus)  # Cover what was written meanwhile.
    with catalog.database.writing(corpus.name) as transaction:
        current = transaction.corpus(corpus.name)
        if (
            current.uid == corpus.uid
            and current.next_settings
            and decode_settings(current.next_settings).layout == layout_of(corpus)
        ):
            transaction.save(current._replace(settings=current.next_settings, next_settings=None))


def _cover(catalog: Catalog, corpus: CorpusRecord) -> None:
    """Write a file for each gap up to the corpus's head, with about `seal_bytes` of text at most in each."""
    folder = catalog.folder(corpus)
    while gap := folder.first_gap(corpus.head):
        after, upto = gap
        rows = []
        seqs_left = catalog.config.performance.seal_bytes // log.BYTES_PER_SEQ
        with folder.sealing():
            with catalog.database.reading() as transaction:
                current = transaction.corpus(corpus.name)
                if folder.path not in [wanted.path for wanted in catalog.folders(current)]:
                    return  # The corpus was dropped, or its settings have changed again.
                for row in transaction.rows_between(after, upto, live_at=current.visible):
                    rows.append(row)
                    seqs_left -= log.seqs_taken(row.text, row.fields, row.metadata)
                    if seqs_left <= 0:
                        upto = row.seq
                        break
            segment = build_segment(rows, layout_of(corpus))
            folder.write(segment, Coverage(after, upto, current.visible))

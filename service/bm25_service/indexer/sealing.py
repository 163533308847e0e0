"""Turn the log into segment files, and then let reads see it."""

from bm25_service.corpora import log
from bm25_service.corpora.catalog import Catalog
from bm25_service.corpora.folders import Coverage
from bm25_service.corpora.settings import decode_settings, layout_of
from bm25_service.index.segment import build_segment
from bm25_service.store.transaction import CorpusRecord


def is_due(catalog: Catalog, corpus: CorpusRecord) -> bool:
    """Tails are sealed at half their limit, so that small writes seldom have to wait."""
    half = catalog.config.performance.tail_bytes // 2
    if log.size_between(corpus.origin, corpus.head) <= half:
        return False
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
    _cover(catalog, corpus)  # what was written meanwhile
    with catalog.database.writing(corpus.name) as transaction:
        current = transaction.corpus(corpus.name)
        if (
            current.uid == corpus.uid
            and current.next_settings
            and decode_settings(current.next_settings).layout == layout_of(corpus)
        ):
            transaction.save(current._replace(settings=current.next_settings, next_settings=None))


def _cover(catalog: Catalog, corpus: CorpusRecord) -> None:
    folder = catalog.folder(corpus)
    while gap := folder.first_gap(corpus.head):
        after, upto = gap
        rows, seqs_left = [], catalog.config.performance.seal_bytes // log.BYTES_PER_SEQ
        with folder.sealing():
            with catalog.database.reading() as transaction:
                current = transaction.corpus(corpus.name)
                if folder.path not in [wanted.path for wanted in catalog.folders(current)]:
                    return  # the corpus was dropped, or its settings have changed again
                for row in transaction.rows_between(after, upto, live_at=current.visible):
                    rows.append(row)
                    seqs_left -= log.seqs_taken(row.text, row.fields, row.metadata)
                    if seqs_left <= 0:
                        upto = row.seq
                        break
            folder.write(build_segment(rows, layout_of(corpus)), Coverage(after, upto, current.visible))

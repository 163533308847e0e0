"""Turn the log into segment files, and then let reads see it."""

from bm25_service.corpora import log
from bm25_service.corpora.catalog import Catalog
from bm25_service.corpora.folders import Span
from bm25_service.corpora.settings import decode_settings
from bm25_service.index.files import write_segment
from bm25_service.index.layout import Layout
from bm25_service.index.segment import build_segment
from bm25_service.store.transaction import Corpus


def is_due(catalog: Catalog, corpus: Corpus) -> bool:
    """Tails are sealed at half their limit, so that small writes seldom have to wait."""
    half = catalog.config.tuning.tail_bytes // 2
    if log.size_between(corpus.origin, corpus.head) <= half:
        return False
    sealed = catalog.folder(corpus, decode_settings(corpus.settings).layout).sealed()
    return log.size_between(sealed, corpus.head) > half


def seal(catalog: Catalog, corpus: Corpus) -> None:
    """Cover the log up to the given head with files, and make it visible."""
    _cover(catalog, corpus, decode_settings(corpus.settings).layout)
    if corpus.visible < corpus.head:
        with catalog.database.writing(corpus.name) as transaction:
            now = transaction.corpus(corpus.name)
            if now.uid == corpus.uid:
                transaction.save(now._replace(visible=max(now.visible, corpus.head)))


def reindex(catalog: Catalog, corpus: Corpus) -> None:
    """Build the index that the next settings need, and switch to them if they are still wanted."""
    assert corpus.next_settings is not None
    layout = decode_settings(corpus.next_settings).layout
    _cover(catalog, corpus, layout)
    corpus = catalog.record(corpus.name)
    _cover(catalog, corpus, layout)  # what was written meanwhile
    with catalog.database.writing(corpus.name) as transaction:
        now = transaction.corpus(corpus.name)
        if (
            now.uid == corpus.uid
            and now.next_settings
            and decode_settings(now.next_settings).layout == layout
        ):
            transaction.save(now._replace(settings=now.next_settings, next_settings=None))


def _cover(catalog: Catalog, corpus: Corpus, layout: Layout) -> None:
    folder = catalog.folder(corpus, layout)
    while (after := folder.sealed()) < corpus.head:
        # Where a file was lost, fill just the gap.
        upto = min([corpus.head, *(span.after for span in folder.spans() if span.after > after)])
        rows, room = [], catalog.config.tuning.seal_bytes // log.BYTES_PER_SEQ
        with catalog.database.reading() as transaction:
            now = transaction.corpus(corpus.name)
            if now.uid != corpus.uid:
                return
            for row in transaction.rows_between(after, upto, alive_at=now.visible):
                rows.append(row)
                room -= log.width(row.text, row.fields, row.metadata)
                if room <= 0:
                    upto = row.seq
                    break
        folder.path.mkdir(parents=True, exist_ok=True)
        write_segment(build_segment(rows, layout), folder.file(Span(after, upto, now.visible)))

"""Do before the first request what would slow it. Workers that are forked afterwards share the result."""

import time
from contextlib import suppress

from bm25_service.corpora.catalog import Catalog
from bm25_service.corpora.snapshot import Snapshot
from bm25_service.errors import ServiceError
from bm25_service.index.files import check_if_touched
from bm25_service.server.kernels import compile_kernels
from bm25_service.store.transaction import CorpusRecord

# The first query of a corpus checks and opens its files. Doing all of that first would make a start grow with
# the data. So it opens only the few largest corpora, whose first query would wait longest, and gives up after
# a second and a half, which checks about 3 GB of cached files. The indexer checks the rest in the background.
_LARGEST_CORPORA = 8
_OPENING_SECONDS = 1.5


def warm_up(catalog: Catalog) -> None:
    """Compiles the kernels and opens the largest corpora. It leaves no connection to the store open."""
    compile_kernels()
    deadline = time.monotonic() + _OPENING_SECONDS
    by_size = sorted(catalog.held(catalog.records()), key=lambda corpus: corpus.documents, reverse=True)
    for corpus in by_size[:_LARGEST_CORPORA]:
        with suppress(ServiceError, FileNotFoundError):
            _open(catalog, corpus, deadline)
    catalog.database.close()


def _open(catalog: Catalog, corpus: CorpusRecord, deadline: float) -> None:
    folder = catalog.folder(corpus)
    for coverage in folder.coverages():
        if time.monotonic() > deadline:
            return
        check_if_touched(folder.file(coverage))
    with catalog.database.reading() as transaction:
        corpus = transaction.corpus(corpus.name)
        if view := catalog.views.get(transaction, corpus):
            Snapshot(transaction, corpus, view.index, catalog.config).searcher.search({"query": "a"})

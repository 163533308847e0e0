"""Do before the first request what would slow it. Workers that are forked afterwards share the result."""

import time
from contextlib import suppress
from pathlib import Path

from bm25_service.analysis.analyzer import Analyzer
from bm25_service.arrays import bitmaps
from bm25_service.arrays.json_text import count_values
from bm25_service.budget import Budget
from bm25_service.config import Config, Limits
from bm25_service.corpora.catalog import Catalog
from bm25_service.corpora.snapshot import Snapshot
from bm25_service.documents import Json, Row
from bm25_service.errors import ServiceError
from bm25_service.features import calculator
from bm25_service.features.rerank import rerank
from bm25_service.index.files import check_if_touched
from bm25_service.index.index_reader import IndexReader, LiveSegment
from bm25_service.index.layout import Layout
from bm25_service.index.metadata.columns import Column
from bm25_service.index.segment import build_segment, merge_segments
from bm25_service.jit import byte_array
from bm25_service.search.matching.filters import passing
from bm25_service.search.query.options import DEFAULT_CONTEXT, DEFAULT_RECENCY, INCLUDES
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


def compile_kernels() -> None:
    """Run every kernel once."""
    config = Config(Path(), Limits(max_query_seconds=3600))  # compiling counts against a query's time
    document = ("1", "one two 三四 fiveSix", '{"title": "one"}', '{"key": 1}')
    request: Json = {"query": "one two fiveSux", "filter": {"key": 1}, "statistics": "filter"}
    request |= {
        "include": INCLUDES,
        "phrases": ["one two"],
        "minimum_match": 2,
        "recency": {"key": "key", **DEFAULT_RECENCY},
        "group_by": "key",
        "facets": ["key"],
        "context": DEFAULT_CONTEXT,
        "typos": True,
        "synonyms": [["one", "one two"]],
        "feedback": {"documents": 1, "terms": 1, "weight": 0.5},
    }
    for analyzer in (Analyzer(), Analyzer(identifiers=True)):
        calculator.score([document], analyzer, request, config)
    whole = LiveSegment.whole(build_segment([Row(1, 1, *document)], Layout()))
    index = IndexReader([whole, LiveSegment.whole(merge_segments([(whole.segment, whole.live)], Layout()))])
    bitmaps.size(index.live)
    _ = index.segment_readers, index.vocabularies  # making them compiles their lists
    index.ids_of(index.doc_ids_of(["1"]))
    rerank("one", ["one"], 1, None, config)
    index.in_write_order(passing(index, {"key": 1}, Budget(config.limits)))
    Column(index.metadata, "key").with_values([b""])
    count_values(byte_array(b""))

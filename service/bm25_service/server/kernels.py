"""Get every kernel ready before it is needed: load it from the cache, or else have it compiled.

Other processes do the compiling. Two share the work, and the compiler's memory goes when they end, where it
would otherwise stay with the service and all its workers.
"""

import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

from bm25_service.analysis.analyzer import Analyzer
from bm25_service.arrays import bitmaps
from bm25_service.arrays.json_text import count_values
from bm25_service.budget import Budget
from bm25_service.config import Config, Limits
from bm25_service.documents import Json, Row
from bm25_service.features import calculator
from bm25_service.features.rerank import rerank
from bm25_service.index.doc_ids import DocIds
from bm25_service.index.index_reader import IndexReader, LiveSegment
from bm25_service.index.layout import Layout
from bm25_service.index.metadata.building import build_metadata_index
from bm25_service.index.metadata.columns import Column
from bm25_service.index.segment import build_segment, merge_segments
from bm25_service.jit import byte_array
from bm25_service.jit.cache import is_cache_writable
from bm25_service.jit.compiling import on_first_compilation
from bm25_service.process import relax_garbage_collector
from bm25_service.resources import cpu_limit, memory_limit
from bm25_service.search.matching.filters import passing
from bm25_service.search.query.options import DEFAULT_RECENCY
from bm25_service.search.scoring.recency import Ages

_BYTES_FOR_TWO_COMPILERS = 1 << 30
_CONFIG = Config(Path(), Limits(max_query_seconds=3600))  # compiling counts against a query's time
_TEXT, _METADATA = "one two 三四 fiveSix", '{"key": 1}'
_DOCUMENT = ("1", _TEXT, '{"title": "one"}', _METADATA)


class _NotCachedError(Exception):
    pass


def compile_kernels() -> None:
    try:
        with on_first_compilation(_interrupt):
            _run_all()
    except _NotCachedError:
        _fill_cache()
        _run_all()  # This compiles whatever is still missing, and so reports any failure.


def _interrupt() -> None:
    raise _NotCachedError


def _fill_cache() -> None:
    """With a read-only cache, or without room for two compilers, it is quicker to compile in this process."""
    if is_cache_writable() and cpu_limit() > 1 and memory_limit() >= _BYTES_FOR_TWO_COMPILERS:
        with ExitStack() as compilers:
            for share in _SHARES:
                command = [sys.executable, "-P", "-m", __name__, share]
                compilers.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))


def _run_all() -> None:
    for share in _SHARES.values():
        share()


def _rank() -> None:
    """Run the kernels of a plain query, which take over half of the time to compile."""
    rerank("one", [_TEXT], 1, None, _CONFIG)


def _run_the_rest() -> None:
    """Run all other kernels. Those that need no index come first, while the other process compiles that."""
    build_metadata_index([_METADATA])
    count_values(byte_array(b""))
    layout = Layout(analyzer=Analyzer(identifiers=True))
    layout.analyzer.terms(_TEXT)
    whole = LiveSegment.whole(build_segment([Row(1, 1, *_DOCUMENT)], layout))
    index = IndexReader([whole, LiveSegment.whole(merge_segments([(whole.segment, whole.live)], layout))])
    _ = index.segment_readers, index.vocabularies  # making them compiles their lists
    bitmaps.size(index.live)
    doc_ids = index.doc_ids_of(["1"])
    index.ids_of(doc_ids)
    _read_metadata(index, doc_ids)
    request: Json = {
        "query": "one two fiveSux",
        "ids": [],  # so that nothing is ranked
        "filter": {"key": 1},
        "statistics": "filter",
        "phrases": ["one two"],
        "minimum_match": 2,
        "facets": ["key"],
        "typos": True,
        "synonyms": [["one", "one two"]],
    }
    calculator.score([_DOCUMENT], Analyzer(), request, _CONFIG)


def _read_metadata(index: IndexReader, doc_ids: DocIds) -> None:
    budget = Budget(_CONFIG.limits)
    index.in_write_order(passing(index, {"key": 1}, budget))
    column = Column(index.metadata, "key")
    column.with_values(column.values_of(doc_ids))
    column.join([], column, [], index.live, 1, budget.deadline)
    ages = Ages(index.metadata, {"key": "key", "now": "2000-01-01", **DEFAULT_RECENCY})
    ages.tiers(index.live)
    ages.factors(doc_ids)


_SHARES = {"ranking": _rank, "rest": _run_the_rest}

if __name__ == "__main__":
    relax_garbage_collector()
    _SHARES[sys.argv[1]]()

"""Pruning with its real window, on a segment that is larger than one."""

from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings

from bm25_service.budget import Budget
from bm25_service.config import Config, Limits, Performance
from bm25_service.documents import Row
from bm25_service.index.index_reader import IndexReader, LiveSegment
from bm25_service.index.layout import Layout
from bm25_service.index.segment import build_segment
from bm25_service.search.searcher import Searcher
from tests.oracle import ranking as oracle
from tests.support import generators
from tests.support.engine import comparable, stored
from tests.support.generators import randoms

SIZE = 64 * Performance().window_blocks + 5000


@pytest.fixture(scope="module")
def documents():
    random = Random(2)
    return [
        {"id": str(seq), "text": generators.text(random, 8), "metadata": {"n": seq % 41}}
        for seq in range(SIZE)
    ]


@pytest.fixture(scope="module")
def searcher(documents):
    rows = [Row(seq, seq + 1, *stored(document)) for seq, document in enumerate(documents)]
    index = IndexReader([LiveSegment.whole(build_segment(rows, Layout()))])
    config = Config(Path(), Limits(max_query_seconds=3600, max_results=2 * SIZE))
    return lambda: Searcher(index, None, Layout(), {}, config, Budget(config.limits))


@settings(max_examples=6)
@given(random=randoms)
def test_answers_equal_the_oracle(documents, searcher, random):
    request = generators.request(random, fields=(), share=0.15)
    request.pop("context", None)  # at this size, its sides would be over the limit
    assert comparable(searcher().search(request)) == oracle.search(documents, request)


@settings(max_examples=100)
@given(random=randoms)
def test_the_top_is_the_start_of_the_whole_ranking(searcher, random):
    """The oracle is slow at this size. A heap for every document never prunes, so it stands in."""
    request = generators.request(random, fields=(), share=0.15)
    pipeline = searcher().pipeline(request)
    plan = pipeline.plan(request["query"])
    whole = pipeline.top(plan, SIZE)[["doc_id", "score"]]
    for top_k in (1, 10, 100):
        assert pipeline.top(plan, top_k)[["doc_id", "score"]].tolist() == whole[:top_k].tolist()

"""No request makes the engine work without end, or without a pause on the event loop."""

import tracemalloc
from contextvars import copy_context
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings

from bm25_service.analysis.analyzer import Analyzer
from bm25_service.budget import Budget, Deferred, caller_gone, on_event_loop
from bm25_service.config import Config, Limits
from bm25_service.documents import Row
from bm25_service.errors import InvalidRequestError, TimeLimitError
from bm25_service.index.index_reader import IndexReader, LiveSegment
from bm25_service.index.layout import Layout
from bm25_service.index.segment import build_segment
from bm25_service.jit.deadline import Deadline
from bm25_service.search.results import highlights
from bm25_service.search.scoring.recency import one_tier
from bm25_service.search.searcher import Searcher
from bm25_service.search.topk.collector import Goal, collect
from tests.support import generators
from tests.support.engine import as_sent
from tests.support.generators import randoms


def searcher_of(texts, analyzer=None, **limits):
    layout = Layout((), analyzer or Analyzer())
    rows = [Row(seq, seq + 1, str(seq), text, "{}", '{"tag": "ab"}') for seq, text in enumerate(texts)]
    index = IndexReader([LiveSegment.whole(build_segment(rows, layout))])
    config = Config(Path(), Limits(**limits))
    return Searcher(index, partial(map, rows.__getitem__), layout, {}, config, Budget(config.limits))


def found(searcher, query, **options):
    return [hit.id for hit in searcher.search({"query": query, "include": [], **options})["hits"]]


@settings(max_examples=200)
@given(random=randoms)
def test_phrases_that_repeat_themselves_are_found_where_they_stand(random):
    texts = [" ".join(random.choices("aab", k=random.randint(1, 14))) for _ in range(8)]
    phrase = " ".join(random.choices("aab", k=random.randint(2, 6)))
    holders = {str(number) for number, text in enumerate(texts) if phrase in text}
    assert set(found(searcher_of(texts), "a b", phrases=[phrase])) == holders
    assert set(found(searcher_of(texts), "a b", exclude=["b c", phrase])) == set("01234567") - holders


def test_a_long_phrase_in_a_long_document_takes_linear_time():
    """Quadratic time would be minutes, and so far past the limit."""
    searcher = searcher_of(["1 " + "0 " * 1_000_000, "0 " * 70_000 + "1"])
    assert found(searcher, "0", phrases=["0 " * 60_000 + "1"]) == ["1"]


def peak_bytes(action):
    tracemalloc.start()
    try:
        action()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_phrases_do_not_take_a_bitmap_each():
    documents = 200_000
    searcher = searcher_of(["a b"] * documents)
    options = {"phrases": ["a b"] * 200, "exclude": ["b a"] * 200}
    assert peak_bytes(lambda: searcher.pipeline(options).plan("a")) < 40 * documents / 8


def test_highlights_take_no_memory_for_the_rest_of_a_long_document():
    text = "filler words " * 150_000 + "rate limit" + " filler" * 100
    searcher = searcher_of([text])
    request = {"query": "limit", "phrases": ["rate limit"], "include": ["highlights"]}
    assert peak_bytes(lambda: searcher.search(request)) < len(text)
    assert "rate limit" in searcher.search(request)["hits"][0].highlights["text"]["passage"]["text"]


@settings(max_examples=60)
@given(random=randoms)
def test_highlights_do_not_depend_on_where_a_text_is_cut(random):
    texts = [generators.text(random, 250).replace(" cat ", "-cat_") for _ in range(3)]
    analyzer = Analyzer(identifiers=random.random() < 0.5)
    request = {"query": generators.text(random, 4), "phrases": ["the of"], "include": ["highlights"]}
    whole = as_sent(searcher_of(texts, analyzer).search(request)["hits"])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(highlights, "_CHUNK_CHARACTERS", random.choice([1, 7, 100]))
        assert as_sent(searcher_of(texts, analyzer).search(request)["hits"]) == whole


def test_feedback_refuses_documents_with_too_many_terms():
    searcher = searcher_of([" ".join(map(str, range(11)))], max_document_terms=10)
    with pytest.raises(InvalidRequestError, match="BM25_MAX_DOCUMENT_TERMS"):
        found(searcher, "1", feedback={"documents": 1, "terms": 1, "weight": 0.5})


def test_an_answer_that_would_be_too_large_is_refused_before_it_is_read():
    searcher = searcher_of(["fox " * 1000], max_answer_bytes=3000)
    searcher.read_rows = lambda seqs: pytest.fail("read")
    with pytest.raises(InvalidRequestError, match="BM25_MAX_ANSWER_BYTES"):
        searcher.search({"query": "fox"})


@pytest.mark.parametrize(
    "request_",
    [
        {"query": "long"},
        {"query": "fox " * 2000},
        {"query": " ".join(map(str, range(200)))},
        {"query": "fox", "exclude": ["a." * 3000]},
        {"query": "fox", "synonyms": [["a." * 128, "b." * 128]] * 10},
        {"query": "fox", "stopwords": ["a." * 3000]},
        {"query": "fox", "term_weights": {"a." * 3000: 2}},
        {"query": "fox", "top_k": 300},
        {"query": "fox", "filter": {"tag": {"$contains": "a"}}},
        {"query": "fox", "feedback": {"documents": 1, "terms": 1, "weight": 0.5}},
    ],
)
def test_a_large_step_leaves_the_event_loop_before_it_starts(request_):
    searcher = searcher_of(
        ["long " * 100_000, *["fox"] * 400]
    )  # its budget is a thread's, so time plays no part
    context = copy_context()
    context.run(on_event_loop.set, True)
    assert context.run(searcher.search, {"query": "fox"})["hits"]
    with pytest.raises(Deferred):
        context.run(searcher.search, request_)


def test_work_stops_when_the_caller_has_gone():
    flag = np.zeros(1, np.uint8)
    context = copy_context()
    context.run(caller_gone.set, flag)
    searcher = context.run(searcher_of, ["fox"] * 100)
    pipeline = searcher.pipeline({})
    plan = pipeline.plan("fox")
    goal = Goal(10, 0.0, np.zeros_like(searcher.index.live), False, 64, Deadline(np.inf, flag))

    def scored():
        allowed, phrases, _ = plan.eligible
        return collect(pipeline.segments, plan.weighting.scorer, *one_tier(allowed), phrases, goal)[1]

    assert scored() == 100
    flag[0] = 1
    assert scored() == 0
    with pytest.raises(TimeLimitError):
        pipeline.top(plan, 10)

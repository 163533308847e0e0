"""Pruned search against the oracle, on segments large enough to have sparse lists and many windows."""

from functools import partial
from pathlib import Path
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bm25_service.arrays import bitmaps
from bm25_service.budget import Budget
from bm25_service.config import Config, Limits, Performance
from bm25_service.documents import Row
from bm25_service.features.batch import search_all
from bm25_service.index.index_reader import IndexReader, LiveSegment
from bm25_service.index.layout import Layout
from bm25_service.index.segment import build_segment
from bm25_service.search.matching.filters import passing
from bm25_service.search.matching.phrases import NO_PHRASES
from bm25_service.search.pipeline import Pipeline
from bm25_service.search.query.options import Query
from bm25_service.search.scoring.recency import one_tier
from bm25_service.search.searcher import Searcher
from bm25_service.search.topk.collector import Goal, collect
from tests.oracle import ranking as oracle
from tests.oracle.filters import passes
from tests.support import generators
from tests.support.engine import comparable, stored
from tests.support.generators import randoms

LAYOUT = Layout(("title",))


class Sample:
    """Three segments, with a tenth of their documents deleted."""

    def __init__(self):
        random = Random(1)
        written = [generators.document(random, str(seq)) for seq in range(1500)]
        self._rows = [Row(seq, seq + 1, *stored(document)) for seq, document in enumerate(written)]
        dead = random.sample(range(1500), 150)
        self.documents = [document for seq, document in enumerate(written) if seq not in dead]
        segments = [
            build_segment(self._rows[start:end], LAYOUT)
            for start, end in ((0, 1100), (1100, 1497), (1497, 1500))
        ]
        self.index = IndexReader([LiveSegment.whole(segment).without(np.array(dead)) for segment in segments])

    def rows(self, seqs):
        return [self._rows[seq] for seq in seqs]


@pytest.fixture(scope="module")
def sample():
    return Sample()


@settings(max_examples=500)
@given(random=randoms, window_blocks=st.sampled_from([1, 3, 256]), share=st.sampled_from([0.1, 0.3, 0.6]))
def test_every_mix_of_options_equals_the_oracle(sample, random, window_blocks, share):
    request = generators.request(random, [document["id"] for document in sample.documents], share=share)
    config = Config(Path(), performance=Performance(window_blocks=window_blocks))
    result = Searcher(sample.index, sample.rows, LAYOUT, {}, config, Budget(config.limits)).search(request)
    assert comparable(result) == oracle.search(sample.documents, request, LAYOUT.fields)


@settings(max_examples=100)
@given(random=randoms, window_blocks=st.sampled_from([1, 256]), share=st.sampled_from([0, 0.1, 0.3]))
def test_queries_that_are_ranked_together_equal_the_oracle(sample, random, window_blocks, share):
    options = generators.request(random, [document["id"] for document in sample.documents], share=share)
    requests = [options | {"query": generators.text(random, words)} for words in (5, 0, 12, 1)]
    config = Config(Path(), performance=Performance(window_blocks=window_blocks))
    searcher = Searcher(sample.index, sample.rows, LAYOUT, {}, config, Budget(config.limits))
    expected = [oracle.search(sample.documents, request, LAYOUT.fields) for request in requests]
    assert list(map(comparable, search_all(searcher, requests))) == expected


@settings(max_examples=60)
@given(random=randoms, window_blocks=st.sampled_from([1, 256]))
def test_groups_facets_recency_and_context_equal_the_oracle(sample, random, window_blocks):
    request = generators.request(random, share=0.1)
    for keys in random.sample(generators.shaping(random), 2):
        request |= keys
    config = Config(Path(), performance=Performance(window_blocks=window_blocks))
    result = Searcher(sample.index, sample.rows, LAYOUT, {}, config, Budget(config.limits)).search(request)
    assert comparable(result) == oracle.search(sample.documents, request, LAYOUT.fields)


@settings(max_examples=60)
@given(random=randoms, top_k=st.sampled_from([25, 60, 200]), order=st.sampled_from([-1, 0, 1]))
def test_long_lists_equal_the_oracle_wherever_the_best_documents_lie(sample, random, top_k, order):
    """With the best ones first, every guess at the last score is too high."""
    word = random.choice(generators.WORDS[:14])
    documents = sorted(sample.documents[:600], key=lambda each: order * each["text"].split().count(word))
    rows = [Row(seq, seq + 1, *stored(document)) for seq, document in enumerate(documents)]
    index = IndexReader([LiveSegment.whole(build_segment(part, LAYOUT)) for part in (rows[:400], rows[400:])])
    options = generators.request(random, share=0.1) | {"top_k": top_k}
    requests = [options | {"query": text} for text in (word, options["query"], f"{word} {options['query']}")]
    config = Config(Path(), performance=Performance(window_blocks=1))
    searcher = Searcher(index, partial(map, rows.__getitem__), LAYOUT, {}, config, Budget(config.limits))
    expected = [oracle.search(documents, request, LAYOUT.fields) for request in requests]
    assert list(map(comparable, search_all(searcher, requests))) == expected


def test_feedback_is_the_same_however_the_documents_are_split(sample):
    ids = [int(document["id"]) for document in sample.documents]
    merged = IndexReader([LiveSegment.whole(build_segment(sample.rows(ids), LAYOUT))])
    config, feedback = Config(Path()), {"documents": 30, "terms": 20, "weight": 0.5}
    for word in generators.WORDS[:40]:
        split, whole = (
            Searcher(each, sample.rows, LAYOUT, {}, config, Budget(config.limits)).search(
                {"query": word, "feedback": feedback}
            )
            for each in (sample.index, merged)
        )
        assert comparable(split) == comparable(whole)


@settings(max_examples=300)
@given(random=randoms)
def test_filters_equal_the_oracle(sample, random):
    filter = generators.filter(random)
    expected = [int(each["id"]) for each in sample.documents if passes(each["metadata"], filter)]
    assert sample.index.in_write_order(passing(sample.index, filter, Budget(Limits()))) == expected


RECENCY = {"key": "t", "half_life_days": 30, "weight": 1, "now": generators.NOW}
OLD = {"$or": [{"t": {"$lt": "2024-01-01"}}, {"t": {"$lt": 1_704_067_200}}]}


@pytest.mark.parametrize("options", [{}, {"recency": RECENCY}, {"recency": RECENCY, "filter": OLD}])
def test_the_sample_has_both_kinds_of_list_and_most_hits_are_pruned(sample, options):
    index = sample.index
    postings = index.segments[0].segment.text.postings
    dense, sparse = len(postings.dense.held), np.count_nonzero(np.diff(postings.sparse.starts))
    assert 0.1 < sparse / (dense + sparse) < 0.9

    query = Query.resolve({"query": "the of cat w90 w40", **options}, {}, LAYOUT)
    pipeline = Pipeline(index, LAYOUT, query, Config(Path()), Budget(Limits()))
    plan = pipeline.plan(query.query)
    total = bitmaps.size(pipeline.all_hits(plan))
    goal = Goal(
        top_k=3,
        min_score=-np.inf,
        all_hits=np.empty(0, np.int64),
        unmatched_too=False,
        window_size=64,
        deadline=Budget(Limits()).deadline,
    )
    tiers = plan.ages.tiers(pipeline.passing) if options else one_tier(index.live)
    _, scored = collect(index.segment_readers, plan.weighting.scorer, *tiers, NO_PHRASES, goal)
    assert scored < total / 10
    assert total > bitmaps.size(pipeline.passing) / 2

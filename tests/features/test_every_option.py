"""Every option of a query, through every endpoint that ranks. A new option must be added to OPTIONS."""

from dataclasses import fields
from math import log2
from typing import get_type_hints
from uuid import uuid4

import pytest

from bm25_service.api.schemas.queries import MatchingSchema, QuerySchema, RankingSchema
from bm25_service.api.schemas.rag import FusionSchema
from bm25_service.api.schemas.results import ShapingSchema
from bm25_service.cli import main
from bm25_service.client.types import Query as ClientQuery
from bm25_service.search.query.options import Query
from tests.support.api import Api, flaws, ids

TEXT = "the Red red fox den nihgt"
DOCUMENTS = [
    {"id": "a", "text": "the red fox runs to the den", "metadata": {"n": 1, "at": 0}},
    {
        "id": "b",
        "text": "Red fox fox fox",
        "fields": {"title": "a long title on a den"},
        "metadata": {"n": 1},
    },
    {"id": "c", "text": "a den is where the fox sleeps at night", "fields": {"title": "red"}},
    {"id": "d", "text": "red red wine", "metadata": {"n": 1, "at": 1}},
    {"id": "e", "text": "the night train", "fields": {"title": "fox"}},
    {"id": "f", "text": "night runs"},
    {"id": "g", "text": "the den", "metadata": {"n": 1, "at": "2025-01-01"}},
]
# For each option, a request in which it changes the answer. Its first key is the option.
OPTIONS = {
    next(iter(request)): request
    for request in [
        {"k1": 5.0},
        {"b": 0.0},
        {"idf": "classic"},
        {"case_sensitive": True},
        {"formula": "bm25l"},
        {"delta": 3.0, "formula": "bm25+"},
        {"count_repeats": True},
        {"term_weights": {"den": 5}},
        {"stopwords": ["fox"]},
        {"typos": True},
        {"synonyms": [["den", "night train", "wine"]]},
        {"fields": ["title^3"]},
        {"field_b": {"text": 0.0}},
        {"operator": "and"},
        {"minimum_match": 3},
        {"phrases": ["red fox"]},
        {"exclude": ["night"]},
        {"filter": {"n": 1}},
        {"statistics": "filter", "filter": {"n": 1}},
        {"ids": ["f", "d"]},
        {"feedback": {"documents": 2, "terms": 3, "weight": 0.5}},
        {"min_normalized_score": 0.3},
        {"recency": {"key": "at", "half_life_days": 30, "weight": 0.9, "now": "2025-02-01"}},
        {"group_by": "n"},
        {"group_size": 2, "group_by": "n"},
        {"facets": ["n"]},
        {"facet_size": 1, "facets": ["at"]},
        {"context": {"by": "n", "order": "at", "before": 1, "after": 1}},
        {"count": True},
        {"top_k": 2},
        {"offset": 2},
        {"include": ["highlights"]},
    ]
}
KEYWORD_LEG_ONLY = {"operator", "minimum_match", "min_normalized_score"}
SHAPING = set(ShapingSchema().fields)
DEFAULTABLE = set(RankingSchema().fields) | SHAPING
# The defaults that choose among a corpus's documents or shape its hits, which given texts have no use for.
NOT_IN_RERANK = {
    *("fields", "operator", "minimum_match", "statistics", "feedback", "min_normalized_score"),
    *("top_k", "include", *SHAPING),
}


def each(names):
    return pytest.mark.parametrize("option", [name for name in OPTIONS if name in names])


@pytest.fixture(scope="module")
def corpus(server):
    corpus = Api(server.url).create(f"c{uuid4().hex}", fields=["title"])
    corpus.add(*DOCUMENTS)
    return corpus


def without(answer, *keys):
    return {key: value for key, value in answer.items() if key not in keys}


def test_each_layer_declares_the_same_options():
    expected = {"query", *OPTIONS}
    assert {option.name for option in fields(Query)} == expected | set(FusionSchema().fields)
    assert set(QuerySchema().fields) == expected
    assert set(get_type_hints(ClientQuery)) == expected
    assert {parameter.name for parameter in main.commands["query"].params} >= set(OPTIONS)


@each(OPTIONS)
def test_query_obeys_it(corpus, option):
    with_it, without_it = OPTIONS[option], without(OPTIONS[option], option)
    answers = [
        without(corpus.query(TEXT, **options), "params", "took_ms") for options in (with_it, without_it)
    ]
    assert answers[0] != answers[1]


@each(OPTIONS)
def test_batch_answers_as_query_does(corpus, option):
    queries = [{"query": text, **OPTIONS[option]} for text in ("night runs", TEXT, "red wine")]
    answers = corpus.post("batch", queries=queries)["results"]
    assert [without(answer, "took_ms") for answer in answers] == [
        without(corpus.query(**query), "took_ms") for query in queries
    ]


@each(OPTIONS.keys() - {"recency"})  # which multiplies the fused score instead
def test_hybrid_without_vectors_ranks_as_query_does(corpus, option):
    expected = corpus.query(TEXT, **OPTIONS[option])
    answer = corpus.post("hybrid", query=TEXT, vector_hits=[], alpha=0, **OPTIONS[option])
    matching = [hit for hit in expected["hits"] if hit.get("contributions", True)]
    assert [
        without(hit, "keyword", "vector") | {"score": hit["keyword"]["score"]} for hit in answer["hits"]
    ] == [without(hit, "normalized_score") for hit in matching]
    for key in ("terms", "total", "facets"):
        assert answer.get(key) == expected.get(key)


@each(OPTIONS.keys() - KEYWORD_LEG_ONLY - {"recency"})
def test_it_binds_vector_hits_too(corpus, option):
    vector_hits = [{"id": id, "score": 1} for id in ids(DOCUMENTS)]
    options = OPTIONS[option] | {"include": []}
    fused = corpus.post("hybrid", query=TEXT, vector_hits=vector_hits, **options)["hits"]
    expected = corpus.query(TEXT, **options | {"include": ["contributions"]})["hits"]
    assert [hit["id"] for hit in fused if hit["keyword"]] == [
        hit["id"] for hit in expected if hit["contributions"]
    ]


@each(OPTIONS)
def test_the_calculator_answers_as_a_query_that_names_every_document(api, corpus, option):
    expected = corpus.query(TEXT, **{"ids": ids(DOCUMENTS)} | OPTIONS[option])
    assert without(api.score(TEXT, DOCUMENTS, **OPTIONS[option]), "took_ms") == without(expected, "took_ms")


@each(OPTIONS)
def test_evaluate_and_tune_measure_the_ranking_of_query_or_refuse_it(corpus, option):
    judgments = [{"query": TEXT, "relevant": {document["id"]: 1}} for document in DOCUMENTS]
    request = {"judgments": judgments, **OPTIONS[option]}
    if option not in MatchingSchema().fields:
        for endpoint in ("evaluate", "tune"):
            assert flaws(corpus.call(endpoint, request)).keys() == {f"/{key}" for key in OPTIONS[option]}
        return
    ranking = ids(
        corpus.query(TEXT, **without(OPTIONS[option], "top_k"))["hits"]
    )  # the metrics set the depth
    ndcgs = [1 / log2(2 + ranking.index(id)) if id in ranking else 0 for id in ids(DOCUMENTS)]
    measured = corpus.post("evaluate", **request)["queries"]
    assert [query["metrics"]["ndcg@10"] for query in measured] == pytest.approx(ndcgs)
    for judgment, ndcg in zip(judgments, ndcgs, strict=True):
        assert corpus.post("tune", **request | {"judgments": [judgment]})["baseline"] == pytest.approx(ndcg)


@each({*SHAPING, "synonyms"})
def test_sparse_vectors_refuse_it_and_skip_it_as_a_default(api, name, corpus, option):
    assert f"/{option}" in flaws(corpus.call("vectors", {"queries": [TEXT], **OPTIONS[option]}))
    configured = api.create(name, fields=["title"], defaults=OPTIONS[option])
    configured.add(*DOCUMENTS)
    assert configured.post("vectors", queries=[TEXT]) == corpus.post("vectors", queries=[TEXT])


@each(DEFAULTABLE - SHAPING - {"synonyms"})
def test_sparse_vectors_give_the_scores_of_query(corpus, option):
    hits = corpus.query(TEXT, **OPTIONS[option])["hits"]
    (query,) = corpus.post("vectors", queries=[TEXT], **OPTIONS[option])["vectors"]
    weights = dict(zip(query["indices"], query["values"], strict=True))
    products = [
        sum(
            weights.get(index, 0) * value
            for index, value in zip(vector["indices"], vector["values"], strict=True)
        )
        for vector in corpus.post("vectors", ids=ids(hits), **OPTIONS[option])["vectors"]
    ]
    assert products == pytest.approx([hit["score"] for hit in hits])


@each(DEFAULTABLE)
def test_as_a_default_it_acts_as_in_a_request_and_reaches_rerank(api, name, corpus, option):
    defaults = {key: value for key, value in OPTIONS[option].items() if key in DEFAULTABLE}
    configured = api.create(name, fields=["title"], defaults=defaults)
    configured.add(*DOCUMENTS)
    answer = configured.query(TEXT, **without(OPTIONS[option], *defaults))
    assert without(answer, "took_ms") == without(corpus.query(TEXT, **OPTIONS[option]), "took_ms")

    texts = [document["text"] for document in DOCUMENTS]
    reranked = api.ok("POST", "/v2/rerank", {"model": name, "query": TEXT, "documents": texts})["results"]
    usable = without(defaults, *NOT_IN_RERANK)
    expected = corpus.query(TEXT, ids=ids(DOCUMENTS), fields=["text"], **usable)["hits"]
    assert [(DOCUMENTS[each["index"]]["id"], each["relevance_score"]) for each in reranked] == [
        (hit["id"], hit["normalized_score"]) for hit in expected
    ]

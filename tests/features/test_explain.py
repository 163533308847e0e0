"""Why is it not found?"""

from random import Random

import pytest

from bm25_service.config import Config, Limits
from bm25_service.corpora.opening import open_catalog
from bm25_service.corpora.writing.writer import Writer
from bm25_service.features.explain.inquiry import explain
from tests.support import generators
from tests.support.api import flaws, ids
from tests.support.engine import stored

pytestmark = pytest.mark.parametrize("new_database", ["sqlite"], indirect=True)

DOCUMENTS = [
    {"id": "both", "text": "red fox", "metadata": {"tenant": "x", "source": "a"}},
    {"id": "apart", "text": "the fox is red", "metadata": {"tenant": "x", "source": "a"}},
    {"id": "titled", "text": "a fox", "fields": {"title": "Red"}, "metadata": {"tenant": "y"}},
    {"id": "tagged", "text": "the hen", "metadata": {"tenant": "x", "about": {"tags": ["Foxes"]}}},
]
CASES = [
    ("both", {}, {"ranked": "ranks 1st"}),
    ("apart", {"top_k": 1, "fields": ["text"]}, {"past_top_k": "ranks 2nd, and the query asks for 1 hit."}),
    ("gone", {}, {"no_such_id": "“gone”"}),
    ("titled", {"filter": {"tenant": "x"}}, {"filter": "filter"}),
    ("titled", {"operator": "and"}, {"operator": "within one field"}),
    ("both", {"minimum_match": 3}, {"operator": "needs 3 of"}),
    ("both", {"min_normalized_score": 0.9}, {"cut_off": "under 0.9"}),
    (
        "apart",
        {"phrases": ["fox", "red fox"], "exclude": ["hen", "is red"]},
        {"phrase": "has “red fox”.", "exclude": "holds “is red”."},
    ),
    (
        "titled",
        {"fields": ["text"]},
        {"ranked": "3rd", "missing_words": "“red”", "unsearched_field": "“red” only in the field “title”"},
    ),
    (
        "tagged",
        {"query": "the foxes"},
        {"no_terms": "no hit", "missing_words": "“foxes”", "metadata": "“about”", "stop_word": "“the”"},
    ),
    (
        "both",
        {"query": "Red", "case_sensitive": True},
        {"no_terms": "no hit", "missing_words": "“Red”", "case": "“Red”"},
    ),
    ("apart", {"group_by": "source"}, {"group": "its “source” already has 1 better hit."}),
    ("both", {"query": "foxx henn"}, {"ranked": "found", "missing_words": "lacks “henn”."}),
    ("both", {"query": "vixen", "synonyms": [["vixen", "fox"]]}, {"ranked": "found"}),
    ("both", {"query": "?"}, {"no_terms": "no word"}),
]


@pytest.fixture
def corpus(api, name):
    corpus = api.create(name, fields=["title"], analyzer={"language": "english"})
    corpus.add(*DOCUMENTS)
    return corpus


def test_each_fate_is_told_in_words(corpus):
    for id, options, expected in CASES:
        (document,) = corpus.post("explain", **{"query": "red fox", "ids": [id]} | options)["documents"]
        told = {reason["code"]: reason["detail"] for reason in document["reasons"]}
        assert list(told) == list(expected), (id, options)
        assert all(expected[code] in detail for code, detail in told.items()), told


def test_a_compound_is_held_by_its_parts_or_its_whole(api, name):
    corpus = api.create(name, analyzer={"identifiers": True})
    corpus.put(parts="real time", whole="realtime", half="real")
    documents = corpus.post("explain", query="real-time", ids=["parts", "whole", "half"])["documents"]
    assert [document["missing_words"] for document in documents] == [[], [], ["time"]]


def test_nothing_is_told_of_another_tenants_document(corpus):
    request = {"query": "fox", "ids": ["titled"], "filter": {"tenant": "x"}}
    (filtered,) = corpus.post("explain", **request)["documents"]
    assert (filtered["hit"], filtered["missing_words"]) == (None, [])
    theirs = corpus.post("explain", **request, statistics="filter")["documents"]
    corpus.post("delete", ids=["titled"])
    assert theirs == corpus.post("explain", **request, statistics="filter")["documents"]


def test_it_agrees_with_query_on_every_document(api, name):
    random, corpus = Random(0), api.create(name, fields=["title"])
    documents = [generators.document(random, str(id)) for id in range(15)]
    corpus.add(*documents)
    for _ in range(40):
        request = generators.request(random, ids(documents))
        for key in ("ids", "offset", "count", "facets", "facet_size"):
            request.pop(key, None)
        hits = {hit["id"]: hit for hit in corpus.query(**request | {"top_k": 100})["hits"]}
        for document in corpus.post("explain", **request, ids=ids(documents))["documents"]:
            code = document["reasons"][0]["code"]
            if hit := hits.get(document["id"]):
                assert document["hit"] | {"rank": document["rank"]} == hit
                assert code in ("ranked", "past_top_k")
            else:
                assert document["rank"] is None
                assert code in (
                    "filter",
                    "no_such_id",
                    "no_terms",
                    "operator",
                    "phrase",
                    "exclude",
                    "cut_off",
                    "group",
                )


def test_what_it_cannot_use_is_refused(corpus):
    assert list(flaws(corpus.call("explain", {"query": "fox"}))) == ["/ids"]
    assert list(flaws(corpus.call("explain", {"query": "fox", "ids": ["a"] * 1001}))) == ["/ids"]
    assert list(flaws(corpus.call("explain", {"query": "fox", "ids": [], "offset": 1}))) == ["/offset"]


def test_a_hit_beyond_the_reach_of_a_query_has_no_rank(tmp_path, new_database):
    catalog = open_catalog(Config(tmp_path, Limits(max_results=1), database_url=new_database()))
    catalog.create("c", {"fields": ["title"]})
    Writer(catalog).add("c", list(map(stored, DOCUMENTS)), "replace")
    with catalog.snapshot("c") as snapshot:
        (document,) = explain(snapshot.searcher, {"query": "red fox", "top_k": 1}, ["apart"])["documents"]
    assert (document.rank, document.reasons[0].code) == (None, "past_limit")

from random import Random

import pytest

from tests.oracle import ranking as oracle
from tests.oracle.filters import passes
from tests.support import generators
from tests.support.api import flaws, ids


def fuse(documents, request, vector_hits, alpha, fusion, candidates):
    """The contract's rules over the oracle's full ranking."""
    order = [each["id"] for each in documents if passes(each["metadata"], request.get("filter", {}))]
    vector = {}
    for hit in sorted(vector_hits, key=lambda hit: -hit["score"]):
        if hit["id"] in order:
            vector.setdefault(hit["id"], hit["score"])
    ranked = oracle.search(documents, request | {"top_k": len(documents)}, ["title"])["hits"]
    keyword = {hit["id"]: hit["score"] for hit in ranked if hit["rank"] <= candidates or hit["id"] in vector}
    fused, legs = {}, {}
    for name, leg, weight in (("keyword", keyword, 1 - alpha), ("vector", vector, alpha)):
        low, high = min(leg.values(), default=0), max(leg.values(), default=0)
        for rank, (id, score) in enumerate(leg.items(), 1):
            legs.setdefault(id, {"keyword": None, "vector": None})[name] = {"rank": rank, "score": score}
            share = 1 / (60 + rank) if fusion == "rrf" else (score - low) / (high - low) if high > low else 1
            if weight and (alpha or rank <= candidates):
                fused[id] = fused.get(id, 0) + weight * share
    return [
        {"id": id, "score": fused[id], **legs[id]}
        for id in sorted(fused, key=lambda id: (-fused[id], order.index(id)))
    ]


def test_fusion_follows_the_rules(api, name):
    random, corpus = Random(1), api.create(name, fields=["title"])
    documents = [generators.document(random, str(id)) for id in range(120)]
    corpus.add(*documents)
    for _ in range(60):
        request = {"query": generators.text(random, 4), "idf": random.choice(["lucene", "classic"])}
        request |= random.choice([{}, {"filter": generators.filter(random)}])
        brought = [
            {"id": str(random.randrange(130)), "score": random.randint(-3, 9) / 4}
            for _ in range(random.choice([0, 1, 30]))
        ]
        options = {
            "alpha": random.choice([0, 0.3, 0.5, 1]),
            "fusion": random.choice(["relative_score", "rrf"]),
            "candidates": random.choice([1, 5, 100]),
        }
        result = corpus.post("hybrid", **request, **options, vector_hits=brought, top_k=200, include=[])
        hits = [{key: hit[key] for key in ("id", "score", "keyword", "vector")} for hit in result["hits"]]
        assert hits == fuse(documents, request, brought, **options)
        assert result["unknown_ids"] == list(
            dict.fromkeys(hit["id"] for hit in brought if int(hit["id"]) >= 120)
        )


def test_the_only_document_with_an_error_code_is_not_buried(corpus):
    corpus.put(code="error E42", close="connection trouble", far="a hen")
    brought = [
        {"id": "close", "distance": 0.2},
        {"id": "code", "distance": 0.8},
        {"id": "far", "distance": 0.9},
    ]
    hits = corpus.post("hybrid", query="E42", vector_hits=brought)["hits"]
    assert ids(hits) == ["code", "close", "far"]
    assert (hits[1]["keyword"], hits[1]["vector"]) == (None, {"rank": 1, "score": 0.2})
    assert hits[0]["contributions"][0]["score"] == hits[0]["keyword"]["score"]


def test_what_is_excluded_does_not_come_back_through_the_vectors(corpus):
    corpus.put(draft="fox draft", final="fox")
    assert ids(
        corpus.post("hybrid", query="fox", exclude=["draft"], vector_hits=[{"id": "draft", "score": 1}])[
            "hits"
        ]
    ) == ["final"]


def test_the_widest_scores_still_scale(corpus):
    corpus.put(a="x", b="y")
    hits = corpus.post(
        "hybrid", query="", vector_hits=[{"id": "a", "score": -1e308}, {"id": "b", "score": 1e308}]
    )["hits"]
    assert [hit["score"] for hit in hits] == [0.5, 0]


@pytest.mark.parametrize(
    "second",
    [{"id": "b", "distance": 1}, {"id": "b"}, {"id": "b", "score": "1"}, {"id": "b", "score": 10**400}, "b"],
)
def test_a_bad_vector_hit_is_pointed_at(corpus, second):
    assert list(
        flaws(corpus.call("hybrid", {"query": "a", "vector_hits": [{"id": "a", "score": 1}, second]}))
    ) == ["/vector_hits/1"]


def test_with_alpha_0_vector_hits_add_nothing(corpus):
    corpus.put(both="reset password", one="password")
    result = corpus.post(
        "hybrid", query="reset password", operator="and", alpha=0, vector_hits=[{"id": "one", "score": 1}]
    )
    assert ids(result["hits"]) == ["both"]


def test_a_tenant_cannot_tell_anothers_id_from_an_unknown_one(corpus):
    corpus.add({"id": "theirs", "text": "fox", "metadata": {"tenant": "b"}})
    brought = [{"id": "theirs", "score": 1}, {"id": "unknown", "score": 1}]
    result = corpus.post(
        "hybrid", query="fox", vector_hits=brought, filter={"tenant": "a"}, statistics="filter"
    )
    assert result["unknown_ids"] == ["theirs", "unknown"]

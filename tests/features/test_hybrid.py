from random import Random

import pytest

from tests.oracle import results
from tests.oracle.fusion import fuse
from tests.support import generators
from tests.support.api import flaws, ids


def shown(result):
    return [{key: hit[key] for key in ("id", "score", "keyword", "vector")} for hit in result["hits"]]


@pytest.mark.parametrize("seed", range(3))
def test_every_page_is_cut_from_the_oracles_one_ranking(api, name, seed):
    random, corpus = Random(seed), api.create(name, fields=["title"])
    documents = [generators.document(random, str(id)) for id in range(120)]
    corpus.add(*documents)
    for _ in range(60):
        request = generators.request(random, ids(documents))
        request |= {"idf": random.choice(["lucene", "classic"]), "statistics": "corpus", "include": []}
        request |= random.choice([{}, *generators.shaping(random)[:3]])
        brought = [
            {"id": str(random.randrange(130)), "score": random.randint(-3, 9) / 4}
            for _ in range(random.choice([0, 1, 30]))
        ]
        options = {
            "alpha": random.choice([0, 0.3, 0.5, 1]),
            "fusion": random.choice(["relative_score", "rrf"]),
            "candidates": random.choice([1, 5, 100]),
        }
        expected = fuse(documents, request, brought, **options, further_fields=["title"])
        total, found = len(expected), [documents[int(id)] for id in ids(expected)]
        expected = results.grouped(expected, documents, request)
        scores = [hit["score"] for hit in expected]
        assert scores == sorted(scores, reverse=True)

        for offset, top_k in (0, 200), (random.randrange(len(expected) + 2), random.choice([0, 1, 7])):
            paged = request | {"offset": offset, "top_k": top_k, "count": True}
            result = corpus.post("hybrid", **paged, **options, vector_hits=brought)
            assert shown(result) == expected[offset : offset + top_k]
            assert result["total"] == total
            assert result.get("facets") == (results.facets(found, request) if "facets" in request else None)
        assert result["unknown_ids"] == list(
            dict.fromkeys(hit["id"] for hit in brought if int(hit["id"]) >= 120)
        )


@pytest.mark.parametrize("fusion", ["relative_score", "rrf"])
@pytest.mark.parametrize("feedback", [None, {}])
def test_pages_past_the_candidates_neither_repeat_nor_skip(corpus, fusion, feedback):
    random = Random(1)
    corpus.put(**{str(id): "fox " + generators.text(random, 40) for id in range(600)})
    brought = [{"id": str(id), "score": random.random()} for id in random.sample(range(600), 100)]
    request = {"query": "fox", "vector_hits": brought, "fusion": fusion, "feedback": feedback, "include": []}

    whole = corpus.post("hybrid", **request, top_k=1000)
    pages = [corpus.post("hybrid", **request, top_k=40, offset=offset) for offset in range(0, 600, 40)]
    assert [hit for page in pages for hit in page["hits"]] == whole["hits"]
    assert sorted(map(int, ids(whole["hits"]))) == list(range(600))
    assert whole["params"]["candidates"] == 100


def test_the_last_keyword_hit_still_gains_from_matching(corpus):
    corpus.put(a="part ZX9 in stock", b="part ZX9 is in stock", c="bolt", d="nut", e="screw")
    brought = [{"id": id, "score": score} for id, score in zip("cdeb", (0.5, 0.49, 0.48, 0.47), strict=True)]
    assert ids(corpus.post("hybrid", query="ZX9", vector_hits=brought)["hits"]) == list("acbde")


def test_a_negative_score_over_a_tiny_best_one_stays_a_number(corpus):
    corpus.put(a="rare", b="common", c="common", d="common")
    request = {"query": "rare common", "idf": "classic", "term_weights": {"rare": 1e-320}}
    hits = corpus.post("hybrid", **request, vector_hits=[])["hits"]
    assert hits[0]["score"] == 0.5
    assert hits[-1]["score"] < 0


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


def test_bare_ids_are_fused_by_their_order_under_rrf_alone(corpus):
    corpus.put(**{"a": "fox", "b": "fox hen", "7": "hen"})
    scored = [{"id": id, "score": -rank} for rank, id in enumerate([7, "gone", "b", 7])]
    expected = shown(corpus.post("hybrid", query="fox", vector_hits=scored, fusion="rrf"))
    for hit in expected:
        hit["vector"] = hit["vector"] and hit["vector"] | {"score": None}
    request = {"query": "fox", "vector_hits": ids(scored)}
    assert shown(corpus.post("hybrid", **request, fusion="rrf")) == expected
    assert "`rrf`" in flaws(corpus.call("hybrid", request))["/vector_hits"]
    mixed = {"query": "fox", "vector_hits": ["a", scored[0]], "fusion": "rrf"}
    assert list(flaws(corpus.call("hybrid", mixed))) == ["/vector_hits/1"]


def test_a_corpus_gives_defaults_for_the_fusion_which_other_endpoints_pass_over(api, corpus):
    corpus.put(a="fox", b="hen")
    request, defaults = (
        {"query": "fox", "vector_hits": ["b"]},
        {"alpha": 0.8, "fusion": "rrf", "candidates": 5},
    )
    expected = corpus.post("hybrid", **request, **defaults)
    assert corpus.change(defaults=defaults)["defaults"] == defaults
    result = corpus.post("hybrid", **request)
    assert (result["hits"], result["params"]) == (expected["hits"], expected["params"])
    assert ids(corpus.post("hybrid", **request, alpha=0)["hits"]) == corpus.find("fox") == ["a"]
    assert api.ok("POST", "/v2/rerank", {"model": corpus.name, "query": "fox", "documents": ["fox"]})[
        "results"
    ]
    assert list(flaws(corpus.call("query", {"query": "fox", "alpha": 0.5}))) == ["/alpha"]

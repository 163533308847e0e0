"""Judgments that bring vector hits, and the intervals of gains."""

from math import log2
from random import Random
from statistics import fmean

import pytest

from tests.support import generators
from tests.support.api import flaws, ids

# A study never reads the store, so one kind is enough.
pytestmark = pytest.mark.parametrize("new_database", ["sqlite"], indirect=True)

NDCG = "ndcg@10"
TOPICS = range(25)


def scored(ranked):
    return [{"id": id, "score": -rank} for rank, id in enumerate(ranked)]


def topics(corpus, relevant):
    """Keywords find `word`, the vectors put `meaning` first, and both have `other` second."""
    texts = {"word": "t{0} t{0}", "other": "t{0} pad", "meaning": "pad"}
    corpus.put(**{f"{kind}{n}": text.format(n) for kind, text in texts.items() for n in TOPICS})
    return [
        {
            "query": f"t{n}",
            "relevant": {f"{relevant}{n}": 1},
            "vector_hits": scored([f"meaning{n}", f"other{n}", f"meaning{(n + 1) % len(TOPICS)}"]),
        }
        for n in TOPICS
    ]


@pytest.mark.parametrize(
    "options", [{}, {"alpha": 0.8, "fusion": "rrf", "candidates": 3, "exclude": ["fox"]}]
)
def test_evaluate_measures_the_rankings_of_hybrid_and_of_each_leg(corpus, options):
    random = Random(1)
    corpus.put(**{str(id): generators.text(random, 20) for id in range(30)})
    judgments = [
        {
            "query": generators.text(random, 4),
            "relevant": {str(random.randrange(30)): 1},
            "vector_hits": scored(map(str, random.sample(range(35), 12))),
        }
        for _ in range(12)
    ]
    result = corpus.post("evaluate", judgments=judgments, **options)
    for ranking, change in {"metrics": {}, "keyword": {"alpha": 0}, "vector": {"alpha": 1}}.items():
        expected = []
        for judgment in judgments:
            request = {"query": judgment["query"], "vector_hits": judgment["vector_hits"], "include": []}
            hits = corpus.post("hybrid", **request, **options | change)["hits"]
            expected.append(
                sum(1 / log2(1 + hit["rank"]) for hit in hits if hit["id"] in judgment["relevant"])
            )
        assert [query[ranking][NDCG] for query in result["queries"]] == pytest.approx(expected)
        assert result[ranking][NDCG] == pytest.approx(fmean(expected))
    for leg in ("keyword", "vector"):
        assert result["gain_over"][leg]["mean"] == pytest.approx(result["metrics"][NDCG] - result[leg][NDCG])


def test_an_ignored_document_is_no_vector_hit(corpus):
    judgment = topics(corpus, "other")[0] | {"ignore": ["meaning0"]}
    assert corpus.post("evaluate", judgments=[judgment])["vector"][NDCG] == 1


@pytest.mark.parametrize(("relevant", "side"), [("word", -1), ("meaning", 1)])
def test_tune_moves_alpha_to_the_leg_that_is_right_and_stores_it(corpus, relevant, side):
    judgments = topics(corpus, relevant)
    result = corpus.post("tune", judgments=judgments, apply=True)
    assert (result["verdict"], result["cross_validated"]) == ("improved", 1)
    assert side * (result["best"]["alpha"] - 0.5) > 0
    assert result["gain"]["mean"] == pytest.approx(1 - result["baseline"])
    hits = corpus.post("hybrid", query="t0", vector_hits=judgments[0]["vector_hits"])["hits"]
    assert hits[0]["id"] == f"{relevant}0"
    for point in result["fusion_grid"][::5] + result["grid"][::27]:
        figure = point.pop(NDCG)
        assert corpus.post("evaluate", judgments=judgments, **point)["metrics"][NDCG] == pytest.approx(figure)


def test_bare_ids_are_tuned_under_rrf(corpus):
    judgments = [each | {"vector_hits": ids(each["vector_hits"])} for each in topics(corpus, "meaning")]
    result = corpus.post("tune", judgments=judgments)
    assert result["verdict"] == "improved"
    assert {point["fusion"] for point in [result["best"], *result["fusion_grid"]]} == {"rrf"}
    for endpoint in ("evaluate", "tune"):
        refusal = corpus.call(endpoint, {"judgments": judgments, "fusion": "relative_score"})
        assert list(flaws(refusal)) == ["/judgments/0/vector_hits"]


@pytest.mark.parametrize("endpoint", ["evaluate", "tune"])
def test_alpha_without_vector_hits_is_refused(corpus, endpoint):
    request = {"judgments": [{"query": "a", "relevant": {"a": 1}}], "alpha": 0.3}
    assert list(flaws(corpus.call(endpoint, request))) == ["/alpha"]


def test_given_settings_are_compared_with_the_corpus_defaults(corpus):
    judgments = topics(corpus, "word")
    plain = corpus.post("evaluate", judgments=judgments)
    assert "defaults" not in plain["gain_over"]
    gain = corpus.post("evaluate", judgments=judgments, alpha=0)["gain_over"]["defaults"]
    assert gain["mean"] == pytest.approx(1 - plain["metrics"][NDCG])
    assert gain["low"] > 0

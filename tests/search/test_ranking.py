import json
from pathlib import Path

import pytest

from tests.support.api import flaws, ids

# Small inputs that other BM25 tools got wrong for their users.
CASES = json.loads((Path(__file__).parents[1] / "data" / "ranking.json").read_text(encoding="utf-8"))
each_case = pytest.mark.parametrize("case", CASES, ids=[case["name"] for case in CASES])


def assert_hits(hits, case):
    assert ids(hits) == [str(hit["position"]) for hit in case["hits"]]
    assert [hit["score"] for hit in hits] == pytest.approx([hit["score"] for hit in case["hits"]], abs=1e-9)


@each_case
def test_case_through_a_corpus(corpus, case):
    corpus.add(*({"id": position, "text": text} for position, text in enumerate(case["documents"])))
    assert_hits(corpus.query(**case["request"])["hits"], case)


@each_case
def test_case_through_the_calculator(api, case):
    hits = api.score(documents=case["documents"], **case["request"])["hits"]
    assert len(hits) == len(case["documents"])
    assert all(hit["score"] == 0 for hit in hits if not hit["contributions"])
    assert_hits([hit for hit in hits if hit["contributions"]], case)


def test_tf_weight_saturates_as_the_textbook_says(api):
    documents = [" ".join(["word"] * tf + ["pad"] * (20 - tf)) for tf in (1, 2, 3, 5, 10, 20)]
    weights = [hit["contributions"][0]["tf_weight"] for hit in reversed(api.score("word", documents)["hits"])]
    assert weights == pytest.approx([1.000, 1.375, 1.571, 1.774, 1.964, 2.075], abs=5e-4)


def test_a_result_has_its_full_shape(corpus):
    first, second, third = CASES[0]["documents"]
    corpus.put(d1=first, d2=second, d3=third)
    result = corpus.query("reset password zeppelin", top_k=1)

    def near(number):
        return pytest.approx(number, abs=1e-4)

    assert result["hits"] == [
        {
            "rank": 1,
            "id": "d1",
            "score": near(1.6161),
            "normalized_score": near(1.6161 / (2.2 * (0.9808 + 0.4700 + 2.0794))),
            "text": first,
            "metadata": {},
            "length": 8,
            "contributions": [
                {
                    "term": "reset",
                    "tf": 1,
                    "idf": near(0.9808),
                    "tf_weight": near(1.1139),
                    "score": near(1.0926),
                },
                {
                    "term": "password",
                    "tf": 1,
                    "idf": near(0.4700),
                    "tf_weight": near(1.1139),
                    "score": near(0.5235),
                },
            ],
        }
    ]
    assert [(term["term"], term["df"], term["weight"]) for term in result["terms"]] == [
        ("reset", 1, 1),
        ("password", 2, 1),
        ("zeppelin", 0, 1),
    ]
    assert result["stats"] == {"documents": 3, "avgdl": 32 / 3}
    assert corpus.query("reset password zeppelin", **result["params"])["hits"] == result["hits"]


def test_include_chooses_what_hits_carry(corpus):
    corpus.put(a="fox")
    always = {"rank", "id", "score", "normalized_score", "length"}
    assert set(corpus.query("fox", include=[])["hits"][0]) == always
    assert set(corpus.query("fox", include=["text"])["hits"][0]) == always | {"text"}


def test_offset_pages_through_the_ranking(corpus):
    corpus.add(*(f"fox {'pad ' * count}" for count in range(25)))
    everything = corpus.query("fox", top_k=25)["hits"]
    assert corpus.query("fox", offset=20)["hits"] == everything[20:]
    assert corpus.query("fox")["hits"] == everything[:10]


def test_ids_are_all_ranked_whether_they_match_or_not(corpus):
    corpus.put(**{f"d{number}": "fox" for number in range(12)}, other="wolf")
    assert corpus.find("fox hen", ids=["other", "d3", "unknown"], operator="and") == ["d3", "other"]
    assert len(corpus.find("fox", ids=[f"d{number}" for number in range(12)])) == 12
    assert corpus.find("fox", ids=[]) == []


def test_a_replacement_counts_as_a_new_write_among_ties(corpus):
    corpus.put(a="fox", b="fox")
    corpus.put(a="fox")
    assert corpus.find("fox") == ["b", "a"]


def test_a_batch_gives_what_its_queries_give_alone(corpus):
    corpus.put(a="red fox", b="grey wolf")
    queries = [{"query": "fox"}, {"query": "wolf fox", "k1": 0, "include": []}]
    results = corpus.post("batch", queries=queries)["results"]
    assert [result["hits"] for result in results] == [corpus.query(**query)["hits"] for query in queries]


def test_alike_queries_of_a_batch_keep_their_own_results(corpus):
    corpus.put(**{"line\nbreak": "red fox", "ÿ": "grey wolf", "c": "red wolf"})
    for options in ({}, {"include": []}, {"top_k": 400}, {"operator": "and"}, {"phrases": ["red"]}):
        queries = [{"query": text, **options} for text in ("fox", "", "red wolf", "nothing", "wolf")]
        results = corpus.post("batch", queries=queries)["results"]
        alone = [corpus.query(**query) for query in queries]
        assert [each | {"took_ms": 0} for each in results] == [each | {"took_ms": 0} for each in alone]
        assert results[0]["hits"][0]["id"] == "line\nbreak"


def test_filters_of_a_batch_that_python_finds_equal_stay_apart(corpus):
    corpus.add(*({"id": str(value), "text": "fox", "metadata": {"n": value}} for value in (1, True)))
    results = corpus.post("batch", queries=[{"query": "fox", "filter": {"n": value}} for value in (1, True)])
    assert [[hit["id"] for hit in each["hits"]] for each in results["results"]] == [["1"], ["True"]]


def test_too_many_terms_are_blamed_on_their_query_among_alike_ones(corpus):
    texts = ["a", "b", " ".join(map(str, range(5000))), "c"]
    assert list(flaws(corpus.call("batch", {"queries": [{"query": text} for text in texts]}))) == [
        "/queries/2/query"
    ]


def test_a_bad_query_in_a_batch_is_pointed_at(corpus):
    for bad, pointer in (({"k1": -1}, "/queries/1/k1"), ({"filter": {"$no": 1}}, "/queries/1/filter/$no")):
        assert pointer in flaws(corpus.call("batch", {"queries": [{"query": "a"}, {"query": "b", **bad}]}))


def test_the_calculator_takes_an_analyzer_fields_and_a_filter(api):
    documents = [
        {"text": "a dog", "fields": {"title": "Cats"}, "metadata": {"ok": True}},
        {"text": "a cat", "metadata": {"ok": False}},
    ]
    (hit,) = api.score("cat", documents, analyzer={"language": "english"}, filter={"ok": True})["hits"]
    assert (hit["id"], hit["contributions"][0]["tf_by_field"]) == ("0", {"text": 0, "title": 1})


def test_analyze_gives_terms_and_offsets(corpus):
    assert corpus.post("analyze", text="Straße, 北")["tokens"] == [
        {"term": "strasse", "start": 0, "end": 6},
        {"term": "北", "start": 8, "end": 9},
    ]
    assert corpus.post("analyze", text="Straße", case_sensitive=True)["tokens"][0]["term"] == "Straße"

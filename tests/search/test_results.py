"""Groups, context, facets and recency in worked cases. `test_pruning` holds them to the oracle."""

from datetime import UTC, datetime

import pytest

from tests.support.api import flaws, ids


def add(corpus, *metadata, text="fox"):
    corpus.add(*({"id": str(id), "text": text, "metadata": each} for id, each in enumerate(metadata)))


def test_only_documents_with_one_equal_scalar_share_a_group(corpus):
    values = [1, 1.0, True, "1", [1], [1], None, None, {"x": 1}, {"x": 1}, "2024-05-01", "2024-05-01"]
    add(corpus, *({"k": value} for value in values), {}, {})
    assert corpus.find("fox", group_by="k", top_k=20) == [str(id) for id in range(14) if id not in (1, 11)]


def test_a_list_with_the_value_of_a_full_group_is_still_found_after_it(corpus):
    add(corpus, *[{"k": "a"}] * 50, {"k": ["a"]}, {"k": "b"})
    result = corpus.query("fox", group_by="k", top_k=2, offset=1, count=True)
    assert [(hit["rank"], hit["id"]) for hit in result["hits"]] == [(2, "50"), (3, "51")]
    assert result["total"] == 52


def test_facets_count_each_element_of_a_list_once_and_sort_ties_by_value(corpus):
    add(corpus, {"k": ["b", "b", "a\n", "a ", 10, 9.5, True, None]}, {"k": "b"}, {"k": 2**63 + 1})
    expected = [("b", 2), (True, 1), (9.5, 1), (10, 1), (2**63 + 1, 1), ("a\n", 1), ("a ", 1)]
    for answer in (
        corpus.query("fox", facets=["k", "no"], top_k=1),
        corpus.post("fetch", facets=["k", "no"], limit=1),
    ):
        assert [(each["value"], each["count"]) for each in answer["facets"]["k"]] == expected
        assert answer["facets"]["no"] == []
    page = corpus.post("fetch", ids=["1", "2"], facets=["k"], facet_size=1)
    assert page["facets"] == {"k": [{"value": 2**63 + 1, "count": 1}]}


def test_context_is_what_fetch_gives_within_the_filter(corpus):
    add(corpus, *({"source": "s", "position": 4 - id, "tenant": id == 1} for id in range(5)))
    (hit,) = corpus.query("", ids=["2"], context={"before": 2, "after": 2}, filter={"tenant": False})["hits"]
    assert (ids(hit["before"]), ids(hit["after"])) == (["4", "3"], ["0"])
    assert hit["after"] == corpus.post("fetch", ids=["0"])["documents"]


def test_too_much_context_is_refused_but_only_what_the_filter_allows_counts(corpus):
    add(corpus, *({"source": "s", "position": int(id > 0), "n": id} for id in range(1002)))
    request = {"query": "fox", "top_k": 1, "context": {}}
    assert "BM25_MAX_CONTEXT" in flaws(corpus.call("query", request))["/context"]
    assert len(corpus.query(**request, filter={"n": {"$lt": 3}})["hits"][0]["after"]) == 2


def test_recency_halves_with_each_half_life_and_contributions_still_add_up(corpus):
    now = datetime(2025, 1, 21, tzinfo=UTC)
    dates = ["no date", "2025-01-01", now.timestamp() - 10 * 86400, "2025-01-21T02:00+02:00", "2030-01-01"]
    add(corpus, *({"updated": date} for date in dates), text="red fox")
    plain = corpus.query("red fox")["hits"][0]
    recency = {"key": "updated", "half_life_days": 10, "weight": 0.5, "now": now.isoformat()}
    hits = corpus.query("red fox", recency=recency)["hits"]
    assert [(hit["id"], hit["recency"]) for hit in hits] == [
        ("3", 1),
        ("4", 1),
        ("2", 0.75),
        ("1", 0.625),
        ("0", 0.5),
    ]
    for hit in hits:
        assert hit["score"] == sum(each["score"] for each in hit["contributions"])
        assert hit["normalized_score"] == pytest.approx(plain["normalized_score"] * hit["recency"])

    fused = corpus.post("hybrid", query="red fox", vector_hits=[], recency=recency)["hits"][-1]
    assert (fused["id"], fused["score"], fused["recency"]) == ("0", 0.25, 0.5)
    assert (fused["keyword"]["score"], fused["contributions"]) == (plain["score"], plain["contributions"])


def test_params_show_the_present_and_give_the_same_answer_when_sent_again(corpus):
    add(corpus, {"updated": "2020-01-01"})
    corpus.change(defaults={"recency": {"key": "updated"}})
    started = datetime.now(UTC).replace(microsecond=0)
    result = corpus.query("fox")
    assert started <= datetime.fromisoformat(result["params"]["recency"]["now"]) <= datetime.now(UTC)
    assert corpus.query("fox", **result["params"])["hits"] == result["hits"]
    assert "recency" not in corpus.query("fox", recency=None)["hits"][0]


def test_keys_that_cannot_be_used_are_refused(corpus):
    for pointer, keys in [
        ("/group_size", {"group_size": 2}),
        ("/group_size", {"group_by": "k", "group_size": 10_001}),
        ("/group_by", {"group_by": "." * 1025}),
        ("/facet_size", {"facet_size": 2}),
        ("/facet_size", {"facets": ["k"], "facet_size": 10**30}),
        ("/facets", {"facets": ["k"] * 33}),
        ("/context/before", {"context": {"before": -1}}),
        ("/recency/key", {"recency": {}}),
        ("/recency/now", {"recency": {"key": "k", "now": "today"}}),
        ("/recency/half_life_days", {"recency": {"key": "k", "half_life_days": 0}}),
    ]:
        assert list(flaws(corpus.call("query", {"query": "fox", **keys}))) == [pointer]
    assert list(flaws(corpus.call("fetch", {"facet_size": 2}))) == ["/facet_size"]

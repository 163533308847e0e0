"""Examples of what the property tests cover at random."""

import pytest


@pytest.fixture
def titled(api, name):
    corpus = api.create(name, fields=["title"])
    corpus.add(
        {"id": "together", "text": "the red fox runs"},
        {"id": "apart", "text": "a fox that is red"},
        {"id": "across", "text": "fox dens", "fields": {"title": "All red"}},
        {"id": "one", "text": "red wine"},
    )
    return corpus


@pytest.mark.parametrize(
    ("options", "found"),
    [
        ({}, {"together", "apart", "across", "one"}),
        ({"minimum_match": 2}, {"together", "apart", "across"}),
        ({"operator": "and_cross"}, {"together", "apart", "across"}),
        ({"operator": "and"}, {"together", "apart"}),
        ({"phrases": ["Red fox"]}, {"together"}),
        ({"exclude": ["red fox", "wine"]}, {"apart", "across"}),
        ({"fields": ["title"]}, {"across"}),
    ],
)
def test_options_narrow_the_hits(titled, options, found):
    result = titled.query("red fox", count=True, **options)
    assert ({hit["id"] for hit in result["hits"]}, result["total"]) == (found, len(found))


def test_and_counts_chinese_characters_but_not_their_pairs(corpus):
    corpus.put(both="北京明天的天气", one="北京")
    assert corpus.find("北京天气", operator="and") == ["both"]


def test_phrases_tell_identifiers_apart_and_read_through_them(api, name):
    corpus = api.create(name, analyzer={"identifiers": True})
    corpus.put(plus="learn C++ today", plain="learn C today")
    assert corpus.find("learn", phrases=["C++ today"]) == ["plus"]
    assert corpus.find("learn", exclude=["C++"]) == ["plain"]
    assert len(corpus.find("learn", phrases=["c today"])) == 2


def test_a_tenant_gets_the_scores_of_a_corpus_of_its_own(api, corpus):
    tenant_documents = [
        {"id": id, "text": text, "metadata": {"tenant": "a"}}
        for id, text in (("1", "red fox"), ("2", "fox den fox"))
    ]
    corpus.add({"text": "secret red red plans", "metadata": {"tenant": "b"}}, *tenant_documents)
    shared = corpus.query("red fox secret", filter={"tenant": "a"}, statistics="filter")
    alone = api.score("red fox secret", tenant_documents)
    assert [shared[key] for key in ("hits", "terms", "stats")] == [
        alone[key] for key in ("hits", "terms", "stats")
    ]


def test_a_cut_off_equal_to_a_shown_score_keeps_that_hit(titled):
    for count, hit in enumerate(titled.query("red fox runs")["hits"], 1):
        assert len(titled.find("red fox runs", min_normalized_score=hit["normalized_score"])) == count

"""A group of synonyms is scored as one term."""

import pytest
from hypothesis import given, settings

from bm25_service.analysis.analyzer import Analyzer
from bm25_service.errors import InvalidRequestError
from bm25_service.features.batch import search_all
from tests.oracle import ranking
from tests.search.test_typos import ENGLISH, documents_of, search
from tests.search.test_words import VOCABULARIES
from tests.support import generators
from tests.support.api import flaws, ids
from tests.support.engine import catalog_in, comparable, searcher_of, split_and_thinned
from tests.support.generators import randoms

GROUPS = [["k8s", "Kubernetes"], ["fk", "foreign key"], ["POS", "point of sale"]]


def test_single_words_score_as_if_the_corpus_used_only_one():
    texts = ["k8s and kubernetes", "kubernetes pods run here", "pods", "other"]
    answer = search(texts, "k8s pods kubernetes", synonyms=GROUPS)
    assert answer["terms"][0].pop("synonyms") == GROUPS[0]
    alike = search([text.replace("kubernetes", "k8s") for text in texts], "k8s pods k8s")
    assert answer["terms"] == alike["terms"]
    assert [hit["contributions"] for hit in answer["hits"]] == [hit["contributions"] for hit in alike["hits"]]


@pytest.mark.parametrize(("query", "name"), [("fk", "fk"), ("Foreign keys", "foreign key")])
def test_several_words_count_and_are_marked_where_they_stand_side_by_side(query, name):
    texts = ["key FK, or foreign keys", "a foreign car's key"]
    answer = search(texts, query, synonyms=GROUPS, include=["contributions", "highlights"], count=True)
    (term,), (hit,) = answer["terms"], answer["hits"]
    assert (term["term"], term["df"], answer["total"]) == (name, 1, 1)
    assert [(each["term"], each["tf"]) for each in hit["contributions"]] == [(name, 2)]
    matches = hit["highlights"]["text"]["matches"]
    assert [(each["term"], texts[0][each["start"] : each["end"]]) for each in matches] == [
        (name, "FK"),
        (name, "foreign keys"),
    ]


def test_a_member_keeps_its_stop_words_but_a_stop_word_alone_is_none():
    answer = search(["POS", "sale"], "the point of sale", synonyms=GROUPS)
    assert (ids(answer["hits"]), answer["dropped"]) == (["0"], ["the"])
    groups = [["IT", "computing"]]
    assert search(["computing"], "does it work", synonyms=groups)["hits"] == []
    assert search(["computing"], "does IT work", synonyms=groups)["hits"]


def test_a_word_in_two_groups_finds_both_but_does_not_join_them():
    groups = [["bank", "shore"], ["bank", "lender"]]
    assert ids(search(["shore", "lender"], "bank", synonyms=groups)["hits"]) == ["0", "1"]
    assert ids(search(["shore", "lender"], "shore", synonyms=groups)["hits"]) == ["0"]


def test_a_group_shares_its_name_with_no_other_term():
    code, groups = Analyzer(identifiers=True), [["c", "clang"], ["wifi", "Wi-Fi"]]
    answer = search(["c", "wifi"], "C++ c wifi wify", code, synonyms=groups, typos=True)
    assert [each["term"] for each in answer["terms"]] == ["c++", "c", "wifi"]


def test_feedback_adds_no_member_again():
    feedback = {"documents": 1, "terms": 5, "weight": 0.5}
    answer = search(["kubernetes pods", "other"], "k8s", synonyms=GROUPS, feedback=feedback)
    assert [each["term"] for each in answer["terms"]] == ["k8s", "pod"]


@pytest.mark.parametrize("hubs", ["a", "ab"])
def test_words_with_too_many_synonyms_are_refused(hubs):
    groups = [[hub, *(f"{hub}{number}" for number in range(4200 // len(hubs)))] for hub in hubs]
    with pytest.raises(InvalidRequestError, match="BM25_MAX_QUERY_TERMS"):
        search(["a"], "a b", Analyzer(), synonyms=groups)


def test_a_long_list_in_defaults_changes_at_once_and_is_not_echoed(api, name):
    groups = [[f"word{number}", f"other{number} thing"] for number in range(5000)]
    corpus = api.create(name, defaults={"synonyms": groups})
    corpus.put(a="other7 thing", b="crème")
    answer = corpus.query("word7")
    assert (ids(answer["hits"]), "synonyms" in answer["params"]) == (["a"], False)
    assert corpus.query("word7", synonyms=[])["hits"] == []

    groups[7][1] = "crème"
    changed = api.ok("PATCH", f"/v1/corpora/{name}", {"defaults": {"synonyms": groups}})
    assert changed["defaults"] == {"synonyms": groups}
    assert all(ids(corpus.query("word7")["hits"]) == ["b"] for _ in range(6))

    assert list(flaws(corpus.call("vectors", {"queries": ["word7"], "synonyms": groups[:1]}))) == [
        "/synonyms"
    ]
    skipped = corpus.post("vectors", queries=["word7"])
    assert skipped == corpus.post("vectors", queries=["word7"], synonyms=[])
    assert len(skipped["vectors"][0]["indices"]) == 1


def test_a_long_list_is_read_and_analysed_once(tmp_path):
    catalog = catalog_in(tmp_path)
    catalog.create("c", {"defaults": {"synonyms": GROUPS * 100}})
    assert catalog.record("c").settings is catalog.record("c").settings
    first, second = (catalog.settings("c").defaults["synonyms"].thesaurus(ENGLISH, False) for _ in range(2))
    assert first is second


def test_texts_of_a_batch_name_a_group_each_by_its_own_word():
    searcher = searcher_of(documents_of(["fk", "foreign key", "point of sale"]), ENGLISH)
    requests = [{"query": text, "synonyms": GROUPS} for text in ("pos", "foreign key", "fk", "sale")]
    assert list(map(comparable, search_all(searcher, requests))) == [
        comparable(searcher.search(request)) for request in requests
    ]


@settings(max_examples=100)
@given(random=randoms)
def test_results_are_those_of_the_oracle_whatever_the_segments(random):
    analyzer, vocabulary, joiners = random.choice([*VOCABULARIES, ({}, "a b c A 北 京", ["", " "])])

    def text(most):
        pieces = random.choices(vocabulary.split(), k=random.randint(1, most))
        return "".join(random.choice([" ", random.choice(joiners)]) + piece for piece in pieces)

    written = [
        generators.document(random, str(id)) | {"text": text(9), "fields": {"title": text(3)}}
        for id in range(16)
    ]
    searcher, live = split_and_thinned(random, written, Analyzer(**analyzer), deletes=3)
    for _ in range(4):
        groups = [[text(2), text(1), text(3)] for _ in range(2)]
        request = generators.request(random) | {
            "query": text(3) + random.choice(groups[0]),
            "synonyms": groups,
        }
        options = {
            "stopwords": [text(2)],
            "term_weights": {text(2): 3},
            "operator": "and",
            "minimum_match": 2,
        }
        request |= {key: value for key, value in options.items() if random.random() < 0.25}
        assert comparable(searcher.search(request)) == ranking.search(live, request, ["title"], **analyzer)

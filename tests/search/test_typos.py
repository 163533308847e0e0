"""A word that no document holds is replaced by the nearest words that some do."""

from pathlib import Path

import pytest
from hypothesis import given, settings

from bm25_service.analysis.analyzer import Analyzer
from bm25_service.budget import Budget, Deferred, on_event_loop
from bm25_service.config import Config, Limits
from bm25_service.features import calculator
from bm25_service.features.rerank import rerank
from tests.oracle import ranking
from tests.support import generators
from tests.support.engine import as_sent, comparable, searcher_of, split_and_thinned, stored
from tests.support.generators import randoms

ENGLISH = Analyzer("english")


def documents_of(texts):
    return [{"id": str(id), "text": text, "metadata": {"n": id}} for id, text in enumerate(texts)]


def search(texts, query, analyzer=ENGLISH, **options):
    return as_sent(searcher_of(documents_of(texts), analyzer).search({"query": query, **options}))


def terms(*arguments, **options):
    return [(each["term"], each.get("from")) for each in search(*arguments, **options)["terms"]]


def test_the_three_most_frequent_of_the_nearest_share_seven_tenths_of_the_weight():
    texts = ["cart card care cars", "cart card cares", "cart carted"]
    answer = search(texts, "Carx", term_weights={"carx": 2})
    assert [(each["term"], each["from"], each["weight"]) for each in answer["terms"]] == [
        ("cart", "Carx", pytest.approx(1.4 * 3 / 7)),
        ("card", "Carx", pytest.approx(1.4 * 2 / 7)),
        ("care", "Carx", pytest.approx(1.4 * 2 / 7)),
    ]


@pytest.mark.parametrize(
    ("word", "repair"),
    [
        ("pasword", "password"),
        ("apssword", "password"),
        ("apsswodr", "password"),  # two edits, from eight letters
        ("pasword1", None),
        ("paswodr", None),
        ("passw", "password"),
        ("pas", None),
        ("мосвка", "москва"),
        ("ข้าวผัก", None),
    ],
)
def test_which_words_are_repaired(word, repair):
    found = terms(["password москва ข้าวผัด"], word)
    assert [term for term, source in found if source] == ([repair] if repair else [])


def test_a_language_turns_it_on_and_case_sensitive_turns_it_off():
    for analyzer, options, is_on in [
        (ENGLISH, {}, True),
        (ENGLISH, {"typos": False}, False),
        (ENGLISH, {"typos": True, "case_sensitive": True}, False),
        (Analyzer(), {}, False),
        (Analyzer(), {"typos": True}, True),
    ]:
        answer = search(["password"], "pasword", analyzer, **options)
        assert (bool(answer["hits"]), answer["params"]["typos"]) == (is_on, is_on)
        assert answer["params"]["count_repeats"] == (analyzer == ENGLISH)


def test_a_repaired_match_shows_as_a_weaker_one_and_is_highlighted():
    (right,), (repaired,) = (
        search(["a password", "other"], word, include=["highlights"])["hits"]
        for word in ("password", "pasword")
    )
    assert repaired["normalized_score"] == pytest.approx(0.7 * right["normalized_score"])
    assert repaired["highlights"] == right["highlights"]


def test_feedback_keeps_the_repair_and_its_ceiling():
    feedback = {"documents": 1, "terms": 1, "weight": 0.5}
    answer = search(["password reset", "other"], "pasword", feedback=feedback)
    repair, added = answer["terms"]
    assert (repair["from"], repair["weight"], added["term"], added["weight"]) == (
        "pasword",
        0.35,
        "reset",
        0.35,
    )
    ceiling = 2.2 * (0.5 * repair["idf"] + 0.35 * added["idf"])
    assert answer["hits"][0]["normalized_score"] == pytest.approx(answer["hits"][0]["score"] / ceiling)


def test_a_mistyped_stop_word_is_dropped_unless_nothing_is_left():
    answer = search(["which password", "password"], "whcih password", operator="and")
    assert (len(answer["hits"]), len(answer["terms"]), answer["dropped"]) == (2, 1, ["whcih"])
    assert terms(["which password"], "whcih") == [("whcih", None)]
    assert terms(["witch password"], "with") == [("with", None)]


def test_phrases_exclusions_and_synonyms_are_not_repaired():
    assert search(["password"], "password", phrases=["pasword"])["hits"] == []
    assert search(["password"], "password", exclude=["pasword"])["hits"]
    assert search(["password"], "pasword", synonyms=[["pasword", "pin"]])["hits"] == []


def test_a_compound_of_known_parts_is_no_typo():
    code = Analyzer("english", identifiers=True)
    assert not any(source for _, source in terms(["re sign", "resin"], "re-sign", code))
    assert ("maxretrycount", "maxRetryCuont") in terms(["max_retry_count"], "maxRetryCuont", code)


@pytest.mark.parametrize(
    ("analyzer", "word", "texts"),
    [
        (Analyzer("english", identifiers=True), "JavaScript", ["javascript", "lava"]),
        (Analyzer("english", identifiers=True), "data-base", ["database", "date case"]),
        (Analyzer("persian"), "نرم افزار", ["نرمافزار", "ابزار افزای"]),
    ],
)
def test_the_parts_of_a_known_whole_are_no_typos(analyzer, word, texts):
    answer = search(texts, word, analyzer)
    assert [hit["id"] for hit in answer["hits"]] == ["0"]
    assert not any("from" in each for each in answer["terms"])


@pytest.mark.parametrize("identifiers", [False, True])
def test_a_word_with_a_digit_is_no_typo_however_it_is_cut(identifiers):
    analyzer, texts = Analyzer("english", identifiers=identifiers), ["face", "password"]
    assert search(texts, "3facb9 pasword1", analyzer)["hits"] == []
    assert ("password", "pasword") in terms(texts, "pasword_v2", analyzer)


@pytest.mark.parametrize("statistics", ["corpus", "filter"])
def test_a_document_outside_the_filter_lends_no_word(statistics):
    assert terms(["secret", "secrets", "other"], "secrex", filter={"n": 2}, statistics=statistics) == [
        ("secrex", None)
    ]
    assert terms(["secret", "secretly"], "secrex", filter={"n": 1}, statistics=statistics) == [
        ("secrex", None)
    ]


def test_rerank_repairs_from_the_corpus_but_not_a_word_that_a_text_holds():
    corpus = searcher_of(documents_of(["password", "other"]), ENGLISH)
    for texts, expected in [(["other", "password"], "password"), (["password", "pasword"], "pasword")]:
        first, second = rerank("pasword", texts, 2, corpus, corpus.config)
        assert (first["index"], first["contributions"][0].term, second["relevance_score"]) == (1, expected, 0)


def test_only_the_first_unknown_words_are_repaired():
    rows, config = list(map(stored, documents_of(["password reset"]))), Config(Path(), Limits(max_typos=1))
    answer = comparable(calculator.score(rows, ENGLISH, {"query": "pasword reest"}, config))
    assert [each["df"] for each in answer["terms"]] == [1, 0]


def test_many_completions_are_read_off_the_event_loop():
    searcher = searcher_of(documents_of([" ".join(f"item{n:03}" for n in range(900)), "item777"]), Analyzer())
    request = {"query": "item", "typos": True}
    assert [each.term for each in searcher.search(request)["terms"]] == ["item777", "item000", "item001"]
    searcher.budget = Budget(Limits())
    token = on_event_loop.set(True)
    try:
        with pytest.raises(Deferred):
            searcher.search(request)
    finally:
        on_event_loop.reset(token)


ALPHABETS = [
    ({}, "abé𐐨"),
    ({}, "abA中"),
    ({"language": "english"}, ["a", "b", "c", "s", "ed"]),
    ({"language": "portuguese", "fold_accents": True}, ["am", "a", "ã", "ção", "cao", "ções"]),
    ({"language": "english", "identifiers": True}, ["ab", "a", "b", "Ba", "s", "_", "1"]),
]


@settings(max_examples=80)
@given(random=randoms)
def test_results_are_those_of_the_oracle_whatever_the_segments(random):
    analyzer, alphabet = random.choice(ALPHABETS)

    def text(most):
        sizes = random.choices([3, 4, 4, 5, 8, 9], k=random.randint(1, most))
        return " ".join("".join(random.choices(alphabet, k=size)) for size in sizes)

    written = [
        generators.document(random, str(id)) | {"text": text(8), "fields": {"title": text(2)}}
        for id in range(20)
    ]
    searcher, live = split_and_thinned(random, written, Analyzer(**analyzer), deletes=5)
    for _ in range(4):
        request = generators.request(random) | {"query": text(3), "typos": True}
        options = {"stopwords": live[0]["text"].split(), "operator": "and_cross", "minimum_match": 2}
        request |= {key: value for key, value in options.items() if random.random() < 0.25}
        assert comparable(searcher.search(request)) == ranking.search(live, request, ["title"], **analyzer)

import json

import pytest

from bm25_service.search.query.stopword_lists import LISTS


def dropped(api, query, language="english", **options):
    return api.score(query, [], analyzer={"language": language}, **options)["dropped"]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("what is the vitamin d dose", ["what", "is", "the"]),
        ("R&D budget", []),
        ("T cells", []),
        ("WHO 2024", []),
        ("vitamin 'd' as I'd've said", ["as", "I", "d", "ve"]),
        ("the `d` flag of the re module", ["the", "of"]),
        ("it's the cat's toy, isn’t it", ["it", "s", "the", "isn", "t"]),
        ("who won the cup", ["who", "the"]),
        ("IT policy", []),
        ("It rains. It pours! And IT fails", ["It", "And"]),
        ("hepatitis A", []),
        ("A cat", ["A"]),
        ("The Who tour", ["The"]),
        ("The Who Tour", ["The"]),
        ("What's The Best Way To Win 10 Games", ["What", "s", "The", "To"]),
        ("How To Wire CAN Buses", ["How", "To"]),
        ("WHAT IS A VITAMIN D TEST", ["WHAT", "IS", "A"]),
        ("how do I log out", ["how", "do", "I"]),
        ("北京 in the US", ["in", "the"]),
        ("to be or to do", []),
        ("up down off out over under before after above below not cat", []),
    ],
)
def test_a_listed_word_is_kept_where_it_is_typed_as_a_name(api, query, expected):
    assert dropped(api, query) == expected


@pytest.mark.parametrize(
    ("language", "query", "expected"),
    [
        ("french", "L'effet de la vitamine c en été", ["L", "de", "la", "en"]),
        ("spanish", "estado de pedidos y envíos", ["de", "y"]),
        ("spanish", "el cromosoma Y", ["el"]),
        ("german", "das Licht ist aus", ["das", "ist"]),
        ("turkish", "Ankara'nın ve İzmir'in nüfusu", ["nın", "ve", "in"]),
        ("russian", "витамин В и цинк", ["и"]),
    ],
)
def test_other_languages_follow_the_same_rule(api, language, query, expected):
    assert dropped(api, query, language) == expected


def test_a_callers_list_is_applied_as_given(api):
    assert dropped(api, "IT policy on vitamin d", stopwords=["it", "D"]) == ["IT", "d"]


def test_each_query_of_a_batch_has_its_own_stop_words(api, name):
    corpus = api.create(name, analyzer={"language": "english"})
    queries = [{"query": text} for text in ("the cat", "IT policy", "", "Is it on IT")]
    results = corpus.post("batch", queries=queries)["results"]
    assert [result["dropped"] for result in results] == [["the"], [], [], ["Is", "it", "on"]]


@pytest.mark.parametrize("language", LISTS)
def test_a_list_is_short_and_each_of_its_words_is_dropped(api, language):
    words = LISTS[language].words.split()
    assert 50 < len(words) < 150
    assert dropped(api, " ".join([*words, "zebra"]), language) == words


def test_the_deciding_word_finds_its_document(api, collections):
    cases = json.loads((collections.parent / "cases" / "words.json").read_text("utf-8"))
    cases = [case for case in cases if case["topic"] == "stop words"]
    assert cases
    for case in cases:
        hits = api.score(documents=case["documents"], analyzer=case["analyzer"], **case["request"])["hits"]
        assert hits[0]["id"] == str(case["first"]), case
        assert hits[0]["score"] > hits[1]["score"], case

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


@pytest.mark.parametrize(
    ("query", "options", "expected", "terms"),
    [
        ("what's the state-of-the-art", {}, "what s the of", "stateoftheart state art"),
        ("the tenantʼs A4 isEmpty", {}, "the s", "tenant a4 a 4 isempti is empti"),
        ("A.I. in to.do", {}, "in", "ai a i todo to do"),
        ("The Who of IT", {}, "The of", "who it"),
        ("os.JavaScript java", {"stopwords": ["JavaScript"]}, "JavaScript", "osjavascript os java"),
        ("Wi-Fi C++ C", {"stopwords": ["wifi", "c++"]}, "Wi-Fi C++", "c"),
        ("it's", {}, "", "it s"),
    ],
)
def test_the_pieces_of_a_compound_are_judged_as_words(api, query, options, expected, terms):
    answer = api.score(query, [], analyzer={"language": "english", "identifiers": True}, **options)
    assert answer["dropped"] == expected.split()
    assert [each["term"] for each in answer["terms"]] == terms.split()


def test_stop_words_keep_their_accents_but_not_their_letter_variants(api):
    spanish = {"language": "spanish", "fold_accents": True}
    assert api.score("te gusta el té", [], analyzer=spanish)["dropped"] == ["te", "el"]
    assert dropped(api, "الي البيت", "arabic", stopwords=["إلى"]) == ["الي"]

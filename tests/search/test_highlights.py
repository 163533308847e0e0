import pytest

from bm25_service.search.results.highlights import PASSAGE_CHARACTERS


def highlights(api, query, document, **options):
    return api.score(query, [document], include=["highlights"], **options)["hits"][0]["highlights"]


@pytest.mark.parametrize(
    ("query", "text", "analyzer", "marked"),
    [
        ("final strasse", "😀 The ﬁ\u00adnal <b>Straße</b>", {}, ["ﬁ\u00adnal", "Straße"]),
        ("the run", "The runner was Running", {"language": "english"}, ["Running"]),
        ("cafe", "Un cafe\u0301 noir", {"fold_accents": True}, ["cafe\u0301"]),
        ("北京", "去北京了", {}, ["北", "北京", "京"]),
        ("c++", "C++ or C", {"identifiers": True}, ["C++", "C", "C"]),
        ("wifi 16 GB", "A Wi\u00ad-Fi, (16ＧＢ).", {"identifiers": True}, ["Wi\u00ad-Fi", "16", "ＧＢ"]),
        ("informação", "Mais informações", {"language": "portuguese", "fold_accents": True}, ["informações"]),
    ],
)
def test_offsets_are_those_of_the_original_text(api, query, text, analyzer, marked):
    found = highlights(api, query, text, analyzer=analyzer)["text"]
    assert [text[match["start"] : match["end"]] for match in found["matches"]] == marked
    assert found["passage"] == {"start": 0, "end": len(text), "text": text}


def test_only_searched_fields_with_a_match_are_highlighted(api):
    document = {"text": "Fox", "fields": {"title": "a fox", "note": "hen"}}
    assert list(highlights(api, "fox", document)) == ["text", "title"]
    assert list(highlights(api, "fox", document, fields=["title", "note"])) == ["title"]
    assert list(highlights(api, "Fox", document, case_sensitive=True)) == ["text"]


@pytest.mark.parametrize("after", [0, 5, 300])
def test_the_passage_shows_the_most_distinct_terms_and_cuts_no_word(api, after):
    text = "reset " * 20 + "filler " * 300 + "reset your password" + " filler" * after
    passage = highlights(api, "reset password", text)["text"]["passage"]
    assert passage["text"] == text[passage["start"] : passage["end"]]
    assert "reset your password" in passage["text"]
    assert PASSAGE_CHARACTERS - 20 < len(passage["text"]) <= PASSAGE_CHARACTERS
    assert set(passage["text"].split(" ")) == {"filler", "reset", "your", "password"}


def test_a_million_matches_are_refused_before_they_take_the_memory(api):
    body = {"query": "a", "documents": ["a " * 1_000_000], "include": ["highlights"]}
    assert "BM25_MAX_ANSWER_BYTES" in api.call("POST", "/v1/score", body).json()["detail"]


@pytest.mark.parametrize("query", ["rate limit", "rate limit burst", "burst"])
@pytest.mark.parametrize("identifiers", [False, True])
def test_the_passage_holds_the_phrase_and_its_words_are_marked(api, query, identifiers):
    text = "rate of burst and limit, rate and limit " + "filler " * 200 + "the rate-limit" + " filler" * 99
    found = highlights(api, query, text, phrases=["the rate limit"], analyzer={"identifiers": identifiers})
    assert "the rate-limit" in found["text"]["passage"]["text"]
    assert [text[each["start"] : each["end"]] for each in found["text"]["matches"][-3:]] == [
        "the",
        "rate",
        "limit",
    ]


def test_a_phrase_that_is_longer_than_a_passage_shows_its_beginning(api):
    phrase = " ".join(f"w{number}" for number in range(300))
    passage = highlights(api, "fox", f"fox {'pad ' * 200}{phrase}", phrases=[phrase])["text"]["passage"]
    assert phrase.startswith(passage["text"][:400])
    assert len(passage["text"]) <= PASSAGE_CHARACTERS

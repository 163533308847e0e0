import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bm25_service.analysis.analyzer import Analyzer
from bm25_service.analysis.scanner import MAX_MARKS
from bm25_service.analysis.stemming import LANGUAGES
from tests.oracle import analysis as oracle

TRICKY = "aZ9 _-'.™\n\0İıßẞǅΣςﬁ½₂①㊀ﷺé\u0301\u0316\u00ad\u200d\ufeff"
TRICKY += "北京々〇かカーｰｶﾞﾟ\u3099한\u1112\u1161\u11abㄱㅏข้ำາ្កမာ๑किा😀𠀀"
texts = st.text(TRICKY, max_size=14) | st.text(st.characters(codec="utf-8"), max_size=20)


@settings(max_examples=1500)
@given(texts, st.booleans())
def test_terms_follow_the_four_rules(text, case_sensitive):
    assert Analyzer().terms(text, case_sensitive) == oracle.terms(text, case_sensitive)


@settings(max_examples=400)
@given(st.lists(texts, max_size=5), st.sampled_from([None, "persian"]), st.booleans())
def test_documents_queries_and_offsets_get_the_same_tokens(documents, language, identifiers):
    analyzer = Analyzer(language, identifiers=identifiers)
    expected = [analyzer.forms(text).split("\n")[:-1] for text in documents]

    vocabulary, tokens, starts = analyzer.stream(documents)
    forms = [vocabulary.strings()[token].decode() for token in tokens]
    assert [forms[starts[row] : starts[row + 1]] for row in range(len(documents))] == expected

    lines, _, counts = analyzer.located_forms(documents)
    assert lines.split("\n")[:-1] == forms
    assert counts.tolist() == list(map(len, expected))


@settings(max_examples=600)
@given(texts)
def test_offsets_point_at_text_that_gives_the_term(text):
    terms, spans, _ = Analyzer().tokens([text], case_sensitive=True)
    for term, (start, end) in zip(terms, spans.tolist(), strict=True):
        assert term in unicodedata.normalize("NFKC", oracle.visible(text[start:end]))


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("CO₂ don't a_b-c Zephyr™", ["co2", "don", "t", "a", "b", "c", "zephyr"]),
        ("Straße STRASSE İzmir", ["strasse", "strasse", "izmir"]),
        ("con\u00adtract ﬁnal", ["contract", "final"]),
        ("安装Docker", ["安", "安装", "装", "docker"]),
        ("ｶﾞｰ", ["ガ", "ガー", "ー"]),
        ("ข้าว ข้", ["ข้า", "าว", "ข้"]),
        ("किताब", ["किताब"]),
    ],
)
def test_examples_of_the_rules(text, terms):
    assert Analyzer().terms(text) == terms


def test_offsets_survive_normalising():
    text = "😀 ﬁn\u00adal ｶﾞｷ北"
    terms, spans, _ = Analyzer().tokens([text])
    pieces = [text[start:end] for start, end in spans.tolist()]
    assert dict(zip(terms, pieces, strict=True)) == {
        "final": "ﬁn\u00adal", "ガ": "ｶﾞ", "ガキ": "ｶﾞｷ", "キ": "ｷ", "キ北": "ｷ北", "北": "北"
    }  # fmt: skip


@pytest.mark.parametrize("marks", ["\u0301\u0316", "\u0301ﾞ", "\u0301\u200d\u0316"])
def test_an_endless_run_of_marks_is_cut_before_it_can_stall_normalising(marks):
    terms = Analyzer(identifiers=True).terms("a_b" + marks * 20_000)
    assert max(map(len, terms)) <= MAX_MARKS + 4


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_snowball_language_gives_a_term_for_each_word(language):
    assert len(list(filter(None, Analyzer(language).terms("s running Häuser книги 42")))) == 5


@pytest.mark.parametrize(
    ("analyzer", "one", "other"),
    [
        (Analyzer("english"), "Running cats", "runs cat"),
        (Analyzer("german"), "Häuser", "Haus"),
        (Analyzer("turkish"), "IŞIK İZMİR", "ışık izmir"),
        (Analyzer(fold_accents=True), "Café Łódź ελλάδα ёж", "cafe lodz ΕΛΛΑΔΑ еж"),
        (Analyzer("french", fold_accents=True), "générée", "generee"),
        (Analyzer("russian", fold_accents=True), "красивый", "красивая"),
    ],
)
def test_options_make_spellings_equal(analyzer, one, other):
    assert analyzer.shown(analyzer.terms(one)) == analyzer.shown(analyzer.terms(other))
    assert Analyzer().terms(one) != Analyzer().terms(other)


def test_folding_accents_leaves_other_scripts_alone():
    text = "किताब ข้าว ガ 한국"
    assert Analyzer(fold_accents=True).terms(text) == Analyzer().terms(text)


def test_case_sensitive_terms_are_neither_folded_nor_stemmed():
    assert Analyzer("english", fold_accents=True).terms("Cafés", case_sensitive=True) == ["Cafés"]


def test_an_endless_word_is_not_stemmed():
    assert Analyzer("spanish").terms("á" * 200_000 + " canciones") == ["á" * 200_000, "cancion"]

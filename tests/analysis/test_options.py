"""What `language`, `fold_accents` and `identifiers` make of a text."""

import unicodedata

import pytest
from hypothesis import given, settings

from bm25_service.analysis.analyzer import Analyzer, Edge, edges_of
from bm25_service.analysis.parts import MAX_PARTS
from tests.oracle import words
from tests.support.generators import randoms

IDENTIFIERS = Analyzer(identifiers=True)
SCRAPS = [
    *"aAsSxX1205__..,,--@'’+#  /",
    *("++", "get", "URL", "Ing", "ings", "000", "ção", "ções", "É", "ǅ", "ß", "İ", "ı", "ð", "й", "ё"),
    *"\u0301\u00ad\u200c\u200c\u2011\u02bc\u02bb\u0640\u064e\u066b\u066c．＃½²ﬁŉ⒈۲٣๔ขש\u05b8北〇ｶﾞ",
    *("کتاب", "ها", "می", "ة", "ى", "ي", "أ", "ك", " ال", "ﻻ", "ﹰ"),
]


def random_case(random):
    language = random.choice([None, None, "english", "portuguese", "turkish", "russian", "arabic", "persian"])
    options = words.Options(language, random.random() < 0.5, random.random() < 0.7)
    scraps = random.sample(SCRAPS, random.choice([4, 10, len(SCRAPS)]))
    return "".join(random.choices(scraps, k=random.randint(0, 12))), options


@settings(max_examples=150)
@given(random=randoms)
def test_tokens_are_those_of_the_oracle(random):
    for text, options in (random_case(random) for _ in range(10)):
        analyzer, expected = Analyzer(*options), words.analyzed(text, options).tokens
        forms = analyzer.forms(text)
        assert analyzer.terms_of(forms, case_sensitive=True) == [each.form for each in expected], (
            text,
            options,
        )
        assert edges_of(forms.split("\n")[:-1], analyzer.terms(text)) == [
            (each.start, each.end, "\t".join(each.stems)) for each in expected
        ], (text, options)
        assert analyzer.unstemmed(forms).split("\n")[:-1] == [
            words.without_accents(words.with_accents(each.form, options), options) for each in expected
        ]


@settings(max_examples=60)
@given(random=randoms)
def test_offsets_point_at_the_characters_of_a_form(random):
    texts = [random_case(random)[0] for _ in range(10)]
    terms, spans, counts = IDENTIFIERS.tokens(texts, case_sensitive=True)
    sources = [text for text, count in zip(texts, counts, strict=True) for _ in range(count)]
    for text, term, (start, end) in zip(sources, terms, spans.tolist(), strict=True):
        typed = unicodedata.normalize("NFKC", words.analysis.visible(text[start:end]))
        letters = iter(typed)
        assert all(letter in letters for letter in term.replace(".", "")), text
        assert not typed.isascii() or typed[0] == term[0] or len(text[start:end]) < len(typed), text


@pytest.mark.parametrize(
    ("text", "forms"),
    [
        ("maxRetryCount", "maxRetryCount/3 max Retry Count"),
        ("(errors.ERR_42).", "errorsERR42/3 errors ERR42/2 ERR 42"),
        ("os.JavaScript", "osJavaScript/3 os JavaScript/2 Java Script"),
        ("HTTPServer URLs", "HTTPServer/2 HTTP Server URLs"),
        ("Ph.D. O’Reilly", "PhD/2 Ph D OReilly/2 O Reilly"),
        ("v2.4.1", "v2.4.1/4 v2/2 v 2.4.1/3 2 4 1"),
        ("10,000 1,00,000 2,5 a,b", "10000/2 10 000 100000/3 1 00 000 2.5/2 2 5 a b"),
        ("2,50, or", "2.50/2 2 50 or"),
        ("3GHz", "3GHz/3 3 GHz/2 G Hz"),
        ("C#, c++17", "C#/1 C c++/1 c 17"),
        ("Visual-C++", "VisualC++/2 VisualC/2 Visual C++/1 C"),
        ("ana@example.org", "anaexampleorg/3 ana example org"),
        ("用C++写", "用 C++/1 C 写"),
        ("a+b #1 page#top end. Next -- _x_ a--b", "a b 1 page top end Next x a b"),
    ],
)
def test_a_whole_stands_before_its_parts(text, forms):
    assert IDENTIFIERS.forms(text).replace("\t", "/").split("\n")[:-1] == forms.split()


def test_only_a_whole_of_letters_is_stemmed():
    terms = Analyzer("english", identifiers=True).terms("get_users v2_users")
    assert terms == ["getus", "get", "user", "v2users", "v2", "v", "2", "user"]


def test_a_phrase_needs_the_suffix_that_it_has():
    assert IDENTIFIERS.phrase("a Visual-C++", False) == [
        Edge(0, 1, "a"), Edge(1, 3, "visualc++"), Edge(1, 2, "visual"), Edge(2, 3, "c++")
    ]  # fmt: skip


def test_huge_compounds_give_few_and_short_wholes():
    assert len(IDENTIFIERS.terms("a1" * (MAX_PARTS // 2))) == 1 + MAX_PARTS
    assert IDENTIFIERS.terms("a1" * 100_000) == ["a1" * 100_000]
    assert IDENTIFIERS.terms("aB_" * 30_000) == ["ab", "a", "b"] * 30_000
    assert IDENTIFIERS.terms("-" * 100_000) == []

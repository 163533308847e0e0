"""A word is found however it is spelt or joined, and the results are the oracle's."""

import json
from functools import partial
from itertools import product
from pathlib import Path

import pytest
from hypothesis import given, settings

from bm25_service.analysis.analyzer import Analyzer
from bm25_service.budget import Budget
from bm25_service.config import Config
from bm25_service.documents import Row
from bm25_service.features import calculator
from bm25_service.index.index_reader import IndexReader, LiveSegment
from bm25_service.index.layout import Layout
from bm25_service.index.segment import build_segment, merge_segments
from bm25_service.search.searcher import Searcher
from tests.oracle import ranking, words
from tests.support import generators
from tests.support.engine import comparable, stored
from tests.support.generators import randoms

CODE = {"identifiers": True}
ENGLISH_CODE = {"language": "english", "identifiers": True}
FOLDED = {"fold_accents": True}


def search(documents, analyzer, **request):
    rows = list(map(stored, documents))
    return comparable(calculator.score(rows, Analyzer(**analyzer), {"ids": None, **request}, Config(Path())))


def found(texts, analyzer, query, **options):
    documents = [{"id": str(number), "text": text} for number, text in enumerate(texts)]
    return [int(hit["id"]) for hit in search(documents, analyzer, query=query, **options)["hits"]]


def assert_finds(analyzer, query, text):
    texts = [f"{text}\nzz", "zz"]
    assert found(texts, analyzer, query, operator="and") == [0], (query, text)
    assert found(texts, analyzer, "zz", exclude=[query]) == [1], (query, text)
    request = {"query": "zz", "phrases": [query], "include": ["highlights"]}
    (hit,) = search([{"id": "0", "text": texts[0]}], analyzer, **request)["hits"]
    assert hit["highlights"]["text"]["matches"][0]["start"] < len(text), (query, text)


def test_the_shared_cases(collections):
    cases = json.loads((collections.parent / "cases" / "words.json").read_text("utf-8"))
    assert cases
    for case in cases:
        documents = [{"id": str(number), "text": text} for number, text in enumerate(case["documents"])]
        hits = search(documents, case["analyzer"], **case["request"])["hits"]
        if "hits" in case:
            assert [int(hit["id"]) for hit in hits] == case["hits"], case
        else:
            assert int(hits[0]["id"]) == case["first"], case
            assert all(hits[0]["score"] > hit["score"] for hit in hits[1:]), case


@pytest.mark.parametrize(
    ("analyzer", "spellings"),
    [
        (CODE, ["maxRetryCount", "max_retry_count", "MAX-RETRY-COUNT", "max.retry.count", "maxretrycount"]),
        (CODE, ["Wi-Fi", "Wi\u2011Fi", "WiFi", "wifi"]),
        (CODE, ["10,000", "10000", "10_000", "10'000"]),
        (CODE, ["2.5", "2,5"]),
        (CODE, ["16GB", "16 GB", "16-gb"]),
        (CODE, ["3GHz", "3 ghz"]),
        (CODE, ["O'Reilly", "O’Reilly", "OʼReilly", "oreilly"]),
        (ENGLISH_CODE, ["Ph.D.", "PhD", "phd"]),
        (ENGLISH_CODE, ["e-mails", "email", "E-Mailing"]),
        (ENGLISH_CODE, ["U.S.A.", "USA"]),
        ({"language": "english"}, ["tenantʼs", "tenant's"]),
        ({"language": "english"}, ["Hawaiʻi", "Hawaii"]),
        ({"language": "hindi"}, ["२०२४", "2024", "٢٠٢٤", "۲۰۲۴", "২০২৪"]),
        (FOLDED, ["มาตรา๔๕๖", "มาตรา 456"]),
        (FOLDED | CODE, ["۲٫۵", "2.5", "๒.๕"]),
        (FOLDED, ["בְּרֵאשִׁית", "בראשית"]),
        (FOLDED, ["Þórður", "Thordur"]),
        ({"language": "arabic"}, ["مستشفى", "مستشفي", "المستشفى", "مُسْتَشْفَى", "مستـشفی"]),
        ({"language": "arabic"}, ["المدرسة", "المدرسه", "مدرسة", "مدرسه"]),
        ({"language": "arabic"}, ["إسلام", "اسلام", "ٱلإسلام"]),
        ({"language": "persian"}, ["کتاب", "كتاب", "کِتاب", "کتـاب"]),
        ({"language": "persian"}, ["خانه", "خانۀ", "خانهٔ"]),
        ({"language": "persian"}, ["آب", "اب"]),
        ({"language": "persian"}, ["نرم\u200cافزار", "نرم افزار", "نرمافزار"]),
        ({"language": "persian"} | CODE, ["می\u200cخواهم", "می خواهم", "میخواهم", "مي\u200cخواهم"]),
        ({"language": "portuguese"} | FOLDED, ["informação", "informações"]),
        ({"language": "portuguese"} | FOLDED, ["informação", "informacao"]),
        ({"language": "french"} | FOLDED, ["chiffrées", "chiffrer"]),
        ({"language": "french"} | FOLDED | CODE, ["pré-chiffrées", "prechiffrees", "préchiffrées"]),
        ({"language": "turkish"} | FOLDED, ["IŞIĞI", "isigi"]),
        ({"language": "turkish"} | FOLDED, ["kitabı", "kitapların"]),
    ],
)
def test_spellings_find_each_other(analyzer, spellings):
    for query, text in product(spellings, repeat=2):
        assert_finds(analyzer, query, text)


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("javascript", "os.JavaScript"),
        ("os.JavaScript", "the.os.javascript"),
        ("oauth", "OAuth2"),
        ("2.4.1", "v2.4.1-rc1"),
        ("err42", "errors.ERR_42"),
        ("notepad++", "my-NotePad++"),
        ("invoice totals", "loadInvoiceTotals()"),
        ("aB" * 70, "x." + "ab" * 70),
        ("ab" * 70, "x." + "aB" * 70),
        ("a.b" * 70, "x." + "a.b" * 70),
    ],
)
def test_a_word_is_found_within_a_compound(query, text):
    assert_finds(CODE, query, text)
    assert_finds(ENGLISH_CODE, query, text)


@pytest.mark.parametrize(("query", "text"), [("25", "2.5"), ("2.5", "25"), ("25", "2,5"), ("C++", "C C#")])
def test_a_point_and_a_suffix_tell_words_apart(query, text):
    assert found([text], CODE, query, operator="and") == []


def test_case_sensitive_queries_do_not_depend_on_the_joiner():
    assert sorted(found(["Wi-Fi", "WiFi", "wi-fi"], CODE, "Wi_Fi", case_sensitive=True)) == [0, 1]


def test_length_counts_the_parts():
    (hit,) = search([{"id": "a", "text": "maxRetryCount of C++"}], CODE, query="max")["hits"]
    assert hit["length"] == 5


def test_two_stems_are_one_term_and_an_occurrence_counts_once():
    documents = [{"id": "a", "text": "informação informações informacao"}]
    request = {"query": "informação informações", "include": ["contributions", "highlights"]}
    request["count_repeats"] = False
    answer = search(documents, {"language": "portuguese"} | FOLDED, term_weights={"informacao": 2}, **request)
    (term,), (hit,) = answer["terms"], answer["hits"]
    assert (term["term"], term["df"], term["weight"]) == ("informaca", 1, 2)
    assert [(each["term"], each["tf"]) for each in hit["contributions"]] == [("informaca", 3)]
    assert [each["term"] for each in hit["highlights"]["text"]["matches"]] == ["informaca"] * 3


def test_feedback_adds_a_word_with_two_stems_once_and_no_other_ending_of_the_querys():
    documents = [{"id": "a", "text": "informação informações aplicação aplicações café"}]
    feedback = {"documents": 1, "terms": 5, "weight": 0.5}
    answer = search(documents, {"language": "portuguese"} | FOLDED, query="informar", feedback=feedback)
    assert [each["term"] for each in answer["terms"]] == ["inform", "aplicaca", "caf"]


def test_folding_accents_parts_no_words_that_shared_a_stem(collections):
    text = (collections / "xquad-tr" / "corpus.jsonl").read_text("utf-8")
    forms = "".join(set(Analyzer().forms(text).splitlines(keepends=True)))
    folding = Analyzer("turkish", fold_accents=True)
    stems = [set(term.split("\t")) for term in folding.terms_of(forms, False)]
    common = {}
    for stem, its_stems in zip(Analyzer("turkish").terms_of(forms, False), stems, strict=True):
        common[stem] = common.get(stem, its_stems) & its_stems
    assert len(common) > 1000
    assert all(common.values())
    assert all(map(set.__contains__, stems, folding.terms_of(folding.unstemmed(forms), False)))


VOCABULARIES = [
    (CODE, "a b ab A B 1 2 200 C++ c", ["", "", ".", "_", "-", ","]),
    (ENGLISH_CODE, "run Run runs cat Cats s 2", ["", ".", "_", "'"]),
    (
        {"language": "portuguese"} | FOLDED,
        "informação informacao informações informacoes informar a à",
        [" "],
    ),
    ({"language": "french"} | FOLDED | CODE, "payé paye Payée payer re ré", ["", "-"]),
    ({"language": "persian"}, "نرم افزار می ها کتاب كتاب x", ["", " ", "\u200c", "، "]),
]


def searcher_of(documents, analyzer):
    """Half of the documents are in a segment of their own, and the others in one that was merged."""
    layout, config = Layout(("title",), Analyzer(**analyzer)), Config(Path())
    rows = [Row(seq, seq, *stored(each)) for seq, each in enumerate(documents)]
    half = len(rows) // 2
    *early, late = (
        LiveSegment.whole(build_segment(some, layout)) for some in (rows[:2], rows[2:half], rows[half:])
    )
    merged = merge_segments([(each.segment, each.live) for each in early], layout)
    index = IndexReader([LiveSegment.whole(merged), late])
    return Searcher(index, partial(map, rows.__getitem__), layout, {}, config, Budget(config.limits))


@settings(max_examples=60)
@given(random=randoms)
def test_results_are_those_of_the_oracle(random):
    analyzer, vocabulary, joiners = random.choice(VOCABULARIES)

    def text(most):
        pieces = random.choices(vocabulary.split(), k=random.randint(1, most))
        return "".join(random.choice([" ", random.choice(joiners)]) + piece for piece in pieces)

    size = random.choice([12] * 9 + [300])
    documents = [{"id": str(id), "text": text(9), "fields": {"title": text(3)}} for id in range(size)]
    searcher = searcher_of(documents, analyzer)
    for _ in range(6):
        request = generators.request(random, [each["id"] for each in documents]) | {"query": text(4)}
        request.pop("filter", None)
        options = {
            "stopwords": [text(2)],
            "term_weights": {text(2): 3},
            "phrases": [text(3)],
            "exclude": [text(3)],
            "operator": random.choice(["and", "and_cross"]),
            "minimum_match": 2,
        }
        request |= {key: value for key, value in options.items() if random.random() < 0.25}
        expected = ranking.search(documents, request, ["title"], **analyzer)
        assert comparable(searcher.search(request)) == expected, request


@settings(max_examples=60)
@given(random=randoms)
def test_highlights_mark_a_phrase_wherever_the_oracle_finds_it(random):
    analyzer, vocabulary, joiners = random.choice(VOCABULARIES)
    phrase, *texts = (
        "".join(
            random.choice([" ", *joiners]) + piece for piece in random.choices(vocabulary.split(), k=size)
        )
        for size in (2, *[12] * 10)
    )
    documents = [{"id": str(id), "text": text} for id, text in enumerate(texts)]
    request = {"query": "zz", "phrases": [phrase], "ids": list("0123456789"), "include": ["highlights"]}
    options = words.Options(**analyzer)
    assert [bool(hit["highlights"]) for hit in search(documents, analyzer, **request)["hits"]] == [
        words.analyzed(text, options).holds(words.analyzed(phrase, options)) for text in texts
    ]

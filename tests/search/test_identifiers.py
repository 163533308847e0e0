"""Under `identifiers`, operators and phrases take a compound as one word, which its parts satisfy."""

import re
from pathlib import Path

import pytest
from hypothesis import given, settings

from bm25_service.analysis.analyzer import Analyzer
from bm25_service.config import Config
from bm25_service.features import calculator
from tests.support.generators import randoms


def found(texts, query, language=None, **options):
    documents = [(str(number), text, "{}", "{}") for number, text in enumerate(texts)]
    request = {"query": query, "ids": None, "top_k": len(texts), **options}
    result = calculator.score(documents, Analyzer(language, identifiers=True), request, Config(Path()))
    return sorted(int(hit.id) for hit in result["hits"])


def random_text(random, most):
    pieces = [random.choice("abcde") + random.choice("   ._-@") for _ in range(random.randint(1, most))]
    return "".join(pieces)[:-1]


def parts(text):
    return re.findall("[a-e]", text)


@settings(max_examples=300)
@given(random=randoms)
def test_a_compound_is_satisfied_by_all_its_parts(random):
    texts, query = [random_text(random, 8) for _ in range(12)], random_text(random, 5)
    words = set(query.split())
    held = [sum(set(parts(word)) <= set(parts(text)) for word in words) for text in texts]
    in_a_row = ["".join(parts(query)) in "".join(parts(text)) for text in texts]

    def where(flags):
        return [number for number, flag in enumerate(flags) if flag]

    assert found(texts, query, operator="and") == where(count == len(words) for count in held)
    assert found(texts, query, minimum_match=2) == where(count >= 2 for count in held)
    assert found(texts, "a b c d e", phrases=[query]) == where(in_a_row)
    assert found(texts, "a b c d e", exclude=[query]) == where(not flag for flag in in_a_row)


@pytest.mark.parametrize("language", [None, "english"])
@pytest.mark.parametrize(
    ("literal", "text"),
    [
        ("path.join", "use os.path.join here"),
        ("real-time dashboard", "here a real time dashboard"),
        ("2.4.1", "fixed here in 1.2.4.1"),
        ("example.org", "write here to ana@example.org"),
        ("CONN_42", "here ERR_CONN_42"),
        ("C++", "Objective-C++ here"),
        ("visual-c++", "ms-visual-c++ here"),
        ("to.do", "my.to.do here"),
        ("path.join", "使用os.path.join函数 here"),
    ],
)
def test_literal_text_is_never_missed(literal, text, language):
    texts = [text, "plain C here"]
    assert found(texts, literal, language, operator="and") == [0]
    assert found(texts, f"{literal} here", language, operator="and_cross") == [0]
    assert found(texts, "here plain", language, phrases=[literal], stopwords=[]) == [0]
    assert found(texts, "here plain", language, exclude=[literal], stopwords=[]) == [1]

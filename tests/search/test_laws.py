"""What every formula must obey."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bm25_service.analysis.analyzer import Analyzer
from bm25_service.config import Config
from bm25_service.features import calculator
from bm25_service.search.query.options import FORMULAS
from tests.support import generators
from tests.support.engine import as_sent, stored

pytestmark = pytest.mark.parametrize("formula", FORMULAS)
parameters = st.fixed_dictionaries({"k1": st.floats(0, 1000), "b": st.floats(0, 1), "delta": st.floats(0, 3)})
ROUNDING = 1 + 1e-12


def score(documents, **request):
    return as_sent(calculator.score(list(map(stored, documents)), Analyzer(), request, Config(Path())))


def tf_weights(shapes, **request):
    """For documents given as (tf, length)."""
    documents = [
        {"id": str(id), "text": "word " * tf + "pad " * (length - tf)}
        for id, (tf, length) in enumerate(shapes)
    ]
    hits = sorted(score(documents, query="word", **request)["hits"], key=lambda hit: hit["id"])
    return [hit["contributions"][0]["tf_weight"] for hit in hits]


@given(parameters, st.integers(1, 300), st.integers(1, 300))
def test_more_occurrences_never_weigh_less(formula, options, tf, more):
    fewer, greater = tf_weights([(tf, 600), (tf + more, 600)], formula=formula, **options)
    assert 0 < fewer <= greater * ROUNDING


@given(parameters, st.integers(5, 300), st.integers(1, 300))
def test_a_longer_document_never_weighs_more(formula, options, length, more):
    shorter, longer = tf_weights([(5, length), (5, length + more)], formula=formula, **options)
    assert longer <= shorter * ROUNDING


@given(parameters, generators.randoms)
def test_contributions_add_up_bit_for_bit(formula, options, random):
    documents = [generators.document(random, str(id)) for id in range(8)]
    result = score(
        documents, query=generators.text(random, 12), formula=formula, count_repeats=True, **options
    )
    weights = {term["term"]: term["weight"] for term in result["terms"]}
    for hit in result["hits"]:
        total = 0.0
        for each in hit["contributions"]:
            assert each["score"] == weights[each["term"]] * each["idf"] * each["tf_weight"]
            total += each["score"]
        assert hit["score"] == total
        assert hit["normalized_score"] is None or 0 <= hit["normalized_score"] <= 1

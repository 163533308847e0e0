"""What callers really pass: values from databases and numpy, and optional arguments that are None."""

import json
from datetime import UTC, date, datetime
from decimal import Decimal
from types import MappingProxyType
from uuid import UUID

import numpy as np
import pytest

from bm25_service.api.schemas.corpora import AnalyzerSchema
from bm25_service.api.schemas.rag import HybridRequestSchema
from bm25_service.client import InvalidRequestError, NotJsonError
from bm25_service.client.encoding import NULL_HAS_MEANING, encode
from bm25_service.client.types import QueryOptions
from tests.support.api import ids

ID = UUID(int=7)


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (ID, "00000000-0000-0000-0000-000000000007"),
        (date(2025, 1, 2), "2025-01-02"),
        (datetime(2025, 1, 2, 3, tzinfo=UTC), "2025-01-02T03:00:00+00:00"),
        (np.datetime64("2025-01-02"), "2025-01-02"),
        ([np.int64(2**62 + 1), np.float32(0.5), np.bool_(True)], [2**62 + 1, 0.5, True]),
        (np.array([[1, 2]], np.uint8), [[1, 2]]),
        (np.array([ID]), [str(ID)]),
        ([Decimal("19.99"), Decimal(2**62 + 1)], [19.99, 2**62 + 1]),
        (MappingProxyType({"a": range(2)}), {"a": [0, 1]}),
    ],
)
def test_a_value_has_its_usual_json_form(value, expected):
    assert json.loads(encode(value)) == expected


@pytest.mark.parametrize("value", [np.float32("nan"), Decimal("inf"), np.timedelta64(1, "ns"), b"x", 1j])
def test_a_value_without_one_is_refused(value):
    with pytest.raises(NotJsonError):
        encode(value)


def test_what_pgvector_and_faiss_return_can_be_sent_as_it_is(client, corpus):
    written = {"at": datetime(2025, 1, 2, tzinfo=UTC)}
    documents = [
        {"id": ID, "text": "red fox", "metadata": written},
        {"id": np.int64(1), "text": "red hen", "metadata": {"at": np.datetime64("2025-01-03", "ns")}},
        {"id": None, "text": "red den", "metadata": None},
    ]
    client.add_documents(corpus.name, documents)
    nearest = [{"id": np.int64(1), "distance": np.float32(0.1)}, {"id": ID, "distance": np.float32(0.2)}]
    recent = {"at": {"$gte": date(2025, 1, 1)}}
    result = client.hybrid(corpus.name, "red", nearest, filter=recent, top_k=np.int64(5))
    assert ids(result["hits"]) == ["1", str(ID)]
    assert client.get_document(corpus.name, ID)["text"] == "red fox"
    judgments = [{"query": "fox", "relevant": {ID: np.int8(1)}, "ignore": None}]
    assert client.evaluate(corpus.name, judgments)["metrics"]["ndcg@10"] == 1
    assert client.delete_documents(corpus.name, ids=np.array([1]), filter=None) == 1


def test_options_of_none_are_left_out(client, corpus):
    corpus.put(a="red fox")
    nothing = dict.fromkeys(QueryOptions.__annotations__)
    expected = client.query(corpus.name, "fox")["hits"]
    assert client.query(corpus.name, "fox", **nothing)["hits"] == expected
    assert client.batch(corpus.name, [{"query": "fox", **nothing}])[0]["hits"] == expected
    assert client.query(corpus.name, "fox", feedback={"terms": None})["params"]["feedback"]["terms"]
    with pytest.raises(InvalidRequestError):
        client.delete_documents(corpus.name, ids=None, filter=None)


def test_null_is_sent_where_it_has_a_meaning(client, corpus):
    corpus.add({"id": "a", "text": "fox", "metadata": {"year": 2020}}, {"id": "b", "text": "fox"})
    corpus.change(defaults={"feedback": {}, "k1": 2})
    result = client.query(corpus.name, "fox", feedback=None, filter={"year": None})
    assert (ids(result["hits"]), result["params"].get("feedback")) == (["b"], None)
    assert "k1" not in client.update_corpus(corpus.name, defaults={"k1": None}, fields=None)["defaults"]


def test_the_client_knows_each_option_that_takes_null():
    options = HybridRequestSchema().declared_fields | AnalyzerSchema().declared_fields
    assert {name for name, field in options.items() if field.allow_none} == NULL_HAS_MEANING

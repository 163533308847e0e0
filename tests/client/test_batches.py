import itertools

import pytest

from bm25_service.client import NotJsonError
from bm25_service.client.batches import batches


def test_a_batch_ends_at_the_count():
    assert [len(batch) for batch in batches("abcde", max_documents=2, max_bytes=100)] == [2, 2, 1]


def test_a_batch_ends_at_the_size_and_a_large_document_travels_alone():
    documents = ["é", "é", "é", "far too large", "é"]  # "é" takes four bytes with its quotes
    assert [len(batch) for batch in batches(documents, max_documents=100, max_bytes=8)] == [2, 1, 1, 1]


def test_an_endless_stream_is_not_read_ahead():
    assert next(batches(itertools.repeat("a"), max_documents=2, max_bytes=100)) == [b'"a"', b'"a"']


@pytest.mark.parametrize("value", [float("nan"), "\ud800", {1, 2}], ids=["nan", "surrogate", "set"])
def test_a_value_without_a_json_form_is_refused(value):
    with pytest.raises(NotJsonError):
        next(batches([{"text": "t", "metadata": {"key": value}}], max_documents=1, max_bytes=100))

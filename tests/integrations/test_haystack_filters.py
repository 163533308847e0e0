"""The store against Haystack's InMemoryDocumentStore, on generated documents and filters."""

from copy import deepcopy
from datetime import UTC, datetime

import pytest
from haystack import Document
from haystack.document_stores.in_memory import InMemoryDocumentStore
from haystack.errors import FilterError
from hypothesis import example, given, settings
from hypothesis import strategies as st

from haystack_integrations.document_stores.bm25_service import BM25ServiceDocumentStore
from tests.integrations.generators import DATES, METADATA, VALUES, VALUES_BY_KEY
from tests.integrations.test_haystack import where

ORDERINGS = [">", ">=", "<", "<="]
VALUES_BY_FIELD = {
    **{f"meta.{key}": values for key, values in VALUES_BY_KEY.items()},
    "date": st.sampled_from([*DATES, datetime(2024, 5, 1), datetime(2024, 5, 1, tzinfo=UTC)]),
    "id": st.sampled_from(["0", "1", "2", "", 1, None]),
}


@st.composite
def comparisons(draw):
    field = draw(st.sampled_from(list(VALUES_BY_FIELD)))
    operators = ["==", "!=", "in", "not in"]
    operator = draw(
        st.sampled_from(operators + ORDERINGS if field.endswith(("number", "date")) else operators)
    )
    values = VALUES_BY_FIELD[field]
    return where(field, operator, draw(st.lists(values | VALUES, max_size=3) if "in" in operator else values))


def groups(conditions):
    operators = st.sampled_from(["AND", "OR", "NOT"])
    return st.fixed_dictionaries(
        {"operator": operators, "conditions": st.lists(conditions, min_size=1, max_size=3)}
    )


FILTERS = comparisons() | st.recursive(comparisons(), groups, max_leaves=4)
METAS = st.lists(METADATA, min_size=8, max_size=16)


@pytest.fixture
def store(server, name):
    return BM25ServiceDocumentStore(name, server.url)


def fill(store, metas):
    """Give the store these documents alone, and return an in-memory store of the same."""
    documents = [Document(id=str(n), content="page", meta=meta) for n, meta in enumerate(metas)]
    store.delete_all_documents()
    store.write_documents(documents)
    reference = InMemoryDocumentStore()
    reference.write_documents(deepcopy(documents))
    return reference


def ids(documents):
    return [document.id for document in documents]


def by_id(documents):
    return {document.id: document for document in documents}


@settings(max_examples=60)
@given(METAS, st.lists(FILTERS, min_size=8, max_size=8))
@example([{"date": date} for date in DATES], [where("date", "==", date) for date in DATES])
@example(
    [{"any": value} for value in ("a", ["a"], ["a", "b"], [], [None], None, 1, True)],
    [where("any", operator, value) for operator in ("==", "!=") for value in ("a", ["a"], None, 1, True)],
)
def test_filters_find_the_same_documents(store, metas, many_filters):
    reference = fill(store, metas)
    for filters in many_filters:
        expected = reference.filter_documents(filters)
        assert store.filter_documents(filters) == expected, filters
        assert ids(store.search("page", filters, top_k=3, offset=1)) == ids(expected)[1:4], filters


@settings(max_examples=60)
@given(METAS, FILTERS, METADATA, FILTERS)
@example([{"any": ["a"]}, {"any": "a"}], where("any", "in", [["a"]]), {"word": None}, where("any", "==", "a"))
def test_filters_update_and_delete_the_same_documents(store, metas, to_update, meta, to_delete):
    reference = fill(store, metas)
    assert store.update_by_filter(to_update, meta) == reference.update_by_filter(to_update, meta)
    assert store.delete_by_filter(to_delete) == reference.delete_by_filter(to_delete)
    assert by_id(store.filter_documents()) == by_id(reference.filter_documents())


@pytest.mark.parametrize("document_ids", [[], ["0", "0", "unknown"], ["", 1, None]])
def test_ids_delete_the_same_documents(store, document_ids):
    reference = fill(store, [{}, {}])
    store.delete_documents(document_ids)
    reference.delete_documents(document_ids)
    assert store.filter_documents() == reference.filter_documents()


def test_a_search_reads_past_the_hits_that_haystack_rejects(store):
    fill(store, [{"team": "a"}] * 150 + [{"team": ["a"]}, {"team": "b"}])
    assert ids(store.search("page", where("team", "!=", "a"), top_k=2)) == ["150", "151"]


def test_a_search_that_cannot_read_far_enough_is_refused(store):
    fill(store, [{"team": "a"}] * 10_000 + [{"team": "b"}])
    with pytest.raises(ValueError, match="only 0 of the first 10000 hits"):
        store.search("page", where("team", "!=", "a"))
    assert ids(store.search("page", filter={"team": {"$ne": "a"}})) == ["10000"]
    assert store.delete_by_filter(where("team", "!=", "c")) == 10_001


def test_statistics_within_a_filter_are_refused_where_the_service_only_has_a_wider_one(store):
    fill(store, [{"team": "a"}, {"team": "b"}])
    found = store.search("page", where("team", "==", "b"), statistics="filter")
    assert found == store.search("page", filter={"team": "b"}, statistics="filter")
    with pytest.raises(ValueError, match="statistics"):
        store.search("page", where("team", "!=", "a"), statistics="filter")


@pytest.mark.parametrize("field", ["embedding", "author.name"])
def test_a_field_that_the_store_does_not_keep_is_refused(store, field):
    with pytest.raises(FilterError, match=field):
        store.delete_by_filter(where(field, "==", None))

"""The retriever against LlamaIndex's SimpleVectorStore, on generated nodes and filters."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from llama_index.core.schema import TextNode
from llama_index.core.vector_stores import MetadataFilters, SimpleVectorStore, VectorStoreQuery

from bm25_service.client.llama_index import BM25ServiceRetriever
from tests.integrations.generators import DATES, METADATA, NUMBERS, WORDS
from tests.integrations.test_llama_index import ids, source, where

SOURCES = ["manual", "faq"]
EQUALITIES = ["==", "!=", "is_empty"]
ORDERINGS = [">", ">=", "<", "<="]
MEMBERSHIPS = ["in", "nin"]


def comparisons(keys, operators, values):
    return st.builds(where, st.sampled_from(keys), st.sampled_from(operators), values)


def one_or_many(keys, operators, values):
    one = st.sampled_from(values)
    return comparisons(keys, EQUALITIES + operators, one) | comparisons(
        keys, MEMBERSHIPS, st.lists(one, max_size=3)
    )


WORD = st.sampled_from(WORDS)
ANY_KEYS = ["any", "any.a", "$odd", "words", "_ref_doc_id"]
COMPARISONS = st.one_of(
    one_or_many(["number"], ORDERINGS, NUMBERS),
    one_or_many(["date"], [*ORDERINGS, "text_match"], DATES),
    one_or_many(["word"], [*ORDERINGS, *MEMBERSHIPS, "contains", "text_match", "any", "all"], WORDS),
    one_or_many(["ref_doc_id", "doc_id", "document_id"], ["contains"], [*SOURCES, "None", "mine", "a"]),
    one_or_many(ANY_KEYS, [], WORDS),
    one_or_many(ANY_KEYS, [], NUMBERS),
    comparisons(ANY_KEYS, EQUALITIES, st.none() | st.lists(WORD, max_size=2)),
    comparisons(["words", "word"], ["any", "all"], st.lists(WORD, max_size=2)),
    comparisons(["words"], ["contains"], WORD),
)


def groups(parts):
    conditions = st.sampled_from(["and", "or", "not", None])
    return st.builds(MetadataFilters, filters=st.lists(parts, max_size=3), condition=conditions)


def alone(comparison):
    return MetadataFilters(filters=[comparison])


FILTERS = COMPARISONS.map(alone) | groups(COMPARISONS | groups(COMPARISONS))
CONTENTS = st.lists(st.tuples(METADATA, st.sampled_from([None, *SOURCES])), min_size=8, max_size=16)


@pytest.fixture
def retriever(client, corpus):
    return lambda **options: BM25ServiceRetriever(corpus.name, client, **{"similarity_top_k": 99, **options})


@pytest.fixture
def fill(client, corpus, retriever):
    """Give the corpus these nodes alone, and return an in-memory store of the same."""

    def fill(contents):
        nodes = [
            TextNode(
                id_=f"{n:02}",
                text="page",
                metadata=metadata,
                embedding=[1.0],
                relationships=source(ref_doc_id) if ref_doc_id else {},
            )
            for n, (metadata, ref_doc_id) in enumerate(contents)
        ]
        client.delete_documents(corpus.name, all=True)
        retriever().insert_nodes(nodes)
        reference = SimpleVectorStore()
        reference.add(nodes)
        return reference

    return fill


def selected(reference, filters=None):
    """The store refuses nested filters, so a group that has one is worked out from what its parts select."""
    if filters and any(isinstance(part, MetadataFilters) for part in filters.filters):
        parts = [part if isinstance(part, MetadataFilters) else alone(part) for part in filters.filters]
        sets = [set(selected(reference, part)) for part in parts]
        if filters.condition == "not":
            return sorted(set(selected(reference)).difference(*sets))
        return sorted(set.union(*sets) if filters.condition == "or" else set.intersection(*sets))
    return sorted(reference.query(VectorStoreQuery([1.0], similarity_top_k=99, filters=filters)).ids)


@settings(max_examples=60)
@given(CONTENTS, st.lists(FILTERS, min_size=8, max_size=8))
@example(
    [({}, "faq"), ({"doc_id": "mine"}, "manual"), ({"doc_id": "faq"}, None)],
    [alone(where(key, "==", id)) for key in ("ref_doc_id", "doc_id") for id in ("faq", "mine", "None")],
)
@example(
    [({"any": value}, None) for value in ("ab", "", ["ab"], ["a"], [], {"a": None}, {}, None)],
    [alone(where("any", operator, value)) for operator in ("contains", "any", "all") for value in ("a", "")],
)
def test_filters_find_the_same_nodes(fill, retriever, contents, many_filters):
    reference = fill(contents)
    for filters in many_filters:
        expected = selected(reference, filters)
        assert ids(retriever(filters=filters).retrieve("page")) == expected, filters
        assert ids(retriever(filters=filters, similarity_top_k=2).retrieve("page")) == expected[:2], filters


@pytest.mark.parametrize("ref_doc_id", ["faq", "unknown", "00", ""])
def test_a_document_takes_the_same_nodes_with_it(fill, retriever, ref_doc_id):
    reference = fill([({}, "faq"), ({}, "manual"), ({"ref_doc_id": "faq"}, None), ({}, "faq")])
    retriever().delete_ref_doc(ref_doc_id)
    reference.delete(ref_doc_id)
    assert ids(retriever().retrieve("page")) == selected(reference)


@pytest.mark.parametrize("ref_doc_id", [None, "None", {"$ne": "faq"}])
def test_deleting_what_is_no_document_is_refused(fill, retriever, ref_doc_id):
    fill([({}, None)])
    with pytest.raises(ValueError, match="id of a document"):
        retriever().delete_ref_doc(ref_doc_id)
    assert ids(retriever().retrieve("page")) == ["00"]


def test_a_node_that_version_0_1_stored_is_read_filtered_and_deleted(fill, retriever, client, corpus):
    fill([({"words": []}, "faq")])
    client.update_metadata(corpus.name, {"_empty_lists": ["words"]}, all=True)
    filters = MetadataFilters(filters=[where("words", "is_empty"), where("doc_id", "==", "faq")])
    [found] = retriever(filters=filters).retrieve("page")
    assert found.metadata == {"words": []}
    retriever().delete_ref_doc("faq")
    assert retriever().retrieve("page") == []

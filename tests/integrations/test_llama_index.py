import pytest
from llama_index.core import Document, MockEmbedding, VectorStoreIndex
from llama_index.core.llms import MockLLM
from llama_index.core.retrievers import QueryFusionRetriever
from llama_index.core.schema import IndexNode, NodeRelationship, RelatedNodeInfo, TextNode
from llama_index.core.vector_stores import MetadataFilter, MetadataFilters
from llama_index.core.vector_stores.utils import build_metadata_filter_fn

from bm25_service.client.llama_index import BM25ServiceRetriever

METADATA = {
    "a": {"year": 2020, "tags": ["x", "y"], "team": "search"},
    "b": {"year": 2024, "tags": ["y"], "team": ""},
    "c": {"tags": [], "team": "research"},
    "d": {},
}


def source(id):
    return {NodeRelationship.SOURCE: RelatedNodeInfo(node_id=id)}


@pytest.fixture
def retriever(client, corpus):
    return lambda **options: BM25ServiceRetriever(corpus.name, client, similarity_top_k=10, **options)


@pytest.fixture
def nodes(retriever):
    nodes = [
        TextNode(id_=id, text=f"page {id}", metadata=metadata, relationships=source(f"file-{id}"))
        for id, metadata in METADATA.items()
    ]
    retriever().insert_nodes(nodes)
    return nodes


def ids(found):
    return [each.node_id for each in found]


@pytest.mark.parametrize("kind", [TextNode, Document, IndexNode])
def test_a_node_comes_back_unchanged(retriever, kind):
    node = kind(
        text=" Réinitialiser the password\n",
        metadata={"z": 1.0, "doc_id": "mine", "a": {"y": None, "x": [1e-7, True]}},
        excluded_llm_metadata_keys=["z"],
        relationships=source("manual"),
        **({"index_id": "other"} if kind is IndexNode else {}),
    )
    retriever().insert_nodes([node])
    [found] = retriever().retrieve("password")
    assert (found.node, found.node.hash) == (node, node.hash)
    assert found.score > 0


def test_a_document_from_elsewhere_becomes_a_text_node(retriever, corpus):
    corpus.add({"id": "a", "text": "page", "metadata": {"z": 1, "a": 2}})
    [found] = retriever().retrieve("page")
    assert found.node.hash == TextNode(text="page", metadata={"z": 1, "a": 2}).hash


@pytest.mark.parametrize("mode", ["reciprocal_rerank", "relative_score", "simple"])
def test_fusion_counts_a_node_that_both_legs_find_once(retriever, nodes, mode):
    vectors = VectorStoreIndex(nodes, embed_model=MockEmbedding(embed_dim=2), transformations=[lambda n: n])
    legs = [vectors.as_retriever(similarity_top_k=10), retriever()]
    fusion = QueryFusionRetriever(
        legs, MockLLM(), mode=mode, similarity_top_k=10, num_queries=1, use_async=False
    )
    assert [len(leg.retrieve("page")) for leg in legs] == [len(nodes)] * 2
    assert sorted(ids(fusion.retrieve("page"))) == ids(nodes)


def where(key, operator, value=None):
    return MetadataFilter(key=key, operator=operator, value=value)


def test_filters_select_what_llama_index_selects(retriever, nodes):
    comparisons = [
        *(where("year", operator, 2020) for operator in ("==", "!=", ">", ">=", "<", "<=")),
        *(where("year", operator, [2024, 1]) for operator in ("in", "nin")),
        *(where("tags", operator, ["x", "y"]) for operator in ("any", "all")),
        *(where(key, "is_empty") for key in ("year", "tags", "team")),
        where("tags", "contains", "x"),
        where("team", "text_match", "rese"),
    ]
    pair = [where("year", "==", 2020), where("tags", "contains", "y")]
    for filters in [
        MetadataFilters(filters=[]),
        *(MetadataFilters(filters=[comparison]) for comparison in comparisons),
        *(MetadataFilters(filters=pair, condition=condition) for condition in ("and", "or", "not")),
    ]:
        expected = list(filter(build_metadata_filter_fn(METADATA.get, filters), METADATA))
        assert ids(retriever(filters=filters).retrieve("page")) == expected, filters


def test_nested_filters_and_the_services_own_both_bind(retriever, nodes):
    either = MetadataFilters(
        filters=[where("year", "==", 2020), where("team", "==", "research")], condition="or"
    )
    found = retriever(filters=MetadataFilters(filters=[either]), filter={"tags": "y"}).retrieve("page")
    assert ids(found) == ["a"]


def test_an_operator_that_the_service_lacks_is_refused(retriever):
    with pytest.raises(ValueError, match="TEXT_MATCH_INSENSITIVE"):
        retriever(filters=MetadataFilters(filters=[where("team", "text_match_insensitive", "x")]))


def test_the_nodes_of_a_document_are_deleted_together(retriever, nodes):
    retriever().delete_ref_doc("file-b")
    assert ids(retriever().retrieve("page")) == ["a", "c", "d"]


def test_async_retrieval_leaves_the_loop_free(retriever, nodes, off_the_loop):
    assert ids(off_the_loop(retriever().aretrieve("b"))) == ["b"]


def test_a_node_that_the_filters_reject_is_no_context_and_takes_no_place_in_a_group(retriever):
    retriever().insert_nodes(
        TextNode(id_=word, text=f"page {word}", metadata={"source": "s", "position": position, "team": team})
        for position, (word, team) in enumerate([("one", "sales"), ("two", "search"), ("three", "search")])
    )
    team = MetadataFilter(key="team", value="sales", operator="!=")
    filters = MetadataFilters(filters=[team])
    (found,) = retriever(filters=filters, context={}).retrieve("two")
    assert found.text == "page two\n\npage three"
    with pytest.raises(ValueError, match="group_by"):
        retriever(filters=filters, group_by="source").retrieve("page")

from dataclasses import replace
from datetime import datetime

import pytest
from haystack import Document, Pipeline
from haystack.errors import FilterError
from haystack.testing import document_store as suites
from haystack.testing import document_store_async as async_suites
from haystack.utils import Secret

from haystack_integrations.components.retrievers.bm25_service import BM25ServiceRetriever
from haystack_integrations.document_stores.bm25_service import BM25ServiceDocumentStore
from tests.support.server import Server

DOCUMENTS = [
    Document(id="a", content="reset the password", meta={"year": 2020, "day": "2020-05-01T10:00:00"}),
    Document(id="b", content="reset the router", meta={"year": 2024, "team": "net"}),
]


def where(field, operator, value):
    return {"field": field, "operator": operator, "value": value}


@pytest.fixture
def empty(server, name):
    return BM25ServiceDocumentStore(name, server.url, settings={"analyzer": {"language": "english"}})


@pytest.fixture
def filled(empty):
    empty.write_documents(DOCUMENTS)
    return empty


class SuiteHooks:
    @pytest.fixture
    def document_store(self, empty):
        return empty

    @staticmethod
    def assert_documents_are_equal(received, expected):
        """The service stores no embeddings."""
        assert received == [replace(document, embedding=None) for document in expected]


class TestStandardStore(SuiteHooks, suites.DocumentStoreBaseExtendedTests):
    def test_write_documents(self, document_store):
        for content in ("old", "new"):
            assert document_store.write_documents([Document(id="a", content=content)]) == 1
        assert document_store.filter_documents() == [Document(id="a", content="new")]


class TestStandardAsyncStore(
    SuiteHooks,
    async_suites.CountDocumentsAsyncTest,
    async_suites.WriteDocumentsAsyncTest,
    async_suites.DeleteDocumentsAsyncTest,
    async_suites.FilterDocumentsAsyncTest,
):
    def test_write_documents_async(self, filled, off_the_loop):
        new = Document(id="a", content="new")
        assert off_the_loop(filled.write_documents_async([new])) == 1
        assert off_the_loop(filled.filter_documents_async()) == [DOCUMENTS[1], new]


def test_hits_carry_the_services_scores(filled, client):
    [hit] = client.query(filled.corpus, "passwords", k1=0.5)["hits"]
    found = BM25ServiceRetriever(filled, options={"k1": 0.5}).run("passwords")
    assert found == {"documents": [replace(DOCUMENTS[0], score=hit["score"])]}


@pytest.mark.parametrize(("policy", "expected"), [("replace", ["b"]), ("merge", [])])
def test_the_filters_of_a_run_follow_the_policy(filled, policy, expected):
    retriever = BM25ServiceRetriever(filled, where("meta.year", "==", 2020), filter_policy=policy)
    found = retriever.run("reset", where("meta.team", "==", "net"))["documents"]
    assert [document.id for document in found] == expected


@pytest.mark.parametrize(
    "filters",
    [where("id", "==", "a"), where("id", "in", ["a", "z"]), where("day", "<", datetime(2021, 1, 1))],
)
def test_ids_bare_keys_and_dates_can_be_filtered_on(filled, filters):
    assert filled.filter_documents(filters) == DOCUMENTS[:1]


@pytest.mark.parametrize("filters", [where("content", "!=", "x"), {}, {"operator": "AND", "conditions": []}])
def test_a_filter_that_would_delete_everything_by_mistake_is_refused(filled, filters):
    with pytest.raises(FilterError):
        filled.delete_by_filter(filters)


def test_a_saved_pipeline_loads_and_holds_no_key(filled, monkeypatch):
    monkeypatch.setenv("BM25_API_KEY", "not-to-be-saved")
    pipeline = Pipeline()
    retriever = BM25ServiceRetriever(filled, where("meta.year", ">", 2021), 1, "merge", {"b": 0})
    pipeline.add_component("keywords", retriever)
    saved = pipeline.dumps()
    assert "not-to-be-saved" not in saved
    loaded = Pipeline.loads(saved)
    assert loaded.dumps() == saved
    assert loaded.run({"query": "reset"})["keywords"] == retriever.run("reset")


def test_without_a_key_argument_the_local_key_is_found(tmp_path, monkeypatch):
    monkeypatch.setenv("BM25_DATA_DIR", str(tmp_path))
    with Server(tmp_path, workers=1, no_auth=False) as server:
        saved = BM25ServiceDocumentStore("c", server.url).to_dict()
        assert BM25ServiceDocumentStore.from_dict(saved).count_documents() == 0


def test_a_key_given_outright_cannot_be_saved():
    with pytest.raises(ValueError, match="serialize"):
        BM25ServiceDocumentStore("c", api_key=Secret.from_token("key")).to_dict()
    with pytest.raises(TypeError, match="Secret"):
        BM25ServiceDocumentStore("c", api_key="key")


def test_async_retrieval_leaves_the_loop_free(filled, off_the_loop):
    retriever = BM25ServiceRetriever(filled)
    assert off_the_loop(retriever.run_async("reset", top_k=1)) == retriever.run("reset", top_k=1)

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain_core.documents import Document
from langchain_core.indexing import InMemoryRecordManager, index
from langchain_core.indexing.in_memory import InMemoryDocumentIndex
from langchain_tests.integration_tests import RetrieversIntegrationTests
from langchain_tests.integration_tests import indexer as suites

from bm25_service.client import AsyncClient, ClientError
from bm25_service.client.langchain import BM25ServiceIndex, BM25ServiceRetriever
from tests.integrations.generators import METADATA

pytestmark = pytest.mark.filterwarnings("ignore::langchain_core._api.LangChainBetaWarning")

DOCUMENTS = [Document(f"reset password {n}", id=str(n), metadata={"z": n, "a": "x"}) for n in range(5)]


@pytest.fixture
def empty(client, corpus):
    return BM25ServiceIndex(client=client, corpus=corpus.name)


@pytest.fixture
def filled(empty):
    empty.upsert(DOCUMENTS)
    return empty


@pytest.mark.filterwarnings("ignore:.*marked with '@pytest.mark.asyncio' but it is not an async")
@pytest.mark.asyncio
class TestStandardRetriever(RetrieversIntegrationTests):
    retriever_constructor = BM25ServiceRetriever
    retriever_query_example = "password"

    @pytest.fixture(autouse=True)
    def _connect(self, filled):
        self._connection = {"client": filled.client, "corpus": filled.corpus}

    @property
    def retriever_constructor_params(self):
        return self._connection


class TestStandardIndex(suites.DocumentIndexerTestSuite):
    @pytest.fixture
    def index(self, empty):
        return empty


@pytest.mark.asyncio
class TestStandardAsyncIndex(suites.AsyncDocumentIndexTestSuite):
    @pytest.fixture
    def index(self, empty):
        return empty


def test_documents_come_back_unchanged_and_are_never_padded(filled):
    assert filled.invoke("3") == [DOCUMENTS[3]]


def test_the_options_of_a_call_override_the_retrievers(filled):
    retriever = BM25ServiceRetriever(
        client=filled.client, corpus=filled.corpus, search_kwargs={"filter": {"z": 1}, "top_k": 3}
    )
    assert retriever.invoke("reset") == [DOCUMENTS[1]]
    assert retriever.invoke("reset", filter={"z": {"$gt": 1}}, k=1) == [DOCUMENTS[2]]


def test_an_option_of_none_leaves_the_retrievers_own_in_force(filled):
    assert filled.invoke("reset", filter=None, k=None) == DOCUMENTS[:4]
    filled.search_kwargs = {"filter": {"z": 1}}
    assert filled.invoke("reset", filter=None) == [DOCUMENTS[1]]


def test_an_async_client_serves_both_kinds_of_call(filled, server, off_the_loop):
    retriever = BM25ServiceRetriever(client=AsyncClient(server.url), corpus=filled.corpus)
    assert off_the_loop(retriever.ainvoke("3")) == retriever.invoke("3") == [DOCUMENTS[3]]


def test_a_misplaced_filter_is_refused():
    with pytest.raises(ValueError, match="filter"):
        BM25ServiceRetriever(corpus="c", filter={"tenant": "a"})


def test_async_calls_leave_the_loop_free(empty, off_the_loop):
    off_the_loop(empty.aupsert(DOCUMENTS))
    assert off_the_loop(empty.ainvoke("reset", k=2)) == DOCUMENTS[:2]


def test_indexing_keeps_a_corpus_in_step_with_its_source(empty):
    records = InMemoryRecordManager("test")
    for texts in (["old page", "kept page"], ["kept page", "new page"]):
        index([Document(text) for text in texts], records, empty, cleanup="full", key_encoder="sha256")
    assert [found.page_content for found in empty.invoke("page")] == ["kept page", "new page"]


IDS = st.sampled_from(["a", "b", "1", "..", " "])
ASKED_IDS = st.lists(IDS | st.sampled_from(["", "unknown", 1]))


@settings(max_examples=30)
@given(st.lists(st.builds(Document, st.text("ab"), id=IDS, metadata=METADATA)), ASKED_IDS, ASKED_IDS)
def test_ids_delete_and_get_what_they_would_in_memory(empty, documents, to_delete, to_get):
    empty.client.delete_documents(empty.corpus, all=True)
    reference = InMemoryDocumentIndex()
    assert empty.upsert(documents) == reference.upsert(documents)
    assert empty.delete(to_delete)["num_deleted"] == reference.delete(to_delete)["num_deleted"]
    assert empty.get(to_get) == reference.get(to_get)


def test_a_function_as_a_filter_is_refused(filled):
    with pytest.raises(ClientError, match="JSON"):
        filled.invoke("reset", filter=lambda document: False)


def test_context_is_joined_to_the_text_and_facets_are_refused(filled):
    (found,) = filled.invoke("3", context={"by": "a", "order": "z", "after": 0})
    assert (found.id, found.page_content) == ("3", "reset password 2\n\nreset password 3")
    assert len(filled.invoke("reset", group_by="a")) == 1
    with pytest.raises(ValueError, match="facets"):
        filled.invoke("reset", facets=["a"])

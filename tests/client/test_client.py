import pickle
import socket
import subprocess
import sys

import pytest

from bm25_service.client import Client, ConflictError, InvalidRequestError, NotFoundError, UnreachableError
from bm25_service.client.batches import BATCH_DOCUMENTS
from bm25_service.client.types import (
    Contribution,
    Corpus,
    CorpusSummary,
    Evaluation,
    Hit,
    HybridHit,
    HybridResult,
    Reranked,
    Result,
    Tuning,
)

DOCUMENTS = [
    {"id": "a", "text": "reset the password", "metadata": {"year": 2020}},
    {"id": "b", "text": "reset the router", "metadata": {"year": 2024}},
]
JUDGMENTS = [{"query": "reset", "relevant": {"b": 1}}]


@pytest.fixture
def corpus(client, name):
    client.create_corpus(name)
    client.add_documents(name, DOCUMENTS)
    return name


def test_a_corpus_is_created_listed_changed_and_deleted(client, name):
    assert client.create_corpus(name, fields=["title"])["fields"] == ["title"]
    [listed] = [corpus for corpus in client.list_corpora() if corpus["name"] == name]
    assert listed.keys() >= CorpusSummary.__required_keys__
    assert client.update_corpus(name, defaults={"k1": 2})["defaults"]["k1"] == 2
    client.delete_corpus(name)
    with pytest.raises(NotFoundError) as raised:
        client.get_corpus(name)
    assert (raised.value.status, raised.value.code) == (404, "corpus_not_found")


def test_a_taken_name_is_a_conflict(client, corpus):
    with pytest.raises(ConflictError) as raised:
        client.create_corpus(corpus)
    assert pickle.loads(pickle.dumps(raised.value)).code == "corpus_exists"


SETTINGS = {
    "fields": ("title", "tags"),
    "analyzer": {"language": "english"},
    "defaults": {"k1": 2, "b": None, "feedback": {"terms": 5}},
}


def test_a_corpus_is_created_only_if_it_is_missing(client, name):
    created = client.get_or_create_corpus(name, **SETTINGS)
    assert created["fields"] == ["title", "tags"]
    for settings in (SETTINGS, {}, {"fields": ["tags"], "analyzer": None, "defaults": {"feedback": {}}}):
        assert client.get_or_create_corpus(name, **settings) == created


@pytest.mark.parametrize(
    ("settings", "difference"),
    [
        ({"fields": ["other"]}, "no field 'other'"),
        ({"analyzer": {"language": "german"}}, "analyzer.language is 'english', not 'german'"),
        ({"analyzer": {"language": None}}, "analyzer.language is 'english', not None"),
        ({"defaults": {"feedback": {"terms": 6}}}, "defaults.feedback.terms is 5, not 6"),
    ],
)
def test_a_corpus_with_other_settings_is_neither_taken_nor_changed(client, name, settings, difference):
    created = client.create_corpus(name, **SETTINGS)
    with pytest.raises(ConflictError, match=difference):
        client.get_or_create_corpus(name, **settings)
    assert client.get_corpus(name) == created


def test_the_answers_to_several_batches_are_summed(client, corpus):
    written = client.add_documents(corpus, ({"id": n % 10_001, "text": "t"} for n in range(10_002)))
    assert (written["added"], written["replaced"], written["skipped"]) == (10_001, 1, 0)
    assert written["ids"][-2:] == ["10000", "0"]


def test_an_error_points_into_the_whole_stream(client, corpus):
    with pytest.raises(InvalidRequestError, match=r"^/documents/3/text: ") as raised:
        list(client.add_in_batches(corpus, ["a", "b", "c", {"text": 5}], max_documents=2))
    assert raised.value.code == "invalid_request"
    assert client.get_corpus(corpus)["documents"] == len(DOCUMENTS) + 2


@pytest.mark.parametrize("document", ["text", DOCUMENTS[0]])
def test_one_document_is_not_taken_for_many(client, corpus, document):
    with pytest.raises(TypeError):
        client.add_documents(corpus, document)


@pytest.mark.parametrize("id", ["..", "a/b?c#d%2F", " 語\n"])
def test_any_id_can_be_read_and_deleted(client, corpus, id):
    client.add_documents(corpus, [{"id": id, "text": "t"}])
    assert client.get_document(corpus, id)["id"] == id
    assert client.delete_documents(corpus, ids=[id]) == 1
    with pytest.raises(NotFoundError) as raised:
        client.get_document(corpus, id)
    assert raised.value.code == "document_not_found"


def test_iteration_crosses_pages(client, corpus):
    assert list(client.iter_documents(corpus, page_size=1)) == DOCUMENTS


def test_no_ids_select_nothing(client, corpus):
    assert client.fetch(corpus, ids=[])["documents"] == []
    assert client.delete_documents(corpus, ids=[]) == 0


def test_metadata_is_patched_by_filter(client, corpus):
    patch = {"year": None, "old": True}
    assert client.update_metadata(corpus, metadata=patch, filter={"year": {"$lt": 2022}}) == 1
    assert client.get_document(corpus, "a")["metadata"] == {"old": True}


def test_query_batch_and_score_agree(client, corpus):
    hits = client.query(corpus, "reset router", k1=0)["hits"]
    assert [hit["id"] for hit in hits] == ["b", "a"]
    assert client.batch(corpus, [{"query": "reset router", "k1": 0}])[0]["hits"] == hits
    assert client.score("reset router", DOCUMENTS, k1=0)["hits"] == hits


def test_analysis_gives_terms_with_offsets(client, corpus):
    assert client.analyze(corpus, " Cat", case_sensitive=True) == [{"term": "Cat", "start": 1, "end": 4}]


def test_hybrid_shows_both_legs(client, corpus):
    result = client.hybrid(
        corpus, "router", [{"id": "a", "distance": 0.1}, {"id": "z", "distance": 1}], alpha=0.9
    )
    legs = [(hit["id"], bool(hit["keyword"]), bool(hit["vector"])) for hit in result["hits"]]
    assert (legs, result["unknown_ids"]) == ([("a", False, True), ("b", True, False)], ["z"])


def test_reranking_gives_positions(client):
    assert [each["index"] for each in client.rerank("b", ["a", "b", "c"], top_n=2)] == [1, 0]


def test_evaluation_takes_query_keys(client, corpus):
    assert client.evaluate(corpus, JUDGMENTS)["metrics"]["mrr@10"] == 0.5
    assert client.evaluate(corpus, JUDGMENTS, filter={"year": 2024})["metrics"]["mrr@10"] == 1


def test_the_types_describe_the_answers(client, corpus):
    result = client.query(corpus, "reset", count=True, include=["text", "contributions", "highlights"])
    hit = result["hits"][0]
    hybrid = client.hybrid(corpus, "reset", [{"id": "a", "score": 1}])
    answers = {
        HybridResult: hybrid,
        HybridHit: hybrid["hits"][0],
        Reranked: client.rerank("reset", ["reset"], corpus=corpus)[0],
        Evaluation: client.evaluate(corpus, JUDGMENTS),
        Tuning: client.tune(corpus, JUDGMENTS),
        Corpus: client.get_corpus(corpus),
        Result: result,
        Hit: hit,
        Contribution: hit["contributions"][0],
    }
    for shape, answer in answers.items():
        assert shape.__required_keys__ <= answer.keys() <= shape.__annotations__.keys()


def test_a_silent_service_times_out():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        client = Client(f"http://127.0.0.1:{silent.getsockname()[1]}", timeout=0.05)
        with client, pytest.raises(UnreachableError, match="no answer"):
            client.list_corpora()
        assert not client.is_ready()


def test_a_running_service_is_ready(client):
    assert client.is_ready()


def test_the_client_needs_only_requests():
    code = (
        "import sys, requests; had = {*sys.modules}; import bm25_service.client; print(*{*sys.modules} - had)"
    )
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert {module.partition(".")[0] for module in loaded.split()} - sys.stdlib_module_names == {
        "bm25_service"
    }


def test_replace_sends_one_request_however_many_documents_there_are(client, name):
    client.create_corpus(name)
    client.add_documents(name, [{"id": "old", "text": "t", "metadata": {"source": "a"}}])
    new = ({"text": "", "metadata": {"source": "a"}} for _ in range(BATCH_DOCUMENTS + 1))
    written = client.add_documents(name, new, replace={"source": "a"})
    assert (written["added"], written["deleted"]) == (BATCH_DOCUMENTS + 1, 1)
    assert list(client.iter_documents(name, include=[])) == [{"id": id} for id in written["ids"]]

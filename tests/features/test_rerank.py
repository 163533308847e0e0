import pytest

from bm25_service.api.operations import destination_of
from bm25_service.api.routes import routed_app
from tests.support.api import flaws

TEXTS = ["a grey wolf", "the red fox", "fox fox fox"]


def rerank(api, version=2, **body):
    return api.ok("POST", f"/v{version}/rerank", {"query": "red fox", "documents": TEXTS, **body})["results"]


@pytest.mark.parametrize("version", [1, 2])
def test_it_gives_the_calculators_normalized_scores_for_every_document(api, version):
    results = rerank(api, version, model="rerank-v3.5", max_tokens_per_doc=7)
    assert results == [
        {
            "index": int(hit["id"]),
            "relevance_score": hit["normalized_score"],
            "contributions": hit["contributions"],
        }
        for hit in api.score("red fox", TEXTS)["hits"]
    ]
    assert rerank(api, version, top_n=2) == results[:2]
    assert rerank(api, version, documents=[]) == []


def test_a_named_corpus_lends_its_analyzer_defaults_and_statistics(api, name):
    corpus = api.create(name, analyzer={"language": "english"}, defaults={"k1": 2})
    assert rerank(api, model=name, query="foxes")[0]["index"] == 2  # empty, it has no statistics to lend
    corpus.put(**dict(zip("012", TEXTS, strict=True)), other="red wine and red roses", more="hens")
    expected = corpus.query("the red foxes", ids=["0", "1", "2"])["hits"]
    results = rerank(api, model=name, query="the red foxes")
    assert [(str(each["index"]), each["relevance_score"]) for each in results] == [
        (hit["id"], hit["normalized_score"]) for hit in expected
    ]


def test_objects_are_ranked_by_their_fields_and_can_come_back(api):
    documents = [{"text": "hen", "title": "red fox", "year": 2024}, {"text": "fox"}]
    assert rerank(api, 1, documents=documents)[0]["index"] == 1
    best = rerank(api, 1, documents=documents, rank_fields=["title", "text"], return_documents=True)[0]
    assert best["document"] == documents[0]
    assert "/documents/0" in flaws(
        api.call("POST", "/v1/rerank", {"query": "a", "documents": [{"title": "b"}]})
    )


def test_a_corpus_lends_its_wholes_and_stems(api, name):
    analyzer = {"language": "portuguese", "fold_accents": True, "identifiers": True}
    corpus, texts = api.create(name, analyzer=analyzer), ["nada", "informações do Wi-Fi", "informacao"]
    corpus.add(*texts)
    results = rerank(api, model=name, query="informação wifi", documents=texts)
    hits = corpus.query("informação wifi")["hits"]
    assert [each["index"] for each in results] == [1, 2, 0]
    assert [each["relevance_score"] for each in results] == [*(hit["normalized_score"] for hit in hits), 0]
    assert [each["term"] for each in results[0]["contributions"]] == ["informaca", "wif"]


@pytest.mark.parametrize("path", ["/v1/rerank", "/v2/rerank"])
@pytest.mark.parametrize(("body", "queue"), [(b'{"model": "help"}', "help"), (b'{"model": null}', "")])
def test_a_request_waits_in_the_queue_of_its_corpus(path, body, queue):
    assert destination_of(routed_app(), path, "POST").with_corpus_of(body).corpus == queue

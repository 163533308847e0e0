"""Cohere's own SDK, with only its base URL changed."""

import cohere
import pytest

PASSAGES = ["the router is down", "reset your password", "a password policy"]


@pytest.mark.parametrize("sdk", [cohere.Client, cohere.ClientV2], ids=["v1", "v2"])
def test_every_document_is_ranked_by_its_normalized_score(server, client, sdk):
    reranker = sdk(api_key="unused", base_url=server.url)
    results = reranker.rerank(model="rerank-v3.5", query="reset password", documents=PASSAGES).results
    hits = client.score("reset password", PASSAGES)["hits"]
    assert [result.index for result in results] == [1, 2, 0]
    assert [result.relevance_score for result in results] == [hit["normalized_score"] for hit in hits]


def test_v1_takes_objects_and_returns_them(server):
    documents = [{"text": "nothing", "title": title} for title in PASSAGES]
    answer = cohere.Client(api_key="unused", base_url=server.url).rerank(
        query="reset", documents=documents, rank_fields=["title"], return_documents=True, top_n=1
    )
    assert [(result.index, result.document.text) for result in answer.results] == [(1, "nothing")]


def test_a_model_that_names_a_corpus_lends_its_analyzer(server, api, name):
    api.create(name, analyzer={"language": "english"}).add(*PASSAGES)
    reranker = cohere.ClientV2(api_key="unused", base_url=server.url)
    [best] = reranker.rerank(model=name, query="policies", documents=PASSAGES, top_n=1).results
    assert best.index == 2

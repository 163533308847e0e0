"""A client that openapi-python-client makes from the document, against a real server."""

import json
import subprocess
import sys
from importlib import import_module

import pytest

from tests.support.api import ROOT, ids

DOCUMENTS = [
    {"id": "a", "text": "red fox", "metadata": {"year": 2025, "at": "2025-01-01T09:00", "by": {"x": [1]}}},
    {"id": "b", "text": "red hen", "metadata": {"year": 2020, "at": "2025-01-01T11:00", "draft": True}},
    {"id": "c", "text": "red den", "metadata": {}},
]
FILTERS = [
    ({"year": 2025}, ["a"]),
    ({"year": None}, ["c"]),
    ({"by.x": {"$all": [1]}, "draft": {"$exists": False}}, ["a"]),
    ({"at": {"$gt": "2025-01-01T10:00:00+00:00", "$lte": "2025-01-02"}}, ["b"]),
    ({"$or": [{"draft": True}, {"year": {"$eq": None}}]}, ["b", "c"]),
    ({"$and": [{"$not": {"year": {"$in": [2020, None]}}}, {"at": {"$contains": "T"}}]}, ["a"]),
]


@pytest.fixture(scope="module")
def generated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("generated")
    (folder / "config.yaml").write_text("post_hooks: []")  # they only format the code
    options = ["--path", ROOT / "openapi.yaml", "--config", "config.yaml", "--output-path", "generated"]
    command = [sys.executable, "-m", "openapi_python_client", "generate", "--meta", "none", *options]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        yield import_module("generated")


@pytest.fixture
def call(generated, api, corpus):
    """Send a request through the generated models, check that it left whole, and give the parsed answer."""
    sent = []
    hooks = {"request": [lambda request: sent.append(json.loads(request.content))]}

    def call(operation, model, **body):
        request = getattr(import_module("generated.models"), model).from_dict(body)
        answer = import_module(f"generated.api.{operation}").sync(corpus.name, client=client, body=request)
        assert {key: sent[-1].get(key) for key in body} == body
        return answer.to_dict()

    headers = dict(api.session.headers)
    with generated.Client(api.url, headers=headers, httpx_args={"event_hooks": hooks}) as client:
        call("documents.add_documents", "AddRequest", documents=DOCUMENTS)
        yield call


@pytest.mark.parametrize(("filter", "expected"), FILTERS)
def test_a_filter_arrives_wherever_it_can_be_sent(call, filter, expected):
    query = {"query": "red", "filter": filter}
    assert ids(call("search.query", "Query", **query)["hits"]) == expected
    assert ids(call("search.batch", "BatchRequest", queries=[query])["results"][0]["hits"]) == expected
    vector_hits = [{"id": id, "distance": 0.5} for id in "abc"]
    fused = call("rag.hybrid_query", "HybridRequest", vector_hits=vector_hits, **query)
    assert sorted(ids(fused["hits"])) == expected
    assert ids(call("documents.fetch_documents", "FetchRequest", filter=filter)["documents"]) == expected
    assert call("rag.vectors", "VectorsRequest", queries=["red"], filter=filter)["vectors"]
    patch = {"seen": {"by": ["me"]}, "gone": None}
    updated = call("documents.update_metadata", "UpdateMetadataRequest", filter=filter, metadata=patch)
    assert updated == {"updated": len(expected)}
    assert call("documents.delete_documents", "DeleteRequest", filter=filter) == {"deleted": len(expected)}


@pytest.mark.parametrize("filter", [{"year": {"$gte": 2000, "$lt_": 2021}}, {"$nor": [{"year": 2020}]}])
def test_a_misspelt_operator_is_refused_and_not_dropped(call, filter):
    assert call("documents.delete_documents", "DeleteRequest", filter=filter)["status"] == 422


def test_other_objects_with_free_keys_travel_whole_both_ways(call):
    assert call("documents.fetch_documents", "FetchRequest")["documents"] == DOCUMENTS
    settings = {"term_weights": {"fox": 2.0}, "field_b": {"text": 0.5}}
    changed = call("corpora.change_corpus", "CorpusChange", defaults=settings, fields=["title"])
    assert changed["defaults"] == settings
    call("documents.add_documents", "AddRequest", documents=[{"text": "", "fields": {"title": "Hen"}}])
    judgments = [{"query": "fox", "relevant": {"a": 1}}]
    evaluation = call("tuning.evaluate", "EvaluateRequest", judgments=judgments, **settings)
    assert evaluation["metrics"]["ndcg@10"] == 1


@pytest.mark.parametrize("formula", ["bm25", "bm25+", "bm25l"])
def test_each_formula_can_be_sent_and_read(call, formula):
    assert call("search.query", "Query", query="red", formula=formula)["params"]["formula"] == formula

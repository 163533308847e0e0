"""Requests as Dify sends them."""

from uuid import uuid4

import pytest

from bm25_service.api.operations import destination_of
from bm25_service.api.routes import routed_app
from tests.support.api import Api, flaws
from tests.support.app import App

PATH = "/v1/dify/retrieval"
MAY_2024 = 1714521600
DOCUMENTS = [
    {
        "id": "a",
        "text": "reset reset password",
        "fields": {"title": "Resetting"},
        "metadata": {"file": "guide.pdf", "year": 2020, "at": "2024-04-01", "tags": ["ai", "rag"]},
    },
    {
        "id": "b",
        "text": "reset the router",
        "metadata": {
            "source": "b.md",
            "file": "a guide.pdf.md",
            "year": 2024,
            "at": MAY_2024 + 1,
            "tags": [],
        },
    },
    {"id": "c", "text": "reset it all over again", "metadata": {"file": "", "title": 7, "tags": None}},
]
TITLES = {"Resetting": "a", "b.md": "b", "c": "c"}


@pytest.fixture(scope="module")
def corpus(server):
    corpus = Api(server.url).create(f"c{uuid4().hex}", fields=["title"])
    corpus.add(*DOCUMENTS)
    return corpus


def ask(corpus, condition=None, **setting):
    body = {"knowledge_id": corpus.name, "query": "reset", "metadata_condition": condition}
    return corpus.api.call(
        "POST", PATH, body | {"retrieval_setting": {"top_k": 5, "score_threshold": 0.0} | setting}
    )


def found(response):
    return "".join(TITLES[record["title"]] for record in response.json()["records"])


def where(name, operator, value=None):
    return {"name": name, "comparison_operator": operator, "value": value}


def test_records_are_the_querys_hits_with_a_title(corpus):
    assert ask(corpus).json()["records"] == [
        {
            "content": hit["text"],
            "score": hit["normalized_score"],
            "title": title,
            "metadata": hit["metadata"],
        }
        for hit, title in zip(corpus.query("reset")["hits"], TITLES, strict=True)
    ]


def test_the_setting_cuts_by_count_and_by_score(corpus):
    scores = [record["score"] for record in ask(corpus).json()["records"]]
    assert found(ask(corpus, top_k=1)) == "a"
    assert found(ask(corpus, score_threshold=scores[1])) == "ab"
    assert ask(corpus, score_threshold=1).json() == {"records": []}


def test_a_corpus_with_a_baseline_formula_still_gives_scores_below_one(api, name):
    corpus = api.create(name, defaults={"formula": "tf", "include": []})
    corpus.put(c="reset reset")
    [record] = ask(corpus, score_threshold=0.1).json()["records"]
    assert 0 < record["score"] < 1
    assert (record["content"], record["metadata"]) == ("reset reset", {})


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        (where("file", "contains", "guide"), "ab"),
        (where("tags", "not contains", "ai"), "bc"),
        (where("file", "start with", "guide"), "a"),
        (where("file", "end with", ".pdf"), "a"),
        (where("file", "is", "guide.pdf"), "a"),
        (where("file", "is not", "guide.pdf"), "bc"),
        (where("year", "in", ["2024", 2**70]), "b"),
        (where("tags", "not in", "x, rag"), "bc"),
        (where("file", "empty"), "c"),
        (where("tags", "empty"), "bc"),
        (where("year", "not empty"), "ab"),
        (where("year", "=", "2020"), "a"),
        (where("year", "≠", 2020), "bc"),
        (where("year", ">", "2020"), "b"),
        (where("year", "<", 2020.5), "a"),
        (where("year", "≥", 2020), "ab"),
        (where("year", "≤", 2020), "a"),
        (where("at", "before", MAY_2024), "a"),
        (where("at", "after", "2024-05-01"), "b"),
        (where("at", "after", "2024-03-31 12:00"), "ab"),
        (where(["source", "tags"], "in", ["b.md", "ai"]), "ab"),
        (where(["source", "tags"], "not in", ["b.md", "ai"]), "c"),
    ],
)
def test_each_operator_selects_what_it_says(corpus, condition, expected):
    assert found(ask(corpus, {"conditions": [condition]})) == expected


@pytest.mark.parametrize(("operator", "expected"), [("and", ""), (None, ""), ("or", "ab")])
def test_conditions_are_joined(corpus, operator, expected):
    conditions = [where("year", "=", 2020), where("source", "is", "b.md")]
    assert found(ask(corpus, {"logical_operator": operator, "conditions": conditions})) == expected
    assert found(ask(corpus, {"logical_operator": operator, "conditions": None})) == "abc"


@pytest.mark.parametrize(
    ("condition", "pointer"),
    [
        (where("year", "like", 1), "/conditions/0/comparison_operator"),
        (where("$not", "is", "x"), "/conditions/0/name"),
        (where("year", "is"), "/conditions/0/value"),
        (where("year", "is", {"$ne": 1}), "/conditions/0/value"),
        (where("year", ">", [1]), "/conditions/0/value"),
        (where("year", ">", "nan"), "/conditions/0/value"),
        (where("at", "before", 1e30), "/conditions/0/value"),
        (where(["a"] * 100, "in", "x," * 100), ""),
    ],
)
def test_a_condition_that_cannot_be_applied_is_refused(corpus, condition, pointer):
    assert list(flaws(ask(corpus, {"conditions": [condition]}))) == [f"/metadata_condition{pointer}"]


def test_no_condition_widens_a_tokens_filter(tmp_path):
    app = App(tmp_path)
    app.call("POST", "/v1/corpora", {"name": "c", "fields": ["title"]})
    app.call("POST", "/v1/corpora/c/documents", {"documents": DOCUMENTS})
    token = app.token(corpora=["c"], filter={"year": 2024})
    either = {"logical_operator": "or", "conditions": [where("year", "empty"), where("year", "not empty")]}
    body = {"knowledge_id": "c", "query": "reset", "retrieval_setting": {"top_k": 5}}
    [record] = app.call("POST", PATH, body | {"metadata_condition": either}, token).json["records"]
    assert record["title"] == "b.md"
    assert app.call("POST", PATH, body | {"knowledge_id": "other"}, token).json["error_code"] == 1002
    assert app.call("POST", PATH, body, credential="").json["error_code"] == 1001


def test_errors_carry_difys_codes(api):
    body = {"knowledge_id": "absent", "query": "x", "retrieval_setting": {"top_k": 1}}
    problem = api.call("POST", PATH, body).json()
    assert (problem["status"], problem["error_code"], problem["error_msg"]) == (404, 2001, problem["detail"])
    # Dify tries an endpoint with an empty request, and refuses it on a 403, 404 or 502.
    assert api.call("POST", PATH).json()["error_code"] == 400


@pytest.mark.parametrize(
    ("body", "queue"),
    [
        (b'{"knowledge_id": "a"}', "a"),
        (b'{"knowledge_id": 1}', ""),
        (b"{}", ""),
        (b"[", ""),
        (b'{"\xff":1}', ""),
    ],
)
def test_a_request_waits_in_the_queue_of_its_corpus(body, queue):
    assert destination_of(routed_app(), PATH, "POST").with_corpus_of(body).corpus == queue


def test_a_default_context_is_joined_to_the_content(api, name):
    corpus = api.create(name, defaults={"context": {}})
    corpus.add(
        *(
            {"text": text, "metadata": {"source": "s", "position": at}}
            for at, text in enumerate(["To", "reset"])
        )
    )
    assert [record["content"] for record in ask(corpus).json()["records"]] == ["To\n\nreset"]

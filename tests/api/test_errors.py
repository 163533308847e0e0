import gzip

import pytest

from tests.support.api import Api, flaws
from tests.support.server import Server


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"{",
        b'{"query": NaN}',
        b'{"query": "\\ud800"}',
        b'{"query": "\xff"}',
        b'{"query": "a"} x',
        '{"query": "a"}'.encode("utf-16"),
    ],
)
def test_malformed_json_is_a_400(corpus, body):
    response = corpus.call("query", data=body)
    assert (response.status_code, response.json()["code"]) == (400, "malformed_json")
    assert response.headers["Content-Type"] == "application/problem+json"


def test_a_byte_order_mark_and_a_missing_content_type_are_fine(corpus):
    assert corpus.call("query", data=b'\xef\xbb\xbf{"query": "a"}').ok


@pytest.mark.parametrize(
    ("change", "pointer"),
    [
        ({"k1": "1.2"}, "/k1"),
        ({"k1": True}, "/k1"),
        ({"k1": 10**400}, "/k1"),
        ({"b": 1.01}, "/b"),
        ({"top_k": 1.9}, "/top_k"),
        ({"case_sensitive": "yes"}, "/case_sensitive"),
        ({"idf": "okapi"}, "/idf"),
        ({"query": None}, "/query"),
        ({"topk/~": 1}, "/topk~1~0"),
        ({"include": ["text", "html"]}, "/include/1"),
        ({"ids": [1.5]}, "/ids/0"),
        ({"synonyms": ["a", "b"]}, "/synonyms/0"),
        ({"synonyms": [["a", "b"], ["a, b"]]}, "/synonyms/1"),
        ({"synonyms": [["a", "?"]]}, "/synonyms/0/1"),
        ({"synonyms": [["a", "b" * 257]]}, "/synonyms/0/1"),
        ({"synonyms": [["a", "b"]] * 25_001}, "/synonyms"),
        ({"term_weights": {"a": -1}}, "/term_weights/a"),
        ({"stopwords": "klingon"}, "/stopwords"),
        ({"fields": ["title"]}, "/fields"),
        ({"fields": ["text^0"]}, "/fields/0"),
        ({"fields": ["text", "text^2"]}, "/fields/1"),
        ({"field_b": {"title": 0.5}}, "/field_b"),
        ({"formula": "tf", "min_normalized_score": 0.5}, "/min_normalized_score"),
        ({"filter": {"a": {"$regex": "b"}}}, "/filter/a/$regex"),
        ({"filter": {"$or": []}}, "/filter/$or"),
        ({"filter": {"$or": [1]}}, "/filter/$or/0"),
        ({"filter": {"a": {"$all": []}}}, "/filter/a/$all"),
        ({"filter": {"a": {"$gt": "soon"}}}, "/filter/a/$gt"),
        ({"filter": {"a": {"$gt": True}}}, "/filter/a/$gt"),
        ({"filter": {"a": [1]}}, "/filter/a"),
        ({"filter": {"a": 2**64}}, "/filter"),
    ],
)
def test_a_bad_query_value_is_pointed_at(corpus, change, pointer):
    assert list(flaws(corpus.call("query", {"query": "a", **change}))) == [pointer]


@pytest.mark.parametrize(
    ("document", "pointer"),
    [
        (7, ""),
        ({}, "/text"),
        ({"text": 7}, "/text"),
        ({"text": "", "id": ""}, "/id"),
        ({"text": "", "id": True}, "/id"),
        ({"text": "", "title": "x"}, "/title"),
        ({"text": "", "metadata": []}, "/metadata"),
        ({"text": "", "metadata": {"a": [2**64]}}, "/metadata"),
        ({"text": "", "fields": {"title": 7}}, "/fields/title"),
        ({"text": "", "fields": {"text": ""}}, "/fields/text"),
    ],
)
def test_a_bad_document_is_pointed_at(corpus, document, pointer):
    assert list(flaws(corpus.call("documents", {"documents": ["fine", document]}))) == [
        f"/documents/1{pointer}"
    ]


def test_routing_errors_have_the_same_shape(api):
    missing, wrong_method = api.call("GET", "/nowhere"), api.call("PUT", "/v1/corpora")
    assert (missing.status_code, missing.json()["code"]) == (404, "not_found")
    assert (wrong_method.status_code, wrong_method.json()["code"]) == (405, "method_not_allowed")
    assert "POST" in wrong_method.headers["Allow"]


def test_gzip_must_be_whole(corpus):
    cut = gzip.compress(b'{"documents": ["a"]}')[:-4]
    assert corpus.call("documents", data=cut, headers={"Content-Encoding": "gzip"}).status_code == 400
    assert corpus.call("documents", data=b"{}", headers={"Content-Encoding": "br"}).status_code == 415


def nested(depth):
    return {"a": nested(depth - 1)} if depth else 1


def words(count):
    return " ".join(f"w{number}" for number in range(count))


LIMITS = {
    "MAX_DOCUMENTS": (100_000, "documents", lambda count: {"documents": [""] * count}),
    "MAX_ID_BYTES": (2048, "documents", lambda size: {"documents": [{"id": "x" * size, "text": ""}]}),
    "MAX_DEPTH": (32, "documents", lambda depth: {"documents": [{"text": "", "metadata": nested(depth)}]}),
    "MAX_QUERY_CHARACTERS": (1_000_000, "query", lambda size: {"query": "x" * size}),
    "MAX_QUERY_TERMS": (4096, "query", lambda count: {"query": words(count)}),
    "MAX_PHRASES": (1000, "query", lambda count: {"query": "a", "exclude": ["a b"] * count}),
    "MAX_RESULTS": (10_000, "query", lambda count: {"query": "a", "offset": 10, "top_k": count - 10}),
    "MAX_BATCH": (1000, "batch", lambda count: {"queries": [{"query": "a"}] * count}),
}


@pytest.mark.parametrize("setting", LIMITS)
def test_a_limit_admits_its_value_and_names_itself_beyond_it(corpus, setting):
    limit, endpoint, body = LIMITS[setting]
    assert corpus.call(endpoint, body(limit)).ok
    for size in (limit + 1, 10 * limit):
        (detail,) = flaws(corpus.call(endpoint, body(size))).values()
        assert f"{limit:,} (BM25_{setting})" in detail


def test_a_corpus_may_have_sixteen_further_fields(api, name):
    assert (
        "BM25_MAX_FIELDS"
        in flaws(api.call("POST", "/v1/corpora", {"name": name, "fields": words(17).split()}))["/fields"]
    )
    assert len(api.create(name, fields=words(16).split()).info()["fields"]) == 16


def test_nesting_beyond_the_parser_is_refused_like_any_other(corpus):
    assert "BM25_MAX_DEPTH" in flaws(corpus.call("query", data=b"[" * 1_000_000))[""]


def test_the_body_limit_is_a_setting_and_holds_however_the_body_comes(tmp_path, new_database):
    def body(size):
        return b'{"documents": ["a"]}'.ljust(size)

    with Server(tmp_path, workers=1, max_body_bytes=1000, database_url=new_database()) as server:
        corpus = Api(server.url).create("c")
        for size, status in ((1000, 200), (1001, 413)):
            assert corpus.call("documents", data=body(size)).status_code == status
            assert corpus.call("documents", data=iter([body(size)])).status_code == status
            zipped = corpus.call(
                "documents", data=gzip.compress(body(size)), headers={"Content-Encoding": "gzip"}
            )
            assert zipped.status_code == status
        assert "BM25_MAX_BODY_BYTES" in zipped.json()["detail"]
        assert corpus.info()["documents"] == 3


@pytest.mark.parametrize(
    ("endpoint", "body", "pointer"),
    [
        ("fetch", {"limit": 1e30}, "/limit"),
        ("query", {"query": "a", "offset": 2e9}, "/offset"),
        ("query", {"query": "a", "top_k": 2e9}, "/top_k"),
        ("hybrid", {"query": "a", "vector_hits": [], "offset": 2e9}, "/offset"),
    ],
)
def test_naming_ids_does_not_lift_the_limit_on_a_page(corpus, endpoint, body, pointer):
    corpus.put(a="a")
    assert "BM25_MAX_RESULTS" in flaws(corpus.call(endpoint, body | {"ids": ["a"]}))[pointer]

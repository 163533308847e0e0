import gzip
import json
from urllib.parse import quote
from uuid import UUID

import pytest

from tests.support.api import flaws, ids

JSON_LINES = {"Content-Type": "application/x-ndjson"}


def counts(answer):
    return answer["added"], answer["replaced"], answer["skipped"]


def texts(corpus):
    return [document["text"] for document in corpus.post("fetch")["documents"]]


def test_ids_may_be_missing_or_integers(corpus):
    generated, numbered = corpus.add("bare text", {"id": 10**30, "text": "numbered"})["ids"]
    assert UUID(generated).version == 4
    assert numbered == "1" + "0" * 30


def test_a_repeated_id_acts_as_two_writes_in_a_row(corpus):
    documents = [{"id": "a", "text": "1"}, {"id": "b", "text": "2"}, {"id": "a", "text": "3"}]
    assert counts(corpus.add(*documents)) == (2, 1, 0)
    assert texts(corpus) == ["2", "3"]
    assert counts(
        corpus.add(*documents, {"id": "c", "text": "4"}, {"id": "c", "text": "5"}, on_duplicate="skip")
    ) == (1, 0, 4)
    assert texts(corpus) == ["2", "3", "4"]


def test_a_refused_request_writes_nothing(corpus):
    corpus.put(a="kept")
    conflict = corpus.call(
        "documents", {"documents": ["new", {"id": "a", "text": "x"}], "on_duplicate": "fail"}
    )
    assert (conflict.status_code, conflict.json()["code"]) == (409, "duplicate_id")
    undeclared = corpus.call("documents", {"documents": ["new", {"text": "x", "fields": {"title": "y"}}]})
    assert "/documents/1/fields/title" in flaws(undeclared)
    assert texts(corpus) == ["kept"]


def from_file(source, *names):
    return [{"id": name, "text": name, "metadata": {"source": source}} for name in names]


@pytest.mark.parametrize("on_duplicate", ["replace", "skip"])
def test_replace_deletes_what_passes_it_and_was_not_sent(corpus, on_duplicate):
    corpus.add(*from_file("a", "kept", "stale"), *from_file("b", "other"))
    answer = corpus.add(*from_file("a", "kept", "new"), replace={"source": "a"}, on_duplicate=on_duplicate)
    assert (answer["added"], answer["deleted"]) == (1, 1)
    assert sorted(texts(corpus)) == ["kept", "new", "other"]
    assert corpus.add(replace={"source": "a"})["deleted"] == 2
    lines = corpus.call('documents?replace={"source":"b"}', data=b'"last"', headers=JSON_LINES)
    assert (lines.json()["deleted"], texts(corpus)) == (1, ["last"])


@pytest.mark.parametrize(
    ("body", "pointer"),
    [
        ({"replace": {}}, "/replace"),
        ({"replace": {"$and": [{}]}}, "/replace"),
        ({"replace": {"source": {"$like": "a"}}}, "/replace/source/$like"),
        ({"documents": [{"text": "x", "fields": {"title": "y"}}]}, "/documents/0/fields/title"),
    ],
)
def test_a_refused_replace_deletes_nothing(corpus, body, pointer):
    corpus.add(*from_file("a", "kept"))
    refused = corpus.call("documents", {"documents": [], "replace": {"source": "a"}} | body)
    assert pointer in flaws(refused)
    assert texts(corpus) == ["kept"]


def test_fetch_gives_the_parts_that_are_asked_for(corpus):
    corpus.add(*from_file("a", "x"))
    assert corpus.post("fetch", include=["metadata"])["documents"] == [
        {"id": "x", "metadata": {"source": "a"}}
    ]
    assert corpus.post("fetch", include=[])["documents"] == [{"id": "x"}]
    assert "/include/0" in flaws(corpus.call("fetch", {"include": ["highlights"]}))


def test_text_and_metadata_come_back_exactly(corpus):
    metadata = {"z": 1.0, "a": [2**64 - 1, -(2**63), None, {"y": 1e300, "b": "\0"}], "": 0.1}
    document = {"id": "a\0b", "text": " \ufeffﬁ\0\r\n😀 fox", "metadata": metadata}
    corpus.add(document)
    assert json.dumps(corpus.post("fetch", ids=["a\0b", "a"])["documents"]) == json.dumps([document])
    assert json.dumps(corpus.query("fox")["hits"][0]["metadata"]) == json.dumps(metadata)


@pytest.mark.parametrize("id", ["a/b", "/a//b/", "a\nb", "é?#%20 +", "é" * 1024, "query"])
def test_any_id_works_in_a_path(api, corpus, id):
    corpus.add({"id": id, "text": "fox"})
    path = f"{corpus.path}/documents/{quote(id, safe='')}"
    assert api.ok("GET", path)["id"] == id
    assert api.call("DELETE", path).status_code == 204
    assert [api.call(method, path).json()["code"] for method in ("GET", "DELETE")] == [
        "document_not_found"
    ] * 2


def test_json_lines_may_be_zipped_and_saved_by_windows(corpus):
    body = '\ufeff{"id": "a", "text": "one\u2028"}\r\n\r\n"two"\r\n'.encode()
    assert corpus.call(
        "documents", data=gzip.compress(body), headers=JSON_LINES | {"Content-Encoding": "gzip"}
    ).ok
    again = corpus.call("documents?on_duplicate=skip", data=iter([body]), headers=JSON_LINES)
    assert counts(again.json()) == (1, 0, 1)
    assert texts(corpus) == ["one\u2028", "two", "two"]


def test_a_broken_line_is_named(corpus):
    response = corpus.call("documents", data=b'"one"\n\n{"text": \n', headers=JSON_LINES)
    assert (response.status_code, response.json()["detail"][:6]) == (400, "Line 3")


def test_pages_hold_each_document_once_despite_writes_between_them(corpus):
    corpus.put(**{str(number): "x" for number in range(7)})
    first = corpus.post("fetch", limit=3)
    corpus.post("delete", ids=["0", "2"])
    corpus.post("update-metadata", all=True, metadata={"seen": True})
    second = corpus.post("fetch", limit=4, cursor=first["cursor"])
    assert (ids(first["documents"]), first["total"]) == (["0", "1", "2"], 7)
    assert (ids(second["documents"]), second["total"], second["cursor"]) == (["3", "4", "5", "6"], 5, None)


def test_fetching_by_ids_gives_them_all_in_write_order(corpus):
    written = corpus.add(*["x"] * 150)["ids"]
    assert ids(corpus.post("fetch", ids=written[::-1])["documents"]) == written


def test_deleted_documents_leave_no_trace_in_the_statistics(api, corpus):
    corpus.put(a="red fox", b="red red wolf pack", c="hen")
    assert corpus.post("delete", ids=["b", "b", "unknown"]) == {"deleted": 1}
    fresh = api.score("red", [{"id": "a", "text": "red fox"}, {"id": "c", "text": "hen"}], top_k=1)
    result = corpus.query("red")
    assert [result[key] for key in ("hits", "terms", "stats")] == [
        fresh[key] for key in ("hits", "terms", "stats")
    ]
    assert corpus.post("delete", all=True) == {"deleted": 2}
    assert corpus.info()["documents"] == 0


@pytest.mark.parametrize(
    "body",
    [
        {},
        {"filter": {}},
        {"all": False},
        {"all": True, "ids": ["a"]},
        {"filter": {"$and": []}},
        {"filter": {"$or": [{"a": 1}, {"$and": [{}]}]}},
    ],
)
@pytest.mark.parametrize(("endpoint", "more"), [("delete", {}), ("update-metadata", {"metadata": {"x": 1}})])
def test_a_write_must_say_which_documents_it_means(corpus, endpoint, more, body):
    corpus.put(a="kept")
    assert flaws(corpus.call(endpoint, body | more))
    assert corpus.post("fetch")["documents"] == [{"id": "a", "text": "kept", "metadata": {}}]


def test_empty_ids_match_nothing(corpus):
    corpus.put(a="kept")
    assert corpus.post("delete", ids=[]) == {"deleted": 0}
    assert corpus.post("fetch", ids=[])["documents"] == []


def test_a_metadata_patch_merges_and_keeps_write_order(corpus):
    corpus.add(
        {"id": "a", "text": "fox", "metadata": {"keep": 1, "drop": 2, "deep": {"x": 1}}},
        {"id": "b", "text": "fox"},
    )
    assert corpus.post("update-metadata", filter={"keep": 1}, metadata={"drop": None, "deep": {"y": 2}}) == {
        "updated": 1
    }
    assert corpus.query("fox", filter={"deep.y": 2})["hits"][0]["metadata"] == {
        "keep": 1,
        "deep": {"x": 1, "y": 2},
    }
    assert corpus.find("fox") == ["a", "b"]


def test_a_patch_may_not_multiply_without_bound(corpus):
    corpus.add(*["x"] * 1000)
    response = corpus.call("update-metadata", {"all": True, "metadata": {"note": "n" * 300_000}})
    assert "BM25_MAX_UPDATE_BYTES" in flaws(response)["/metadata"]


def test_a_wrong_filter_is_refused_even_where_there_is_nothing_to_filter(corpus):
    selection = {"ids": ["absent"], "filter": {"year": {"$near": 1}}}
    for endpoint, more in [("delete", {}), ("update-metadata", {"metadata": {}}), ("fetch", {})]:
        assert list(flaws(corpus.call(endpoint, selection | more))) == ["/filter/year/$near"]

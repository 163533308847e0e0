"""Whatever other tenants write, the holder of a token gets the same bytes from every route.

Two services hold the same documents of one tenant, and one of them also holds other tenants'. Routes and
their keys come from the OpenAPI document, and query options from the test that must list them all.
"""

import re
from collections import defaultdict
from random import Random

import jwt
import pytest

from bm25_service.corpora.writing.writer import Writer
from bm25_service.indexer import merging, sealing
from tests.features.test_every_option import DOCUMENTS, OPTIONS, TEXT
from tests.support import generators
from tests.support.api import specification
from tests.support.app import KEY, App
from tests.support.engine import stored

OPERATIONS = [
    (method.upper(), path, operation)
    for path, operations in specification()["paths"].items()
    for method, operation in operations.items()
]
GRANTS = {
    "filter": {"access": "read", "filter": {"tenant": "acme"}},
    "read": {"access": "read"},
    "write": {"access": "write"},
}
NEVER_FOR_TOKENS = {"create_token", "metrics"}
# The keys of a body that name a corpus.
NAMING = ("name", "model", "with", "knowledge_id")
OWN_IDS = [*(each["id"] for each in DOCUMENTS), *(f"own{number}" for number in range(40))]
OTHER_IDS = [f"other{number}" for number in range(150)]
# Only other tenants use these words. Each is one edit from a word that the holder asks for.
OTHER_WORDS = "secrets nigth nights sleeks"
VARYING = re.compile(rb'"(took_ms|now|cursor)":("[^"]*"|[\d.e-]+)|[0-9a-f]{8}-[0-9a-f-]{27}')


def owned(document, tenant):
    return stored(document | {"metadata": document.get("metadata", {}) | {"tenant": tenant}})


def fill(alone, crowded, random, shares_corpus):
    for app in (alone, crowded):
        for name in ("acme-1", "acme-2"):
            app.call(
                "POST",
                "/v1/corpora",
                {"name": name, "fields": ["title"], "analyzer": {"language": "english"}},
            )
    for name in ("other", "acme"):  # the second is just outside the pattern
        crowded.catalog.create(name, {"fields": ["title"]})
    own = [*DOCUMENTS, *(generators.document(random, id) for id in OWN_IDS[len(DOCUMENTS) :])]
    others = Writer(crowded.catalog)
    for start in range(0, len(own), 5):
        for app in (alone, crowded):
            Writer(app.catalog).add(
                "acme-1", [owned(each, "acme") for each in own[start : start + 5]], "fail"
            )
        name = random.choice(["acme-1", "acme-1", "acme-1", "acme-2", "other"]) if shares_corpus else "other"
        documents = [generators.document(random, id) for id in random.sample(OTHER_IDS, 30)]
        for document, like in zip(documents, DOCUMENTS, strict=False):  # these tie with the holder's
            document |= {"text": like["text"], "metadata": like.get("metadata", {})}
        documents[-1]["text"] = OTHER_WORDS
        others.add(name, [owned(each, "other") for each in documents], "replace")
        others.delete(name, random.sample(OTHER_IDS, 10))
        others.update_metadata(name, {"n": start}, random.sample(OTHER_IDS, 10))
        if random.random() < 0.5:
            sealing.seal(crowded.catalog, crowded.catalog.record(name))
        if random.random() < 0.2:
            merging.merge_once(crowded.catalog, name, quiet=True)


def keys_of(schema):
    return specification()["components"]["schemas"][schema["$ref"].rpartition("/")[2]]["properties"].keys()


def draw(random, path, operation, options, name):
    """A path and a body: the operation's example, with those of the drawn keys that it takes."""
    ids = random.sample(OWN_IDS, 4) + random.sample(OTHER_IDS, random.choice([0, 4]))
    text = random.choice([TEXT, TEXT, "secret nigth sleep", OTHER_WORDS, generators.text(random, 6)])
    path = path.format(name=name, id=random.choice(ids))
    if "requestBody" not in operation:
        return path, None
    content = operation["requestBody"]["content"]["application/json"]
    vector_hits = [{"id": id, "score": random.random()} for id in ids]
    judgment = {"query": text, "relevant": dict.fromkeys(ids, 1), "ignore": ids[-1:]}
    drawn = {
        **dict.fromkeys(NAMING, name),
        "with": "acme-2",
        "name": f"{name}-new",
        "query": text,
        "id": random.choice(ids),
        "ids": ids,
        "queries": [text] if path.endswith("vectors") else [{"query": text} | options, {"query": TEXT}],
        "vector_hits": vector_hits,
        "judgments": [random.choice([judgment, judgment | {"vector_hits": vector_hits}])],
        "limit": random.choice([3, 1000]),
    }
    body = {key: drawn.get(key, value) for key, value in content["example"].items()}
    body |= {key: value for key, value in options.items() if key in keys_of(content["schema"])}
    if "ids" in body and "queries" in body:
        del body["queries"]
    if "filter" in content["example"] and "filter" not in options:
        del body["filter"]
    body.pop("metadata_condition", None)  # The example's would leave no hits.
    return path, body


def requests_for(random, path, operation):
    """Each option that the operation takes, and some random ones. Then corpora that are not the holder's."""
    options = [{}, {}, {"ids": OWN_IDS[:3] + OTHER_IDS}, {"filter": {"tenant": {"$ne": "acme"}}}]
    options += [
        {"filter": {"$or": [{"tenant": "other"}, {"n": 1}]}, "statistics": "corpus"},
        {"top_k": 10**6},
    ]
    options += [{"replace": {"n": 1}}, {"include": ["metadata"]}, {"fusion": "rrf"}]
    if "requestBody" in operation and operation["operationId"] != "tune":  # which is slow
        keys = keys_of(operation["requestBody"]["content"]["application/json"]["schema"])
        options += [each for key, each in OPTIONS.items() if key in keys or "queries" in keys]
        for _ in range(8):
            options.append(generators.request(random, OWN_IDS + OTHER_IDS))
    yield from (draw(random, path, operation, each, "acme-1") for each in options)
    yield from (draw(random, path, operation, {}, name) for name in ("acme-2", "acme-absent"))
    yield from (draw(random, path, operation, {}, name) for name in ("other", "acme"))


def seen(response):
    return response.status_code, response.content_type, VARYING.sub(b"", response.data)


@pytest.mark.parametrize(("kind", "seed"), [("filter", 1), ("filter", 2), ("read", 4), ("write", 5)])
def test_other_tenants_leave_no_trace_in_any_answer(tmp_path, kind, seed):
    random = Random(seed)
    alone, crowded = App(tmp_path / "alone"), App(tmp_path / "crowded")
    fill(alone, crowded, random, shares_corpus=kind == "filter")
    token = alone.token(corpora=["acme-*"], **GRANTS[kind])
    others_before = [crowded.catalog.record(name) for name in ("other", "acme")]
    statuses = defaultdict(set)
    own = crowded.call("POST", "/v1/corpora/acme-1/fetch", {}, token).json["documents"]
    drop_last = sorted(OPERATIONS, key=lambda each: each[2]["operationId"] == "delete_corpus")
    for method, template, operation in drop_last:
        if kind == "write":  # The last route may have deleted the documents that this one needs.
            for app in (alone, crowded):
                assert app.call("POST", "/v1/corpora/acme-1/documents", {"documents": own}).status_code == 200
        for path, body in requests_for(random, template, operation):
            answer = seen(crowded.call(method, path, body, token))
            assert answer == seen(alone.call(method, path, body, token)), (method, path, body)
            statuses[operation["operationId"]].add(answer[0])
            if kind == "filter" and answer[0] != 403:
                status, content_type, data = seen(alone.call(method, path, body, KEY))
                assert answer == (status, content_type, re.sub(rb',"index_bytes":\d+', b"", data)), (
                    path,
                    body,
                )

    assert [crowded.catalog.record(name) for name in ("other", "acme")] == others_before
    for _, _, operation in OPERATIONS:
        name = operation["operationId"]
        writes = "507" in operation["responses"] and name != "tune"
        if name in NEVER_FOR_TOKENS or (writes and kind != "write"):
            assert statuses[name] == {403}, name
        else:
            assert min(statuses[name]) < 300, f"{name} was never called properly"
            assert max(statuses[name]) < 500, name


@pytest.fixture(scope="module")
def crowded(tmp_path_factory):
    alone, crowded = App(tmp_path_factory.mktemp("alone")), App(tmp_path_factory.mktemp("crowded"))
    fill(alone, crowded, Random(0), shares_corpus=True)
    return crowded


@pytest.mark.parametrize(
    ("method", "path", "operation"), OPERATIONS, ids=[each[2]["operationId"] for each in OPERATIONS]
)
def test_a_corpus_outside_the_patterns_is_refused_wherever_it_is_named(crowded, method, path, operation):
    token = crowded.token(corpora=["acme-*"], access="write")
    own_path, body = draw(Random(0), path, operation, {}, "acme-1")
    for name in ("other", "absent", "ACME-1"):
        requests = [(own_path, body | {key: name}) for key in NAMING if key in (body or {})]
        if "{name}" in path:
            requests.append((path.format(name=name, id="a"), body))
        for each in requests:
            assert crowded.call(method, *each, token).json["detail"] == "The token is not for that corpus."


def test_expired_altered_and_unsigned_tokens_get_a_401_on_every_route(crowded):
    claims = {"corpora": ["*"], "access": "write", "exp": 2**33}
    signature = crowded.token().rpartition(".")[2]
    secret = jwt.Key.from_secret(KEY)
    altered = f"{jwt.encode(claims, secret).rpartition('.')[0]}.{signature}"
    for token in (jwt.encode(claims | {"exp": 1}, secret), altered, jwt.encode(claims, None, "none")):
        for method, path, operation in OPERATIONS:
            response = crowded.call(method, *draw(Random(0), path, operation, {}, "acme-1"), token)
            assert response.status_code == (401 if "security" in operation else 200), path


def test_a_tokens_cursors_lead_through_its_documents_and_cannot_be_read_or_made_up(crowded):
    def fetch(credential, cursor):
        body = {"filter": {"tenant": "acme"}, "limit": 10, "cursor": cursor}
        return crowded.call("POST", "/v1/corpora/acme-1/fetch", body, credential)

    ids, cursor = [], None
    for _ in range(5):  # each page with a new token
        page = fetch(crowded.token(corpora=["acme-1"], **GRANTS["filter"]), cursor).json
        ids += [document["id"] for document in page["documents"]]
        cursor = page["cursor"]
    assert (ids, cursor) == (OWN_IDS, None)

    token = crowded.token(corpora=["acme-1"], **GRANTS["filter"])
    plain, hidden = (fetch(credential, None).json["cursor"] for credential in (KEY, token))
    assert int(hidden) % 2**64 != int(plain)
    for made_up in (plain, str(int(hidden) + 1), "0", "9" * 39):
        assert fetch(token, made_up).json["errors"][0]["pointer"] == "/cursor"

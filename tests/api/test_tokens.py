"""Making tokens, and which ones are accepted. `test_tenants.py` has what their holders see."""

import gc
import json
import time
import weakref
from datetime import datetime

import jwt
import pytest
from jwt.utils import base64url_encode

from bm25_service.api.tokens import MAX_TOKEN_BYTES
from tests.support.app import KEY, App

NEW_KEY, READ_KEY, SHORT_KEY = "n" * 32, "r" * 32, "s" * 31
SECRET = jwt.Key.from_secret(KEY)
REQUEST = {"corpora": ["c"], "access": "read", "expires_in": 60}
CLAIMS = {"corpora": ["c"], "access": "read", "exp": 2**33}


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    return App(tmp_path_factory.mktemp("data"), (KEY, NEW_KEY, SHORT_KEY), (READ_KEY,))


def status_of(app, credential):
    return app.call("GET", "/v1/corpora", credential=credential).status_code


def encoded(value):
    return base64url_encode(json.dumps(value).encode()).decode()


def test_a_token_is_a_jwt_that_works_until_it_expires(app, monkeypatch):
    asked = time.time()
    made = app.call("POST", "/v1/tokens", REQUEST).json
    expiry = datetime.fromisoformat(made["expires_at"]).timestamp()
    assert asked + 60 <= expiry <= time.time() + 61
    assert jwt.decode(made["token"], SECRET, ["HS256"]) == CLAIMS | {"exp": expiry}
    assert status_of(app, made["token"]) == 200
    monkeypatch.setattr(time, "time", lambda: expiry)  # the token is remembered by now
    assert app.call("GET", "/v1/corpora", credential=made["token"]).json["detail"] == "The token has expired."


def test_a_token_with_any_character_changed_is_refused(app):
    token = app.token()
    assert status_of(app, token) == 200
    altered = [token[:at] + chr(ord(token[at]) + 1) + token[at + 1 :] for at in range(len(token))]
    altered += [token + "=", token + "A", token[:-1], token.rpartition(".")[0] + "."]
    assert {status_of(app, each) for each in altered} == {401}


@pytest.mark.filterwarnings("ignore::jwt.InsecureKeyLengthWarning")
def test_only_whole_claims_that_a_long_full_key_signed_with_hs256_are_accepted(app):
    assert (
        status_of(app, jwt.encode(CLAIMS | {"sub": "someone", "iat": 1}, jwt.Key.from_secret(NEW_KEY))) == 200
    )
    refused = [
        jwt.encode(CLAIMS, None, "none"),
        jwt.encode(CLAIMS, jwt.Key.from_secret(KEY, "HS512")),
        *(jwt.encode(CLAIMS, jwt.Key.from_secret(key)) for key in (READ_KEY, SHORT_KEY, "x" * 32)),
        *(jwt.encode({key: CLAIMS[key] for key in CLAIMS.keys() - {lacking}}, SECRET) for lacking in CLAIMS),
        *(
            jwt.encode(CLAIMS | wrong, SECRET)
            for wrong in (
                {"exp": 1},
                {"nbf": 2**32},
                {"corpora": "c*"},
                {"corpora": ["[a-z]*"]},
                {"filters": {"tenant": "a"}},
                {"filter": None},
                {"filter": {}},
                {"filter": {"$nor": []}},
            )
        ),
        *(
            f"{encoded(header)}.{encoded(CLAIMS)}.AAAA"
            for header in ([], {}, {"alg": []}, {"alg": "HS256", "crit": ["\ud800"]}, {"kid": 1})
        ),
    ]
    for token in refused:
        response = app.call("GET", "/v1/corpora", credential=token)
        assert (response.status_code, response.headers["WWW-Authenticate"]) == (401, "Bearer"), token


def test_a_filter_never_comes_with_writes(app):
    token = jwt.encode(CLAIMS | {"access": "write", "filter": {"tenant": "a"}}, SECRET)
    assert app.call("POST", "/v1/corpora", {"name": "c"}, token).status_code == 403
    tuning = {"judgments": [{"query": "a", "relevant": {}}], "apply": True}
    assert app.call("POST", "/v1/corpora/c/tune", tuning, token).status_code == 403


def test_only_a_long_full_key_makes_tokens(app, tmp_path):
    for credential, cause in (
        (SHORT_KEY, "under 32 bytes"),
        (READ_KEY, "needs the full key"),
        (app.token(access="write"), "needs the full key"),
    ):
        response = app.call("POST", "/v1/tokens", REQUEST, credential)
        assert (response.status_code, cause in response.json["detail"]) == (403, True)
    assert "without a key" in App(tmp_path, ()).call("POST", "/v1/tokens", REQUEST).json["detail"]


def test_a_token_lasts_as_long_as_the_key_that_made_it(app, tmp_path):
    old, new = app.token(KEY), app.token(NEW_KEY)
    assert [status_of(app, each) for each in (KEY, old, NEW_KEY, new)] == [200] * 4
    rotated = App(tmp_path, (NEW_KEY,))
    assert [status_of(rotated, each) for each in (KEY, old, NEW_KEY, new)] == [401, 401, 200, 200]


@pytest.mark.parametrize(
    ("wrong", "pointer"),
    [
        ({"corpora": []}, "/corpora"),
        ({"corpora": ["c"] * 257}, "/corpora"),
        ({"corpora": ["c?"]}, "/corpora/0"),
        ({"access": "admin"}, "/access"),
        ({"access": "write", "filter": {"tenant": "a"}}, "/access"),
        ({"filter": None}, "/filter"),
        ({"filter": {}}, "/filter"),
        ({"filter": {"$or": [{"tenant": "a"}, {}]}}, "/filter"),
        ({"filter": {"tenant": {"$is": "a"}}}, "/filter/tenant/$is"),
        ({"filter": {"tenant": "a" * MAX_TOKEN_BYTES}}, ""),
        ({"expires_in": 0}, "/expires_in"),
        ({"expires_in": 1_800_000_000}, "/expires_in"),
    ],
)
def test_a_bad_request_for_a_token_names_its_flaw(app, wrong, pointer):
    assert app.call("POST", "/v1/tokens", REQUEST | wrong).json["errors"][0]["pointer"] == pointer


def test_each_filter_sees_its_own_documents_as_of_the_last_write(tmp_path):
    def found(token):
        hits = app.call("POST", "/v1/corpora/c/query", {"query": "fox"}, token).json["hits"]
        return [hit["id"] for hit in hits]

    app = App(tmp_path)
    app.catalog.create("c", {})
    tokens = [app.token(filter={"tenant": tenant}) for tenant in (1, True)]  # to Python these are equal
    documents = [{"id": id, "text": "fox", "metadata": {"tenant": 1}} for id in "ab"]
    app.call("POST", "/v1/corpora/c/documents", {"documents": documents})
    assert list(map(found, tokens)) == [["a", "b"], []]
    app.call("POST", "/v1/corpora/c/update-metadata", {"ids": ["a"], "metadata": {"tenant": True}})
    assert list(map(found, tokens)) == [["b"], ["a"]]


def test_a_narrowed_index_is_reused_and_goes_with_its_view(tmp_path):
    def narrowed():
        with app.catalog.snapshot("c", b'{"tenant":"a"}') as snapshot:
            return weakref.ref(snapshot.index)

    app = App(tmp_path)
    app.catalog.create("c", {})
    first = narrowed()
    assert first() is narrowed()() is not None
    app.call("POST", "/v1/corpora/c/documents", {"documents": ["fox"]})
    app.call("GET", "/v1/corpora/c")
    gc.collect()
    assert first() is None

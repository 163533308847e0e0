import re
import stat

import pytest
import requests

from tests.support.api import Api, specification
from tests.support.server import Server

FULL, READ = "full-key-123", "read-key-456"
OPERATIONS = [
    (method, path.format(name="c", id="d"), "507" in operation["responses"] and not path.endswith("tune"))
    for path, operations in specification()["paths"].items()
    for method, operation in operations.items()
    if path not in ("/healthz", "/readyz")
]


def bearer(key):
    return {"Authorization": f"Bearer {key}"}


@pytest.fixture(scope="module")
def locked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("locked")
    (folder / "read-key").write_bytes(f"\ufeff{READ}\r\n".encode())
    with Server(
        folder / "data", api_key=FULL, read_key_file=folder / "read-key", cors_origins="https://app.example"
    ) as server:
        yield server


@pytest.mark.parametrize(("method", "path", "writes"), OPERATIONS)
def test_every_endpoint_needs_a_key_and_writes_need_the_full_one(locked, method, path, writes):
    api = Api(locked.url)
    for headers in ({}, bearer(FULL[:-1]), bearer(""), bearer("é"), {"Authorization": FULL}):
        response = api.call(method, path, {}, headers=headers)
        assert (response.status_code, response.headers["WWW-Authenticate"]) == (401, "Bearer")
    assert (api.call(method, path, {}, headers=bearer(READ)).status_code == 403) == writes
    assert api.call(method, path, {}, headers=bearer(FULL)).status_code not in (401, 403)
    assert FULL[:-1] not in locked.log()
    assert READ not in locked.log()


def test_the_read_key_cannot_apply_a_tuning(locked):
    body = {"judgments": [{"query": "a", "relevant": {}}], "apply": True}
    assert Api(locked.url).call("POST", "/v1/corpora/c/tune", body, headers=bearer(READ)).status_code == 403


def test_a_strangers_upload_is_refused_unread(locked):
    assert requests.post(f"{locked.url}/v1/score", bytes(20 << 20)).status_code == 401


@pytest.mark.parametrize("path", ["/healthz", "/readyz", "/openapi.yaml", "/docs"])
def test_probes_and_pages_are_open(locked, path):
    assert requests.get(locked.url + path).ok


def test_only_configured_origins_get_cors(locked, server):
    def allowed(url, origin):
        asking = {
            "Origin": origin,
            "Access-Control-Request-Method": "POST",
            "Access-Control-Request-Headers": "authorization",
        }
        return requests.options(f"{url}/v1/score", headers=asking).headers.get("Access-Control-Allow-Origin")

    assert allowed(locked.url, "https://app.example") == "https://app.example"
    assert allowed(locked.url, "https://app.example.other") is None
    assert allowed(server.url, "https://app.example") is None


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Host": "localhost:9", "Origin": "http://localhost:9"}, 200),
        ({"Host": "[::1]:9"}, 200),
        ({"Host": "rebound.example"}, 403),
        ({"Host": "localhost.rebound.example", "Origin": "http://localhost.rebound.example"}, 403),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "http://localhost:1"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_without_a_key_web_pages_are_kept_out(api, headers, status):
    form = {"Content-Type": "application/x-www-form-urlencoded"}  # as `curl -d` sends
    assert (
        api.call(
            "POST", "/v1/score", data='{"query": "a", "documents": []}', headers=form | headers
        ).status_code
        == status
    )


def test_beyond_loopback_a_key_is_made_kept_and_printed_once(tmp_path):
    server = Server(tmp_path, workers=1, host="0.0.0.0")
    with server:
        (key,) = re.findall(r"Made an API key.*: (\S+)", server.log())
        assert stat.S_IMODE((tmp_path / "api-key").stat().st_mode) == 0o600
    with server:
        assert key not in server.log()
        statuses = [
            requests.get(f"{server.url}/v1/corpora", headers=each).status_code for each in ({}, bearer(key))
        ]
        assert statuses == [401, 200]


def test_no_auth_serves_any_host_name_but_no_foreign_page(tmp_path):
    with Server(tmp_path, "--no-auth", workers=1, host="0.0.0.0") as server:
        assert requests.get(f"{server.url}/v1/corpora", headers={"Host": "bm25:8000"}).ok
        assert (
            requests.get(f"{server.url}/v1/corpora", headers={"Origin": "https://other.example"}).status_code
            == 403
        )

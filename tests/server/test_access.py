import json
import os
import pty
import stat
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from bm25_service.api.access import Access
from bm25_service.config import Config
from tests.support.api import Api, specification
from tests.support.nginx import nginx
from tests.support.server import Server, wait_until

SATURATED, READ = "full-key-123", "read-key-456"
OPERATIONS = [
    (
        method,
        path.format(name="c", id="d"),
        path == "/v1/tokens" or ("507" in operation["responses"] and not path.endswith("tune")),
    )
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
        folder / "data",
        api_key=SATURATED,
        read_key_file=folder / "read-key",
        cors_origins="https://app.example",
    ) as server:
        yield server


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    """`serve`, with nothing set."""
    with Server(tmp_path_factory.mktemp("plain"), workers=1, no_auth=False) as server:
        yield server


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("demo"), "--demo", workers=1) as server:
        yield server


def status_of(url, headers=None):
    return requests.get(f"{url}/v1/corpora", headers=headers).status_code


@pytest.mark.parametrize(("method", "path", "writes"), OPERATIONS)
def test_every_endpoint_needs_a_key_and_writes_need_the_full_one(locked, method, path, writes):
    api = Api(locked.url)
    for headers in ({}, bearer(SATURATED[:-1]), bearer(""), bearer("é"), {"Authorization": SATURATED}):
        response = api.call(method, path, {}, headers=headers)
        if "dify" in path and headers in (bearer(SATURATED[:-1]), bearer("é")):  # as its contract has it
            assert (response.status_code, response.json()["error_code"]) == (403, 1002)
        else:
            assert (response.status_code, response.headers["WWW-Authenticate"]) == (401, "Bearer")
    assert (api.call(method, path, {}, headers=bearer(READ)).status_code == 403) == writes
    assert api.call(method, path, {}, headers=bearer(SATURATED)).status_code not in (401, 403)
    assert SATURATED[:-1] not in locked.log()
    assert READ not in locked.log()


def test_the_read_key_cannot_apply_a_tuning(locked):
    body = {"judgments": [{"query": "a", "relevant": {}}], "apply": True}
    assert Api(locked.url).call("POST", "/v1/corpora/c/tune", body, headers=bearer(READ)).status_code == 403


def test_a_strangers_upload_is_refused_unread(locked):
    assert requests.post(f"{locked.url}/v1/score", bytes(20 << 20)).status_code == 401


@pytest.mark.parametrize("path", ["/healthz", "/readyz", "/openapi.yaml", "/openapi.json", "/docs", "/docs/"])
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
        ({"Forwarded": "for=127.0.0.1"}, 403),
        ({"X-Forwarded-For": "127.0.0.1"}, 403),
        ({"X-Forwarded-Host": "localhost"}, 403),
        ({"X-Forwarded-Proto": "https"}, 403),
        ({"X-Real-IP": "127.0.0.1"}, 403),
        ({"Via": "1.1 proxy"}, 403),
    ],
)
def test_the_demo_keeps_out_web_pages_and_proxies(demo, headers, status):
    api = Api(demo.url)
    form = {"Content-Type": "application/x-www-form-urlencoded"}  # as `curl -d` sends
    assert (
        api.call(
            "POST", "/v1/score", data='{"query": "a", "documents": []}', headers=form | headers
        ).status_code
        == status
    )


def test_the_demo_says_that_it_has_no_key_and_makes_none(demo):
    wait_until(lambda: "The demo needs no key" in demo.log())
    assert not (demo.data_dir / "api-key").exists()


@pytest.mark.parametrize(
    "directives", ["", "proxy_http_version 1.1;", "proxy_http_version 1.1; proxy_set_header Host $host;"]
)
def test_behind_nginx_a_key_is_needed(plain, directives):
    with nginx(f"proxy_pass {plain.url}; {directives}") as url:
        assert status_of(url) == status_of(url, {"Host": "localhost"}) == 401
        assert requests.delete(f"{url}/v1/corpora/c").status_code == 401
        assert status_of(url, bearer(plain.made_key())) == 200


@pytest.mark.parametrize(
    "directives",
    ["proxy_http_version 1.0;", "proxy_http_version 1.1; proxy_set_header X-Forwarded-For $remote_addr;"],
)
def test_the_demo_refuses_nginx(demo, directives):
    with nginx(f"proxy_pass {demo.url}; {directives}") as url:
        assert status_of(url, {"Host": "localhost"}) == 403


def test_a_key_is_made_kept_and_never_logged(tmp_path):
    server, keys = Server(tmp_path, workers=1, no_auth=False), set()
    for _ in range(2):
        with server:
            keys.add(server.made_key())
            assert (status_of(server.url), status_of(server.url, bearer(server.made_key()))) == (401, 200)
            wait_until(lambda: f"The API key is in {tmp_path}/api-key" in server.log())
        assert server.made_key() not in server.log()
    assert len(keys) == 1
    assert stat.S_IMODE((tmp_path / "api-key").stat().st_mode) == 0o600


@pytest.mark.parametrize("api_key", [None, SATURATED])
def test_a_terminal_gets_a_link_with_the_key_if_the_service_made_it(tmp_path, api_key):
    screen, terminal = pty.openpty()
    server = Server(tmp_path, workers=1, no_auth=False, api_key=api_key).start(terminal)
    with os.fdopen(screen) as lines, os.fdopen(terminal):
        try:
            link = next(line for line in lines if line.startswith("Playground:")).split()[1]
        finally:
            server.kill()
    assert link == (f"{server.url}/" if api_key else f"{server.url}/#key={server.made_key()}")


@pytest.mark.parametrize("settings", [{"host": "0.0.0.0"}, {"read_key": READ}])
def test_a_demo_beyond_loopback_or_with_a_read_key_makes_a_key_and_its_curl_line_works(tmp_path, settings):
    with Server(tmp_path / "a folder", "--demo", workers=1, **settings) as server:
        assert status_of(server.url) == 401
        line = wait_until(lambda: server.log().partition("Try:")[2].partition("\n")[0])
        assert json.loads(subprocess.run(line, shell=True, capture_output=True).stdout)["hits"]
        assert server.made_key() not in server.log()


def test_the_workers_of_create_app_need_one_key(tmp_path):
    with Server(tmp_path / "new", no_auth=False, demo=True).under_plain_gunicorn() as server:
        assert {status_of(server.url) for _ in range(20)} == {401}
        assert {status_of(server.url, bearer(server.made_key())) for _ in range(20)} == {200}


def test_all_who_start_at_once_get_the_same_key(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "environ", {})
    together = threading.Barrier(8)

    def start(folder):
        together.wait()
        return Access.from_environment(Config(folder)).full_keys

    with ThreadPoolExecutor(8) as threads:
        for folder in (tmp_path / str(number) for number in range(20)):
            assert set(threads.map(start, [folder] * 8)) == {((folder / "api-key").read_text().strip(),)}


def test_no_auth_serves_any_host_name_but_no_foreign_page(tmp_path):
    with Server(tmp_path, "--no-auth", workers=1, host="0.0.0.0") as server:
        assert requests.get(f"{server.url}/v1/corpora", headers={"Host": "bm25:8000"}).ok
        assert (
            requests.get(f"{server.url}/v1/corpora", headers={"Origin": "https://other.example"}).status_code
            == 403
        )

"""Which key the client and the commands send, and where to."""

import pwd
import socket
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, HTTPServer

import platformdirs
import pytest
from click.testing import CliRunner

from bm25_service.cli import main
from bm25_service.client import AccessDeniedError, Client, ClientError, ServiceError
from bm25_service.keys import default_data_dir, find_local_service
from tests.support.server import Server, command

FULL, READ = "full-key-of-this-test", "read-key-of-this-test"


def test_each_key_does_what_it_may(tmp_path):
    with Server(tmp_path, workers=1, api_key=FULL, read_key=READ) as server:
        Client(server.url, FULL).create_corpus("c")
        assert Client(server.url, READ).get_or_create_corpus("c")["name"] == "c"
        for key, code in [(None, "unauthorized"), ("wrong", "unauthorized"), (READ, "forbidden")]:
            with pytest.raises(AccessDeniedError) as raised:
                Client(server.url, key).add_documents("c", ["text"])
            assert raised.value.code == code


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    """`serve` with nothing set, on a default data folder."""
    with Server(tmp_path_factory.mktemp("home") / "bm25-service", workers=1, no_auth=False) as server:
        yield server


@pytest.fixture
def local(plain, monkeypatch):
    """That service, for a caller with the same default data folder."""
    monkeypatch.delenv("BM25_DATA_DIR", raising=False)
    monkeypatch.setenv("XDG_DATA_HOME", str(plain.data_dir.parent))
    return plain


class Stranger(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.authorizations.append(self.headers["Authorization"])
        self.send_error(404)


@contextmanager
def stranger(port=0):
    """Another program, which notes the key of each request."""
    with HTTPServer(("127.0.0.1", port), Stranger) as listener:
        listener.url, listener.authorizations = f"http://127.0.0.1:{listener.server_port}", []
        threading.Thread(target=listener.serve_forever, args=[0.01]).start()
        try:
            yield listener
        finally:
            listener.shutdown()


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "LOCALHOST"])
def test_the_local_key_is_found(local, name, host):
    assert Client(f"http://{host}:{local.port}/").create_corpus(name)["name"] == name


def test_the_commands_find_it_too(local, name, tmp_path):
    (tmp_path / "note.md").write_text("Restoring a backup.")
    assert command("ingest", name, tmp_path / "note.md", "--url", local.url).returncode == 0
    assert "note.md" in command("query", name, "backup", "--url", f"localhost:{local.port}").stdout
    assert "BM25_API_KEY" in command("query", name, "a", "--url", local.url, BM25_API_KEY="wrong").stderr


@pytest.mark.parametrize("key", [None, "", "wrong"])
def test_a_key_argument_is_never_replaced_by_it(local, key):
    with pytest.raises(AccessDeniedError):
        Client(local.url, api_key=key).list_corpora()


def test_it_goes_to_no_other_address(local):
    with stranger() as other:
        Client(other.url).is_ready()
    assert other.authorizations == [None]
    for url in (f"https://127.0.0.1:{local.port}", f"http://[::1]:{local.port}", "http://[", "http://a:b"):
        assert find_local_service(url) is None


def test_localhost_is_not_looked_up_since_it_may_lead_to_another_program(local, monkeypatch):
    hosts, look_up = set(), socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda host, *rest: hosts.add(host) or look_up(host, *rest))
    Client(f"http://localhost:{local.port}").list_corpora()
    assert hosts == {"127.0.0.1"}


@pytest.mark.parametrize("variable", ["http_proxy", "all_proxy"])
def test_it_goes_through_no_proxy(local, monkeypatch, variable):
    for exception in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(exception, raising=False)
    with stranger() as proxy:
        monkeypatch.setenv("http_proxy", "")
        monkeypatch.setenv(variable, proxy.url)
        Client(local.url).list_corpora()
        Client(local.url, api_key=None).is_ready()  # this shows that the proxy is in force
    assert proxy.authorizations == [None]


def test_it_is_sent_only_while_the_service_runs(tmp_path, monkeypatch):
    monkeypatch.setenv("BM25_DATA_DIR", str(tmp_path))
    server = Server(tmp_path, workers=1, no_auth=False)
    client = Client(server.url)
    with server:
        assert client.list_corpora() == []
    with stranger(server.port) as successor, suppress(ServiceError):
        client.list_corpora()
    assert successor.authorizations == [None]


def test_a_second_service_on_the_data_folder_leaves_the_first_to_be_found(local):
    with Server(local.data_dir, workers=1, no_auth=False) as second:
        assert Client(second.url).list_corpora() == Client(local.url).list_corpora()
    Client(local.url).list_corpora()


@pytest.mark.parametrize("chosen", ["", "/somewhere"])
def test_the_default_data_folder_is_the_systems(monkeypatch, chosen):
    monkeypatch.setenv("XDG_DATA_HOME", chosen)
    assert default_data_dir() == platformdirs.user_data_path("bm25-service")


def test_netrc_never_replaces_the_key(local, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("default login someone password secret\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    assert Client(local.url, local.made_key()).list_corpora() == Client(local.url).list_corpora()


def test_a_key_that_cannot_be_sent_is_not_quoted(local):
    with pytest.raises(ClientError, match=r"^the key must be one line of printable ASCII$"):
        Client(local.url, "two\nlines").list_corpora()


def test_a_user_with_no_home_has_no_local_key(client, monkeypatch):
    for variable in ("HOME", "XDG_DATA_HOME", "BM25_DATA_DIR"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setattr(pwd, "getpwuid", {}.__getitem__)
    assert client.is_ready()
    assert CliRunner().invoke(main, ["serve", "--help"]).exit_code == 0
    assert "--data-dir is needed" in CliRunner().invoke(main, ["backup", "copy"]).output

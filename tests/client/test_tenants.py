"""Tokens, several keys and swaps, through the client and the commands."""

import pytest
from click.testing import CliRunner

from bm25_service.cli import main
from bm25_service.client import AccessDeniedError, Client, InvalidRequestError
from tests.support.server import Server

NEW_KEY, OLD_KEY = "n" * 32, "o" * 32


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    keys = {"api_key": f"{NEW_KEY}\r\n\n{OLD_KEY}\n", "read_key": "one\ntwo"}
    with Server(tmp_path_factory.mktemp("data"), workers=1, **keys) as running:
        yield running


def run(server, key, *arguments):
    return CliRunner().invoke(main, [*arguments, "--url", server.url], env={"BM25_API_KEY": key})


def test_a_token_from_the_command_shows_the_client_one_tenant(server, name):
    owner = Client(server.url, OLD_KEY)
    owner.create_corpus(name)
    documents = [{"id": id, "text": "fox", "metadata": {"tenant": id % 2}} for id in range(5)]
    owner.add_documents(name, documents)
    token = run(server, f"{NEW_KEY}\nunknown", "token", name, "--filter", '{"tenant": 1}').stdout.strip()
    tenant = Client(server.url, token)
    assert [each["id"] for each in tenant.iter_documents(name, page_size=1)] == ["1", "3"]
    assert [(each["name"], each["documents"]) for each in tenant.list_corpora()] == [(name, 2)]
    assert Client(server.url, "two").get_corpus(name)["documents"] == 5
    with pytest.raises(AccessDeniedError, match="only reads"):
        tenant.add_documents(name, ["hen"])
    assert token not in server.log()


def test_a_slip_never_makes_a_wider_token(server):
    assert run(server, NEW_KEY, "token", "c", "--filter", "null").exit_code == 2
    with pytest.raises(InvalidRequestError, match="corpora: Must be a list"):
        Client(server.url, NEW_KEY).create_token("acme-*")


def test_a_token_that_writes_rebuilds_and_swaps_its_corpora(server):
    token = Client(server.url, NEW_KEY).create_token(["acme-*"], "write")["token"]
    tenant = Client(server.url, token)
    for name, count in (("acme-help", 1), ("acme-next", 2)):
        tenant.create_corpus(name)
        tenant.add_documents(name, ["fox " * 50_000] * count)  # too long to be read without a valid token
    said = run(server, token, "swap", "acme-help", "acme-next").stdout
    assert said == "Swapped acme-help and acme-next. acme-help now has 2 documents.\n"
    assert tenant.swap("acme-help", "acme-next")["documents"] == 1


def test_the_longest_token_fits_a_header(server):
    token = Client(server.url, NEW_KEY).create_token(["c"], filter={"tenant": "a" * 5860})["token"]
    assert len(token) > 7980
    assert Client(server.url, token).list_corpora() == []

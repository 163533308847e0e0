import pytest

from bm25_service.client import AccessDeniedError, Client
from tests.support.server import Server

FULL, READ = "full-key-of-this-test", "read-key-of-this-test"


def test_each_key_does_what_it_may(tmp_path):
    with Server(tmp_path, workers=1, api_key=FULL, read_key=READ) as server:
        Client(server.url, FULL).create_corpus("c")
        assert Client(server.url, READ).get_or_create_corpus("c")["name"] == "c"
        for key, code in [(None, "unauthorized"), ("wrong", "unauthorized"), (READ, "forbidden")]:
            with pytest.raises(AccessDeniedError) as raised:
                Client(server.url, key).add_documents("c", ["text"])
            assert raised.value.code == code

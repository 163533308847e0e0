import pytest

from bm25_service.client import Client, ServiceError
from tests.support.nginx import nginx


@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
def test_a_redirect_is_an_error_that_names_its_target(server, corpus, status):
    with nginx(f"return {status} {server.url}$request_uri;") as url, Client(url) as client:
        for call in (client.create_corpus, client.delete_corpus, client.get_corpus):
            with pytest.raises(ServiceError, match=f"redirects to {server.url}/v1/corpora") as raised:
                call(corpus.name)
            assert raised.value.status == status
        assert not client.is_ready()


def test_a_redirect_with_a_json_body_is_no_answer():
    with nginx("default_type application/json; return 300 '{}';") as url, pytest.raises(ServiceError):
        Client(url).create_corpus("c")

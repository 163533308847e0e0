import pytest
import requests

from tests.support.api import flaws
from tests.support.server import Server, wait_until

MIB = 1 << 20


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("data"), memory_bytes=512 * MIB) as running:
        yield running


def test_a_document_too_large_for_the_memory_is_refused_before_it_is_stored(corpus):
    too_large = "é" * (MIB + 1)
    refusal = flaws(corpus.call("documents", {"documents": ["fox", too_large]}))
    assert "BM25_MAX_DOCUMENT_BYTES" in refusal["/documents/1"]
    assert corpus.info()["documents"] == 0
    patch = {"ids": ["a"], "metadata": {"key": too_large}}
    assert "memory" in flaws(corpus.call("update-metadata", patch))["/metadata"]


def test_a_killed_indexer_is_logged_counted_and_replaced(server, corpus):
    def metrics():
        return requests.get(f"{server.url}/metrics").text

    assert "bm25_indexer_deaths_total 0.0" in metrics()
    (indexer,) = wait_until(server.indexers)
    indexer.kill()
    assert corpus.put(a="fox " * 100_000)["added"] == 1
    assert server.log().count("The indexer was killed") == 1
    for _ in range(8):  # on both workers
        assert "bm25_indexer_deaths_total 1.0" in metrics()

from bm25_service.client import DEFAULT_URL
from tests.docs.pages import blocks, read


def test_the_examples_of_the_manual_run_and_find_something(server, name):
    manual = read("docs/hybrid.md") + read("docs/adapters.md")
    variables = {}
    for example in blocks(manual, "python"):
        exec(example.replace(DEFAULT_URL, server.url).replace('"help"', repr(name)), variables)
        assert variables.pop("found", variables["hits"]), example
    assert variables["results"][0].index == 1

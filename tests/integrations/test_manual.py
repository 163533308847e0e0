import re

from bm25_service.client import DEFAULT_URL
from tests.support.api import ROOT


def test_the_examples_of_the_manual_run_and_find_something(server, name):
    manual = (ROOT / "docs" / "hybrid.md").read_text(encoding="utf-8")
    variables = {}
    for example in re.findall(r"```python\n(.*?)```", manual, re.DOTALL):
        exec(example.replace(DEFAULT_URL, server.url).replace('"help"', repr(name)), variables)
        assert variables.pop("found", variables["hits"]), example
    assert variables["results"][0].index == 1

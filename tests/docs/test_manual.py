"""The manual's examples run, and its tables are whole."""

import doctest
import json
import re
import subprocess

import pytest

from bm25_service.cli import main
from bm25_service.config import Limits, Performance
from tests.support.api import ROOT
from tests.support.server import Server


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("data"), "--demo", workers=1) as running:
        yield running


def page(path, server):
    return (ROOT / path).read_text(encoding="utf-8").replace(":8000", f":{server.port}")


@pytest.mark.parametrize("name", ["querying", "results", "scoring", "tuning"])
def test_examples_give_what_they_show(server, name):
    examples = doctest.DocTestParser().get_doctest(page(f"docs/{name}.md", server), {}, name, name, 0)
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert attempted
    assert not failed


def test_the_readmes_first_answer_is_true(server):
    line, shown = re.search(r"```console\n\$ (.*?)\n(.*?)```", page("README.md", server), re.DOTALL).groups()
    output = subprocess.run(line, shell=True, capture_output=True).stdout
    answer = json.loads(output, parse_float=lambda text: round(float(text), 4))
    del answer["params"], answer["took_ms"]
    assert answer == json.loads(shown)


def test_every_setting_is_on_the_operations_page(server):
    variables = {*Limits.variables().values(), *Performance.variables().values()}
    variables |= {option.envvar for option in main.commands["serve"].params}
    assert variables <= set(re.findall(r"BM25_\w+", page("docs/operations.md", server)))

"""The manual's examples give what they show, on the demo that `make run` starts."""

import pytest

from tests.docs.pages import PAGES, blocks, check_examples, read, read_for
from tests.support.api import ROOT
from tests.support.server import Server

_NEED_A_KEY = {"access.md", "recipes.md", "tenants.md"}  # test_recipes.py runs these
_WITH_EXAMPLES = [
    str(page.relative_to(ROOT))
    for page in PAGES
    if page.name not in _NEED_A_KEY and blocks(read(page), "console")
]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("data"), "--demo", workers=1) as running:
        yield running


@pytest.mark.parametrize("name", _WITH_EXAMPLES)
def test_examples_give_what_they_show(server, name, tmp_path):
    check_examples(read_for(server, name), server, tmp_path)

"""The manual's tables are whole, and its links lead somewhere."""

import re

import pytest
import yaml

from bm25_service.cli import main
from bm25_service.config import Limits, Performance
from tests.docs.pages import PAGES, read


def prose(page):
    return re.sub(r"^```.*?^```", "", read(page), flags=re.DOTALL | re.MULTILINE)


def anchors(page):
    """The anchors that GitHub gives the page's headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    listed = re.findall(r"\]\((?:docs/)?([\w-]+\.md)\)", read("README.md").partition("\n## Manual\n")[2])
    assert {"README.md", *listed} == {page.name for page in PAGES}


def test_every_setting_is_on_the_settings_page():
    variables = {*Limits.variables().values(), *Performance.variables().values()}
    variables |= {option.envvar for option in main.commands["serve"].params}
    assert variables <= set(re.findall(r"BM25_\w+", read("docs/settings.md")))


def test_the_table_of_endpoints_is_that_of_the_openapi_document():
    paths = yaml.load(read("openapi.yaml"), yaml.CSafeLoader)["paths"]
    endpoints = {f"{method.upper()} {path}" for path, methods in paths.items() for method in methods}
    page = read("docs/api.md").replace("~", "/v1/corpora/{name}")
    assert endpoints == set(re.findall(r"`([A-Z]+ /\S+)`", page))

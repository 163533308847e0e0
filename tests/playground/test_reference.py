"""The page at /docs, in a browser."""

import re

import pytest
from playwright.sync_api import expect

from bm25_service.client import Client
from tests.support.api import specification
from tests.support.app import KEY
from tests.support.nginx import nginx_with
from tests.support.server import Server


@pytest.fixture
def prefixed(tmp_path):
    """The URL of an empty service behind a path prefix."""
    with (
        Server(tmp_path, workers=1, api_key=KEY) as server,
        nginx_with(f"server {{ listen 8080; location /bm25/ {{ proxy_pass {server.url}/; }} }}") as url,
    ):
        yield f"{url}/bm25"


def toggle(operation):
    operation.locator(".opblock-summary-control").dispatch_event("click")


def execute(operation):
    operation.locator(".responses-table").first.wait_for()  # until then, the button does nothing
    for box in operation.locator("textarea, [data-param-in=path] input").all():
        expect(box).not_to_have_value("")  # the example is filled in a moment after the form appears
    with operation.page.expect_response(lambda response: response.request.resource_type == "fetch") as sent:
        operation.locator("button.execute").dispatch_event("click")
    assert sent.value.ok, sent.value.url
    return sent.value


def test_every_example_runs_from_the_top_down_behind_a_path_prefix(page, prefixed):
    page.goto(f"{prefixed}/docs/")
    page.locator("button.authorize").click()
    page.locator(".auth-container input").fill(KEY)
    page.locator(".auth-container button.authorize").click()
    page.locator(".auth-container button.btn-done").click()
    client = Client(prefixed, KEY)
    client.create_corpus("help-next")  # as the description of the swap asks

    operations = page.locator(".opblock").all()
    assert len(operations) == sum(map(len, specification()["paths"].values()))
    for operation in operations:
        toggle(operation)
        assert execute(operation).url.startswith(f"{prefixed}/")
        if operation.get_attribute("id").endswith("add_documents"):
            operation.get_by_label("Request content type").select_option("application/x-ndjson")
            expect(operation.locator("textarea")).to_have_value(re.compile("invoice"))
            assert execute(operation).json()["ids"] == ["invoice", "refund"]
        toggle(operation)
    assert [corpus["name"] for corpus in client.list_corpora()] == ["help-next"]

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.playground.driver import KEY, READ_KEY, Playground
from tests.support.needs import need
from tests.support.server import Server


@pytest.fixture(scope="package")
def browser():
    """Not for the whole session: Playwright's event loop would be in the way of other tests."""
    chromium = need(shutil.which("chromium-headless-shell") or shutil.which("chromium"), "Chromium")
    expect.set_options(timeout=30_000)  # as for actions: a busy machine needs more than five seconds
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])


@pytest.fixture(scope="package")
def demo_server(tmp_path_factory):
    """For the tests that need a key or the demo, or that stop the service."""
    with Server(
        tmp_path_factory.mktemp("data"), "--demo", workers=1, api_key=KEY, read_key=READ_KEY
    ) as running:
        yield running


@pytest.fixture
def page(browser):
    """A page that fails its test on a script error, a breach of its policy, or a call to another host."""
    complaints = []
    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: complaints.append(error))
        page.on("console", lambda message: "Security Policy" in message.text and complaints.append(message))
        page.on("request", lambda request: "//127.0.0.1:" in request.url or complaints.append(request))
        yield page
    assert not complaints


@pytest.fixture
def playground(page, server):
    return Playground(page, server.url)

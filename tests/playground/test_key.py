import pytest
from playwright.sync_api import expect

from tests.playground.driver import KEY, READ_KEY
from tests.support.api import Api


@pytest.fixture
def server(demo_server):
    return demo_server


def give_key(page, key):
    with page.expect_response(lambda response: key in response.request.headers.get("authorization", "")):
        page.get_by_label("API key").fill(key)
        page.keyboard.press("Enter")


def test_it_asks_until_the_key_is_right_and_never_shows_it(playground, page):
    page.goto(f"{playground.url}/#corpus=demo&query=refund")
    give_key(page, "wrong")
    give_key(page, READ_KEY)
    assert playground.texts(".hit h3") == ["refund"]
    page.reload()
    assert playground.texts(".hit h3") == ["refund"]
    command = playground.curl()
    assert "Bearer $BM25_API_KEY" in command
    assert READ_KEY not in command + page.url + page.content()


def test_a_write_with_the_read_key_asks_for_the_other(playground, page):
    page.goto(f"{playground.url}/#corpus=demo&query=refund&k1=2")
    give_key(page, READ_KEY)
    page.get_by_label("Relevant: refund").check()
    playground.unfold("Tuning")
    page.get_by_role("button", name="Apply the sliders").click()
    give_key(page, "mistyped")
    expect(page.locator("#key-refusal")).to_contain_text("not valid")
    page.get_by_role("button", name="Cancel").click()
    page.reload()
    assert playground.texts(".hit h3") == ["refund"]  # the key that worked is still there

    playground.unfold("Tuning")
    page.get_by_role("button", name="Apply the sliders").click()
    give_key(page, KEY)
    expect(page.locator("#tuning-status")).to_contain_text("Saved")
    demo = Api(playground.url).ok("GET", "/v1/corpora/demo", headers={"Authorization": f"Bearer {KEY}"})
    assert demo["defaults"] == {"k1": 2}


@pytest.mark.parametrize("is_open_already", [False, True])
def test_a_links_key_is_used_and_taken_out_of_the_address(playground, page, is_open_already):
    if is_open_already:
        page.goto(playground.url)
        page.get_by_role("button", name="Cancel").click()
    page.goto(f"{playground.url}/#key={KEY}&corpus=demo&query=refund")
    assert playground.texts(".hit h3") == ["refund"]
    assert page.url == f"{playground.url}/#corpus=demo&query=refund"
    assert KEY not in str(page.evaluate("navigation.entries().map((entry) => entry.url)"))
    page.reload()
    assert playground.texts(".hit h3") == ["refund"]

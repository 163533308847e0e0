"""The page says how the service is, and follows it."""

from playwright.sync_api import expect

from tests.playground.driver import KEY, Playground
from tests.support.api import Api
from tests.support.relay import Relay


def test_a_slow_service_shows_no_old_hits_and_its_late_answer_is_taken(page, server, corpus):
    corpus.put(a="fox", b="hen")
    with Relay(server.port) as relay:
        playground = Playground(page, f"http://127.0.0.1:{relay.port}")
        playground.open(corpus=corpus.name, query="fox")
        with relay.stalled():
            page.get_by_label("Query", exact=True).fill("hen")
            expect(page.get_by_role("alert")).to_contain_text("slow")
            expect(page.locator("#hits")).to_be_hidden()
        assert playground.texts(".hit h3") == ["b"]
        expect(page.locator("#problem")).to_be_hidden()
        page.goto("about:blank")


def test_it_opens_on_the_demo_and_recovers_from_a_restart_by_itself(page, demo_server, name):
    playground = Playground(page, demo_server.url)
    playground.open(key=KEY)
    assert playground.texts(".hit h3")[0] == "reset"

    demo_server.kill()
    page.get_by_label("Relevant: reset").check()
    assert playground.press("Tune") == "The service cannot be reached."
    page.get_by_label("Query", exact=True).fill("refund")
    page.mouse.wheel(0, 2000)
    expect(page.get_by_role("alert")).to_have_text("The service cannot be reached.")
    expect(page.get_by_role("alert")).to_be_in_viewport()

    demo_server.start()
    Api(demo_server.url).ok("POST", "/v1/corpora", {"name": name}, headers={"Authorization": f"Bearer {KEY}"})
    assert playground.texts(".hit h3") == ["refund"]
    expect(page.locator("#corpus")).to_contain_text(name)
    expect(page.locator("#problem:visible, .failed:visible")).to_have_count(0)

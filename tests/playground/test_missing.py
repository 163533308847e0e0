"""Why is it not found?"""

from playwright.sync_api import expect

from tests.playground.driver import ranking


def test_a_document_is_reached_by_paging_or_by_its_id(playground, api, name):
    corpus = api.create(name, fields=["title"], defaults={"fields": ["text"]})
    corpus.put(**{f"d{n}": "fox" + " pad" * n for n in range(1, 13)})
    corpus.add({"id": "titled", "text": "a den", "fields": {"title": "Fox"}})
    page = playground.open(corpus=name, query="fox")
    assert playground.texts("#limits") == ["Not searched: title."]
    page.get_by_role("button", name="Next").click()
    assert playground.ranking() == ranking(corpus.query("fox", offset=10))
    assert playground.texts("#pages button") == ["Previous"]

    assert "ranks 12th" in playground.look_up("d12")
    assert "only in the field “title”, which is not searched" in playground.look_up("titled")
    assert playground.look_up("<b>") == "There is no document with the id “<b>”."
    playground.type_option("Exclude", "pad pad")
    assert "An exclusion removes it: it holds “pad pad”." in playground.look_up("d2")
    expect(page.locator("#limits")).to_contain_text("Hits are limited by exclude “pad pad”.")
    playground.type_option("Filter", '{"year": 2025}')
    assert playground.look_up("d1").startswith("The filter removes it")

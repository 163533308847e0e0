import re

from playwright.sync_api import expect


def test_the_url_keeps_the_state(playground):
    page = playground.open()
    page.get_by_text("Edit them").click()
    page.get_by_label("Documents", exact=True).fill("Cats & dogs #1\n100% cats + Cats")
    page.get_by_label("Query", exact=True).fill("Cats & dogs")
    playground.unfold("More options")
    page.get_by_label("Match case").check()
    playground.type_option("Stop words", "dogs,")
    playground.choose("Formula", "BM25+")
    playground.choose("Compare with", "TF-IDF")
    playground.slide(k1=0.5, b=0)
    before = playground.texts("#results, .slider")
    expect(page).to_have_url(re.compile(r"/#.*&b=0$"))
    page.reload()
    assert playground.texts("#results, .slider") == before
    expect(page.get_by_label("Match case")).to_be_checked()
    assert playground.texts(".chip")[-1] == "dogs dropped as a stop word"

    page.go_back()
    expect(page.locator("#b-value")).to_have_text("0.75")
    page.go_forward()
    assert playground.texts("#results, .slider") == before


def test_with_a_corpus_the_url_holds_only_the_search(playground, corpus):
    search = f"{playground.url}/#corpus={corpus.name}&query=cats"
    page = playground.open(query="cats", documents="private cats")
    page.locator("#corpus").select_option(corpus.name)
    expect(page).to_have_url(search)
    page.locator("#corpus").select_option("")
    assert playground.documents() == [{"id": "doc-1", "text": "private cats"}]
    playground.open(corpus=corpus.name, query="cats", documents="private cats", other="private")
    expect(page).to_have_url(search)


def test_a_bad_url_is_explained_and_can_be_left(playground):
    page = playground.open()
    page.goto(f"{playground.url}/#corpus=absent")
    expect(page.get_by_role("alert")).to_contain_text("absent")
    page.goto(f"{playground.url}/#b=7")
    expect(page.get_by_role("alert")).to_contain_text("less than or equal to 1")
    page.get_by_role("button", name="Reset").click()
    assert len(playground.ranking()) == 4
    expect(page.get_by_role("alert")).to_be_hidden()


def test_an_explanation_opens_by_keyboard_and_stays_open_while_a_slider_moves(playground):
    page = playground.open()
    page.locator(".explanation summary").first.press("Enter")
    playground.slide(k1=2)
    expect(playground.settled().locator(".explanation[open]")).to_contain_text("(2 + 1)")
    page.locator(".explanation summary").first.focus()
    page.go_back()
    expect(playground.settled().locator(".explanation[open]")).to_contain_text("(1.2 + 1)")
    expect(page.locator(".explanation summary").first).to_be_focused()


def test_it_fits_a_small_phone_with_a_hit_on_the_first_screen(playground, corpus):
    playground.page.set_viewport_size({"width": 320, "height": 640})
    page = playground.open(query="w" * 80, documents="w" * 80)
    page.get_by_text("Why this score").click()
    assert page.evaluate("document.documentElement.scrollWidth") == 320

    corpus.put(a="solar battery")
    playground.open(corpus=corpus.name, query="solar battery")
    page.evaluate("scrollTo(0, 0)")
    for selector in ("#query", "#k1", "#b", ".excerpt"):
        expect(page.locator(selector)).to_be_in_viewport(ratio=1)


def test_the_api_reference_renders_from_the_service_alone(playground):
    page = playground.open()
    page.get_by_role("link", name="API reference").click()
    expect(page.get_by_text("Rank a corpus's documents")).to_be_visible()

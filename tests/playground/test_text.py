"""Whatever a document holds, it is only text: on the page, and in a shell."""

import json
import shutil
import subprocess

from tests.playground.driver import ranking
from tests.support.needs import need

MARKUP = '<img src=x onerror="document.title=1"><script>document.title=2</script><b>bold</b> &amp; </p>'
SHELL = "it's '; touch a; ' $(touch b) `touch c` !! \\' \"quoted\" \x1b[201~ \x7f \u202e 😀 café"


def test_markup_stays_text(playground, api, name):
    api.create(name, fields=["title"]).add({"id": MARKUP, "text": MARKUP, "fields": {"title": MARKUP}})
    page = playground.open(corpus=name, query=MARKUP)
    assert playground.texts(".hit h3") == [MARKUP]
    assert playground.texts(".excerpt") == [f"title{MARKUP}", MARKUP]
    assert page.locator("main img, main script, .excerpt b").count() == 0
    assert page.title() == "BM25 playground"


def test_the_policy_allows_nothing_inline(api):
    for path in ("/", "/static/playground/index.html"):
        policy = api.call("GET", path).headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy
        assert "unsafe" not in policy


def test_highlights_count_code_points_and_may_overlap(playground):
    text = "😀😀 𝐀 fox 😀 在北京 fox"
    playground.open(query="fox 北京", documents=text)
    assert playground.texts(".excerpt") == [text]
    assert "".join(playground.texts(".excerpt mark")) == "fox北京fox"


def test_a_long_text_is_cut_to_its_best_passage(playground, api):
    text = "😀 hay " * 300 + "needle" + " hay" * 300
    playground.open(query="needle", documents=text)
    [hit] = api.score("needle", [text], include=["highlights"])["hits"]
    assert playground.texts(".excerpt") == [f"… {hit['highlights']['text']['passage']['text']} …"]
    assert playground.texts(".excerpt mark") == ["needle"]


def test_a_text_can_be_read_whole_with_its_line_breaks(playground, corpus):
    text = "A title\n\n" + "hay " * 300 + "\nneedle"
    corpus.put(a=text)
    page = playground.open(corpus=corpus.name, query="needle")
    page.get_by_role("button", name="Show the whole text").click()
    playground.slide(k1=2)
    assert playground.settled().locator(".excerpt").inner_text() == text


def test_a_long_paste_outlives_a_reload_and_its_command_runs(playground):
    need(shutil.which("curl"), "curl")
    page = playground.open(query="needle")
    playground.unfold("Documents")
    page.get_by_label("Documents", exact=True).fill(f"needle {SHELL} " + "hay " * 35_000)
    before = playground.ranking()
    assert len(page.url) < 100
    page.reload()
    assert playground.ranking() == before
    assert ranking(json.loads(subprocess.check_output(["bash"], input=playground.curl().encode()))) == before


def test_the_copied_command_repeats_the_search_and_does_nothing_else(playground, tmp_path):
    need(shutil.which("curl"), "curl")
    playground.open(query=SHELL, documents=SHELL, k1=2)
    command = playground.curl()
    assert command.replace("\n", "").isprintable()
    result = json.loads(subprocess.check_output(["sh", "-c", command], cwd=tmp_path))
    assert result["hits"][0]["text"] == SHELL
    assert ranking(result) == playground.ranking()
    assert not any(tmp_path.iterdir())


def test_without_a_clipboard_the_command_is_shown(playground):
    playground.page.add_init_script("delete Navigator.prototype.clipboard")
    page = playground.open()
    page.get_by_role("button", name="Copy as curl").click()
    command = page.get_by_role("dialog").get_by_role("textbox").input_value()
    assert command.startswith(f"curl '{playground.url}/v1/score'")

import json

import pytest
from playwright.sync_api import expect

from tests.playground.driver import Playground, four_places, ranking
from tests.support.nginx import nginx_with

TOPICS = range(60)
JUDGMENTS = [{"query": f"t{topic}", "relevant": {f"long{topic}": 1}} for topic in TOPICS]


@pytest.fixture
def corpus(corpus):
    """The relevant documents are long, so they come first only with a low b."""
    corpus.put(
        **{f"short{topic}": f"t{topic}" for topic in TOPICS},
        **{f"long{topic}": f"t{topic} " * 2 + "filler " * 30 for topic in TOPICS},
    )
    return corpus


def test_marked_hits_give_the_apis_heat_map_and_a_cell_moves_the_sliders(playground, corpus):
    page = playground.open(corpus=corpus.name, query="t0")
    page.get_by_label("Relevant: short0").check()
    page.get_by_label("Relevant: long0").check()
    page.get_by_label("Relevant: short0").uncheck()
    page.reload()
    expect(page.get_by_label("Relevant: long0")).to_be_checked()
    assert playground.tune() == JUDGMENTS[:1]

    tuned = corpus.post("tune", judgments=JUDGMENTS[:1])
    grid = sorted((point["k1"], point["b"], point["ndcg@10"]) for point in tuned["grid"])
    assert playground.texts("#heat-map td") == [four_places(ndcg) for _, _, ndcg in grid]
    assert playground.texts("#verdict") == [tuned["note"]]
    expect(page.get_by_role("button", name="Apply the best")).to_be_disabled()

    page.locator("#heat-map td").first.click()
    page.keyboard.press("ArrowRight")
    k1, b, _ = grid[1]
    assert playground.ranking() == ranking(corpus.query("t0", k1=k1, b=b))
    playground.choose("IDF", "Classic")
    expect(page.locator("#heat-map")).to_be_hidden()  # it no longer describes the ranking


def test_the_best_for_a_loaded_list_becomes_the_corpus_defaults(playground, corpus):
    page = playground.open(corpus=corpus.name, query="t0")
    best = corpus.post("tune", judgments=JUDGMENTS)["best"]
    playground.load_judgments({"list.json": "\ufeff" + json.dumps(JUDGMENTS, indent=1).replace("\n", "\r\n")})
    expect(page.get_by_role("button", name="Apply the sliders")).to_be_disabled()  # there is nothing to save
    asked = []
    page.on("request", lambda request: request.url.endswith("/tune") and asked.append(request))
    page.evaluate("for (let click = 0; click < 5; click++) document.getElementById('tune').click()")
    expect(page.locator("#verdict")).to_contain_text("95% interval +0.3691 to +0.3691")
    assert [request.post_data_json["judgments"] for request in asked] == [JUDGMENTS]
    expect(page.get_by_label(f"k1 {best['k1']:g}, b {best['b']:g}: 1.0000, recommended")).to_be_attached()
    expect(page.get_by_label("k1 1.2, b 0.75: 0.6309, saved")).to_be_checked()
    assert playground.press("Apply the best").endswith("they give nDCG@10 1.0000.")
    assert corpus.info()["defaults"] == {key: value for key, value in best.items() if value is not None}
    assert playground.texts(".hit h3") == ["long0", "short0"]


def test_a_cell_is_saved_with_all_that_gave_its_figure(playground, api, name):
    """Only a heavier title lifts the relevant documents, and the corpus's feedback is no part of the map."""
    corpus = api.create(f"{name}-titled", fields=["title"], defaults={"feedback": {}})
    corpus.add(
        *({"id": f"short{n}", "text": f"t{n} t{n}", "fields": {"title": "a"}} for n in TOPICS),
        *({"id": f"long{n}", "text": "a b", "fields": {"title": f"t{n}"}} for n in TOPICS),
    )
    page = playground.open(corpus=corpus.name, query="t0")
    expect(page.locator("#defaults")).to_contain_text("feedback of 20 terms from 10 hits")
    playground.load_judgments({"list.json": json.dumps(JUDGMENTS)})
    playground.tune()
    expect(page.locator("figcaption", has_text="nDCG@10")).to_contain_text("title^4")
    cell = page.locator("#heat-map td").last
    cell.click()
    assert playground.press("Apply the sliders").endswith(f"nDCG@10 {cell.text_content()}.")
    assert cell.text_content() == four_places(
        corpus.post("evaluate", judgments=JUDGMENTS)["metrics"]["ndcg@10"]
    )
    assert corpus.info()["defaults"].keys() == {"k1", "b", "count_repeats", "fields"}


def test_beirs_files_load_one_after_the_other_behind_a_prefix_and_no_judgment_is_lost(page, server, corpus):
    proxy = f"proxy_pass {server.url}/; proxy_set_header Host $http_host;"
    with nginx_with(f"server {{ listen 8080; location /search/ {{ {proxy} }} }}") as url:
        playground = Playground(page, f"{url}/search")
        playground.open(corpus=corpus.name, query="t0").get_by_label("Relevant: long0").check()
        qrels = "\ufeffquery-id\tcorpus-id\tscore\r\nq1\tlong1\t2\r\nq1\tshort1\t0\r\n"
        playground.load_judgments({"test.tsv": qrels})
        expect(page.locator("#tuning-status")).to_contain_text("Now load queries.jsonl")
        queries = '\ufeff{"_id": "q1", "text": "t1"}\r\n{"_id": "q2", "text": "unjudged"}\r\n'
        playground.load_judgments({"queries.jsonl": queries})
        loaded = {"query": "t1", "relevant": {"long1": 2, "short1": 0}}
        assert playground.tune() == [JUDGMENTS[0], loaded]

        # Both ask a question, which Playwright answers with "no".
        playground.press("Clear")
        playground.load_judgments({"other.json": json.dumps([{"query": "t1", "relevant": {"long1": 1}}])})
        expect(page.locator("#tuning-status")).to_have_text("Nothing was loaded.")

        page.get_by_label("Ignore a document").check()
        with page.expect_download() as download:
            playground.press("Download")
        assert json.loads(download.value.path().read_text()) == [JUDGMENTS[0], loaded | {"ignore": ["q1"]}]

        page.once("dialog", lambda dialog: dialog.accept())
        playground.press("Clear")
        playground.load_judgments({"other.json": json.dumps([{"query": "t1", "relevant": {"elsewhere": 1}}])})
        assert playground.texts("#judged") == ["1 judged query"]
        assert playground.press("Tune").endswith("Are these judgments for another corpus?")


def test_a_run_of_vector_hits_is_evaluated_beside_the_keywords_and_gives_alpha(playground, corpus):
    page = playground.open(corpus=corpus.name, query="t0")
    few = TOPICS[:5]
    playground.load_judgments(
        {
            "queries.jsonl": "\n".join(json.dumps({"_id": f"q{n}", "text": f"t{n}"}) for n in few),
            "test.tsv": "\n".join(f"q{n}\tlong{n}\t1" for n in few),
        }
    )
    playground.load_judgments(
        {"a.run": "".join(f"q{n} Q0 short{n} 2 0.1 x\nq{n} Q0 long{n} 1 0.9 x\n" for n in few)}
    )
    playground.press("Evaluate")
    assert playground.texts(".figures th + td") == ["0.6309", "1.0000", "1.0000"]
    expect(page.locator("#evaluated")).to_contain_text(
        "keywords alone: +0.3691 (95% interval +0.3691 to +0.3691)"
    )
    playground.tune()
    page.locator("label", has=page.get_by_label("alpha 0, fusion rrf: 0.6309")).click()
    assert playground.press("Apply the sliders").endswith("they give nDCG@10 0.6309.")
    assert corpus.info()["defaults"].items() >= {("alpha", 0), ("fusion", "rrf")}


def test_a_bad_file_is_refused_with_the_place_of_its_flaw(playground, corpus):
    page, query = playground.open(corpus=corpus.name), '{"_id": "q", "text": "t"}'
    for files, message in [
        ({"a.json": "[{"}, "a.json is not valid JSON"),
        ({"a.json": "{}"}, "a.json must list judgments"),
        ({"a.json": json.dumps([JUDGMENTS[0], {"query": "t", "relevant": ["d"]}])}, "a.json, item 2 must be"),
        ({"a.csv": "q,d,1"}, "a.csv must end in"),
        ({"a.run": "q Q0 d 1 high x"}, "a.run, line 1 must be"),
        ({"a.jsonl": f"{query}\nnull", "a.tsv": "q\td\t1"}, "a.jsonl, line 2 needs _id and text"),
        ({"a.jsonl": query, "a.tsv": "\nq d 1"}, "a.tsv, line 2 must hold"),
        ({"a.jsonl": query, "a.tsv": "other\td\t1"}, "a.tsv, line 1 names a query that a.jsonl lacks"),
    ]:
        playground.load_judgments(files)
        expect(page.locator("#tuning-status")).to_contain_text(message)
    assert playground.texts("#judged") == ["0 judged queries"]

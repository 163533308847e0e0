import json

import pytest
from playwright.sync_api import expect

from tests.playground.driver import four_places, ranking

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
    assert playground.tune() == JUDGMENTS
    page.get_by_role("button", name="Apply the best").click()
    expect(page.locator("#tuning-status")).to_contain_text("Saved")
    assert corpus.info()["defaults"] == {key: value for key, value in best.items() if value is not None}
    assert playground.texts(".hit h3") == ["long0", "short0"]


def test_beir_files_are_read(playground, corpus):
    playground.open(corpus=corpus.name)
    playground.load_judgments(
        {
            "queries.jsonl": '\ufeff{"_id": "q1", "text": "t1"}\r\n{"_id": "q2", "text": "unjudged"}\r\n',
            "test.tsv": "\ufeffquery-id\tcorpus-id\tscore\r\nq1\tlong1\t2\r\nq1\tshort1\t0\r\n",
        }
    )
    assert playground.tune() == [{"query": "t1", "relevant": {"long1": 2, "short1": 0}, "ignore": ["q1"]}]


def test_a_bad_file_is_refused_with_the_place_of_its_flaw(playground, corpus):
    page, query = playground.open(corpus=corpus.name), '{"_id": "q", "text": "t"}'
    for files, message in [
        ({"a.json": "[{"}, "a.json is not valid JSON"),
        ({"a.json": "{}"}, "a.json must list judgments"),
        ({"a.json": json.dumps([JUDGMENTS[0], {"query": "t", "relevant": ["d"]}])}, "a.json, item 2 must be"),
        ({"a.tsv": "q\td\t1"}, "Choose one .json file"),
        ({"a.jsonl": f"{query}\nnull", "a.tsv": "q\td\t1"}, "a.jsonl, line 2 needs _id and text"),
        ({"a.jsonl": query, "a.tsv": "\nq d 1"}, "a.tsv, line 2 must hold"),
        ({"a.jsonl": query, "a.tsv": "other\td\t1"}, "a.tsv, line 1 names a query that a.jsonl lacks"),
    ]:
        playground.load_judgments(files)
        expect(page.locator("#tuning-status")).to_contain_text(message)
    assert playground.texts("#judged") == ["0 judged queries"]

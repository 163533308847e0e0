"""Every number on the page is the API's."""

import math
from itertools import cycle

import pytest

from tests.playground.driver import four_places, ranking

QUERY = "solar battery"


def worked_out(expression):
    python = expression.translate(str.maketrans("−×", "-*"))
    return eval(python.replace("^", "**"), {"ln": math.log})


def checked_steps(playground, hit):
    """The value of each step of a hit's explanation, by its name, once its expression has been worked out."""
    names, steps = playground.texts(f"{hit} dt"), playground.texts(f"{hit} dd:not(.note)")
    for step in steps:
        expression, value = step.split(" = ")
        assert worked_out(expression) == pytest.approx(worked_out(value), abs=1e-3), step
    return [(name, step.split(" = ")[1]) for name, step in zip(names, steps, strict=True)]


def test_it_opens_on_an_example_that_raw_counts_get_wrong(playground, api):
    playground.open()
    assert playground.ranking() == ranking(api.score(QUERY, playground.documents()))
    assert playground.texts(".hit h3") == ["doc-1", "doc-2", "doc-3", "doc-4"]
    assert playground.texts("#summary")[0].startswith("3 of 4 documents match")
    assert playground.texts(".rank") == ["1", "2", "3"]
    assert playground.texts(".score:last-child [title^=Its]") == ["#3", "#2", "#1", "#4"]


def test_sliders_and_switches_rerank(playground, api):
    page, documents = playground.open(query="Solar battery"), playground.documents()
    playground.unfold("More options")
    moves = [
        (lambda: playground.slide(b=0), {"b": 0}),
        (lambda: page.locator("#k1").press("ArrowRight"), {"k1": 1.25}),
        (lambda: playground.choose("IDF", "Classic"), {"idf": "classic"}),
        (lambda: playground.choose("Formula", "BM25+"), {"formula": "bm25+"}),
        (page.get_by_label("Match case").check, {"case_sensitive": True}),
        (lambda: page.locator("#k1").press("Home"), {"k1": 0}),
    ]
    settings = {}
    for move, change in moves:
        move()
        settings |= change
        assert playground.ranking() == ranking(api.score("Solar battery", documents, **settings))
    page.get_by_role("button", name="Reset").click()
    assert playground.ranking() == ranking(api.score("Solar battery", documents))
    assert page.locator("#k1").input_value() == "1.2"


def test_a_corpus_is_searched_with_its_own_defaults_beside_either_baseline(playground, corpus):
    corpus.put(one="red fox", two="red red red hen and fox", three="blue hen")
    corpus.change(defaults={"k1": 5, "b": 0.3, "min_normalized_score": 0.01})
    page = playground.open()
    page.get_by_label("What to search").select_option(corpus.name)
    page.get_by_label("Query", exact=True).fill("red hen")
    assert playground.ranking() == ranking(corpus.query("red hen"))
    assert playground.texts(".slider > span") == ["5", "0.3"]
    for label, formula in [("TF-IDF", "tfidf"), ("Raw TF", "tf")]:
        playground.choose("Compare with", label)
        expected = corpus.query("red hen", formula=formula, min_normalized_score=0)
        assert playground.baseline() == dict(ranking(expected))
    assert playground.texts("#defaults") == ["This corpus has k1 5, b 0.3, min_normalized_score 0.01."]

    playground.choose("Formula", "TF")
    assert playground.ranking() == ranking(expected)
    assert "the cut-off is set aside" in playground.texts("#limits")[0]
    assert all(page.locator(idle).first.is_disabled() for idle in ("#k1", "#b", "[name=idf]"))


def test_each_formula_works_out_to_the_value_beside_it(playground, api):
    playground.open(k1=2, b=0.4)
    for formula, idf in zip(["bm25", "bm25+", "bm25l", "tfidf", "tf"], cycle(["lucene", "classic", "atire"])):
        settings = {"formula": formula, "idf": idf, "k1": 2, "b": 0.4}
        for switch in ("idf", "formula"):
            playground.page.locator(f"[name={switch}][value='{settings[switch]}']").check()
        hit = api.score(QUERY, playground.documents(), **settings)["hits"][1]
        values = [part[key] for part in hit["contributions"] for key in ("idf", "tf_weight", "score")]
        steps = checked_steps(playground, ".hit:nth-child(2)")
        shown = [value for name, value in steps if name != "T"]
        assert shown == [four_places(value) for value in [*values, hit["score"]]]


def test_several_fields_and_recency_can_be_worked_out(playground, api, name):
    recency = {"key": "updated", "now": "2025-01-31T12:00:00Z"}
    corpus = api.create(name, fields=["title"], defaults={"fields": ["title^2", "text"], "recency": recency})
    corpus.add(
        {"text": "a fox met a fox", "fields": {"title": "Fox"}, "metadata": {"updated": "2025-01-01T00:00"}},
        {"text": "a hen", "fields": {"title": "The fox and hen"}},
    )
    playground.open(corpus=name, query="fox")
    assert playground.texts(".hit:first-child .excerpt mark") == ["Fox", "fox", "fox"]
    assert playground.texts(".hit:first-child .note") == [
        "updated 2025-01-01T00:00, 30.50 days old",
        "title: weight 2, tf 1, length 1, average 2.5000",
        "text: weight 1, tf 2, length 5, average 3.5000",
    ]
    for hit in corpus.query("fox")["hits"]:
        steps = dict(checked_steps(playground, f".hit:nth-child({hit['rank']})"))
        shown = [hit["recency"], hit["contributions"][0]["tf_weight"], hit["score"]]
        assert [steps["recency"], steps["tf weight"], steps["total"]] == list(map(four_places, shown))
        assert "T" in steps


def test_the_options_of_a_query_show_where_they_act(playground, api, name):
    corpus = api.create(name, analyzer={"language": "english"}, defaults={"group_by": "source"})
    passages = [("a", 0, "Set up"), ("a", 1, "kubernetes cluster"), ("a", 2, "a cluster"), ("b", 0, "k8s")]
    corpus.add(
        *(
            {"id": f"{file}{at}", "text": text, "metadata": {"source": file, "position": at}}
            for file, at, text in passages
        )
    )
    page = playground.open(corpus=name, query="the k8s clustr")
    playground.type_option("Synonyms", "k8s, kubernetes")
    playground.type_option("Facets", "source")
    page.get_by_label("Show neighbouring passages").check()
    assert playground.ranking() == ranking(corpus.query("the k8s clustr", synonyms=[["k8s", "kubernetes"]]))
    assert [chip.split(" · ")[0] for chip in playground.texts(".chip")] == [
        "k8s any of k8s, kubernetes",
        "cluster repaired from “clustr”",
        "the dropped as a stop word",
    ]
    assert playground.texts(".neighbour") == ["a0Set up", "a2a cluster"]
    assert playground.look_up("a2").startswith("Grouping removes it")

    playground.type_option("Group by", "none")
    page.get_by_role("button", name="a 2", exact=True).click()
    assert playground.texts("#hits h3") == ["a1", "a2"]


def test_bars_are_to_scale_with_negative_parts_left_of_zero(playground, api):
    page = playground.open(query="solar roof", idf="classic")
    hits = api.score("solar roof", playground.documents(), idf="classic")["hits"]
    place, hit = next((place, hit) for place, hit in enumerate(hits) if len(hit["contributions"]) == 2)
    loss, gain = (part["score"] for part in hit["contributions"])
    left, right = (
        part.bounding_box()
        for part in page.locator(".score:first-child .bar").nth(place).locator("span").all()
    )
    assert left["x"] + left["width"] == pytest.approx(right["x"], abs=1)
    assert left["width"] / right["width"] == pytest.approx(-loss / gain, rel=0.01)


def test_the_curve_follows_k1_and_b(playground):
    playground.open()
    playground.slide(k1=2, b=0.5)
    for line, length in [("short", 0.5), ("average", 1), ("long", 1.5)]:
        weights = [tf * 3 / (tf + 2 * (0.5 + 0.5 * length)) for tf in range(11)]
        assert playground.texts(f"g.{line} title") == [
            f"tf {tf}: {four_places(weight)}" for tf, weight in enumerate(weights)
        ]


def test_a_late_answer_does_not_overwrite_a_newer_one(playground, api):
    page, held = playground.open(), []
    page.route("**/v1/score", lambda route: held.append(route), times=1)
    with page.expect_request("**/v1/score"):
        playground.slide(k1=0)
    playground.slide(k1=3)
    newer = ranking(api.score(QUERY, playground.documents(), k1=3))
    assert playground.ranking() == newer
    with page.expect_response(lambda response: response.request.post_data_json["query"] == "x"):
        held[0].continue_()
    page.wait_for_timeout(300)  # what must not happen gives nothing to wait for
    assert playground.ranking() == newer


def test_terms_added_by_feedback_show_with_their_weights(playground, corpus):
    corpus.put(one="red fox den", two="fox cub", three="blue hen")
    corpus.change(defaults={"feedback": {"terms": 2}})
    playground.open(corpus=corpus.name, query="red")
    result = corpus.query("red")
    assert playground.ranking() == ranking(result)
    assert [chip.split()[-1] for chip in playground.texts(".chip")] == [
        four_places(term["weight"]) for term in result["terms"]
    ]

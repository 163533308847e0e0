from math import log2
from random import Random

import pytest

from tests.support import generators


def test_metrics_by_hand(corpus):
    corpus.put(a="fox fox fox", b="fox fox hen", c="fox hen hen", d="hen hen hen")
    judgments = [
        {"query": "fox", "relevant": {"c": 2, "d": 1, "gone": 1, "b": 0}, "ignore": ["a"]},
        {"query": "zebra", "relevant": {"a": 1}},
    ]
    result = corpus.post("evaluate", judgments=judgments)
    first = {
        "ndcg@10": 2 / log2(3) / (2 + 1 / log2(3) + 1 / 2),
        "mrr@10": 1 / 2,
        "recall@100": 1 / 3,
        "map": 1 / 6,
    }
    assert result["queries"][0]["metrics"] == pytest.approx(first)
    assert result["metrics"] == pytest.approx({name: value / 2 for name, value in first.items()})
    assert corpus.post("evaluate", judgments=judgments, exclude=["hen"])["metrics"]["map"] == 0


def topics(corpus, count):
    """Each topic's relevant document is long, so it wins only when length is forgiven."""
    corpus.put(
        **{f"short{n}": f"t{n}" for n in range(count)},
        **{f"long{n}": f"t{n} t{n}" + " pad" * 20 for n in range(count)},
    )
    return [{"query": f"t{n}", "relevant": {f"long{n}": 1}} for n in range(count)]


def test_a_real_gain_is_found_and_applied_on_request(corpus):
    judgments = topics(corpus, 25)
    result = corpus.post("tune", judgments=judgments)
    assert (result["verdict"], result["cross_validated"], result["applied"]) == ("improved", 1, False)
    assert result["baseline"] == pytest.approx(1 / log2(3))
    assert corpus.info()["defaults"] == {}

    assert corpus.post("tune", judgments=judgments, apply=True)["applied"]
    assert corpus.post("evaluate", judgments=judgments)["metrics"]["ndcg@10"] == 1
    again = corpus.post("tune", judgments=judgments, apply=True)
    assert (again["verdict"], again["applied"], again["best"]) == ("no_gain", False, result["best"])


def test_a_few_judgments_change_nothing_but_still_give_the_grid(corpus):
    judgments = topics(corpus, 3)
    result = corpus.post("tune", judgments=judgments, apply=True)
    assert (result["verdict"], result["applied"], result["best"]["b"]) == ("too_few_judgments", False, 0.75)
    for point in result["grid"][::13]:
        measured = corpus.post("evaluate", judgments=judgments, k1=point["k1"], b=point["b"])["metrics"]
        assert point["ndcg@10"] == pytest.approx(measured["ndcg@10"])


def test_copies_of_a_query_count_once(corpus):
    topics(corpus, 25)
    texts = [spelling + " " * n for n in range(5) for spelling in ("t0 x", "T0  X", "x t0?", "t0 x x")]
    judgments = [{"query": text, "relevant": {"long0": 1}} for text in texts]
    for case_sensitive in (False, True):
        result = corpus.post("tune", judgments=judgments, case_sensitive=case_sensitive)
        assert result["verdict"] == "too_few_judgments"
        assert result["note"].endswith("These judgments have 1.")


def test_queries_with_nothing_to_find_do_not_count(corpus):
    judgments = topics(corpus, 23)
    corpus.add({"id": "long3", "text": "t3", "metadata": {"hidden": True}})
    judgments[0]["relevant"] = {"gone": 1}
    judgments[1]["relevant"] = {"long1": 0}
    judgments[2]["ignore"] = ["long2"]
    result = corpus.post("tune", judgments=judgments, filter={"hidden": {"$exists": False}})
    assert result["verdict"] == "too_few_judgments"
    assert result["note"].endswith("These judgments have 19.")


@pytest.mark.parametrize("copies", [1, 30])
def test_a_gain_on_a_few_queries_may_be_chance_however_often_they_are_given(corpus, copies):
    judgments = topics(corpus, 25)
    gaining = judgments[::5]
    indifferent = [
        {"query": f"t{n}", "relevant": {f"long{n}": 1, f"short{n}": 1}} for n in range(25) if n % 5
    ]
    judgments = gaining * copies + indifferent
    result = corpus.post("tune", judgments=judgments, apply=True)
    assert result["cross_validated"] > result["baseline"]
    assert (result["verdict"], result["applied"], result["best"]["b"]) == ("no_gain", False, 0.75)
    assert "may be chance: a paired test on 25 distinct queries" in result["note"]
    assert result["baseline"] == corpus.post("evaluate", judgments=judgments)["metrics"]["ndcg@10"]


def test_the_order_of_the_judgments_changes_nothing(corpus):
    random = Random(1)
    corpus.put(**{str(id): generators.text(random, 40) for id in range(40)})
    judgments = [
        {"query": generators.text(random, 4), "relevant": {str(id): 1 for id in random.sample(range(40), 5)}}
        for _ in range(80)
    ]
    result = corpus.post("tune", judgments=judgments)
    assert result["verdict"] != "too_few_judgments"
    random.shuffle(judgments)
    assert corpus.post("tune", judgments=judgments) == result


def test_feedback_does_not_read_an_ignored_document(corpus):
    """Only the ignored document links each query to its relevant one."""
    numbers = range(25)
    corpus.put(**{f"link{n}": f"q{n} a{n}" for n in numbers}, **{f"answer{n}": f"a{n}" for n in numbers})
    judgments = [{"query": f"q{n}", "relevant": {f"answer{n}": 1}} for n in numbers]
    assert corpus.post("evaluate", judgments=judgments, feedback={})["metrics"]["recall@100"] == 1
    assert corpus.post("tune", judgments=judgments)["best"]["feedback"]

    judgments = [judgment | {"ignore": [f"link{n}"]} for n, judgment in enumerate(judgments)]
    assert corpus.post("evaluate", judgments=judgments, feedback={})["metrics"]["recall@100"] == 0
    result = corpus.post("tune", judgments=judgments)
    assert (result["verdict"], result["cross_validated"]) == ("no_gain", 0)

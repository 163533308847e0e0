from math import log2

import pytest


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

import json

import pytest

QUERIES = 60  # more than one request's worth


@pytest.fixture
def judged(corpus, write):
    """Each query's relevant document ranks second, under a longer one that has the query's own id."""
    numbers = range(QUERIES)
    corpus.put(
        **{f"q{n}": f"w{n} " * 6 + "and a few words" for n in numbers}, **{f"d{n}": f"w{n}" for n in numbers}
    )
    write("beir/queries.jsonl", "\n".join(json.dumps({"_id": f"q{n}", "text": f"w{n}"}) for n in numbers))
    write(
        "beir/qrels/test.tsv",
        "query-id\tcorpus-id\tscore\r\n" + "".join(f"q{n}\td{n}\t1\r\n" for n in numbers),
    )
    corpus.change(defaults={"b": 0.1})
    return corpus.name, "beir"


def test_evaluate_prints_a_table(cli, judged):
    done = cli("evaluate", *judged)
    assert [line.split() for line in done.stdout.splitlines()] == [
        ["queries", "ndcg@10", "mrr@10", "recall@100", "map"],
        ["60", "0.6309", "0.5000", "1.0000", "0.5000"],
    ]
    assert not done.stderr


@pytest.mark.parametrize("options", [["--ignore-identical-ids"], ["--b", "1"]], ids=["ignore", "query key"])
def test_options_reach_every_query(cli, judged, options):
    answer = json.loads(cli("evaluate", *judged, "--json", *options).stdout)
    assert answer["metrics"]["ndcg@10"] == 1
    assert [query["id"] for query in answer["queries"]] == [f"q{n}" for n in range(QUERIES)]


def test_relevant_documents_that_the_corpus_lacks_are_counted(cli, judged, corpus):
    corpus.post("delete", ids=["d1", "d2"])
    assert "lacks 2 of 60 relevant documents" in cli("evaluate", *judged).stderr


def test_tune_changes_nothing_unless_told_to(cli, judged, corpus):
    before = corpus.info()["defaults"]
    report = cli("tune", *judged).stdout
    assert all(part in report for part in ("k1 \\ b", "0.6309", "1.0000", "--apply"))
    assert corpus.info()["defaults"] == before

    tuning = json.loads(cli("tune", *judged, "--apply", "--json").stdout)
    assert (tuning["verdict"], tuning["applied"]) == ("improved", True)
    assert corpus.find("w0") == ["d0", "q0"]


@pytest.mark.parametrize(
    ("feedback", "hits"), [("on", ["a", "b"]), ("terms=5,weight=0.5", ["a", "b"]), ("off", ["a"])]
)
def test_feedback_finds_other_wording(cli, corpus, feedback, hits):
    corpus.put(a="car automobile", b="automobile", c="bicycle")
    corpus.change(defaults={"feedback": {}} if feedback == "off" else {})
    answer = json.loads(cli("query", corpus.name, "car", "--feedback", feedback, "--json").stdout)
    assert [hit["id"] for hit in answer["hits"]] == hits

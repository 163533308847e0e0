import json

import pytest

from bm25_service.cli.commands import relevance

QUERIES = 60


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


def test_more_queries_than_fit_a_request_give_the_same_means(client, corpus, monkeypatch):
    corpus.put(a="fox", b="fox hen")
    judgments = [{"query": "fox", "relevant": {id: 1}, "vector_hits": []} for id in "aab"]
    monkeypatch.setattr(relevance, "_QUERIES_PER_REQUEST", 2)
    whole = client.evaluate(corpus.name, judgments)
    assert relevance._evaluate(client, corpus.name, judgments, {}) == whole | {"gain_over": {}}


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


def test_a_trec_run_is_the_vector_side(cli, judged, corpus, write):
    """The run has the relevant document last in its file, with the best score. It lacks the first query."""
    write(
        "run.txt", "".join(f"q{n} Q0 q{n} 1 0.2 x\nq{n}\tQ0\td{n}\t2\t0.9\tx\r\n" for n in range(1, QUERIES))
    )
    done = cli("evaluate", *judged, "--vector-run", "run.txt", "--vector-depth", "1", "--alpha", "0")
    rows = [line.split()[:3] for line in done.stdout.splitlines()]
    assert rows[1:4] == [["keywords", "60", "0.6309"], ["vectors", "60", "0.9833"], ["fused", "60", "0.6309"]]
    assert "-0.3524  -0.3858 to -0.3191" in done.stdout
    assert "no hits for 1 of the 60" in done.stderr

    report = cli("tune", *judged, "--vector-run", "run.txt", "--alpha", "0", "--apply").stdout
    assert all(part in report for part in ("alpha \\ fusion", "95% interval"))
    assert corpus.info()["defaults"].keys() >= {"alpha", "fusion"}


@pytest.mark.parametrize(
    ("run", "message"),
    [
        ("\nq1 d1 0.5", "line 2: expected"),
        ("q1 Q0 d1 1 nan x", "line 1: expected"),
        ("z Q0 d 1 1 x", "none of"),
    ],
)
def test_a_bad_run_is_refused_with_its_place(cli, judged, write, run, message):
    write("run.txt", run)
    assert message in cli("evaluate", *judged, "--vector-run", "run.txt", status=1).stderr

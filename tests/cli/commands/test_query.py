import json
import shlex

import pytest

from bm25_service.cli.commands.query import query
from bm25_service.client.types import QueryOptions

TEXT = "Reset the password password"


@pytest.fixture
def corpus(client, name):
    client.create_corpus(name, fields=["title"])
    client.add_documents(
        name,
        [
            {"id": "a", "text": "Reset the password", "fields": {"title": "Password"}, "metadata": {"n": 1}},
            {"id": "b", "text": "the password to reset is long", "metadata": {"n": 2}},
            {"id": "c", "text": "the router \x1b[2J\x9b"},
        ],
    )
    return name


def test_the_table_shows_hits_and_contributions(cli, client, corpus):
    [hit] = client.query(corpus, "long")["hits"]
    heading, text, _, _, row, *_ = cli("query", corpus, "long").stdout.splitlines()
    assert heading.startswith(f"1. b  score {hit['score']:.4f}")
    assert text.strip() == hit["text"]
    assert row.split()[0] == "long"


def test_the_table_shows_context_recency_and_facets(cli, client, corpus):
    client.update_metadata(corpus, {"source": "x\x1b"}, all=True)
    shown = cli("query", corpus, "long", "--context", "order=n", "--recency", "n", "--facet", "source").stdout
    assert "  recency 0.5000  " in shown
    assert "before, a: Reset the password" in shown
    assert ["x\\u001b", "1"] in [line.split() for line in shown.splitlines()]


def test_there_is_an_option_for_every_query_key():
    assert {option.name for option in query.params} >= set(QueryOptions.__annotations__)


@pytest.mark.parametrize(
    ("options", "keys"),
    [
        ("", {}),
        ("--k1 0 --b 0 --idf classic", {"k1": 0, "b": 0, "idf": "classic"}),
        ("--formula bm25+ --delta 2", {"formula": "bm25+", "delta": 2}),
        ("--case-sensitive --count-repeats", {"case_sensitive": True, "count_repeats": True}),
        ("-k 1 --offset 1 --count", {"top_k": 1, "offset": 1, "count": True}),
        ("--include none --id c --id a", {"include": [], "ids": ["c", "a"]}),
        ("--include text,highlights", {"include": ["text", "highlights"]}),
        (
            "--typos --synonyms reset,change --synonyms none",
            {"typos": True, "synonyms": [["reset", "change"]]},
        ),
        ("--term-weight reset=2 --stopwords english", {"term_weights": {"reset": 2}, "stopwords": "english"}),
        ("--stopwords the,reset", {"stopwords": ["the", "reset"]}),
        ("--field title^2 --field-b title=0.3", {"fields": ["title^2"], "field_b": {"title": 0.3}}),
        ("--operator and", {"operator": "and"}),
        ("--minimum-match 2 --min-normalized-score 0.1", {"minimum_match": 2, "min_normalized_score": 0.1}),
        ("--phrase 'the password' --exclude long", {"phrases": ["the password"], "exclude": ["long"]}),
        ("""--filter '{"n": 2}' --statistics filter""", {"filter": {"n": 2}, "statistics": "filter"}),
        (
            "--group-by n --group-size 2 --facet n --facet-size 1",
            {"group_by": "n", "group_size": 2, "facets": ["n"], "facet_size": 1},
        ),
        (
            "--recency key=n,weight=1,now=1970-01-02",
            {"recency": {"key": "n", "weight": 1, "now": "1970-01-02"}},
        ),
        ("--context by=n,before=2 --recency off --group-by off", {"context": {"by": "n", "before": 2}}),
    ],
)
def test_json_is_the_services_answer_to_the_same_query(cli, client, corpus, options, keys):
    printed = json.loads(cli("query", corpus, TEXT, "--json", *shlex.split(options)).stdout)
    assert printed | {"took_ms": 0} == client.query(corpus, TEXT, **keys) | {"took_ms": 0}


def test_a_flag_left_out_keeps_the_corpus_default(cli, client, corpus):
    client.update_corpus(corpus, defaults={"case_sensitive": True})
    assert cli("query", corpus, "ROUTER").stdout.startswith("0 hits")
    assert cli("query", corpus, "ROUTER", "--no-case-sensitive").stdout.startswith("1. c")


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_escape_sequences_in_a_document_are_spelled_out(cli, corpus, options):
    assert "\\u001b[2J\\u009b" in cli("query", corpus, "router", *options).stdout


def test_a_refused_value_is_named(cli, corpus):
    assert cli("query", corpus, "x", "--b", "2", status=1).stderr.startswith("Error: /b: ")


def test_a_named_document_is_explained(cli, corpus):
    options = ["reset password", "--id", "b", "--id", "gone", "--id", "c"]
    printed = cli("query", corpus, *options).stdout
    assert "b, in the whole ranking:\n    It is found, and ranks 2nd." in printed
    assert "There is no document with the id “gone”." in printed
    assert "It lacks “reset” and “password”." in printed

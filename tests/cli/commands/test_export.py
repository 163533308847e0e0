import json
from pathlib import Path

import pytest

DOCUMENTS = [
    {
        "id": "z/..",
        "text": " a\r\n\u2028\x1b語 ",
        "fields": {"title": "T"},
        "metadata": {"z": 2**63 - 1, "a": 1.0},
    },
    {"id": "1", "text": "", "fields": {}, "metadata": {"title": "not a field", "_id": None}},
]


@pytest.fixture
def corpus(client, name):
    client.create_corpus(name, fields=["title"], analyzer={"language": "german"}, defaults={"k1": 0.9})
    client.add_documents(name, DOCUMENTS)
    return name


def test_the_output_is_the_documents_in_write_order(cli, corpus):
    exported = [json.loads(line) for line in cli("export", corpus).stdout.splitlines()]
    assert exported == DOCUMENTS
    assert list(exported[0]["metadata"]) == ["z", "a"]


@pytest.mark.parametrize("file", ["out.jsonl", "out.jsonl.gz", "out.json"])
def test_ingest_reads_an_export_back_whole(cli, corpus, file):
    cli("export", corpus, "-o", file)
    cli("ingest", f"{corpus}-copy", file)
    assert cli("export", f"{corpus}-copy").stdout == cli("export", corpus).stdout


@pytest.mark.parametrize("exists", [False, True])
def test_settings_travel_in_a_file_of_their_own(cli, client, corpus, exists):
    copy = f"{corpus}-copy"
    if exists:
        client.create_corpus(copy)
    cli("export", corpus, "-o", "out.jsonl", "--settings", "settings.json")
    cli("ingest", copy, "out.jsonl", "--settings", "settings.json")
    assert client.get_corpus(copy) == client.get_corpus(corpus) | {"name": copy}


def test_a_mistyped_corpus_leaves_the_output_file_alone(cli, name, write):
    cli("export", name, "-o", write("out.jsonl", "precious"), status=1)
    assert Path("out.jsonl").read_text() == "precious"

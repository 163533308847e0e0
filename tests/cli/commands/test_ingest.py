import json
import os
import pty

import pytest

from bm25_service.client.batches import BATCH_DOCUMENTS


def lines(*documents):
    return "".join(json.dumps(document) + "\n" for document in documents)


def texts(client, name):
    return {document["id"]: document["text"] for document in client.iter_documents(name)}


def test_the_corpus_is_created_and_filled_from_every_path(cli, client, name, write):
    paths = write("a.csv", "id,text\nc,one\n"), write("b.md", "two"), "-"
    done = cli("ingest", name, *paths, input=lines({"id": "s", "text": "three"}))
    assert (done.stdout, done.stderr) == (f"{name}: 3 added\n", "")
    assert texts(client, name) == {"c": "one", "b.md": "two", "s": "three"}


def test_options_set_up_a_new_corpus(cli, client, name, write):
    path = write("d.jsonl", lines({"_id": "1", "title": "Cafés", "text": "t"}))
    cli("ingest", name, path, "--language", "english", "--fold-accents", "--identifiers", "--field", "title")
    assert client.get_corpus(name)["analyzer"]["identifiers"]
    assert client.query(name, "cafe", fields=["title"])["hits"][0]["id"] == "1"


def test_options_change_an_existing_corpus_and_say_so(cli, client, name, write):
    client.create_corpus(name, analyzer={"fold_accents": True})
    client.add_documents(name, ["cafés"])
    arguments = "ingest", name, write("d.jsonl", lines("t")), "--language", "english"
    assert "Set the analyzer" in cli(*arguments).stderr
    assert len(client.query(name, "cafe")["hits"]) == 1
    assert cli(*arguments).stderr == ""


def test_the_fields_that_documents_carry_are_declared(cli, client, name, write):
    client.create_corpus(name, fields=["title"])
    cli("ingest", name, write("d.jsonl", lines("plain", {"text": "t", "fields": {"tags": "x"}})))
    assert client.get_corpus(name)["fields"] == ["title", "tags"]


def test_a_field_that_no_document_has_is_reported(cli, name, write):
    assert (
        "No document had the field 'titel'"
        in cli("ingest", name, write("a.md", "t"), "--field", "titel").stderr
    )


@pytest.mark.parametrize(
    ("policy", "outcome", "text"), [("replace", "replaced", "new"), ("skip", "skipped", "old")]
)
def test_duplicates_are_counted(cli, client, name, write, policy, outcome, text):
    path = write("d.csv", "id,text\na,old\na,new\n")
    assert cli("ingest", name, path, "--on-duplicate", policy).stdout == f"{name}: 1 added, 1 {outcome}\n"
    assert texts(client, name) == {"a": text}


@pytest.mark.parametrize("ids", [["a", "b", "a"], ["a", "b", "a", "c"], ["a", "b", "stored", "c"]])
def test_a_refused_duplicate_is_named_with_its_line(cli, client, name, write, ids):
    client.create_corpus(name)
    client.add_documents(name, [{"id": "stored", "text": "t"}])
    path = write("d.csv", "id,text\n" + "".join(f"{id},t\n" for id in ids))
    assert "d.csv, line 4: " in cli("ingest", name, path, "--on-duplicate", "fail", status=1).stderr


@pytest.mark.parametrize(
    "bad",
    [
        '{"text": 5}',
        '{"text": "t", "id": ""}',
        '{"text": "t", "fields": {"text": "t"}}',
        '{"text": "t", "metadata": {"n": NaN}}',
        '{"text": "t", "metadata": {"n": 123456789012345678901234567890}}',
        '{"text": "\\ud800"}',
    ],
)
def test_a_record_that_cannot_be_stored_is_named_with_its_line(cli, client, name, write, bad):
    done = cli("ingest", name, write("d.jsonl", f'"fine"\n\n{bad}\n"fine"\n'), status=1)
    assert done.stderr.startswith("Nothing was stored.\nError: d.jsonl, line 3: ")
    assert client.get_corpus(name)["documents"] == 0


def test_a_late_failure_says_how_much_was_stored(cli, client, name, write):
    paths = write("a.jsonl", '"t"\n' * (BATCH_DOCUMENTS + 1)), write("b.jsonl", lines("t", {"text": 5}))
    done = cli("ingest", name, *paths, status=1)
    assert "10,000 added before the error. The load stopped short of a.jsonl, line 10001." in done.stderr
    assert "Error: b.jsonl, line 2: text: " in done.stderr
    assert client.get_corpus(name)["documents"] == BATCH_DOCUMENTS


def test_a_file_that_got_shorter_leaves_no_stale_passages(cli, client, name, write):
    cli("ingest", name, write("a.md", "First one. Second one. Third one."), "--passage-chars", "12")
    client.add_documents(
        name, [{"id": "note", "text": "mine", "metadata": {"source": "a.md", "position": 9}}]
    )
    done = cli("ingest", name, write("a.md", "First one. Last one."), "--passage-chars", "12")
    assert done.stdout == f"{name}: 2 replaced, 1 stale passage removed\n"
    assert texts(client, name) == {"note": "mine", "a.md": "First one.", "a.md#1": "Last one."}


def test_a_whole_file_replaces_its_passages(cli, client, name, write):
    cli("ingest", name, write("a.md", "First one. Second one."), "--passage-chars", "12")
    cli("ingest", name, "a.md")
    assert texts(client, name) == {"a.md": "First one. Second one."}


def test_passages_of_a_table_are_refused_rather_than_ignored(cli, name, write):
    assert (
        "--passage-chars"
        in cli("ingest", name, write("d.csv", "text\n"), "--passage-chars", "9", status=2).stderr
    )


def test_a_terminal_shows_a_progress_bar(cli, name, write):
    screen, terminal = pty.openpty()
    cli("ingest", name, write("a.md", "t"), stderr=terminal)
    shown = os.read(screen, 65536)
    os.close(screen)
    os.close(terminal)
    assert b"100%" in shown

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


def test_options_set_up_a_new_corpus(ingest, client, name, write):
    path = write("d.jsonl", lines({"_id": "1", "title": "Cafés", "text": "t"}))
    ingest(path, "--language", "english", "--fold-accents", "--identifiers", "--field", "title")
    assert client.get_corpus(name)["analyzer"]["identifiers"]
    assert client.query(name, "cafe", fields=["title"])["hits"][0]["id"] == "1"


def test_options_change_an_existing_corpus_and_say_so(ingest, client, name, write):
    client.create_corpus(name, analyzer={"fold_accents": True})
    client.add_documents(name, ["cafés"])
    arguments = write("d.jsonl", lines("t")), "--language", "english"
    assert "Set the analyzer" in ingest(*arguments).stderr
    assert len(client.query(name, "cafe")["hits"]) == 1
    assert ingest(*arguments).stderr == ""


def test_the_fields_that_documents_carry_are_declared(ingest, client, name, write):
    client.create_corpus(name, fields=["title"])
    ingest(write("d.jsonl", lines("plain", {"text": "t", "fields": {"tags": "x"}})))
    assert client.get_corpus(name)["fields"] == ["title", "tags"]


def test_a_field_that_no_document_has_is_reported(ingest, name, write):
    assert "No document had the field 'titel'" in ingest(write("a.md", "t"), "--field", "titel").stderr


@pytest.mark.parametrize(
    ("policy", "outcome", "text"), [("replace", "replaced", "new"), ("skip", "skipped", "old")]
)
def test_duplicates_are_counted(ingest, client, name, write, policy, outcome, text):
    path = write("d.csv", "id,text\na,old\na,new\n")
    assert ingest(path, "--on-duplicate", policy).stdout == f"{name}: 1 added, 1 {outcome}\n"
    assert texts(client, name) == {"a": text}


@pytest.mark.parametrize("ids", [["a", "b", "a"], ["a", "b", "a", "c"], ["a", "b", "stored", "c"]])
def test_a_refused_duplicate_is_named_with_its_line(ingest, client, name, write, ids):
    client.create_corpus(name)
    client.add_documents(name, [{"id": "stored", "text": "t"}])
    path = write("d.csv", "id,text\n" + "".join(f"{id},t\n" for id in ids))
    assert "d.csv, line 4: " in ingest(path, "--on-duplicate", "fail", status=1).stderr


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
def test_a_record_that_cannot_be_stored_is_named_with_its_line(ingest, client, name, write, bad):
    done = ingest(write("d.jsonl", f'"fine"\n\n{bad}\n"fine"\n'), status=1)
    assert done.stderr.startswith("Nothing was stored.\nError: d.jsonl, line 3: ")
    assert client.get_corpus(name)["documents"] == 0


def test_a_late_failure_says_how_much_was_stored(cli, client, name, write):
    paths = write("a.jsonl", '"t"\n' * (BATCH_DOCUMENTS + 1)), write("b.jsonl", lines("t", {"text": 5}))
    done = cli("ingest", name, *paths, status=1)
    assert "10,000 added before the error. The load stopped short of a.jsonl, line 10001." in done.stderr
    assert "Error: b.jsonl, line 2: text: " in done.stderr
    assert client.get_corpus(name)["documents"] == BATCH_DOCUMENTS


def test_a_file_that_got_shorter_leaves_no_stale_passages(ingest, client, name, write):
    ingest(write("a.md", "First one. Second one. Third one."), "--passage-chars", "12")
    client.add_documents(
        name, [{"id": "note", "text": "mine", "metadata": {"source": "a.md", "position": 9}}]
    )
    done = ingest(write("a.md", "First one. Last one."), "--passage-chars", "12")
    assert done.stdout == f"{name}: 2 replaced, 1 stale passage removed\n"
    assert texts(client, name) == {"note": "mine", "a.md": "First one.", "a.md#1": "Last one."}


def test_a_whole_file_replaces_its_passages(ingest, client, name, write):
    ingest(write("a.md", "First one. Second one."), "--passage-chars", "12")
    ingest("a.md")
    assert texts(client, name) == {"a.md": "First one. Second one."}


@pytest.mark.parametrize("ids", ["path", "uuid"])
def test_rows_are_cut_into_passages_and_leave_no_stale_ones(ingest, client, name, write, ids):
    options = "--passage-chars", "12", "--ids", ids
    ingest(write("d.csv", "id,text,kind\nr,First one. Second one. Third one.,a\n"), *options)
    done = ingest(write("d.csv", "id,text,kind\nr,First one. Last one.,b\n"), *options)
    assert done.stdout == f"{name}: 2 replaced, 1 stale passage removed\n"
    assert [(each["text"], each["metadata"]) for each in client.iter_documents(name)] == [
        (text, {"source": "r", "row_id": "r", "position": position, "kind": "b"})
        for position, text in enumerate(["First one.", "Last one."])
    ]


def test_a_rows_own_value_is_not_overwritten(ingest, write):
    done = ingest(write("d.csv", "text,position\nt,manager\n"), "--passage-chars", "9", status=1)
    assert "line 2: with these options, ingest needs the key 'position'" in done.stderr


def test_rows_get_stable_uuids_and_list_their_changes(ingest, client, name, write):
    options = write("d.jsonl", lines({"id": 7, "text": "a"}, "no id")), "--ids", "uuid", "--changes", "-"
    assert "2 added" in ingest(*options, "--dry-run").stderr
    ingest(*options)
    done = ingest(*options)
    assert done.stderr == f"{name}: 2 replaced\n"
    changes = list(map(json.loads, done.stdout.splitlines()))
    assert {change["id"]: change["text"] for change in changes} == texts(client, name)
    assert changes[0]["metadata"] == {"row_id": "7"}


def test_a_bad_file_of_rows_in_a_folder_stops_no_other(ingest, client, name, write):
    write("d/a.csv", b"id,text\na,caf\xe9\n")
    write("d/b.csv", "id,text\nb,tea\n")
    assert "Error: d/a.csv, line 2" in ingest("d", "--format", "csv", status=1).stderr
    assert texts(client, name) == {"b": "tea"}


def test_a_terminal_shows_a_progress_bar(cli, name, write):
    screen, terminal = pty.openpty()
    cli("ingest", name, write("a.md", "t"), stderr=terminal)
    shown = os.read(screen, 65536)
    os.close(screen)
    os.close(terminal)
    assert b"100%" in shown

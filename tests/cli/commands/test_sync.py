"""`ingest` keeps a corpus, and whatever follows its changes, equal to a folder."""

import json
import os
import shutil
from itertools import count
from pathlib import Path
from uuid import UUID

import pytest

from bm25_service.cli.loading import files
from bm25_service.cli.loading.documents import DocumentMaker
from bm25_service.client import Client

SYNC = ("docs", "--sync", "--passage-chars", "12")


@pytest.fixture
def docs(write):
    write("docs/a.md", "First one. Second one. Third one.")
    write("docs/b.txt", "Bee")
    write("docs/deep/c.html", "<p>Sea")


@pytest.fixture
def stored(client, name):
    return lambda corpus=name: {document["id"]: document for document in client.iter_documents(corpus)}


def edit(write):
    write("docs/a.md", "First one. Last one.")
    Path("docs/b.txt").rename("docs/renamed.txt")
    shutil.rmtree("docs/deep")


def follow(store, path="changes.jsonl"):
    for change in map(json.loads, Path(path).read_text().splitlines()):
        if change.pop("change") == "added":
            store[change["id"]] = change
        else:
            store.pop(change["id"], None)
    return store


def test_a_second_sync_parses_and_writes_nothing(ingest, docs, client, name, stored, monkeypatch):
    ingest(*SYNC)
    client.update_metadata(name, {"seen": True}, all=True)
    before = stored()
    Path("docs/a.md").touch()
    monkeypatch.delattr(DocumentMaker, "of_file")
    assert ingest(*SYNC).output == f"{name}: 3 files unchanged\n"
    assert stored() == before


@pytest.mark.parametrize("ids", ["path", "uuid"])
def test_after_edits_the_corpus_and_its_follower_equal_a_fresh_load(ingest, docs, write, name, stored, ids):
    options = (*SYNC, "--ids", ids, "--changes", "changes.jsonl")
    ingest(*options)
    follower = follow({})
    edit(write)
    assert ingest(*options).stdout == f"{name}: 1 added, 2 replaced, 3 stale passages removed\n"
    ingest("docs", "--passage-chars", "12", "--ids", ids, corpus=f"{name}-fresh")
    assert follow(follower) == stored() == stored(f"{name}-fresh")
    assert ids == "path" or all(UUID(id).version == 5 for id in follower)
    ingest(*options)
    assert Path("changes.jsonl").read_text() == ""


@pytest.mark.parametrize("commits", [1, 2, 3])
def test_a_run_that_dies_after_a_commit_ends_the_same(
    ingest, docs, write, name, stored, monkeypatch, commits
):
    options = (*SYNC, "--changes", "changes.jsonl")
    ingest(*options)
    follower = follow({})
    edit(write)
    add, made = Client.add_documents, count(1)

    def add_and_die(*arguments, **keywords):
        written = add(*arguments, **keywords)
        if next(made) == commits:
            raise KeyboardInterrupt
        return written

    monkeypatch.setattr(files, "_FILES_PER_COMMIT", 1)
    monkeypatch.setattr(Client, "add_documents", add_and_die)
    ingest(*options, status=1)
    ingest(*options)
    assert list(stored()) == ["docs/a.md", "docs/a.md#1", "docs/renamed.txt"]
    assert follow(follower) == stored()
    assert not Path("changes.jsonl.pending").exists()


@pytest.mark.parametrize("option", [("--passage-chars", "99"), ("--metadata", "a=b"), ("--ids", "uuid")])
def test_an_option_that_shapes_passages_changes_the_files(ingest, docs, name, stored, option):
    ingest(*SYNC)
    ingest(*SYNC, *option)
    ingest(*SYNC, *option, corpus=f"{name}-fresh")
    assert stored() == stored(f"{name}-fresh")


def test_a_passage_that_was_deleted_comes_back(ingest, docs, client, name, stored):
    ingest(*SYNC)
    client.delete_documents(name, ids=["docs/a.md#2"])
    assert "2 files unchanged" in ingest(*SYNC).stdout
    assert "docs/a.md#2" in stored()


def test_a_dry_run_shows_the_plan_and_changes_nothing(ingest, docs, write, client, name, stored):
    assert "add docs/a.md (3 passages)" in ingest(*SYNC, "--dry-run").stdout
    assert name not in [corpus["name"] for corpus in client.list_corpora()]
    ingest(*SYNC)
    before = stored()
    edit(write)
    assert ingest(*SYNC, "--dry-run").stdout.splitlines() == [
        "update docs/a.md (2 passages)",
        "add docs/renamed.txt (1 passage)",
        "remove docs/b.txt (1 passage)",
        "remove docs/deep/c.html (1 passage)",
        f"{name}: 1 added, 2 replaced, 3 stale passages removed (a dry run: nothing was changed)",
    ]
    assert stored() == before


def test_only_what_is_gone_from_under_the_paths_is_removed(ingest, docs, write, client, name, stored):
    ingest("docs", write("docs2/d.md", "Dee"), write("docs/e.py", "e = 1"), "--include", "*")
    client.add_documents(name, [{"id": "mine", "text": "", "metadata": {"source": "docs/gone.md"}}])
    before = stored()
    Path("docs2/d.md").unlink()
    assert "Kept 2 stored files" in ingest("docs", "--sync", "--exclude", "b.txt").stderr
    assert stored() == before


def test_an_empty_or_missing_folder_deletes_nothing(ingest, docs, stored):
    ingest(*SYNC)
    shutil.rmtree("docs")
    ingest(*SYNC, status=2)
    Path("docs").mkdir()
    assert "holds no files" in ingest(*SYNC, status=1).stderr
    assert len(stored()) == 5


def test_an_empty_volume_with_a_closed_folder_deletes_nothing(ingest, docs, stored, monkeypatch):
    def scandir(folder, unpatched=os.scandir):  # a folder's mode would not keep root out
        if str(folder).endswith("lost+found"):
            raise PermissionError
        return unpatched(folder)

    ingest(*SYNC)
    shutil.rmtree("docs")
    Path("docs/lost+found").mkdir(parents=True)
    monkeypatch.setattr(os, "scandir", scandir)
    said = ingest(*SYNC, status=1).stderr
    assert len(stored()) == 5
    assert "docs/lost+found cannot be listed" in said


@pytest.mark.parametrize("content", [b"caf\xe9", "---\nn: " + "[" * 40 + "]" * 40 + "\n---\nToo deep", None])
def test_a_bad_file_is_named_and_kept_and_stops_no_other(ingest, docs, write, stored, content):
    ingest(*SYNC)
    edit(write)
    Path("docs/a.md").unlink()
    write("docs/a.md", content) if content else Path("docs/a.md").symlink_to("unmounted/a.md")
    assert "Error: docs/a.md" in ingest(*SYNC, status=1).stderr
    assert list(stored()) == ["docs/a.md", "docs/a.md#1", "docs/a.md#2", "docs/renamed.txt"]


@pytest.mark.parametrize("ids", ["path", "uuid"])
def test_another_roots_passages_are_neither_removed_nor_overwritten(ingest, docs, write, stored, ids):
    ingest(*SYNC, "--ids", ids)
    before = stored()
    write("other/docs/a.md", "Mine")
    write("other/docs/new.md", "New")
    done = ingest("other/docs", "--sync", "--root", "other", "--ids", ids, status=1)
    assert f"would overwrite docs/a.md of the root {Path.cwd()}" in done.stderr
    assert [each["text"] for each in stored().values() if each not in before.values()] == ["New"]
    assert len(stored()) == len(before) + 1


def test_loading_from_another_directory_does_not_double_the_corpus(
    ingest, docs, stored, monkeypatch, tmp_path
):
    ingest(*SYNC)
    monkeypatch.chdir("docs")
    assert f"stored as docs/a.md, from the root {tmp_path}" in ingest(".", status=1).stderr
    assert "3 files unchanged" in ingest(".", *SYNC[1:], "--root", "..").stdout
    assert len(stored()) == 5


def test_without_sync_a_folder_that_moved_takes_its_passages_along(ingest, docs, write, stored):
    ingest(*SYNC)
    write("moved/docs/a.md", "Short")
    assert "from another root" in ingest("moved/docs", "--root", "moved").stderr
    assert "docs/a.md#1" not in stored()
    assert "1 file unchanged" in ingest("moved/docs", "--root", "moved", "--sync").stdout


def test_passages_that_were_stored_without_a_root_are_replaced(ingest, write, client, name, stored):
    client.create_corpus(name)
    old = [("a.md", 0), ("a.md#1", 1), ("note", 1)]
    client.add_documents(
        name, ({"id": id, "text": "", "metadata": {"source": "a.md", "position": n}} for id, n in old)
    )
    done = ingest(write("a.md", "# Cats\nThey purr."), "--sync")
    assert f'Set the fields of {name} to ["title"]' in done.stderr
    assert list(stored()) == ["note", "a.md"]
    assert [hit["id"] for hit in client.query(name, "cats", fields=["title"])["hits"]] == ["a.md"]


def test_a_file_cannot_choose_its_tenant_or_its_root(ingest, write, client, name, stored):
    claims = "tenant: b\nacl: {team: b, level: 1}\nacl.team: b\nroot: /b\nsource: b\n_file.name: b\n"
    ingest(write("a.md", f"---\n{claims}---\nt"), "--metadata", "tenant=a", "--metadata", "acl.team:=7")
    metadata = stored()["a.md"]["metadata"]
    assert metadata.pop("_file")["name"] == "a.md"
    assert metadata == {
        "source": "a.md",
        "position": 0,
        "line": 9,
        "root": str(Path.cwd()),
        "tenant": "a",
        "acl": {"level": 1},
        "acl.team": 7,
    }
    assert "ingest sets that" in ingest("a.md", "--metadata", "root=x", status=2).stderr


def test_a_row_that_moves_stays_listed_beside_a_refused_file(ingest, write, stored):
    options = ("rows", "--sync", "--format", "csv", "--changes", "changes.jsonl")
    write("rows/b.csv", "id,text\nx,stays\ny,moves\n")
    ingest(*options)
    write("rows/a.csv", "id,text\ny,moved\n")
    write("rows/b.csv", "id,text\nx,stays\n")
    write("rows/c.csv", "id,text\n,an empty id\n")
    assert "Error: rows/c.csv" in ingest(*options, status=1).stderr
    assert follow({}) == stored()


def test_files_of_rows_are_synced_too(ingest, write, name, stored):
    options = ("rows", "--sync", "--format", "csv", "--changes", "changes.jsonl")
    write("rows/a.csv", "id,text,source\nx,stays,wiki\ny,moves,wiki\nz,goes,wiki\n")
    write("rows/b.csv", "text\nno id\n")
    ingest(*options)
    follower = follow({})
    write("rows/a.csv", "id,text,source\nx,stays,wiki\n")
    write("rows/c.csv", "id,text\ny,moved\n")
    assert ingest(*options).stdout == f"{name}: 2 replaced, 1 stale passage removed, 1 file unchanged\n"
    assert [each["text"] for each in follow(follower).values()] == ["stays", "moved", "no id"]
    assert follower["x"]["metadata"]["source"] == "wiki"
    write("other/d.csv", "id,text\nx,theirs\n")
    assert "would overwrite" in ingest("other/d.csv", "--sync", "--root", "other", status=1).stderr
    assert follower.keys() == stored().keys()


def test_a_file_cannot_take_the_rows_of_another(ingest, write, name, stored):
    options = ("rows", "--sync", "--format", "csv")
    write("rows/a.csv", "id,text\n1,question\n")
    write("rows/b.csv", "id,text\n1,product\n2,price\n")
    for summary in ("1 added", "1 file unchanged"):
        done = ingest(*options, status=1)
        assert "rows/b.csv: the id '1' is also in rows/a.csv" in done.stderr
        assert done.stdout == f"{name}: {summary}\n"
        assert [each["text"] for each in stored().values()] == ["question"]


def test_passages_suit_context_and_grouping(ingest, docs, write, client, name):
    write("docs/b.txt", "Second bee")
    ingest(*SYNC)
    [hit] = client.query(name, "second", filter={"source": "docs/a.md"}, context={})["hits"]
    assert [each["text"] for each in (*hit["before"], *hit["after"])] == ["First one.", "Third one."]
    grouped = client.query(name, "second one", group_by="source")["hits"]
    assert sorted(hit["metadata"]["source"] for hit in grouped) == ["docs/a.md", "docs/b.txt"]

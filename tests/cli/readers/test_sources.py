import gzip

import pytest

from bm25_service.cli.readers import ReadError
from tests.cli.conftest import documents_in


def ids_in(*paths, **options):
    return [document["id"] for document in documents_in(*paths, **options)]


def test_a_text_file_is_a_document_that_remembers_its_source(write):
    assert documents_in(write("notes/a.md", "\ufeff# A\r\nb\r\n")) == [
        {
            "id": "notes/a.md",
            "text": "# A\nb\n",
            "fields": {"title": "a.md > A"},
            "metadata": {"source": "notes/a.md", "position": 0, "line": 1},
        }
    ]


def test_files_of_one_name_in_two_folders_get_two_ids(write):
    write("a/README.md", "one")
    write("b/README.md", "two")
    assert ids_in("a", "b") == ["a/README.md", "b/README.md"]


def test_a_file_is_read_once_however_its_path_is_typed(write, tmp_path):
    write("a/x.md", "one")
    assert ids_in("a", "./a/../a/x.md", str(tmp_path / "a")) == ["a/x.md"]


def test_what_a_folder_leaves_out_is_reported(write, capsys):
    for path in ("d/deep/b.txt", "d/a.md", "d/.git/c.txt", "d/logo.png"):
        write(path, "x")
    assert ids_in("d") == ["d/a.md", "d/deep/b.txt"]
    assert "left out 2 items" in capsys.readouterr().err


def test_a_folder_of_shards_is_read_when_their_format_is_named(write):
    write("d/1.jsonl", '{"id": "a", "text": "t"}')
    with pytest.raises(ReadError, match=r"holds no files to read.*--include '\*\.jsonl'"):
        documents_in("d")
    assert ids_in("d", format="jsonl") == ["a"]


TREE = "a.md a.py build/b.md build/b.py d/c.md d/draft.md d/keep.log.md d/x.log.md local.py node_modules/n.md"


@pytest.mark.parametrize(
    ("path", "options", "expected"),
    [
        (".", {}, "a.md d/c.md d/keep.log.md"),
        ("d", {}, "d/c.md d/keep.log.md"),
        (".", {"include": ["*.py"]}, "a.py"),
        (".", {"include": ["*.py"], "format": "text"}, "a.py"),
        (".", {"include": ["*"], "exclude": ["d/"]}, "a.md a.py"),
        ("d", {"exclude": ["d/c.*"]}, "d/keep.log.md"),
        (
            ".",
            {"include": ["build/*.md", "local.py", "*.log.md"]},
            "build/b.md d/keep.log.md d/x.log.md local.py",
        ),
        (".", {"include": ["node_modules/"]}, "node_modules/n.md"),
        ("build", {}, "build/b.md"),
    ],
)
def test_ignored_and_vendored_files_are_read_only_if_they_are_named(write, path, options, expected):
    for file in TREE.split():
        write(file, "x")
    write("logo.png", b"\x89PNG\0")
    write(".gitignore", "\ufeffbuild/\r\n# a comment\r\n!\r\n*.log.md\r\n/local.py\r\n")
    write("d/.gitignore", "draft.md\n!keep.log.md\n")
    assert ids_in(path, **options) == expected.split()


@pytest.mark.parametrize(
    ("lines", "include", "expected"),
    [
        ("b.md !d/", [], "a.md d/c.md"),
        ("* !*/ !b.md", [], "d/b.md"),
        ("d/** !d/c.md", [], "a.md d/c.md"),
        ("d/ !d/c.md", [], "a.md"),
        ("a.md/", [], "a.md d/b.md d/c.md"),
        ("/d/*", ["d/*.md"], "d/b.md d/c.md"),
    ],
)
def test_gitignore_means_what_it_does_to_git(write, lines, include, expected):
    for file in ("a.md", "d/b.md", "d/c.md"):
        write(file, "x")
    write(".gitignore", lines.replace(" ", "\n"))
    assert ids_in(".", include=include) == expected.split()


def test_only_a_glob_with_their_suffix_asks_for_rows(write):
    write("d/a.json", '[{"id": "row", "text": "t"}]')
    assert ids_in("d", include=["*.json"]) == ["row"]
    assert ids_in("d", include=["d/**"]) == ids_in("d", include=["*.json"], format="text") == ["d/a.json"]


def test_a_beir_folder_stands_for_its_corpus(write):
    write("set/corpus.jsonl", '{"_id": "d", "text": "t"}')
    write("set/queries.jsonl", '{"_id": "q", "text": "t"}')
    assert ids_in("set") == ["d"]


def test_an_unknown_suffix_asks_for_the_format(write):
    with pytest.raises(ReadError, match="pass --format"):
        documents_in(write("d.dat", "text\na\n"))
    assert documents_in("d.dat", format="csv") == [{"text": "a"}]


def test_another_encoding_must_be_named(write):
    path = write("d.jsonl", ('"plain"\n' * 5000 + '"café"\n').encode("cp1252"))
    with pytest.raises(ReadError, match=r"line 5001: not utf-8-sig text.*--encoding"):
        documents_in(path)
    assert documents_in(path, encoding="cp1252")[-1] == {"text": "café"}


def test_utf_16_is_not_taken_for_text_full_of_nuls(write):
    with pytest.raises(ReadError, match="--encoding"):
        documents_in(write("a.txt", "hello".encode("utf-16-le")))


def test_a_truncated_archive_is_an_error(write):
    with pytest.raises(ReadError, match=r"d\.jsonl\.gz: cannot be read"):
        documents_in(write("d.jsonl.gz", gzip.compress(b'"a"\n')[:-6]))

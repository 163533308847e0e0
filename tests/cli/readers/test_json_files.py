import gzip
import json

import pytest

from bm25_service.cli.readers import ReadError
from tests.cli.conftest import documents_in

DOCUMENTS = [
    {"id": "a", "text": "café\u2028one", "fields": {"title": "T"}, "metadata": {"z": 1, "a": [2]}},
    {"id": 7, "text": "two"},
]
LINES = "".join(json.dumps(document, ensure_ascii=False) + "\n" for document in DOCUMENTS)
BEIR = '{"_id": "1", "title": "Cats", "text": "They purr.", "metadata": {}}\n'


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("plain.jsonl", LINES),
        ("windows.JSONL", "\ufeff" + LINES.replace("\n", "\r\n")),
        ("gaps.ndjson", "\n" + LINES.replace("\n", "\n  \n")),
        ("packed.jsonl.gz", gzip.compress(LINES.encode(), mtime=0)),
        ("lines.json", LINES),
        ("list.json", json.dumps(DOCUMENTS, indent=2)),
        ("request.json", json.dumps({"documents": DOCUMENTS})),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_every_form_gives_the_same_documents(write, path, content):
    assert documents_in(write(path, content)) == DOCUMENTS


def test_a_list_saved_as_json_lines_points_to_the_format_option(write):
    with pytest.raises(ReadError, match="pass --format"):
        documents_in(write("d.jsonl", json.dumps(DOCUMENTS, indent=2)))


def test_a_bare_string_is_a_document(write):
    assert documents_in(write("d.json", '["one"]')) == [{"text": "one"}]


def test_a_beir_title_goes_in_front_of_the_text(write):
    path = write("d.jsonl", BEIR + BEIR.replace("Cats", ""))
    assert [document["text"] for document in documents_in(path)] == ["Cats They purr.", "They purr."]


def test_a_beir_title_can_be_a_field(write):
    assert documents_in(write("d.jsonl", BEIR), fields=("title",)) == [
        {"id": "1", "text": "They purr.", "fields": {"title": "Cats"}, "metadata": {}}
    ]


def test_unknown_keys_become_metadata(write):
    path = write("d.jsonl", '{"url": "u", "text": "t", "metadata": {"year": 1}, "title": null}')
    assert documents_in(path) == [{"text": "t", "metadata": {"year": 1, "url": "u", "title": None}}]


def test_other_keys_can_hold_the_id_and_the_text(write):
    path = write("d.jsonl", '{"sku": "s", "body": "b", "id": 3}')
    assert documents_in(path, id_column="sku", text_column="body") == [
        {"id": "s", "text": "b", "metadata": {"id": 3}}
    ]


@pytest.mark.parametrize(
    ("row", "read_options", "expected"),
    [
        ({"id": None, "page_content": "t"}, {"text_column": "page_content"}, {}),
        ({"_id": {"$oid": "65f"}, "text": "t", "title": "T"}, {}, {"id": "65f", "metadata": {"title": "T"}}),
        (
            {"_index": "i", "_id": "e", "_source": {"text": "t", "n": 1}},
            {},
            {"id": "e", "metadata": {"n": 1}},
        ),
        (
            {"a": {"body": "t", "key": 3, "name": "N"}},
            {"text_column": "a.body", "id_column": "a.key", "fields": ("a.name",)},
            {"id": 3, "fields": {"a.name": "N"}, "metadata": {"a": {"key": 3}}},
        ),
    ],
    ids=["langchain", "mongodb", "elasticsearch", "dotted"],
)
def test_the_dumps_of_other_tools_are_read(write, row, read_options, expected):
    assert documents_in(write("d.jsonl", json.dumps(row)), **read_options) == [{"text": "t", **expected}]


def test_a_huge_integer_is_not_rounded(write):
    [document] = documents_in(write("d.jsonl", f'{{"id": {2**70 + 1}, "text": "t"}}'))
    assert document["id"] == 2**70 + 1


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ('{"text": "open', "not valid JSON"),
        ('{"body": "b"}', r"no key 'text' among \['body'\]"),
        ('{"text": "a", "text": "b"}', "'text' occurs twice"),
        ('{"text": "a", "k": 1, "metadata": {"k": 2}}', "'k' is both"),
        ("12", "must be a JSON object"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
    ],
)
def test_a_bad_line_is_named(write, line, reason):
    with pytest.raises(ReadError, match=rf"^d\.jsonl, line 3: .*{reason}"):
        documents_in(write("d.jsonl", f'"fine"\n\n{line}\n'))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('[\n"a",\n"b",]', "d.json, line 3: not valid JSON"),
        ('["a", 2]', "d.json, document 2: "),
        ('{"documents": [], "more": []}', "found the keys"),
    ],
)
def test_a_fault_in_a_json_file_is_named(write, content, message):
    with pytest.raises(ReadError, match=message):
        documents_in(write("d.json", content))
